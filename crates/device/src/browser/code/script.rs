//! One script: where its parts come from, and which of them have run.

use super::{
    files::{is_engine, source_name},
    functions::{Outline, outlines},
};
use serde::Deserialize;
use sourcemap::{DecodedMap, SourceMap};
use std::{collections::HashMap, fmt, sync::Arc};
use url::Url;

/// Counted from 0.
type Position = (u32, u32);

#[derive(Clone)]
pub struct File {
    /// Empty for code that the game has made as it ran.
    pub name: Arc<str>,
    pub is_engine: bool,
}

/// Counted from 1.
pub struct Place {
    pub file: File,
    pub line: u32,
    pub column: u32,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file.name, self.line, self.column)
    }
}

pub struct Function {
    pub name: String,
    pub start: u32,
    end: u32,
    pub has_run: bool,
    pub is_engine: bool,
    /// Where each begins, and whether it has run.
    pub statements: Vec<(u32, bool)>,
    /// The same for where each call closes, as a minified statement holds many branches.
    calls: Vec<(u32, bool)>,
}

/// As V8 reports it. The first range is the whole function, and an outer one precedes its inner.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Counted {
    function_name: String,
    pub ranges: Vec<Range>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Range {
    start_offset: i64,
    pub end_offset: i64,
    count: u64,
}

pub struct Map {
    map: SourceMap,
    files: Vec<File>,
}

pub struct Script {
    pub source: String,
    pub is_module: bool,
    file: File,
    /// Where it begins in its page.
    start: Position,
    line_starts: Vec<u32>,
    map: Option<Map>,
    /// The first is the script itself.
    pub functions: Vec<Function>,
    by_end: HashMap<i64, Vec<usize>>,
}

impl Map {
    pub fn read(json: &[u8], address: Option<&Url>, origin: &str) -> Result<Self, String> {
        let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
        let map = match sourcemap::decode_slice(json).map_err(|cause| cause.to_string())? {
            DecodedMap::Regular(map) => map,
            DecodedMap::Index(parts) => parts.flatten().map_err(|cause| cause.to_string())?,
            DecodedMap::Hermes(map) => (*map).clone(),
        };
        let mut files: Vec<_> = (map.sources().map(|source| source_name(source, address, origin)))
            .map(|name| File { is_engine: is_engine(&name), name: name.into() })
            .collect();
        for &ignored in map.ignore_list() {
            files.get_mut(ignored as usize).into_iter().for_each(|file| file.is_engine = true);
        }
        Ok(Self { map, files })
    }

    /// A mapping on an earlier line is that of other code.
    fn token(&self, (line, column): Position) -> Option<sourcemap::Token<'_>> {
        self.map.lookup_token(line, column).filter(|token| token.get_dst_line() == line)
    }
}

impl Script {
    pub fn new(
        name: String,
        source: &str,
        is_module: bool,
        start: Position,
        map: Option<Map>,
    ) -> Self {
        let breaks = source.encode_utf16().zip(1..).filter(|(unit, _)| *unit == u16::from(b'\n'));
        let mut script = Self {
            source: source.into(),
            is_module,
            file: File { is_engine: is_engine(&name), name: name.into() },
            start,
            line_starts: [0].into_iter().chain(breaks.map(|(_, next)| next)).collect(),
            map,
            functions: Vec::new(),
            by_end: HashMap::new(),
        };
        for (index, outline) in outlines(source, is_module).into_iter().enumerate() {
            let Outline { start, end, name, statements, calls } = outline;
            let original = |(name, at)| script.original_name(at).map_or(name, String::from);
            let function = Function {
                name: name.map(original).unwrap_or_default(),
                start,
                end,
                has_run: false,
                is_engine: script.place(start).file.is_engine,
                statements: statements.into_iter().map(|start| (start, false)).collect(),
                calls: calls.into_iter().map(|end| (end, false)).collect(),
            };
            script.functions.push(function);
            script.by_end.entry(end.into()).or_default().push(index);
        }
        script
    }

