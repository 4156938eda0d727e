//! A script's functions and statements. V8 names only those whose surroundings have run.

use oxc_allocator::Allocator;
use oxc_ast::{AstKind, ast::Statement};
use oxc_ast_visit::{Visit, walk};
use oxc_parser::{ParseOptions, Parser};
use oxc_span::{GetSpan, SourceType, Span};

/// The parser recurses as deeply as the script is nested, and V8 has already taken the script.
const STACK_BYTES: usize = 256 << 20;

/// Offsets are in UTF-16 units, as V8's are.
#[derive(Default)]
pub struct Outline {
    pub start: u32,
    pub end: u32,
    pub name: Option<(String, u32)>,
    /// Where its own statements begin, in order.
    pub statements: Vec<u32>,
}

struct Reader {
    found: Vec<Outline>,
    open: Vec<usize>,
    /// For each letter beyond ASCII: where it ends, and by how much bytes then outnumber units.
    surplus: Vec<(u32, u32)>,
}

/// The first is the script itself.
pub fn outlines(source: &str, is_module: bool) -> Vec<Outline> {
    let read = || {
        let mut reader = Reader::of(source);
        let kind = if is_module { SourceType::mjs() } else { SourceType::cjs() };
        let options = ParseOptions { allow_return_outside_function: true, ..Default::default() };
        let allocator = Allocator::default();
        let parsed = Parser::new(&allocator, source, kind).with_options(options).parse();
        reader.visit_program(&parsed.program);
        reader.found
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, read);
        thread.ok().and_then(|thread| thread.join().ok()).unwrap_or(vec![Outline::default()])
    })
}

impl Reader {
    fn of(source: &str) -> Self {
        let wide = source.char_indices().filter(|(_, letter)| !letter.is_ascii());
        let surplus = wide.scan(0, |sum, (at, letter)| {
            *sum += (letter.len_utf8() - letter.len_utf16()) as u32;
            Some(((at + letter.len_utf8()) as u32, *sum))
        });
        let mut reader = Self { found: Vec::new(), open: Vec::new(), surplus: surplus.collect() };
        reader.enter(Span::new(0, source.len() as u32), None);
        reader
    }

    fn units(&self, bytes: u32) -> u32 {
        let before = &self.surplus[..self.surplus.partition_point(|(end, _)| *end <= bytes)];
        bytes - before.last().map_or(0, |(_, sum)| *sum)
    }

    fn enter(&mut self, span: Span, name: Option<(String, u32)>) {
        let [start, end] = [span.start, span.end].map(|bytes| self.units(bytes));
        self.open.push(self.found.len());
        self.found.push(Outline { start, end, name, statements: Vec::new() });
    }
}

impl<'a> Visit<'a> for Reader {
    fn enter_node(&mut self, kind: AstKind<'a>) {
        match kind {
            AstKind::Function(function) => {
                let name = function.id.as_ref();
                let name = name.map(|id| (id.name.to_string(), self.units(id.span.start)));
                self.enter(function.span, name);
            }
            AstKind::ArrowFunctionExpression(arrow) => self.enter(arrow.span, None),
            _ => {}
        }
    }

    fn leave_node(&mut self, kind: AstKind<'a>) {
        if matches!(kind, AstKind::Function(_) | AstKind::ArrowFunctionExpression(_)) {
            self.open.pop();
        }
    }

    fn visit_statement(&mut self, statement: &Statement<'a>) {
        use Statement::{BlockStatement, EmptyStatement, FunctionDeclaration};
        if !matches!(statement, BlockStatement(_) | EmptyStatement(_) | FunctionDeclaration(_)) {
            let (start, own) = (self.units(statement.span().start), self.open[self.open.len() - 1]);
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
