//! Parsing a script, and turning the parser's offsets into V8's.

use oxc_allocator::Allocator;
use oxc_ast::ast::Program;
use oxc_parser::{ParseOptions, Parser};
use oxc_span::SourceType;

/// The parser recurses as deeply as the script is nested, and V8 has already taken the script.
const STACK_BYTES: usize = 256 << 20;

pub fn with_program<T: Send>(
    source: &str,
    is_module: bool,
    read: impl for<'a> FnOnce(&'a Program<'a>) -> T + Send,
) -> Option<T> {
    let parse = || {
        let kind = if is_module { SourceType::mjs() } else { SourceType::cjs() };
        let options = ParseOptions {
            allow_return_outside_function: true,
            preserve_parens: false,
            ..Default::default()
        };
        let allocator = Allocator::default();
        let parsed = Parser::new(&allocator, source, kind).with_options(options).parse();
        (!parsed.panicked).then(|| read(&parsed.program))
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, parse);
        thread.ok()?.join().ok()?
    })
}

/// For each letter beyond ASCII: where it ends, and by how much bytes then outnumber UTF-16 units.
pub struct Units(Vec<(u32, u32)>);

impl Units {
    pub fn of(source: &str) -> Self {
        let wide = source.char_indices().filter(|(_, letter)| !letter.is_ascii());
        let surplus = wide.scan(0, |sum, (at, letter)| {
            *sum += (letter.len_utf8() - letter.len_utf16()) as u32;
            Some(((at + letter.len_utf8()) as u32, *sum))
        });
        Self(surplus.collect())
    }

    pub fn at(&self, bytes: u32) -> u32 {
        let before = &self.0[..self.0.partition_point(|(end, _)| *end <= bytes)];
        bytes - before.last().map_or(0, |(_, sum)| *sum)
    }
}
