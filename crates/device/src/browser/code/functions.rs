//! A script's functions and statements. V8 names only those whose surroundings have run.

use super::syntax::{Units, with_program};
use oxc_ast::{AstKind, ast::Statement};
use oxc_ast_visit::{Visit, walk};
use oxc_span::{GetSpan, Span};

/// Offsets are in UTF-16 units, as V8's are.
#[derive(Default)]
pub struct Outline {
    pub start: u32,
    pub end: u32,
    pub name: Option<(String, u32)>,
    /// Where its own statements begin, in order.
    pub statements: Vec<u32>,
    /// Where its own calls have their closing brackets, in order.
    pub calls: Vec<u32>,
}

struct Reader {
    found: Vec<Outline>,
    open: Vec<usize>,
    units: Units,
}

/// The first is the script itself.
pub fn outlines(source: &str, is_module: bool) -> Vec<Outline> {
    let found = with_program(source, is_module, |program| {
        let mut reader = Reader { found: Vec::new(), open: Vec::new(), units: Units::of(source) };
        reader.enter(Span::new(0, source.len() as u32), None);
        reader.visit_program(program);
        reader.found
    });
    found.unwrap_or(vec![Outline::default()])
}

impl Reader {
    fn enter(&mut self, span: Span, name: Option<(String, u32)>) {
        let [start, end] = [span.start, span.end].map(|bytes| self.units.at(bytes));
        self.open.push(self.found.len());
        self.found.push(Outline { start, end, name, ..Outline::default() });
    }
}

impl<'a> Visit<'a> for Reader {
    fn enter_node(&mut self, kind: AstKind<'a>) {
        match kind {
            AstKind::Function(function) => {
                let name = function.id.as_ref();
                let name = name.map(|id| (id.name.to_string(), self.units.at(id.span.start)));
                self.enter(function.span, name);
            }
            AstKind::ArrowFunctionExpression(arrow) => self.enter(arrow.span, None),
            _ => {}
        }
    }

    fn leave_node(&mut self, kind: AstKind<'a>) {
        match kind {
            AstKind::Function(_) | AstKind::ArrowFunctionExpression(_) => drop(self.open.pop()),
            AstKind::CallExpression(call) => {
                let own = self.open[self.open.len() - 1];
                self.found[own].calls.push(self.units.at(call.span.end).saturating_sub(1));
            }
            _ => {}
        }
    }

    fn visit_statement(&mut self, statement: &Statement<'a>) {
        use Statement::{BlockStatement, EmptyStatement, FunctionDeclaration};
        if !matches!(statement, BlockStatement(_) | EmptyStatement(_) | FunctionDeclaration(_)) {
            let (start, own) =
                (self.units.at(statement.span().start), self.open[self.open.len() - 1]);
            self.found[own].statements.push(start);
        }
        walk::walk_statement(self, statement);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_functions_are_found_at_v8s_offsets() {
        let found = outlines("'池😀'; go(); function a() { return () => { b() } }", false);
        let spans: Vec<_> = found.iter().map(|found| (found.start, found.end)).collect();
        assert_eq!(spans, [(0, 50), (13, 50), (35, 48)]);
        let statements: Vec<_> = found.iter().map(|found| &found.statements[..]).collect();
        assert_eq!(statements, [[7], [28], [43]]);
    }
}
