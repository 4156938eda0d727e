//! Which of the code that is written in an activity can run only once the activity has been made.

use crate::{
    classes::enclosing,
    dex::{Dex, Method, Reference},
};
use std::collections::HashSet;

pub struct Instance<'a> {
    /// The class is the activity, or an anonymous one that holds it.
    is_bound: bool,
    /// Those that are not static.
    methods: HashSet<&'a str>,
}

impl<'a> Instance<'a> {
    /// For the class whose name is `activity` and then `inner`.
    pub fn of(dex: &Dex, methods: &[Method<'a>], activity: &str, inner: &str) -> Self {
        // A named inner class, such as Kotlin's `Companion`, can be used from anywhere.
        let is_anonymous = inner.split('$').skip(1).all(|part| {
            part.chars().next().is_none_or(|first| first.is_ascii_digit())
                || part.starts_with("ExternalSynthetic")
        });
        // One that is written in a static method keeps no outer object.
        let holds_outer = || {
            let makers = methods.iter().filter(|method| method.name == "<init>");
            makers.flat_map(Method::instructions).any(|instruction| {
                matches!(instruction.and_then(|it| it.reference), Some(Reference::Field(field))
                    if dex.field_type(field)
                        .is_some_and(|held| enclosing(held, |name| name == activity).is_some()))
            })
        };
        let of_objects = methods.iter().filter(|method| !method.is_static);
        Self {
            is_bound: inner.is_empty() || is_anonymous && holds_outer(),
            methods: of_objects.map(|method| method.name).collect(),
        }
    }

    /// The body of a lambda is often static, and has the name of the method around it in its own.
    pub fn is_needed_by(&self, method: &Method) -> bool {
        let is_in_a_method = || method.name.split('$').any(|part| self.methods.contains(part));
        self.is_bound && (!method.is_static || method.name.contains("lambda") && is_in_a_method())
    }
}
