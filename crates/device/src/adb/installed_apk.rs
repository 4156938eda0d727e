//! A copy of the APK that a phone has installed.

use super::{Link, quoted};
use crate::Fault;
use std::{fs::File, io::Write, time::Duration};
use tokio::time::timeout;

const MAX_BYTES: u64 = 1 << 30;
const PIECE_BYTES: u64 = 1 << 20;
const PIECE_TAKES: Duration = Duration::from_secs(30);

/// `pm path` lists the splits too. An app of the system's has one file, of any name.
fn base_path(listing: &str) -> Option<&str> {
    let paths = listing.lines().filter_map(|line| line.trim().strip_prefix("package:"));
    paths.min_by_key(|path| !path.ends_with("/base.apk"))
}

/// The file has no name, and is gone once it is closed.
pub async fn fetch(link: &Link, package: &str) -> Result<File, Fault> {
    let serial = &link.serial;
    let listing = link.ask(&format!("pm path {}", quoted(package))).await?;
    let path = base_path(&listing).map(quoted).ok_or_else(|| {
        Fault::Refused(format!(
            "{package} is not installed on {serial}. Install it, or correct --package."
        ))
    })?;
    let cannot = |cause: &str| {
        format!("cannot copy the APK of {package} from {serial}: {cause}. Give the APK as a file.")
    };
    let size = link.ask(&format!("stat -L -c %s {path}")).await?;
    let size: u64 = size.parse().map_err(|_| Fault::Refused(cannot(&format!("{size:?}"))))?;
    if size > MAX_BYTES {
        return Err(Fault::Refused(cannot(&format!("it is over {} GiB", MAX_BYTES >> 30))));
    }
    let unwritable =
        |cause| Fault::Refused(cannot(&format!("no temporary file takes it ({cause})")));
    let mut file = tempfile::tempfile().map_err(unwritable)?;
    let mut output = link.start(&format!("cat {path}")).await?;
    let (mut left, mut piece) = (size, Vec::new());
    while left > 0 {
        piece.clear();
        let read = timeout(PIECE_TAKES, output.read(&mut piece, left.min(PIECE_BYTES))).await;
        if !matches!(read, Ok(Ok(()))) || piece.is_empty() {
            return Err(match output.complaint() {
                Some(complaint) => Fault::Refused(cannot(&format!("{complaint:?}"))),
                None => Fault::Link(cannot("it was cut short")),
            });
        }
        file.write_all(&piece).map_err(unwritable)?;
        left -= piece.len() as u64;
    }
    Ok(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_base_is_taken_from_among_splits() {
        let splits = "package:/data/app/a/split_config.en.apk\r\npackage:/data/app/a/base.apk\r\n";
        assert_eq!(base_path(splits), Some("/data/app/a/base.apk"));
        assert_eq!(base_path("package:/system/app/Pond.apk"), Some("/system/app/Pond.apk"));
        assert_eq!(base_path("cmd: Can't find service: package"), None);
    }
}
