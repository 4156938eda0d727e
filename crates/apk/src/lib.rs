//! What an APK says of its activities: which there are, who starts them, and what they read.

mod archive;
mod binary_xml;
mod bytes;
mod classes;
mod code;
mod dex;
mod explain;
mod instance;
mod intent;
mod intent_filter;
mod manifest;
mod mentions;
mod reads;
mod registers;
mod resources;
#[cfg(test)]
mod tests;

pub use intent::Intent;
pub use intent_filter::IntentFilter;
pub use manifest::{Activity, Component, Flag, Manifest};

use archive::{Archive, in_plain_words};
use code::Code;
use resources::Resources;
use slidescout_core::error::{Error, Result};
use std::{fs::File, path::Path};

pub struct Apk {
    pub manifest: Manifest,
    code: Code,
    resources: Resources,
}

impl Apk {
    pub fn read(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(|cause| Error::unreadable(path, cause))?;
        Self::from_file(file, &path.display().to_string())
    }

    /// `name` is for messages. Only a bad manifest is an error: bad code leaves things unknown.
    pub fn from_file(file: File, name: &str) -> Result<Self> {
        let read = || -> Result<Self, Box<dyn std::error::Error>> {
            let mut archive = Archive::open(file).map_err(in_plain_words)?;
            let manifest = Manifest::parse(archive.manifest().map_err(in_plain_words)?)?;
            let mut apk = Self::new(manifest, &archive.dex_files());
            archive.each_resource(|name, xml| apk.resources.scan(&apk.manifest, name, xml));
            Ok(apk)
        };
        read().map_err(|cause| {
            Error::Input(format!(
                "cannot read AndroidManifest.xml in {name}: {cause}. Give an APK; of a bundle or of split APKs, the base.apk."
            ))
        })
    }

    /// Each DEX file comes with its name, and as `None` if it could not be unpacked.
    pub fn new(manifest: Manifest, dex_files: &[(String, Option<Vec<u8>>)]) -> Self {
        Self { code: Code::read(&manifest, dex_files), manifest, resources: Resources::default() }
    }
}
