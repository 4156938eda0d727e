//! `case.json`: a tarpit's frames, with their times.

use crate::{files, text};
use image::{RgbImage, codecs::jpeg::JpegEncoder};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};
use slidescout_core::{
    error::{Error, Result},
    frame::{Size, size_of},
};
use std::{
    fs,
    path::{Path, PathBuf},
};

pub const FILE_NAME: &str = "case.json";
const VERSION: u32 = 1;
const MAX_LISTED: usize = 10_000;
const JPEG_QUALITY: u8 = 93;

/// The part of a case that inference may see. Answers and unknown keys are not read.
#[derive(Deserialize)]
pub struct Case {
    pub frames: Vec<CaseFrame>,
    width: Option<f64>,
    height: Option<f64>,
    pub widgets: Option<Vec<[f32; 4]>>,
}

#[derive(Deserialize)]
pub struct CaseFrame {
    pub file: PathBuf,
    pub t_ms: Option<f64>,
}

/// Reads the keys that `T` has from a case's file, once its version is known to be ours.
pub fn parse<T: DeserializeOwned>(file: &Path) -> Result<T> {
    text::read_json(file, VERSION, "docs/formats.md")
}

impl Case {
    pub fn read(file: &Path) -> Result<Self> {
        let mut case: Self = parse(file)?;
        if !(1..=MAX_LISTED).contains(&case.frames.len()) {
            return Err(Error::Input(format!(
                "{}: `frames` has {} entries. List from 1 to {MAX_LISTED} screenshots there.",
                file.display(),
                case.frames.len()
            )));
        }
        for frame in &mut case.frames {
            if frame.file.to_string_lossy().contains(char::is_control) {
                return Err(Error::Input(format!(
                    "{}: a \\ in {:?} was read as an escape. Write / in paths.",
                    file.display(),
                    frame.file
                )));
            }
            frame.file =
                file.with_file_name("").join(frame.file.to_string_lossy().replace('\\', "/"));
        }
        if let Some(times) = case.frames.iter().map(|f| f.t_ms).collect::<Option<Vec<f64>>>() {
            let first = times.into_iter().fold(f64::MAX, f64::min);
            case.frames.iter_mut().for_each(|frame| frame.t_ms = frame.t_ms.map(|t| t - first));
            case.frames.sort_by_key(|frame| frame.t_ms.map(|t| t as u64));
        }
        Ok(case)
    }

    pub fn size(&self) -> Option<Size> {
        Some(Size::new(self.width? as u32, self.height? as u32))
    }
}

/// A new case, with no answer yet. It is whole on disk after every frame.
pub struct Writer {
    folder: PathBuf,
    case: Map<String, Value>,
    frames: Vec<Value>,
}

impl Writer {
    /// `about` holds further keys, such as `game`.
    pub fn new(folder: &Path, about: impl IntoIterator<Item = (&'static str, Value)>) -> Self {
        let keys = [("version", json!(VERSION))].into_iter().chain(about);
        let case = keys.filter(|(_, value)| !value.is_null()).map(|(k, v)| (k.into(), v)).collect();
        Self { folder: folder.into(), case, frames: Vec::new() }
    }

    pub fn add(&mut self, picture: &RgbImage, t_ms: Option<u64>) -> Result<()> {
        self.add_jpeg(&jpeg(picture)?, size_of(picture), t_ms)
    }

    pub fn add_jpeg(
        &mut self,
        bytes: &[u8],
        Size { width, height }: Size,
        t_ms: Option<u64>,
    ) -> Result<()> {
        let name = format!("{:02}.jpg", self.frames.len());
        write_whole(&self.folder.join(&name), bytes)?;
        self.frames.push(json!({"file": name, "t_ms": t_ms}));
        for (key, value) in [("width", json!(width)), ("height", json!(height))] {
            self.case.entry(key).or_insert(value);
        }
        self.case.insert("frames".into(), self.frames.clone().into());
        files::replace_json(&self.folder.join(FILE_NAME), &self.case)
    }
}

pub fn jpeg(picture: &RgbImage) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let encoded = JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY).encode_image(picture);
    encoded
        .map(|()| bytes)
        .map_err(|cause| Error::Input(format!("cannot keep the screen as a JPEG: {cause}")))
}

/// As [`files::replace`], and makes the file's folder too.
pub fn write_whole(file: &Path, bytes: &[u8]) -> Result<()> {
    fs::create_dir_all(file.with_file_name("")).map_err(|cause| Error::unwritable(file, cause))?;
    files::replace(file, bytes)
}

/// A case that is there may have been labelled since, and stays. If it is an earlier night's, this
/// one goes beside it. Gives its folder.
pub fn copy(from: &Path, to: &Path) -> Result<PathBuf> {
    let entries = from.read_dir().map_err(|cause| Error::unreadable(from, cause))?;
    let mut frames: Vec<_> = entries.flatten().map(|file| file.file_name()).collect();
    frames.retain(|name| name != FILE_NAME && from.join(name).is_file());
    let is_case = |folder: &Path| folder.join(FILE_NAME).exists();
    let is_same = |folder: &Path| {
        frames.iter().all(|name| fs::read(from.join(name)).ok() == fs::read(folder.join(name)).ok())
    };
    let place = files::numbered(to).find(|folder| !is_case(folder) || is_same(folder));
    let to = place.expect("there are endless names");
    if is_case(&to) {
        return Ok(to);
    }
    fs::create_dir_all(&to).map_err(|cause| Error::unwritable(&to, cause))?;
    frames.into_iter().chain([FILE_NAME.into()]).try_for_each(|name| {
        let file = from.join(&name);
        let bytes = fs::read(&file).map_err(|cause| Error::unreadable(&file, cause))?;
        files::replace(&to.join(name), &bytes)
    })?;
    Ok(to)
}
