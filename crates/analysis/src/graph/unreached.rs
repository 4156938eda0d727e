//! The activities of an APK that nothing displayed.

use serde::Serialize;
use slidescout_apk::Apk;
use slidescout_io::record::WayIn;
use std::collections::BTreeSet;

#[derive(Serialize)]
pub struct Coverage {
    pub package: String,
    pub declared: usize,
    pub reached: Vec<String>,
    pub unreached: Vec<String>,
    /// `None` where none is declared.
    pub coverage: Option<f64>,
    /// One for each of `unreached`.
    pub ways_in: Vec<WayIn>,
}

impl Coverage {
    pub fn of(apk: &Apk, displayed: &BTreeSet<String>) -> Self {
        let manifest = &apk.manifest;
        let displayed: BTreeSet<_> = displayed.iter().map(|name| manifest.resolve(name)).collect();
        let declared = manifest.activities.len();
        let (reached, unreached): (Vec<_>, Vec<_>) =
            manifest.activities.keys().cloned().partition(|name| displayed.contains(&**name));
        Self {
            package: manifest.package.clone(),
            declared,
            coverage: (declared > 0).then(|| reached.len() as f64 / declared as f64),
            ways_in: apk.ways_in(&unreached, &reached),
            reached,
            unreached,
        }
    }
}
