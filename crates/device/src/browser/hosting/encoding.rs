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

#[derive(Clone, Copy)]
pub enum Asked {
    WithoutEnding,
    ByName,
    /// By name, but builds for hosts that set no headers unpack their own data.
    ByGameWithInflater,
}

pub struct Compressed {
    /// `None` for one that a download has unpacked, and that has kept its name.
    pub encoding: Option<&'static str>,
    pub content_type: String,
}

impl Compressed {
    pub fn of(file: &Path, asked: Asked) -> Option<Self> {
        let (ending, name) = (file.extension()?.to_str()?, file.file_name()?.to_str()?);
        let (is_unity, has_ending) = (ending == "unityweb", ENDINGS.contains(&ending));
        // Unity 2019 compresses a `.wasm` under its plain name, as some do by hand to a `.pck`.
        let inner = if is_unity || has_ending { file.file_stem()?.to_str()? } else { name };
        let is_for_browser = || match asked {
            Asked::WithoutEnding => true,
            Asked::ByName => BUILD_FILE.is_match(inner),
            Asked::ByGameWithInflater => inner.ends_with(".js"),
        };
        if !(is_unity || is_for_browser()) {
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
        (encoding.is_some() || inner != name).then_some(Self { encoding, content_type })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_browser_is_to_unpack_gets_an_encoding() {
        let folder = tempfile::tempdir().unwrap();
        let served = |name: &str, bytes: &[u8], asked| {
            std::fs::write(folder.path().join(name), bytes).unwrap();
            let found = Compressed::of(&folder.path().join(name), asked)?;
            Some(format!("{} {}", found.encoding.unwrap_or("plain"), found.content_type))
        };
        assert_eq!(served("a.wasm.gz", GZIP_MARK, Asked::ByName).unwrap(), "gzip application/wasm");
        assert_eq!(served("a.wasm.gz", b"\0asm", Asked::ByName).unwrap(), "plain application/wasm");
        assert_eq!(served("a.data.br", b"", Asked::ByName).unwrap(), "br application/octet-stream");
        assert_eq!(
            served("a.wasm.unityweb", UNITY_BROTLI_MARK, Asked::ByName).unwrap(),
            "br application/wasm"
        );
        assert_eq!(
            served("level.json.gz", GZIP_MARK, Asked::WithoutEnding).unwrap(),
            "gzip application/json"
        );
        assert_eq!(served("a.wasm", GZIP_MARK, Asked::ByName).unwrap(), "gzip application/wasm");
        assert_eq!(served("a.wasm", GZIP_MARK, Asked::ByGameWithInflater), None);
        assert_eq!(served("a.wasm", b"\0asm", Asked::ByName), None);
        assert_eq!(served("level.json.gz", GZIP_MARK, Asked::ByName), None);
        assert_eq!(served("a.pck.gz", GZIP_MARK, Asked::ByGameWithInflater), None);
    }
}
