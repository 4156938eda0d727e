//! What all the DEX files together say of the activities.

use crate::{
    classes::{Classes, enclosing, is_library},
    dex::{Class, Dex},
    manifest::{Activity, Manifest},
    mentions::{Mentions, names},
    reads::{Reads, reads_extras},
};
use slidescout_io::record::{Input, InputSource};
use std::collections::{HashMap, HashSet};

pub struct Code {
    pub classes: Classes,
    pub mentions: Mentions,
    /// By each activity and superclass of one. Its inner classes count for it.
    reads: HashMap<String, Reads>,
    /// The extras whose intent cannot be told from the code that reads them, by their keys.
    read_elsewhere: HashMap<String, Input>,
    /// The first file that could not be read to its end.
    pub unread: Option<String>,
    /// Whether an activity has no class here. Then the app is packed or split, and has more code.
    pub is_partial: bool,
}

impl Code {
    pub fn read(manifest: &Manifest, files: &[(String, Option<Vec<u8>>)]) -> Self {
        let parsed: Vec<_> = files.iter().map(|(_, bytes)| Dex::parse(bytes.as_ref()?)).collect();
        let parsed: Vec<_> = parsed
            .iter()
            .map(|dex| dex.as_ref().and_then(|dex| Some((dex, dex.classes()?))))
            .collect();
        let mut classes = Classes::default();
        for class in parsed.iter().flatten().flat_map(|(_, classes)| classes) {
            let superclass = class.superclass.unwrap_or_default();
            classes.superclasses.entry(class.name.into()).or_insert(superclass.into());
        }
        let wanted: HashSet<_> =
            manifest.activities.keys().flat_map(|name| classes.lineage(name)).collect();
        let mut code = Self {
            mentions: Mentions::new(manifest),
            reads: wanted.into_iter().map(|name| (name.into(), Reads::default())).collect(),
            read_elsewhere: HashMap::new(),
            unread: None,
            is_partial: !manifest.activities.keys().all(|name| classes.has(name)),
            classes,
        };
        let scan_reads = |parsed: &Option<(&Dex, Vec<Class>)>| {
            let (dex, classes) = parsed.as_ref()?;
            classes.iter().try_for_each(|class| code.scan_reads(dex, class))
        };
        let reads_scanned: Vec<_> = parsed.iter().map(scan_reads).collect();
        for (((name, _), parsed), reads_scanned) in files.iter().zip(&parsed).zip(reads_scanned) {
            let is_key = |key: &str| code.read_elsewhere.contains_key(key);
            let scanned = (parsed.as_ref())
                .and_then(|(dex, classes)| code.mentions.scan(manifest, dex, classes, is_key));
            if scanned.and(reads_scanned).is_none() {
                code.unread.get_or_insert_with(|| name.clone());
            }
        }
        code
    }

    fn scan_reads(&mut self, dex: &Dex, class: &Class) -> Option<()> {
        let Some((owner, _)) = enclosing(class.name, |name| self.reads.contains_key(name)) else {
            return self.scan_elsewhere(dex, class);
        };
        let lineage: Vec<_> = self.classes.lineage(&owner).collect();
        let is_own = |class: &str| enclosing(class, |name| lineage.contains(&name)).is_some();
        let reads = self.reads.get_mut(&owner)?;
        reads.scan(dex, &dex.methods(class)?, is_own)?;
        for input in reads.from_bundles.drain(..) {
            self.read_elsewhere.entry(input.key.clone()).or_insert(input);
        }
        Some(())
    }

    fn scan_elsewhere(&mut self, dex: &Dex, class: &Class) -> Option<()> {
        if is_library(class.name) {
            return Some(());
        }
        let (methods, mut reads) = (dex.methods(class)?, Reads::default());
        if methods.iter().any(|method| reads_extras(dex, method)) {
            reads.scan(dex, &methods, |_| false)?;
        }
        let extras = reads.inputs().filter(|input| input.from == InputSource::Extra);
        for input in extras.chain(reads.from_bundles.iter().cloned()) {
            self.read_elsewhere.entry(input.key.clone()).or_insert(input);
        }
        Some(())
    }

    /// A layout can add a fragment that no code names. So an extra that is read elsewhere counts
    /// for the activities whose starters give it.
    pub fn reads_of(&self, activity: &Activity) -> Reads {
        let mut all = Reads::default();
        let each =
            self.classes.lineage(&activity.own.name).filter_map(|class| self.reads.get(class));
        each.for_each(|reads| all.include(reads));
        let given =
            names(activity).into_iter().filter_map(|(name, _)| self.mentions.given.get(name));
        let given = given.flatten().filter_map(|key| self.read_elsewhere.get(key));
        given.for_each(|input| all.add(input.clone()));
        all
    }
}
