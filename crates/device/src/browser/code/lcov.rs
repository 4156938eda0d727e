//! The game's own coverage as an lcov file. A count is 1 for what has run, and else 0.

use super::script::Script;
use lcov::Record;
use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
};

#[derive(Default)]
struct Section<'a> {
    /// By line and column.
    functions: BTreeMap<(u32, u32), (&'a str, bool)>,
    lines: BTreeMap<u32, bool>,
}

pub fn lcov(scripts: &[Script]) -> String {
    let mut sections = BTreeMap::<Arc<str>, Section>::new();
    for script in scripts {
        let own_place = |offset| {
            let place = script.place(offset);
            (!place.file.is_engine && !place.file.name.is_empty()).then_some(place)
        };
        for (index, function) in script.functions.iter().enumerate() {
            if let Some(place) = own_place(function.start).filter(|_| index > 0) {
                let functions = &mut sections.entry(place.file.name).or_default().functions;
                let known = functions.entry((place.line, place.column));
                known.or_insert((&function.name, false)).1 |= function.has_run;
            }
            for &(start, has_run) in &function.statements {
                if let Some(place) = own_place(start) {
                    let lines = &mut sections.entry(place.file.name).or_default().lines;
                    *lines.entry(place.line).or_default() |= has_run;
                }
            }
        }
    }
    let records = sections.iter().flat_map(|(file, section)| section.records(file));
    records.map(|record| format!("{record}\n")).collect()
}

impl Section<'_> {
    fn records(&self, file: &str) -> Vec<Record> {
        let mut records = vec![Record::SourceFile { path: file.into() }];
        let (mut names, mut counts) = (HashSet::new(), Vec::new());
        for (&(line, column), &(name, has_run)) in &self.functions {
            // The format knows a function by its name alone.
            let name = match name.replace(|letter: char| letter == ',' || letter.is_control(), " ")
            {
                name if name.is_empty() => format!("(anonymous {line}:{column})"),
                name if !names.insert(name.clone()) => format!("{name} ({line}:{column})"),
                name => name,
            };
            records.push(Record::FunctionName { name: name.clone(), start_line: line });
            counts.push(Record::FunctionData { name, count: has_run.into() });
        }
        records.extend(counts);
        let hit = self.functions.values().filter(|(_, has_run)| *has_run).count() as u32;
        records.push(Record::FunctionsFound { found: self.functions.len() as u32 });
        records.push(Record::FunctionsHit { hit });
        records.extend(self.lines.iter().map(|(&line, &has_run)| Record::LineData {
            line,
            count: has_run.into(),
            checksum: None,
        }));
        let hit = self.lines.values().filter(|has_run| **has_run).count() as u32;
        records.push(Record::LinesFound { found: self.lines.len() as u32 });
        records.extend([Record::LinesHit { hit }, Record::EndOfRecord]);
        records
    }
}
