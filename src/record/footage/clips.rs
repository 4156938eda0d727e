//! Animations and videos. Each is read from its start, a frame every so often, until there are enough.

use super::{Visit, broken, stills};
use crate::{
    error::{Error, Result},
    frame::{MAX_PIXELS, check_pixels},
    inference::MAX_FRAMES,
    text::note,
};
use image::{
    AnimationDecoder, Frames, ImageDecoder, ImageFormat, ImageResult,
    buffer::ConvertBuffer,
    codecs::{gif::GifDecoder, png::PngDecoder, webp::WebPDecoder},
};
use std::{
    fs::File,
    io::BufReader,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Duration,
};

pub const VIDEOS: [&str; 9] = ["mp4", "webm", "mov", "mkv", "avi", "m4v", "3gp", "ts", "h264"];
const STEP_MS: u64 = 250;
/// Every picture of an animation has to be decoded, at its whole size.
const MAX_DECODED: u64 = 2_000_000_000;

/// The size and the pictures of a GIF, or of a PNG or WebP that is animated.
fn animation(file: &Path) -> ImageResult<Option<((u32, u32), Frames<'static>)>> {
    let reader = || File::open(file).map(BufReader::new);
    Ok(match stills::format_of(file) {
        Some(ImageFormat::Gif) => {
            Some(GifDecoder::new(reader()?)?).map(|gif| (gif.dimensions(), gif.into_frames()))
        }
        Some(ImageFormat::WebP) => Some(WebPDecoder::new(reader()?)?)
            .filter(WebPDecoder::has_animation)
            .map(|webp| (webp.dimensions(), webp.into_frames())),
        Some(ImageFormat::Png) => {
            let png = PngDecoder::new(reader()?)?;
            if png.is_apng()? { Some((png.dimensions(), png.apng()?.into_frames())) } else { None }
        }
        _ => None,
    })
}

pub fn is_animation(file: &Path) -> bool {
    matches!(animation(file), Ok(Some(_)))
}

pub fn each_of_animation(file: &Path, visit: Visit) -> Result<()> {
    let opened = animation(file).map_err(|cause| broken(file, cause))?;
    let (size, pictures) = opened.ok_or_else(|| broken(file, "it changed while it was read"))?;
    check_pixels(size).map_err(|cause| broken(file, cause))?;
    let (mut taken, mut shown_until, mut decoded) = (0, 0, 0);
    for picture in pictures {
        decoded += u64::from(size.0) * u64::from(size.1);
        if decoded > MAX_DECODED {
            return Err(broken(
                file,
                "its frames are over the limit of 2 billion pixels; scale it down",
            ));
        }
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
                    "{} is no screenshot, and ffmpeg, which reads videos, cannot be run: {cause}. Install ffmpeg.", file.display()
                ))
            })?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        let files = stills::listed(folder.path()).map_err(|_| {
            let first = complaint.lines().next().unwrap_or("");
            broken(file, format!("it is no screenshot, and ffmpeg found no frames in it ({first})"))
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
