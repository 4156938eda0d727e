//! A folder as one object. Only plain files travel, so that no link can lead out of the folder.

use crate::error::{Error, Result};
use std::{fs::File, io, path::Path};
use tempfile::NamedTempFile;
use walkdir::WalkDir;

const MAX_BYTES: u64 = 2_000_000_000;

pub fn scratch_file() -> Result<NamedTempFile> {
    NamedTempFile::new().map_err(|cause| Error::unwritable(&std::env::temp_dir(), cause))
}

/// Hidden files, such as `.git` and `.env`, stay behind.
pub fn pack(folder: &Path) -> Result<NamedTempFile> {
    let packed = scratch_file()?;
    let (mut archive, mut bytes) = (tar::Builder::new(packed.as_file()), 0);
    let is_shown = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    for entry in WalkDir::new(folder)
        .follow_links(true)
        .into_iter()
        .filter_entry(is_shown)
        .flatten()
        .filter(|entry| entry.file_type().is_file())
    {
        bytes += entry.metadata().map_or(0, |file| file.len());
        if bytes > MAX_BYTES {
            return Err(Error::Input(format!(
                "{} holds more than 2 GB. Give the game a folder of its own.",
                folder.display()
            )));
        }
        let name = entry.path().strip_prefix(folder).unwrap_or(entry.path());
        archive
            .append_path_with_name(entry.path(), name)
            .map_err(|cause| Error::unreadable(entry.path(), cause))?;
    }
    archive.into_inner().map_err(|cause| Error::unwritable(packed.path(), cause))?;
    Ok(packed)
}

pub fn unpack(packed: &Path, folder: &Path) -> Result<()> {
    let unpack = || -> io::Result<()> {
        std::fs::create_dir_all(folder)?;
        for entry in tar::Archive::new(File::open(packed)?).entries()? {
            let mut entry = entry?;
            if !matches!(
                entry.header().entry_type(),
                tar::EntryType::Symlink | tar::EntryType::Link
            ) {
                entry.unpack_in(folder)?;
            }
        }
        Ok(())
    };
    unpack().map_err(|cause| Error::unwritable(folder, cause))
}
