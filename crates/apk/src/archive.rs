//! The files in an APK, unpacked within limits.

use std::{
    fs::File,
    io::{BufReader, Read},
};
use zip::{
    ZipArchive,
    result::{ZipError, ZipResult},
};

const MAX_MANIFEST_BYTES: u64 = 16 << 20;
const MAX_RESOURCE_BYTES: u64 = 1 << 20;
const MAX_ALL_RESOURCES_BYTES: u64 = 64 << 20;
const MAX_CODE_BYTES: u64 = 512 << 20;
/// Code packs to about a third of its size.
const MAX_CODE_PER_BYTE: u64 = 20;

pub struct Archive {
    zip: ZipArchive<BufReader<File>>,
    size: u64,
}

pub fn in_plain_words(error: ZipError) -> String {
    match error {
        ZipError::FileNotFound => "there is none".into(),
        ZipError::InvalidArchive(_) => "the file is cut short, damaged or no APK".into(),
        other => other.to_string(),
    }
}

impl Archive {
    pub fn open(file: File) -> ZipResult<Self> {
        Ok(Self { size: file.metadata()?.len(), zip: ZipArchive::new(BufReader::new(file))? })
    }

    pub fn manifest(&mut self) -> ZipResult<Vec<u8>> {
        let mut bytes = Vec::new();
        self.zip
            .by_name("AndroidManifest.xml")?
            .take(MAX_MANIFEST_BYTES)
            .read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// Gives the name and the bytes of each XML resource.
    pub fn each_resource(&mut self, mut take: impl FnMut(&str, &[u8])) {
        let (mut left, mut bytes) = (MAX_ALL_RESOURCES_BYTES, Vec::new());
        for index in 0..self.zip.len() {
            let Some(Ok(name)) = self.zip.name_for_index(index) else { continue };
            if !(name.starts_with("res/") && name.ends_with(".xml")) {
                continue;
            }
            let name = name.into_owned();
            bytes.clear();
            if let Ok(file) = self.zip.by_index(index) {
                // The strings come first, so a part serves.
                let _ = file.take(left.min(MAX_RESOURCE_BYTES)).read_to_end(&mut bytes);
            }
            left -= bytes.len() as u64;
            take(&name, &bytes);
        }
    }

    /// Those that Android loads: classes.dex, classes2.dex and so on, until one is missing.
    pub fn dex_files(&mut self) -> Vec<(String, Option<Vec<u8>>)> {
        let mut left = self.size.saturating_mul(MAX_CODE_PER_BYTE).min(MAX_CODE_BYTES);
        let names = (2..).map(|number| format!("classes{number}.dex"));
        let unpack = |name: String| {
            let (index, mut bytes) = (self.zip.index_for_name(&name)?, Vec::new());
            let is_read = (self.zip.by_index(index))
                .is_ok_and(|file| file.take(left).read_to_end(&mut bytes).is_ok());
            left = left.saturating_sub(bytes.len() as u64);
            Some((name, (is_read && left > 0).then_some(bytes)))
        };
        ["classes.dex".into()].into_iter().chain(names).map_while(unpack).collect()
    }
}
