//! Which classes the APK has, and how they belong together.

use std::collections::HashMap;

/// Deeper chains, of superclasses or of inner classes, are cut. One may even be a ring.
const DEEPEST: usize = 16;
/// Android's libraries are packed into each app, and are not its own code.
const LIBRARIES: [&str; 2] = ["android.", "androidx."];
/// Older compilers put this before the name of a lambda's outer class.
const LAMBDA: &str = "-$$Lambda$";

#[derive(Default)]
pub struct Classes {
    pub superclasses: HashMap<String, String>,
}

pub fn is_library(class: &str) -> bool {
    LIBRARIES.iter().any(|prefix| class.starts_with(prefix))
}

impl Classes {
    pub fn has(&self, class: &str) -> bool {
        self.superclasses.contains_key(class)
    }

    /// The class, and then its superclasses that are the app's own.
    pub fn lineage<'a>(&'a self, class: &'a str) -> impl Iterator<Item = &'a str> {
        let is_own = |class: &&str| self.has(class) && !is_library(class);
        let parent =
            move |class: &&str| self.superclasses.get(*class).map(String::as_str).filter(is_own);
        std::iter::successors(Some(class), parent).take(DEEPEST)
    }
}

/// The innermost class that is wanted, of this one and those that it is written in. With it comes
/// the rest of the name, such as `$1`.
pub fn enclosing(class: &str, is_wanted: impl Fn(&str) -> bool) -> Option<(String, String)> {
    let class = class.replacen(LAMBDA, "", 1);
    let ends = [class.len()].into_iter().chain(class.rmatch_indices('$').map(|(at, _)| at));
    let (outer, rest) =
        ends.take(DEEPEST).map(|end| class.split_at(end)).find(|(outer, _)| is_wanted(outer))?;
    Some((outer.into(), rest.into()))
}
