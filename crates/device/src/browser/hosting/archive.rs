//! A zip of a build, unpacked for one run.

use crate::browser::game_files::{GameFiles, INDEX, requested};
use slidescout_core::error::{Error, Result};
use std::{
    fs::{self, File},
    io::{self, BufReader, Read},
    path::{Path, PathBuf},
};
use tempfile::TempDir;
use zip::ZipArchive;

const MAX_BYTES: u64 = 2_000_000_000;
const MAX_FILES: usize = 100_000;

pub fn is_zip(file: &Path) -> bool {
    file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("zip"))
}

/// The files last as long as the folder is kept.
pub fn unpack(zip: &Path) -> Result<(TempDir, GameFiles)> {
    let refused = |why: String| Error::Input(format!("{}: {why}.", zip.display()));
    let folder = TempDir::with_prefix("slidescout-")
        .map_err(|cause| Error::unwritable(&std::env::temp_dir(), cause))?;
    let names = unpack_to(zip, folder.path()).map_err(|cause| {
        refused(format!("{cause}. Unpack it yourself, and give --url its folder"))
    })?;
    let page = folder.path().join(first_page(&names).map_err(refused)?);
    let files = GameFiles::find(&page, Some(&page.with_file_name("")))?;
    Ok((folder, files))
}

fn unpack_to(zip: &Path, folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut archive = ZipArchive::new(BufReader::new(File::open(zip)?))?;
    let too_large = || io::Error::other("it holds more than 2 GB, or 100,000 files");
    if archive.len() > MAX_FILES || archive.decompressed_size() > Some(MAX_BYTES.into()) {
        return Err(too_large());
    }
    let (mut names, mut room) = (Vec::new(), MAX_BYTES);
    for index in 0..archive.len() {
        let entry = archive.by_index(index)?;
        // macOS writes UTF-8 without saying so, and Windows may write backslashes.
        let name = match str::from_utf8(entry.name_raw()) {
            Ok(name) => name.replace('\\', "/"),
            Err(_) => entry.name()?.replace('\\', "/"),
        };
        let path = requested(Path::new(""), &name.replace('%', "%25"));
        if name.ends_with('/') || entry.is_symlink() || path.starts_with("__MACOSX") {
            continue;
        }
        let file = folder.join(&path);
        fs::create_dir_all(file.with_file_name(""))?;
        let size = io::copy(&mut entry.take(room + 1), &mut File::create(file)?)?;
        room = room.checked_sub(size).ok_or_else(too_large)?;
        names.push(path);
    }
    Ok(names)
}

/// The uppermost `index.html`, or else the uppermost page of any name.
fn first_page(names: &[PathBuf]) -> Result<&Path, String> {
    let is_page = |name: &&PathBuf| {
        let name = name.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        !name.starts_with('.') && (name.ends_with(".html") || name.ends_with(".htm"))
    };
    let rank = |name: &&PathBuf| (!name.ends_with(INDEX), name.components().count());
    let mut pages: Vec<_> = names.iter().filter(is_page).collect();
    pages.sort_by_key(rank);
    match pages[..] {
        [] => Err("it holds no HTML page. Give a zip of a web build".into()),
        [first, second, ..] if rank(&first) == rank(&second) => Err(format!(
            "it holds both {first:?} and {second:?}. Unpack it, and give --url the game's page"
        )),
        [first, ..] => Ok(first),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::Write;

    fn unpacked(names: &[&str]) -> Result<Vec<PathBuf>> {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut zip = zip::ZipWriter::new(file.as_file());
        for name in names {
            zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
            zip.write_all(b"text").unwrap();
        }
        zip.finish().unwrap();
        unpack(file.path()).map(|(_folder, files)| [vec![files.page.clone()], files.all()].concat())
    }

    #[test]
    fn a_build_is_found_however_it_was_zipped() {
        let right = ["index.html", "art/池 100%.png", "index.html"].map(PathBuf::from);
        for names in [
            &["index.html", "art/池 100%.png"][..],
            &["web\\index.html", "web\\art\\池 100%.png", "readme.html"],
            &["a/index.html", "a/art/池 100%.png", "__MACOSX/a/._index.html", "a/.DS_Store"],
            &["../../index.html", "/art/池 100%.png"],
        ] {
            assert_eq!(unpacked(names).unwrap(), right, "{names:?}");
        }
        assert_eq!(unpacked(&["pond.html"]).unwrap()[0], Path::new("pond.html"));
    }

    #[test]
    fn a_zip_with_no_one_game_is_refused_with_the_cause() {
        let why = |names| unpacked(names).unwrap_err().to_string();
        assert!(why(&["a.png"]).contains("no HTML page"));
        assert!(why(&["a/index.html", "b/index.html"]).contains("both"));
        let text = tempfile::NamedTempFile::new().unwrap();
        assert!(unpack(text.path()).err().unwrap().to_string().contains("Unpack it yourself"));
    }
}
