//! The stages that both benchmarks time, and the screens that they are timed on.

pub mod stages;

use image::{ImageFormat, Rgb, RgbImage, imageops};
use slidescout::{Config, Frame, Models, Observer, infer};
use std::{
    fs,
    hint::black_box,
    io::Cursor,
    path::{Path, PathBuf},
    process::Command,
};

pub const BINARY: &str = env!("CARGO_BIN_EXE_slidescout");
pub const SIZES: [(u32, u32); 3] = [(720, 1280), (1080, 2400), (1440, 2960)];
const KNOWN_STATES: u32 = 1000;

pub fn own_cases() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("datasets/slidequiz/cases")
}

/// SAM works beside the watching and no answer waits for it, so it is timed apart.
pub fn without_sam() -> Config {
    Config::default().with_toml("[indicator]\nsam = false").unwrap()
}

/// Each frame's file and time.
pub fn frames_of(case: &Path) -> Vec<(PathBuf, u64)> {
    let listed: serde_json::Value =
        serde_json::from_slice(&fs::read(case.join("case.json")).unwrap()).unwrap();
    let entry = |frame: &serde_json::Value| {
        (case.join(frame["file"].as_str().unwrap()), frame["t_ms"].as_f64().unwrap_or(0.0) as u64)
    };
    listed["frames"].as_array().unwrap().iter().map(entry).collect()
}

pub fn picture(file: &Path, (width, height): (u32, u32)) -> RgbImage {
    let picture = image::open(file).unwrap().into_rgb8();
    let is_upright = picture.width() < picture.height();
    let picture = if is_upright { picture } else { imageops::rotate90(&picture) };
    imageops::resize(&picture, width, height, imageops::Triangle)
}

/// As `screencap` gives it.
pub fn raw(picture: &RgbImage) -> Vec<u8> {
    picture.pixels().flat_map(|Rgb([red, green, blue])| [*red, *green, *blue, 255]).collect()
}

/// A screen that differs from that of every other number below 2^18. The marks are in the last
/// tiles, so that a comparison cannot end early.
pub fn numbered(screen: &RgbImage, number: u32) -> Frame {
    let (mut screen, (width, height)) = (screen.clone(), screen.dimensions());
    for (column, digit) in [(2, number / 512), (3, number % 512)] {
        let colour =
            Rgb([digit / 64 % 8, digit / 8 % 8, digit % 8].map(|part| part as u8 * 32 + 16));
        let tile = RgbImage::from_pixel(width / 4, height / 4, colour);
        imageops::replace(&mut screen, &tile, (column * width / 4).into(), (3 * height / 4).into());
    }
    Frame::from_rgb(width, height, &screen).unwrap()
}

fn encoded(picture: &RgbImage, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    picture.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// Gives `time` each stage's name and one run of it, on a tutorial at that size.
pub fn each_stage(size: (u32, u32), mut time: impl FnMut(&str, &mut dyn FnMut())) {
    let (config, models) = (without_sam(), Models::load(&Config::default()));
    let case = frames_of(&own_cases().join("match-1"));
    let pictures: Vec<_> = case.iter().map(|(file, _)| picture(file, size)).collect();
    let raws: Vec<_> = pictures.iter().map(raw).collect();
    let frame = |n: usize| Frame::from_rgba(size.0, size.1, &raws[n]).unwrap().at(case[n].1);
    let mut observer = Observer::new(&models, &config);
    let mut seen: Vec<_> = (0..case.len()).map(|n| observer.observe(frame(n))).collect();
    let (last, inference) = (case.len() - 1, infer(&seen, &models, &config));
    let scaled = frame(last);

    time("scale raw", &mut || drop(black_box(frame(last))));
    for (name, format) in [("JPEG", ImageFormat::Jpeg), ("PNG", ImageFormat::Png)] {
        let bytes = encoded(&pictures[last], format);
        time(&format!("decode and scale {name}"), &mut || drop(Frame::decode(&bytes).unwrap()));
    }
    time("histogram", &mut || drop(black_box(stages::histogram(&scaled, &config))));
    let small = picture(&case[last].0, (288, 288 * size.1 / size.0));
    let mut look_up = stages::look_up((0..KNOWN_STATES).map(|n| numbered(&small, n)), &config);
    time("look-up among 1,000 states", &mut || assert!(!look_up()));
    time("YOLO", &mut || assert!(stages::detect(&models, &scaled, &config).is_some()));
    time("SAM", &mut || assert!(stages::segment(&models, &inference) > Some(0)));
    time("tracking with Kalman", &mut || assert!(stages::track(&seen, &config) > 0));
    let rank = stages::rank(&seen, &config);
    time("ranking", &mut || assert!(!rank().is_empty()));
    drop(rank);

    let patient = config.with_toml("[monitor]\nattempts = 10000").unwrap();
    let (mut watch, mut turns) = (stages::watch(&models, &patient), (0..case.len()).cycle());
    time("one watched frame", &mut || assert!(watch(frame(turns.next().unwrap())) > 0));
    // By turns, since a picture that repeats costs no detection.
    let mut turns = [last - 1, last].into_iter().cycle();
    time("last frame to gestures", &mut || {
        let turn = turns.next().unwrap();
        seen[turn] = observer.observe(frame(turn));
        assert!(!infer(&seen, &models, &config).gestures.is_empty());
    });

    let (folder, settings) =
        (tempfile::tempdir().unwrap(), tempfile::NamedTempFile::new().unwrap());
    for (n, picture) in pictures.iter().enumerate() {
        picture.save(folder.path().join(format!("{n}.jpg"))).unwrap();
    }
    for (name, sam) in [("cold infer", true), ("cold infer, no SAM", false)] {
        fs::write(&settings, format!("[indicator]\nsam = {sam}")).unwrap();
        let mut command = Command::new(BINARY);
        command.args(["infer", "--config"]).args([settings.path(), folder.path()]);
        time(name, &mut || assert!(command.output().unwrap().status.success()));
    }
}
