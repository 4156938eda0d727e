//! Frames from whatever a user has: a case, screenshots, a GIF or a video.

use super::case::{self, Case};
use crate::{
    error::{Error, Result},
    frame::Frame,
    inference::MAX_FRAMES,
    text::note,
};
use image::{AnimationDecoder, ImageDecoder, codecs::gif::GifDecoder};
use std::{
    io::Cursor,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Duration,
};

const STILLS: [&str; 5] = ["png", "jpg", "jpeg", "webp", "bmp"];
const VIDEOS: [&str; 6] = ["mp4", "webm", "mov", "mkv", "avi", "m4v"];
/// A GIF or a video is read from its start, a frame every so often, until there are enough.
const CLIP_STEP_MS: u64 = 250;

/// The frames, oldest first and all of one size.
pub fn read(paths: &[PathBuf]) -> Result<Vec<Frame>> {
    match paths {
        [folder] if folder.join(case::FILE_NAME).is_file() => {
            from_case(&folder.join(case::FILE_NAME))
        }
        [folder] if folder.is_dir() => from_stills(&stills_in(folder)?),
        [file] if has_extension(file, &["json"]) => from_case(file),
        [file] if has_extension(file, &["gif"]) => from_gif(file),
        [file] if has_extension(file, &VIDEOS) => from_video(file),
        files => match files.iter().find(|path| path.is_dir() || has_extension(path, &VIDEOS)) {
            Some(whole) => Err(Error::Input(format!(
                "{} holds many frames. Give it alone, or give only image files.",
                whole.display()
            ))),
            None => from_stills(files),
        },
    }
}

fn has_extension(path: &Path, among: &[&str]) -> bool {
    path.extension().is_some_and(|found| among.iter().any(|e| found.eq_ignore_ascii_case(e)))
}

/// In the order that people number them, so 2 comes before 10.
fn stills_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = folder.read_dir().map_err(|cause| Error::unreadable(folder, cause))?;
    let mut files: Vec<PathBuf> = (entries.flatten())
        .filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'))
        .map(|entry| entry.path())
        .filter(|path| has_extension(path, &STILLS))
        .collect();
    if files.is_empty() {
        return Err(Error::Input(format!(
            "{} holds no screenshots. Give a folder with PNG or JPEG files or a case.json, or a \
             GIF or video.",
            folder.display()
        )));
    }
    files.sort_by(|a, b| natord::compare(&a.to_string_lossy(), &b.to_string_lossy()));
    Ok(files)
}

fn broken(file: &Path, cause: impl std::fmt::Display) -> Error {
    Error::Input(format!("{}: {cause}. Replace that file or leave it out.", file.display()))
}

fn from_stills(files: &[PathBuf]) -> Result<Vec<Frame>> {
    let mut frames: Vec<Frame> = Vec::new();
    for file in files {
        let bytes = std::fs::read(file).map_err(|cause| Error::unreadable(file, cause))?;
        let frame = Frame::decode(&bytes).map_err(|cause| broken(file, cause))?;
        if let Some(first) = frames.first().filter(|first| first.size != frame.size) {
            let other = files[0].display();
            return Err(broken(
                file,
                format!("it is {}, but {other} is {}", frame.size, first.size),
            ));
        }
        frames.push(frame);
    }
    Ok(frames)
}

fn from_case(file: &Path) -> Result<Vec<Frame>> {
    let case = Case::read(file)?;
    let files: Vec<PathBuf> =
        case.frames.iter().map(|f| file.with_file_name("").join(&f.file)).collect();
    let widgets = case.widgets.unwrap_or_default();
    let frames = from_stills(&files)?.into_iter().zip(&case.frames).map(|(mut frame, listed)| {
        frame.t_ms = listed.t_ms.map(|t| t as u64);
        frame.with_widgets(&widgets)
    });
    Ok(frames.collect())
}

fn from_gif(file: &Path) -> Result<Vec<Frame>> {
    let bytes = std::fs::read(file).map_err(|cause| Error::unreadable(file, cause))?;
    let mut decoder = GifDecoder::new(Cursor::new(bytes)).map_err(|cause| broken(file, cause))?;
    decoder.set_limits(image::Limits::default()).map_err(|cause| broken(file, cause))?;
    let (mut frames, mut shown_until) = (Vec::new(), 0);
    for picture in decoder.into_frames() {
        let picture = picture.map_err(|cause| broken(file, cause))?;
        // Viewers show a frame with next to no delay for 100 ms.
        let delay = Duration::from(picture.delay()).as_millis() as u64;
        shown_until += if delay < 20 { 100 } else { delay };
        let pixels = picture.buffer();
        while frames.len() as u64 * CLIP_STEP_MS < shown_until {
            if frames.len() == MAX_FRAMES {
                note_cut(file);
                return Ok(frames);
            }
            let frame = Frame::from_rgba(pixels.width(), pixels.height(), pixels);
            let t_ms = frames.len() as u64 * CLIP_STEP_MS;
            frames.push(frame.map_err(|cause| broken(file, cause))?.at(t_ms));
        }
    }
    if frames.is_empty() { Err(broken(file, "it has no frames")) } else { Ok(frames) }
}

fn from_video(file: &Path) -> Result<Vec<Frame>> {
    // An absolute path, so that ffmpeg cannot take the name for a protocol or an option.
    let source = file.canonicalize().map_err(|cause| Error::unreadable(file, cause))?;
    let folder =
        tempfile::tempdir().map_err(|cause| Error::unwritable(&std::env::temp_dir(), cause))?;
    let output = Command::new("ffmpeg")
        .args(["-v", "error", "-i"])
        .arg(source)
        .args([
            "-vf",
            &format!("fps=1000/{CLIP_STEP_MS}"),
            "-frames:v",
            &(MAX_FRAMES + 1).to_string(),
        ])
        .arg("%03d.bmp")
        .current_dir(folder.path())
        .stdin(Stdio::null())
        .output()
        .map_err(|cause| {
            Error::Service(format!(
                "cannot run ffmpeg, which reads videos: {cause}. Install ffmpeg."
            ))
        })?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    let unreadable = |_| {
        broken(file, format!("ffmpeg found no frames ({})", complaint.lines().last().unwrap_or("")))
    };
    let mut frames = from_stills(&stills_in(folder.path()).map_err(unreadable)?)?;
    if frames.len() > MAX_FRAMES {
        frames.truncate(MAX_FRAMES);
        note_cut(file);
    }
    Ok(frames.into_iter().zip(0..).map(|(frame, n)| frame.at(n * CLIP_STEP_MS)).collect())
}

fn note_cut(file: &Path) {
    let seconds = MAX_FRAMES as u64 * CLIP_STEP_MS / 1000;
    note(format!("only the first {seconds} s of {} are read; trim it to the hint", file.display()));
}
