//! Writing and locking files so that a kill, a power cut or a full disk leaves nothing in the way.

use slidescout_core::error::{Error, Result};
use std::{
    fs::{self, File, TryLockError},
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
    time::Duration,
};

pub const DRAFT_PREFIX: &str = ".slidescout-draft-";
/// As many as Linux follows.
const MOST_LINKS: usize = 40;
const LOCK_TRIES: usize = 40;
const BETWEEN_LOCK_TRIES: Duration = Duration::from_millis(50);

/// Whenever this is cut short, the file is the old one or the new one. A link is followed, and
/// permissions are kept. A device or a pipe, such as `/dev/stdout`, is simply written to.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let written = regular_file(path).and_then(|file| match file {
        Some(file) => swap(&file, bytes),
        None => File::options().append(true).open(path)?.write_all(bytes),
    });
    written.map_err(|cause| Error::unwritable(path, cause))
}

/// As [`replace`], with JSON that people can read.
pub fn replace_json(path: &Path, content: &impl serde::Serialize) -> Result<()> {
    let json = serde_json::to_string_pretty(content);
    replace(path, (json.map_err(|cause| Error::unwritable(path, cause))? + "\n").as_bytes())
}

/// The path itself, and then with `-2`, `-3` and so on after it.
pub fn numbered(path: &Path) -> impl Iterator<Item = PathBuf> {
    (1u32..).map(move |number| {
        let mut name = path.as_os_str().to_owned();
        name.push(if number == 1 { String::new() } else { format!("-{number}") });
        name.into()
    })
}

/// Moves a file or a folder out of the way: to `to`, or a numbered name if that is taken.
pub fn set_aside(path: &Path, to: &Path) -> Result<PathBuf> {
    let free = numbered(to).find(|name| name.symlink_metadata().is_err()).unwrap_or(to.into());
    let moved = fs::create_dir_all(free.with_file_name("")).and_then(|()| fs::rename(path, &free));
    moved.map_err(|cause| Error::unwritable(&free, cause))?;
    Ok(free)
}

/// Takes the file's lock, and says whether another process has it instead. A killed holder's
/// lock lives on for a moment in any child that it was starting, so this waits up to two seconds.
pub fn is_locked_by_another(file: &File) -> bool {
    (0..LOCK_TRIES).all(|_| {
        let is_taken = matches!(file.try_lock(), Err(TryLockError::WouldBlock));
        is_taken.then(|| std::thread::sleep(BETWEEN_LOCK_TRIES)).is_some()
    })
}

/// Where the links lead, whether or not a file is there yet. `None` for a stream.
fn regular_file(path: &Path) -> io::Result<Option<PathBuf>> {
    if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
        return Ok(None);
    }
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let folder = path.parent().unwrap_or(&path).canonicalize()?;
        // The shell holds such a file open, and would go on writing to the old one.
        if folder.starts_with("/proc") || folder == Path::new("/dev/fd") {
            return Ok(None);
        }
        match fs::read_link(&path) {
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok(Some(path)),
        }
    }
    Err(io::Error::other("its links go in a circle"))
}

fn swap(file: &Path, bytes: &[u8]) -> io::Result<()> {
    // A rename alone would replace a file that its owner has made read-only.
    let old = match File::options().write(true).open(file) {
        Ok(old) => Some(old.metadata()?),
        Err(cause) if cause.kind() == ErrorKind::NotFound => None,
        Err(cause) => return Err(cause),
    };
    let folder = file.parent().unwrap_or(file);
    let mut draft = tempfile::Builder::new()
        .prefix(DRAFT_PREFIX)
        .make_in(folder, |draft| File::create_new(draft))?;
    if let Some(old) = old {
        // Only root can give a file away, and some file systems have no permissions.
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            let _ = fchown(draft.as_file(), None, Some(old.gid()));
            let _ = fchown(draft.as_file(), Some(old.uid()), None);
        }
        let _ = draft.as_file().set_permissions(old.permissions());
    }
    draft.as_file_mut().write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(file)?;
    // Not every system can sync a folder, and the file is whole either way.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use std::os::unix::fs::{PermissionsExt, symlink};

    #[test]
    fn links_and_permissions_are_kept() {
        let folder = tempfile::tempdir().unwrap();
        let [file, link, plain] = ["file", "link", "plain"].map(|name| folder.path().join(name));
        let mode = |file: &Path| fs::metadata(file).unwrap().permissions().mode() & 0o777;
        symlink("file", &link).unwrap();
        replace(&link, b"first").unwrap();
        fs::write(&plain, "").unwrap();
        assert_eq!(mode(&file), mode(&plain));

        fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
        replace(&link, b"second").unwrap();
        assert_eq!((fs::read(&file).unwrap(), mode(&file)), (b"second".into(), 0o640));
        assert!(link.is_symlink() && fs::read_dir(&folder).unwrap().count() == 3);
    }

    #[test]
    fn a_lock_that_only_a_child_still_has_is_waited_for() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let [holder, ours, late] = [(); 3].map(|()| file.reopen().unwrap());
        holder.lock().unwrap();
        let mut child =
            std::process::Command::new("sleep").arg("0.1").stdin(holder).spawn().unwrap();
        assert!(!is_locked_by_another(&ours));
        assert!(is_locked_by_another(&late));
        child.wait().unwrap();
    }

    #[test]
    fn what_cannot_be_a_file_is_an_error() {
        let folder = tempfile::tempdir().unwrap();
        symlink("circle", folder.path().join("circle")).unwrap();
        for name in ["circle", "", "absent/file"] {
            assert!(replace(&folder.path().join(name), b"text").is_err(), "{name}");
        }
    }

    #[test]
    fn a_file_that_is_open_as_an_output_is_added_to() {
        use std::os::fd::AsRawFd;
        let mut output = tempfile::NamedTempFile::new().unwrap();
        output.write_all(b"summary, ").unwrap();
        replace(Path::new(&format!("/dev/fd/{}", output.as_raw_fd())), b"page").unwrap();
        assert_eq!(fs::read(output.path()).unwrap(), b"summary, page");
    }
}
