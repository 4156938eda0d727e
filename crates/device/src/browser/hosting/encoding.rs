//! Files that a build keeps compressed, for the browser to unpack.

use regex::Regex;
use std::{fs::File, io::Read, path::Path, sync::LazyLock};

pub const ENDINGS: [&str; 2] = ["br", "gz"];
const GZIP_MARK: &[u8] = &[0x1f, 0x8b];
/// Brotli has no mark of its own, so Unity begins with this comment.
const UNITY_BROTLI_MARK: &[u8] = b"UnityWeb Compressed Content (brotli)";

/// What engines ask for by its compressed name. Any other such file is the game's to unpack.
static BUILD_FILE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\.(m?js|css|wasm|data|mem|pck|symbols\.json)$").expect("the pattern is sound")
});

#[derive(Debug, PartialEq)]
pub struct Compressed {
    /// `None` for one that a download has unpacked, and that has kept its name.
    pub encoding: Option<&'static str>,
    pub content_type: String,
}

impl Compressed {
    /// `is_by_name` if the game has asked for it with its ending.
    pub fn of(file: &Path, is_by_name: bool) -> Option<Self> {
        let (ending, inner) = (file.extension()?.to_str()?, file.file_stem()?.to_str()?);
        let is_unity = ending == "unityweb";
        let is_for_browser = || !is_by_name || BUILD_FILE.is_match(inner) && !has_inflater(file);
        if !(is_unity || ENDINGS.contains(&ending) && is_for_browser()) {
            return None;
        }
        let mut head = Vec::new();
        File::open(file).ok()?.take(64).read_to_end(&mut head).ok()?;
        let has_mark = head.windows(UNITY_BROTLI_MARK.len()).any(|part| part == UNITY_BROTLI_MARK);
        let encoding = match head.starts_with(GZIP_MARK) {
            true => Some("gzip"),
            false => (ending == "br" || has_mark).then_some("br"),
        };
        let content_type = mime_guess::from_path(inner).first_or_octet_stream().to_string();
        Some(Self { encoding, content_type })
    }
}

/// Godot builds for hosts that set no headers are given a library that unpacks their data.
fn has_inflater(file: &Path) -> bool {
    let is_inflater = |beside: std::fs::DirEntry| {
        let name = beside.file_name().to_string_lossy().to_lowercase();
        ["pako", "fflate", "brotli"].iter().any(|library| name.starts_with(library))
    };
    let is_script = file.with_extension("").extension().is_some_and(|ending| ending == "js");
    !is_script
        && file.with_file_name("").read_dir().into_iter().flatten().flatten().any(is_inflater)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_browser_is_to_unpack_gets_an_encoding() {
        let folder = tempfile::tempdir().unwrap();
        let served = |name: &str, bytes: &[u8], is_by_name| {
            std::fs::write(folder.path().join(name), bytes).unwrap();
            let found = Compressed::of(&folder.path().join(name), is_by_name)?;
            Some(format!("{} {}", found.encoding.unwrap_or("plain"), found.content_type))
        };
        assert_eq!(served("a.wasm.gz", GZIP_MARK, true).unwrap(), "gzip application/wasm");
        assert_eq!(served("a.wasm.gz", b"\0asm", true).unwrap(), "plain application/wasm");
        assert_eq!(served("a.data.br", b"", true).unwrap(), "br application/octet-stream");
        assert_eq!(
            served("a.wasm.unityweb", UNITY_BROTLI_MARK, true).unwrap(),
            "br application/wasm"
        );
        assert_eq!(served("level.json.gz", GZIP_MARK, false).unwrap(), "gzip application/json");
        assert_eq!(served("level.json.gz", GZIP_MARK, true), None);
        assert_eq!(served("pako_inflate.min.js", b"", true), None);
        assert_eq!(served("a.pck.gz", GZIP_MARK, true), None);
    }
}
