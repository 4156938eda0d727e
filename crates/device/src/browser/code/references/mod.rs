//! What one script has to do with scenes: where it starts them, names them, and what they read.

mod names;
mod reads;
mod values;

pub use names::Holder;
pub use reads::{Reads, SceneCode};
pub use values::{ANYTHING, Name};

use super::syntax::{Units, with_program};
use names::{function_around, holder_of, is_definition, last_names};
use oxc_ast::{AstKind, ast::CallExpression};
use oxc_semantic::{NodeId, Semantic, SemanticBuilder};
use oxc_span::Span;
use serde_json::Value;
use std::collections::HashSet;
use values::{literal, names_of};

/// A function that starts the scene which one of its arguments names.
#[derive(Clone, PartialEq)]
pub struct Starting {
    /// Its name, and that of its object if that must match too.
    pub callee: Holder,
    pub argument: usize,
}

pub struct Wanted<'a> {
    pub scenes: &'a HashSet<&'a str>,
    pub calls: &'a [Starting],
    pub code: &'a [&'a SceneCode],
}

/// Offsets are in UTF-16 units.
pub struct Spot {
    pub start: u32,
    /// Of its last letter.
    pub last: u32,
    /// The nearest named function around it, and where that name is.
    pub function: Option<(String, u32)>,
}

pub struct Start {
    pub spot: Spot,
    pub callee: Holder,
    pub names: Vec<Name>,
    /// The arguments after the name, as far as they are literal.
    pub given: Vec<Value>,
}

/// A string that is a scene's name, other than where the scene gets it.
pub struct Mention {
    pub spot: Spot,
    pub scene: String,
    pub holder: Option<Holder>,
}

#[derive(Default)]
pub struct Found {
    pub starts: Vec<Start>,
    pub mentions: Vec<Mention>,
    /// For each of the wanted scenes' code, if it is in this script.
    pub reads: Vec<Option<Reads>>,
}

/// `None` if the script cannot be parsed.
pub fn search(source: &str, is_module: bool, wanted: &Wanted) -> Option<Found> {
    with_program(source, is_module, |program| {
        let script = SemanticBuilder::new().with_build_nodes(true).build(program).semantic;
        let units = Units::of(source);
        let spot = |node: NodeId, span: Span| Spot {
            start: units.at(span.start),
            last: units.at(span.end).saturating_sub(1),
            function: function_around(&script, node).map(|(name, at)| (name, units.at(at))),
        };
        let mut found = Found { reads: reads::of(&script, wanted.code), ..Found::default() };
        for (id, node) in script.nodes().iter_enumerated() {
            let (text, span) = match node.kind() {
                AstKind::CallExpression(call) => {
                    found.starts.extend(start(&script, call, wanted.calls, || spot(id, call.span)));
                    continue;
                }
                AstKind::StringLiteral(string) => (string.value.as_str(), string.span),
                AstKind::TemplateLiteral(template) => match template.single_quasi() {
                    Some(text) => (text.as_str(), template.span),
                    None => continue,
                },
                _ => continue,
            };
            if wanted.scenes.contains(text) && !is_definition(&script, id) {
                let holder = holder_of(&script, id).map(|(holder, _)| holder);
                found.mentions.push(Mention { spot: spot(id, span), scene: text.into(), holder });
            }
        }
        found
    })
}

fn start<'a>(
    script: &Semantic<'a>,
    call: &CallExpression<'a>,
    calls: &[Starting],
    spot: impl Fn() -> Spot,
) -> Option<Start> {
    let name = call.callee_name()?;
    let mut alike = calls.iter().filter(|known| known.callee.name == name).peekable();
    alike.peek()?;
    let owner = last_names(script, &call.callee)?.owner;
    let known = alike.find(|known| known.callee.owner.is_none() || known.callee.owner == owner)?;
    let mut arguments = call.arguments.iter().skip(known.argument).map(|it| it.as_expression());
    let names = arguments.next()?.map_or(vec![Name::anything()], |name| names_of(script, name));
    let mut given: Vec<_> = arguments.map(|it| it.and_then(literal).unwrap_or_default()).collect();
    while given.last() == Some(&Value::Null) {
        given.pop();
    }
    Some(Start { spot: spot(), callee: known.callee.clone(), names, given })
}
