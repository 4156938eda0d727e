//! What an expression may come to, as far as the script's text says.

use super::names::{Holder, first_value, function_name, last_names, property, symbol_of};
use oxc_ast::{
    AstKind,
    ast::{AssignmentOperator, BinaryOperator, Expression, IdentifierReference, UnaryOperator},
};
use oxc_semantic::Semantic;
use serde_json::{Value, json};

/// Stands in a [`Name::Text`] for a part that is computed.
pub const ANYTHING: char = '\0';
const DEEPEST: u32 = 6;
const MOST_VALUES: usize = 32;
/// Minifiers use one variable for many things.
const MOST_ASSIGNMENTS: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub enum Name {
    Text(String),
    /// A property or a global, which another script may set.
    Held(Holder),
    /// Whatever that function is given.
    Parameter {
        function: String,
        index: usize,
    },
}

impl Name {
    pub fn anything() -> Self {
        Self::Text(ANYTHING.into())
    }

    pub fn into_text(self) -> String {
        if let Self::Text(text) = self { text } else { ANYTHING.into() }
    }
}

/// Never empty.
pub fn names_of<'a>(script: &Semantic<'a>, expression: &Expression<'a>) -> Vec<Name> {
    evaluate(script, expression, 0)
}

fn evaluate<'a>(script: &Semantic<'a>, expression: &Expression<'a>, depth: u32) -> Vec<Name> {
    let part = |part: &Expression<'a>| evaluate(script, part, depth + 1);
    let text = |text: &str| vec![Name::Text(text.into())];
    let names = match expression {
        Expression::StringLiteral(string) => text(&string.value),
        _ if depth > DEEPEST => Vec::new(),
        Expression::TemplateLiteral(template) => {
            let texts =
                template.quasis.iter().map(|it| text(&it.value.cooked.unwrap_or(it.value.raw)));
            let mut parts = template.expressions.iter().map(part);
            texts
                .reduce(|sum, next| joined(joined(sum, parts.next().unwrap_or_default()), next))
                .unwrap_or_default()
        }
        Expression::BinaryExpression(sum) if sum.operator == BinaryOperator::Addition => {
            joined(part(&sum.left), part(&sum.right))
        }
        // What compilers make of a template.
        Expression::CallExpression(call) if call.callee_name() == Some("concat") => {
            let first = call.callee.get_member_expr().map(|member| member.object());
            let rest = call.arguments.iter().filter_map(|argument| argument.as_expression());
            first.into_iter().chain(rest).map(part).reduce(joined).unwrap_or_default()
        }
        Expression::ConditionalExpression(it) => {
            [part(&it.consequent), part(&it.alternate)].concat()
        }
        Expression::LogicalExpression(it) => [part(&it.left), part(&it.right)].concat(),
        // As a transition is given.
        Expression::ObjectExpression(object) => {
            property(object, "target").map(part).unwrap_or_default()
        }
        Expression::Identifier(variable) => of_variable(script, variable, depth),
        path => last_names(script, path).map(Name::Held).into_iter().collect(),
    };
    if (1..=MOST_VALUES).contains(&names.len()) { names } else { vec![Name::anything()] }
}

fn joined(starts: Vec<Name>, ends: Vec<Name>) -> Vec<Name> {
    if starts.len() * ends.len() > MOST_VALUES {
        return vec![Name::anything()];
    }
    let ends: Vec<_> = ends.into_iter().map(Name::into_text).collect();
    let starts = starts.into_iter().map(Name::into_text);
    starts
        .flat_map(|start| ends.iter().map(move |end| Name::Text(format!("{start}{end}"))))
        .collect()
}

fn of_variable<'a>(script: &Semantic<'a>, variable: &IdentifierReference, depth: u32) -> Vec<Name> {
    let held = Name::Held(Holder::from_path(&variable.name));
    let Some(symbol) = symbol_of(script, variable) else { return vec![held] };
    let (nodes, declaration) = (script.nodes(), script.symbol_declaration(symbol));
    let mut names = match (first_value(script, symbol), declaration.kind()) {
        (Some(value), _) => evaluate(script, value, depth + 1),
        (_, AstKind::FormalParameter(parameter)) if parameter.pattern.is_binding_identifier() => {
            let list = nodes.parent_node(declaration.id());
            let index = list
                .kind()
                .as_formal_parameters()
                .and_then(|list| list.items.iter().position(|other| other.span == parameter.span));
            let name = function_name(script, nodes.parent_id(list.id())).zip(index);
            vec![name.map_or(Name::anything(), |((function, _), index)| Name::Parameter {
                function,
                index,
            })]
        }
        (_, AstKind::ImportSpecifier(_)) => vec![held],
        (_, AstKind::VariableDeclarator(declarator))
            if declarator.init.is_none()
                && !matches!(
                    nodes.parent_kind(nodes.parent_id(declaration.id())),
                    AstKind::ForInStatement(_) | AstKind::ForOfStatement(_)
                ) =>
        {
            Vec::new()
        }
        _ => vec![Name::anything()],
    };
    let writes = script.symbol_references(symbol).filter(|reference| reference.is_write());
    for (count, write) in writes.take(MOST_ASSIGNMENTS + 1).enumerate() {
        match nodes.parent_kind(write.node_id()) {
            AstKind::AssignmentExpression(it)
                if it.operator == AssignmentOperator::Assign && count < MOST_ASSIGNMENTS =>
            {
                names.extend(evaluate(script, &it.right, depth + 2));
            }
            _ => names.push(Name::anything()),
        }
    }
    names
}

/// An object keeps those of its properties that are literal.
pub fn literal(expression: &Expression) -> Option<Value> {
    let number =
        |it: f64| if it.fract() == 0.0 && it.abs() < 1e15 { json!(it as i64) } else { json!(it) };
    Some(match expression {
        Expression::StringLiteral(string) => string.value.as_str().into(),
        Expression::NumericLiteral(it) => number(it.value),
        Expression::BooleanLiteral(it) => it.value.into(),
        Expression::UnaryExpression(unary) => match (unary.operator, &unary.argument) {
            (UnaryOperator::LogicalNot, Expression::NumericLiteral(it)) => (it.value == 0.0).into(),
            (UnaryOperator::UnaryNegation, Expression::NumericLiteral(it)) => number(-it.value),
            _ => return None,
        },
        Expression::ArrayExpression(list) => {
            list.elements.iter().map(|it| literal(it.as_expression()?)).collect::<Option<_>>()?
        }
        Expression::ObjectExpression(object) => {
            let properties = object.properties.iter().filter_map(|it| it.as_property());
            let known =
                properties.filter_map(|it| Some((it.key.static_name()?, literal(&it.value)?)));
            Some(known.collect::<Value>()).filter(|known| *known != json!({}))?
        }
        _ => return None,
    })
}
