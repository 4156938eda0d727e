//! What the code calls its functions, constants and callees.

use oxc_ast::{
    AstKind,
    ast::{Argument, CallExpression, Expression, IdentifierReference, ObjectExpression},
};
use oxc_semantic::{NodeId, Semantic, SymbolId};
use oxc_span::GetSpan;

/// The last two names of a path such as `game.scene.start`.
#[derive(Clone, Debug, PartialEq)]
pub struct Holder {
    pub owner: Option<String>,
    pub name: String,
}

impl Holder {
    pub fn from_path(path: &str) -> Self {
        let mut names = path.rsplit('.').map(String::from);
        Self { name: names.next().unwrap_or_default(), owner: names.next() }
    }

    fn alone(name: &str) -> Self {
        Self { owner: None, name: name.into() }
    }
}

pub fn symbol_of(script: &Semantic, variable: &IdentifierReference) -> Option<SymbolId> {
    script.scoping().get_reference(variable.reference_id.get()?).symbol_id()
}

/// The value that a variable is declared with, if it is not taken apart there.
pub fn first_value<'a>(script: &Semantic<'a>, symbol: SymbolId) -> Option<&'a Expression<'a>> {
    let declarator = script.symbol_declaration(symbol).kind().as_variable_declarator()?;
    declarator.init.as_ref().filter(|_| declarator.id.is_binding_identifier())
}

/// After `const s = this.scene`, the owner of `s.start` is `scene`.
pub fn last_names<'a>(script: &Semantic<'a>, path: &Expression<'a>) -> Option<Holder> {
    let Some(member) = path.get_member_expr() else {
        return Some(Holder::alone(&path.get_identifier_reference()?.name));
    };
    let variable = member.object().get_identifier_reference();
    let alias = variable.and_then(|it| first_value(script, symbol_of(script, it)?));
    let owner = alias.and_then(|it| it.get_member_expr()?.static_property_name());
    let owner = owner.or_else(|| last_name(member.object())).map(String::from);
    Some(Holder { owner, name: member.static_property_name()?.into() })
}

pub fn last_name<'a>(path: &Expression<'a>) -> Option<&'a str> {
    match path.get_member_expr() {
        Some(member) => member.static_property_name(),
        None => Some(path.get_identifier_reference()?.name.as_str()),
    }
}

pub fn property<'a, 'b>(
    object: &'b ObjectExpression<'a>,
    name: &str,
) -> Option<&'b Expression<'a>> {
    let mut properties = object.properties.iter().filter_map(|it| it.as_property());
    properties.find(|it| it.key.is_specific_static_name(name)).map(|it| &it.value)
}

/// The variable or property that a value is put in, and where that is named.
pub fn holder_of(script: &Semantic, value: NodeId) -> Option<(Holder, u32)> {
    let nodes = script.nodes();
    let key = match nodes.parent_kind(value) {
        AstKind::VariableDeclarator(variable) => {
            let name = variable.id.get_binding_identifier()?;
            return Some((Holder::alone(&name.name), name.span.start));
        }
        AstKind::AssignmentExpression(assignment) => {
            let target = assignment.left.as_simple_assignment_target()?;
            let Some(member) = target.as_member_expression() else {
                return Some((Holder::alone(target.get_identifier_name()?), target.span().start));
            };
            let (span, name) = member.static_property_info()?;
            let owner = last_name(member.object()).map(String::from);
            return Some((Holder { owner, name: name.into() }, span.start));
        }
        AstKind::ObjectProperty(property) => &property.key,
        AstKind::MethodDefinition(method) => &method.key,
        AstKind::PropertyDefinition(field) => &field.key,
        _ => return None,
    };
    let around = nodes.parent_id(nodes.parent_id(value));
    // Babel writes a method as `{key: "create", value: function () {}}`.
    if let AstKind::ObjectExpression(object) = nodes.kind(around)
        && key.is_specific_static_name("value")
        && let Some(Expression::StringLiteral(name)) = property(object, "key")
    {
        return Some((Holder::alone(&name.value), name.span.start));
    }
    let class = nodes.parent_kind(around).as_class().and_then(|class| class.name());
    let holder = Holder { owner: class.map(|name| name.to_string()), name: key.name()?.into() };
    Some((holder, key.span().start))
}

pub fn function_name(script: &Semantic, function: NodeId) -> Option<(String, u32)> {
    let held = holder_of(script, function).map(|(holder, at)| (holder.name, at));
    held.or_else(|| {
        let name = script.nodes().kind(function).as_function()?.id.as_ref()?;
        Some((name.name.to_string(), name.span.start))
    })
}

pub fn function_around(script: &Semantic, node: NodeId) -> Option<(String, u32)> {
    let nodes = script.nodes();
    let mut functions = nodes.ancestor_ids(node).filter(|id| nodes.kind(*id).is_function_like());
    functions.find_map(|function| function_name(script, function))
}

/// Whether a string is where a scene gets its name: `super("a")`, `{key: "a"}`, `add("a", A)`, or
/// what compilers make of the first.
pub fn is_definition(script: &Semantic, string: NodeId) -> bool {
    let mut around = script.nodes().ancestor_kinds(string);
    let is_for_this =
        |call: &CallExpression| matches!(call.arguments.first(), Some(Argument::ThisExpression(_)));
    match (around.next(), around.next()) {
        (Some(AstKind::ObjectProperty(property)), _) => property.key.is_specific_static_name("key"),
        (Some(AstKind::CallExpression(call)), _) => match call.callee_name() {
            Some("add") => call.arguments.len() > 1,
            Some("call") => is_for_this(call),
            _ => call.callee.is_super(),
        },
        (Some(AstKind::ArrayExpression(list)), Some(AstKind::CallExpression(call))) => {
            list.elements.len() == 1 && is_for_this(call)
        }
        _ => false,
    }
}
