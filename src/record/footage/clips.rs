//! GIFs and videos. Each is read from its start, a frame every so often, until there are enough.

use super::{Visit, broken, stills};
use crate::{
    error::{Error, Result},
    frame::{MAX_PIXELS, check_pixels},
    inference::MAX_FRAMES,
    text::note,
};
use image::{AnimationDecoder, ImageDecoder, buffer::ConvertBuffer, codecs::gif::GifDecoder};
use std::{
    fs::File,
    io::BufReader,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Duration,
};

pub const VIDEOS: [&str; 9] = ["mp4", "webm", "mov", "mkv", "avi", "m4v", "3gp", "ts", "h264"];
const STEP_MS: u64 = 250;

pub fn each_of_gif(file: &Path, visit: Visit) -> Result<()> {
    let reader = BufReader::new(File::open(file).map_err(|cause| Error::unreadable(file, cause))?);
    let mut decoder = GifDecoder::new(reader).map_err(|cause| broken(file, cause))?;
    check_pixels(decoder.dimensions()).map_err(|cause| broken(file, cause))?;
    decoder.set_limits(image::Limits::default()).map_err(|cause| broken(file, cause))?;
    let (mut taken, mut shown_until) = (0, 0);
    for picture in decoder.into_frames() {
        let picture = picture.map_err(|cause| broken(file, cause))?;
        // Viewers show a frame with next to no delay for 100 ms.
        let (delay, shown_from) = (Duration::from(picture.delay()).as_millis() as u64, shown_until);
        shown_until += if delay < 20 { 100 } else { delay };
        // A picture that is shown for long is one moment, not a hand that waits.
        if shown_from >= taken * STEP_MS {
            if shown_from >= MAX_FRAMES as u64 * STEP_MS {
                note_cut(file);
                break;
            }
            visit(file, picture.buffer().convert(), Some(shown_from))?;
            taken = shown_from / STEP_MS + 1;
        }
    }
    if taken == 0 { Err(broken(file, "it has no frames")) } else { Ok(()) }
}

/// A video's frames as files, with their times.
pub struct Unpacked {
    pub frames: Vec<(PathBuf, Option<u64>)>,
    _folder: tempfile::TempDir,
}

impl Unpacked {
    pub fn video(file: &Path) -> Result<Self> {
        // An absolute path, so that ffmpeg cannot take the name for a protocol or an option.
        let source = file.canonicalize().map_err(|cause| Error::unreadable(file, cause))?;
        let folder =
            tempfile::tempdir().map_err(|cause| Error::unwritable(&std::env::temp_dir(), cause))?;
        let output = Command::new("ffmpeg")
            .args(["-v", "error", "-max_pixels", &MAX_PIXELS.to_string(), "-i"])
            .arg(source)
            .args(["-vf", &format!("fps=1000/{STEP_MS}")])
            .args(["-frames:v", &(MAX_FRAMES + 1).to_string(), "%03d.bmp"])
            .current_dir(folder.path())
            .stdin(Stdio::null())
            .output()
            .map_err(|cause| {
                Error::Service(format!(
                    "cannot run ffmpeg, which reads videos: {cause}. Install ffmpeg."
                ))
            })?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        let files = stills::listed(folder.path()).map_err(|_| {
            let first = complaint.lines().next().unwrap_or("");
            broken(file, format!("ffmpeg found no frames ({first})"))
        })?;
        if files.len() > MAX_FRAMES {
            note_cut(file);
        }
        let times = (0..MAX_FRAMES as u64).map(|n| Some(n * STEP_MS));
        Ok(Self { frames: files.into_iter().zip(times).collect(), _folder: folder })
    }
}

fn note_cut(file: &Path) {
    let seconds = MAX_FRAMES as u64 * STEP_MS / 1000;
    note(format!("only the first {seconds} s of {} are read; trim it to the hint", file.display()));
}