    fn position(&self, offset: u32) -> Position {
        let line = self.line_starts.partition_point(|start| *start <= offset) - 1;
        (line as u32, offset - self.line_starts[line])
    }

    /// What the source map says that the name at that offset was.
    pub fn original_name(&self, offset: u32) -> Option<&str> {
        let position = self.position(offset);
        self.map.as_ref()?.token(position).filter(|token| token.get_dst() == position)?.get_name()
    }

    /// Whether it is all an engine's or a library's.
    pub fn is_engine(&self) -> bool {
        self.map.as_ref().map_or(self.file.is_engine, |map| map.files.iter().all(|it| it.is_engine))
    }

    /// Of the call that closes at that offset.
    pub fn has_called(&self, offset: u32) -> Option<bool> {
        let inside = |function: &&Function| (function.start..function.end).contains(&offset);
        let calls = &self.functions.iter().rfind(inside)?.calls;
        calls.iter().find(|(end, _)| *end == offset).map(|(_, has_run)| *has_run)
    }

    pub fn place(&self, offset: u32) -> Place {
        let (line, column) = self.position(offset);
        let mapped = self.map.as_ref().and_then(|map| {
            let token = map.token((line, column))?;
            Some((map.files.get(token.get_src_id() as usize)?, token.get_src()))
        });
        let in_page = (line + self.start.0, column + if line == 0 { self.start.1 } else { 0 });
        let (file, (line, column)) = mapped.unwrap_or((&self.file, in_page));
        Place { file: file.clone(), line: line.saturating_add(1), column: column.saturating_add(1) }
    }

    /// Where a stack's frame lies in the sources, and in which function. `None` with no map.
    pub fn original(&self, (line, column): Position) -> Option<(Place, &str)> {
        self.map.as_ref()?;
        let line = line.checked_sub(self.start.0)?;
        let column = column.checked_sub(if line == 0 { self.start.1 } else { 0 })?;
        let offset = self.line_starts.get(line as usize)?.checked_add(column)?;
        let inside = |function: &&Function| (function.start..function.end).contains(&offset);
        let function = self.functions.iter().rfind(inside);
        Some((self.place(offset), function.map_or("", |function| &function.name)))
    }

    /// Gives how many statements and functions have run for the first time.
    pub fn add(&mut self, counted: &Counted) -> u64 {
        let Some(index) = self.index_of(counted) else { return 0 };
        let function = &mut self.functions[index];
        if function.name.is_empty() {
            function.name.clone_from(&counted.function_name);
        }
        mark(&mut function.calls, &counted.ranges);
        let is_first_call = !function.has_run && counted.ranges.iter().any(|range| range.count > 0);
        function.has_run |= is_first_call;
        mark(&mut function.statements, &counted.ranges) + u64::from(is_first_call)
    }

    /// V8 and the parser agree on a function's end, but not on where a method begins.
    fn index_of(&self, counted: &Counted) -> Option<usize> {
        // Those in angle brackets are made up by V8, for a class's fields.
        let whole = counted.ranges.first().filter(|_| !counted.function_name.starts_with('<'))?;
        let gap = |index: &&usize| {
            let is_misnamed = **index == 0 && !counted.function_name.is_empty();
            (is_misnamed, i64::from(self.functions[**index].start).abs_diff(whole.start_offset))
        };
        self.by_end.get(&whole.end_offset)?.iter().min_by_key(gap).copied()
    }
}

/// Marks the offsets that have run, and gives how many had not before.
fn mark(offsets: &mut [(u32, bool)], ranges: &[Range]) -> u64 {
    let mut ran = vec![false; offsets.len()];
    for range in ranges {
        let [from, to] = [range.start_offset, range.end_offset]
            .map(|edge| offsets.partition_point(|(offset, _)| i64::from(*offset) < edge));
        ran[from.min(to)..to].fill(range.count > 0);
    }
    let flags = offsets.iter_mut().map(|(_, has_run)| has_run).zip(ran);
    flags.filter(|(has_run, runs)| *runs && !**has_run).map(|(flag, _)| *flag = true).count() as u64
}
