//! Frames from whatever a user has: a case, screenshots, a GIF or a video.

mod clips;
mod stills;

use super::case::{self, Case};
use crate::{
    error::{Error, Result},
    frame::{Frame, Rect, Size, inside_bars, size_of},
    inference::thinned,
    text::note,
};
use image::RgbImage;
use std::path::{Path, PathBuf};

/// A picture at its full size, with the file that it came from and its time.
type Visit<'a> = &'a mut dyn FnMut(&Path, RgbImage, Option<u64>) -> Result<()>;

/// The frames, oldest first and all of one size.
pub fn read(paths: &[PathBuf]) -> Result<Vec<Frame>> {
    match paths {
        [folder] if folder.join(case::FILE_NAME).is_file() => {
            of_case(&Case::read(&folder.join(case::FILE_NAME))?)
        }
        [folder] if folder.is_dir() => of_stills(&stills::listed(folder)?),
        [file] if has_extension(file, &["json"]) => of_case(&Case::read(file)?),
        [file] if clips::is_animation(file) => {
            gathered(|visit| clips::each_of_animation(file, visit), None)
        }
        [file] if file.is_file() && !stills::is_screenshot(file) => {
            let video = clips::Unpacked::video(file)?;
            gathered(|visit| stills::each(&video.frames, visit), None)
        }
        files => match files.iter().find(|p| p.is_dir() || has_extension(p, &clips::VIDEOS)) {
            Some(whole) => Err(Error::Input(format!(
                "{} holds many frames. Give it alone, or give only image files.",
                whole.display()
            ))),
            None => of_stills(files),
        },
    }
}

pub fn of_case(case: &Case) -> Result<Vec<Frame>> {
    let listed: Vec<_> =
        thinned(&case.frames).map(|f| (f.file.clone(), f.t_ms.map(|t| t as u64))).collect();
    let frames = gathered(|visit| stills::each(&listed, visit), case.size())?;
    let widgets = case.widgets.as_deref().unwrap_or_default();
    Ok(frames.into_iter().map(|frame| frame.with_widgets(widgets)).collect())
}

fn of_stills(files: &[PathBuf]) -> Result<Vec<Frame>> {
    let listed: Vec<_> = thinned(files).map(|file| (file.clone(), None)).collect();
    gathered(|visit| stills::each(&listed, visit), None)
}

/// Only one picture is held at its full size at a time, so footage with bars is read twice.
fn gathered(each: impl Fn(Visit) -> Result<()>, declared: Option<Size>) -> Result<Vec<Frame>> {
    let mut seen: Vec<(PathBuf, Size, Result<Frame>, Rect)> = Vec::new();
    each(&mut |file, picture, t_ms| {
        let size = size_of(&picture);
        let frame = Frame::cropped(&picture, size.area(), size).map(|f| Frame { t_ms, ..f });
        seen.push((file.into(), size, frame, inside_bars(&picture)));
        Ok(())
    })?;
    let sizes: Vec<Size> = seen.iter().map(|(_, size, ..)| *size).collect();
    let size = main_size(&sizes, declared).expect("every source gives a picture or an error");
    // A thumbnail has a screenshot's shape, but no second picture has its size.
    let belongs = |own: Size| {
        own == size || own.has_shape_of(size) && (declared.is_some() || is_repeated(&own, &sizes))
    };
    let (kept, others): (Vec<_>, Vec<_>) = seen.into_iter().partition(|s| belongs(s.1));
    if let Some((file, other, ..)) = others.first() {
        let (count, file) = (others.len(), file.display());
        note(format!("left out {count} unlike the {size} frames; {file} is {other}"));
    }
    let view = (kept.iter().map(|(_, own, _, inside)| inside.scaled(*own, size)))
        .reduce(|a, b| a.union(&b))
        .unwrap_or(size.area());
    if view == size.area() && kept.iter().all(|(_, own, ..)| *own == size) {
        let named = |(file, _, frame, _): (PathBuf, _, Result<_>, _)| {
            frame.map_err(|cause| broken(&file, cause))
        };
        return kept.into_iter().map(named).collect();
    }
    let mut frames = Vec::new();
    each(&mut |file, picture, t_ms| {
        if belongs(size_of(&picture)) {
            let frame =
                Frame::cropped(&picture, view, size).map_err(|cause| broken(file, cause))?;
            frames.push(Frame { t_ms, ..frame });
        }
        Ok(())
    })?;
    Ok(frames)
}

/// The size that results are given in: the case's own, or else the last of the commonest shape.
fn main_size(sizes: &[Size], declared: Option<Size>) -> Option<Size> {
    let alike = |size: &Size| sizes.iter().filter(|other| other.has_shape_of(*size)).count();
    let commonest = sizes.iter().copied().max_by_key(alike)?;
    let repeated =
        sizes.iter().copied().rfind(|s| s.has_shape_of(commonest) && is_repeated(s, sizes));
    Some(
        declared
            .filter(|size| sizes.contains(size) && 2 * alike(size) >= alike(&commonest))
            .or(repeated)
            .unwrap_or(commonest),
    )
}

fn is_repeated(size: &Size, sizes: &[Size]) -> bool {
    sizes.iter().filter(|other| *other == size).count() > 1
}

fn has_extension(path: &Path, among: &[&str]) -> bool {
    path.extension().is_some_and(|found| among.iter().any(|e| found.eq_ignore_ascii_case(e)))
}

fn broken(file: &Path, cause: impl std::fmt::Display) -> Error {
    Error::Input(format!("{}: {cause}. Replace that file or leave it out.", file.display()))
}
