//! The data and storage keys that a scene's code reads.

use super::{
    names::{function_name, last_name, last_names, symbol_of},
    values::{ANYTHING, Name, names_of},
};
use oxc_ast::{
    AstKind,
    ast::{BindingPattern, CallExpression, FormalParameters},
};
use oxc_semantic::{AstNode, NodeId, Semantic};
use oxc_span::GetSpan;
use serde::Deserialize;
use slidescout_io::record::InputSource;
use std::collections::{BTreeSet, HashMap, HashSet};

/// A longer one is an engine, and not a helper of the scene's.
const LONGEST_HELPER: u32 = 20_000;
const MOST_FUNCTIONS: usize = 500;
const STORES: [&str; 2] = ["localStorage", "sessionStorage"];
const STORE_MEMBERS: [&str; 6] = ["getItem", "setItem", "removeItem", "clear", "key", "length"];

/// The text of a scene's functions, as the page gives it.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct SceneCode {
    pub code: Vec<String>,
    /// Those whose first argument is the scene's data.
    given_data: Vec<String>,
    /// Those whose every argument is.
    given_arguments: Vec<String>,
}

#[derive(Default)]
pub struct Reads {
    /// A part of a key that is computed is `*`.
    pub keys: BTreeSet<(InputSource, String)>,
    /// Where more is read than those keys.
    pub more: BTreeSet<InputSource>,
}

pub fn of(script: &Semantic, scenes: &[&SceneCode]) -> Vec<Option<Reads>> {
    let texts = scenes.iter().flat_map(|scene| &scene.code);
    let lengths: HashSet<_> = texts.map(String::len).collect();
    let is_code = |node: &&AstNode| match node.kind() {
        AstKind::Class(_) | AstKind::MethodDefinition(_) => true,
        AstKind::ObjectProperty(property) => property.method,
        kind => kind.is_function_like(),
    };
    let functions: HashMap<_, _> = (script.nodes().iter().filter(is_code))
        .filter(|node| lengths.contains(&(node.span().size() as usize)))
        .map(|node| (node.span().source_text(script.source_text()), node.id()))
        .collect();
    let located = |texts: &[String]| -> Vec<NodeId> {
        texts.iter().filter_map(|text| functions.get(&**text).copied()).collect()
    };
    let read = |scene: &&SceneCode| {
        let code = Some(located(&scene.code)).filter(|code| !code.is_empty())?;
        let mut reader = Reader { script, reads: Reads::default() };
        for function in located(&scene.given_data) {
            let first = reader.parameters(function).and_then(|list| list.items.first());
            first.inspect(|data| reader.data_bound_to(&data.pattern));
        }
        located(&scene.given_arguments).into_iter().for_each(|init| reader.arguments_of(init));
        reader.follow(code);
        Some(reader.reads)
    };
    scenes.iter().map(read).collect()
}

struct Reader<'s, 'a> {
    script: &'s Semantic<'a>,
    reads: Reads,
}

impl<'s, 'a> Reader<'s, 'a> {
    /// A node's descendants follow it.
    fn within(&self, root: NodeId) -> impl Iterator<Item = &'s AstNode<'a>> + use<'s, 'a> {
        let nodes = self.script.nodes();
        let span = nodes.kind(root).span();
        nodes.iter().skip(root.index()).take_while(move |node| span.contains_inclusive(node.span()))
    }

    fn parameters(&self, function: NodeId) -> Option<&'a FormalParameters<'a>> {
        self.within(function).find_map(|node| node.kind().as_formal_parameters())
    }

    fn add(&mut self, from: InputSource, key: Name) {
        match key.into_text() {
            key if key.chars().all(|letter| letter == ANYTHING) => self.reads.more.insert(from),
            key => self.reads.keys.insert((from, key.replace(ANYTHING, "*"))),
        };
    }

    fn arguments_of(&mut self, function: NodeId) {
        for (parameter, number) in
            self.parameters(function).iter().flat_map(|it| &it.items).zip(1..)
        {
            // A minifier's name says nothing.
            let name = parameter.pattern.get_identifier_name().filter(|name| name.len() > 1);
            let key = name.map_or(format!("argument {number}"), |name| name.to_string());
            self.add(InputSource::Data, Name::Text(key));
        }
    }

    fn data_bound_to(&mut self, pattern: &BindingPattern<'a>) {
        match pattern {
            BindingPattern::BindingIdentifier(variable) => {
                let script = self.script;
                let uses = variable
                    .symbol_id
                    .get()
                    .into_iter()
                    .flat_map(|it| script.symbol_references(it));
                for used in uses.filter(|used| used.is_read()) {
                    self.taken_from(used.node_id(), InputSource::Data);
                }
            }
            pattern => self.taken_apart(pattern, InputSource::Data),
        }
    }

    fn taken_apart(&mut self, pattern: &BindingPattern<'a>, from: InputSource) {
        let BindingPattern::ObjectPattern(object) = pattern else {
            return self.add(from, Name::anything());
        };
        for key in object.properties.iter().map(|property| property.key.static_name()) {
            self.add(from, key.map_or(Name::anything(), |key| Name::Text(key.into())));
        }
    }

    /// Adds what the code around an object takes from it.
    fn taken_from(&mut self, object: NodeId, from: InputSource) {
        let nodes = self.script.nodes();
        let (span, around) = (nodes.kind(object).span(), nodes.parent_node(object));
        let is_written = (nodes.parent_kind(around.id()).as_assignment_expression())
            .is_some_and(|it| it.operator.is_assign() && it.left.span() == around.span());
        match around.kind() {
            _ if is_written => {}
            AstKind::StaticMemberExpression(member) => {
                self.add(from, Name::Text(member.property.name.to_string()));
            }
            AstKind::ComputedMemberExpression(member) if member.object.span() == span => {
                names_of(self.script, &member.expression)
                    .into_iter()
                    .for_each(|key| self.add(from, key));
            }
            AstKind::VariableDeclarator(variable) => self.taken_apart(&variable.id, from),
            AstKind::LogicalExpression(either) if !either.operator.is_and() => {
                self.taken_from(around.id(), from)
            }
            // It is only tested.
            AstKind::LogicalExpression(_)
            | AstKind::IfStatement(_)
            | AstKind::UnaryExpression(_)
            | AstKind::BinaryExpression(_) => {}
            AstKind::ConditionalExpression(choice) if choice.test.span() == span => {}
            _ => self.add(from, Name::anything()),
        }
    }

    /// Through the functions, and those of this script that they call by name.
    fn follow(&mut self, mut functions: Vec<NodeId>) {
        let (mut seen, mut callees) = (HashSet::new(), HashSet::new());
        while let Some(function) = functions.pop().filter(|_| seen.len() < MOST_FUNCTIONS) {
            if !seen.insert(function) {
                continue;
            }
            for node in self.within(function) {
                match node.kind() {
                    AstKind::CallExpression(call) => {
                        self.stored_by(call);
                        let helper = self.callee(call).filter(|callee| callees.insert(*callee));
                        functions.extend(
                            helper.and_then(|(declared, method)| self.helper(declared, method)),
                        );
                    }
                    AstKind::IdentifierReference(name) => self.path_ending(node, None, &name.name),
                    AstKind::StaticMemberExpression(member) => {
                        self.path_ending(node, last_name(&member.object), &member.property.name);
                    }
                    _ => {}
                }
            }
        }
    }

    fn path_ending(&mut self, path: &AstNode<'a>, owner: Option<&str>, name: &str) {
        let around = self.script.nodes().parent_kind(path.id());
        let is_key = match around {
            AstKind::StaticMemberExpression(it) => {
                !STORE_MEMBERS.contains(&it.property.name.as_str())
            }
            _ => matches!(around, AstKind::ComputedMemberExpression(_)),
        };
        match (owner, name) {
            (Some("settings"), "data") => self.taken_from(path.id(), InputSource::Data),
            (Some("registry"), "values" | "list") => {
                self.taken_from(path.id(), InputSource::Storage)
            }
            _ if is_key && STORES.contains(&name) => {
                self.taken_from(path.id(), InputSource::Storage)
            }
            _ => {}
        }
    }

    fn stored_by(&mut self, call: &CallExpression<'a>) {
        let is_read = match call.callee_name() {
            Some("getItem") => true,
            Some("get" | "has") => last_names(self.script, &call.callee)
                .is_some_and(|it| it.owner.as_deref() == Some("registry")),
            _ => false,
        };
        if let Some(key) =
            call.arguments.first().and_then(|it| it.as_expression()).filter(|_| is_read)
        {
            names_of(self.script, key)
                .into_iter()
                .for_each(|key| self.add(InputSource::Storage, key));
        }
    }

    /// Where `load` of `load()` or `Save` of `Save.load()` is declared, with the method's name.
    fn callee(&self, call: &CallExpression<'a>) -> Option<(NodeId, Option<&'a str>)> {
        let (variable, method) = match call.callee.get_member_expr() {
            Some(member) => (member.object(), Some(member.static_property_name()?)),
            None => (&call.callee, None),
        };
        let symbol = symbol_of(self.script, variable.get_identifier_reference()?)?;
        let declared = self.script.symbol_declaration(symbol);
        (declared.span().size() <= LONGEST_HELPER).then_some((declared.id(), method))
    }

    fn helper(&self, declared: NodeId, method: Option<&str>) -> Option<NodeId> {
        let Some(method) = method else { return Some(declared) };
        let is_it = |node: &&AstNode| {
            node.kind().is_function_like()
                && function_name(self.script, node.id()).is_some_and(|(name, _)| name == method)
        };
        self.within(declared).find(is_it).map(AstNode::id)
    }
}
