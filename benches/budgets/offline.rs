//! The budgets that need only cases.

use crate::{
    common::{frames_of, picture, raw, stages, without_sam},
    table::{Budget::*, Table, median, timed, worst},
};
use slidescout::{Config, Frame, Models, Observer, infer};
use slidescout_io::record::footage;
use std::{
    ffi::OsStr,
    fs,
    hint::black_box,
    path::{Path, PathBuf},
    process::Command,
};

const WATCHED: (u32, u32) = (1080, 2400);
/// The baseline and the scaled-up frames are slow, so they take an even spread of the cases.
const MOST_COMPARED: usize = 43;

fn spread(cases: &[PathBuf]) -> impl Iterator<Item = &PathBuf> {
    cases.iter().step_by(cases.len().div_ceil(MOST_COMPARED))
}

/// The times that `comparisons.py` prints, or the last line of its complaint.
fn compared(python: &Path, arguments: &[&OsStr]) -> Result<Vec<f64>, String> {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/comparisons.py");
    let output = Command::new(python).arg("-B").arg(script).args(arguments).output();
    let output = output.map_err(|cause| format!("{cause}. Correct --python"))?;
    serde_json::from_slice(&output.stdout).map_err(|_| {
        let complaint = String::from_utf8_lossy(&output.stderr);
        format!("{}. Check --python", complaint.lines().last().unwrap_or_default())
    })
}

pub fn tarpits(table: &mut Table, cases: &[PathBuf], python: &Path, baseline: Option<&Path>) {
    let (config, models) = (without_sam(), Models::load(&Config::default()));
    let frames = |case: &Path| footage::read(&[case.into()]).unwrap();
    let (mut from_last, mut sam) = (Vec::new(), Vec::new());
    for case in cases {
        let (mut earlier, (file, t_ms)) = (frames(case), frames_of(case).pop().unwrap());
        let last = image::open(file).unwrap().into_rgba8();
        let t_ms = t_ms - frames_of(case)[0].1;
        earlier.pop();
        let mut observer = Observer::new(&models, &config);
        let mut seen: Vec<_> = earlier.into_iter().map(|frame| observer.observe(frame)).collect();
        let (_, ms) = timed(|| {
            let frame = Frame::from_rgba(last.width(), last.height(), &last).unwrap();
            seen.push(observer.observe(frame.at(t_ms)));
            infer(&seen, &models, &config)
        });
        from_last.push(ms);
    }
    let whole = |case: &PathBuf| {
        let (inference, ms) = timed(|| {
            infer(&Observer::new(&models, &config).observe_all(frames(case)), &models, &config)
        });
        let (mask, sam_ms) = timed(|| stages::segment(&models, &inference));
        sam.extend(mask.map(|_| sam_ms));
        ms
    };
    let ours = median(spread(cases).map(whole).collect());
    let theirs = baseline.ok_or("give --baseline".into()).and_then(|file| {
        let cases = spread(cases).map(|case| case.as_os_str());
        let arguments: Vec<_> =
            ["baseline".as_ref(), file.as_os_str()].into_iter().chain(cases).collect();
        compared(python, &arguments).map(median)
    });

    table.judge("last frame to ranked gestures, worst ms", Ok(worst(&from_last)), AtMost(99.99));
    table.judge("last frame to ranked gestures, median ms", Ok(median(from_last)), AtMost(20.0));
    let ratio = theirs.as_ref().map(|theirs| theirs / ours).map_err(String::as_str);
    table.judge("a whole case, times faster than the baseline", ratio, AtLeast(5.0));
    table.beside("ours, median ms", ours);
    theirs.iter().for_each(|&ms| table.beside("the baseline, median ms", ms));
    table.beside("SAM apart, median ms", median(sam));
}

pub fn watched_frames(table: &mut Table, cases: &[PathBuf], python: &Path) {
    let config = without_sam().with_toml("[monitor]\nattempts = 10000").unwrap();
    let (models, folder) = (Models::load(&config), tempfile::tempdir().unwrap());
    let mut watch = stages::watch(&models, &config);
    let (mut watched, mut scaled, mut copied, mut files) = (vec![], vec![], vec![], vec![]);
    for case in spread(cases) {
        let pixels = raw(&picture(&frames_of(case)[0].0, WATCHED));
        let frame = || Frame::from_rgba(WATCHED.0, WATCHED.1, &pixels).unwrap();
        watched.push(timed(|| watch(frame())).1);
        let mut copy = pixels.clone();
        for _ in 0..5 {
            scaled.push(timed(|| stages::histogram(&frame(), &config)).1);
            copied.push(timed(|| black_box(&mut copy).copy_from_slice(&pixels)).1);
        }
        files.push(folder.path().join(files.len().to_string()));
        fs::write(&files[files.len() - 1], pixels).unwrap();
    }
    let opencv = |filter: &str| {
        let files = files.iter().map(|file| file.as_os_str());
        compared(python, &[filter.as_ref()].into_iter().chain(files).collect::<Vec<_>>())
            .map(median)
    };
    let (ours, area) = (median(scaled), opencv("area"));

    table.judge("one watched raw 1080x2400 frame, median ms", Ok(median(watched)), AtMost(12.0));
    let ratio = area.as_ref().map(|theirs| theirs / ours).map_err(String::as_str);
    table.judge("its scaling and histogram, times faster than OpenCV", ratio, AtLeast(1.0));
    table.beside("ours, median ms", ours);
    area.iter().for_each(|&ms| table.beside("OpenCV with INTER_AREA, ms", ms));
    opencv("linear")
        .iter()
        .for_each(|&ms| table.beside("with INTER_LINEAR, which skips pixels", ms));
    table.beside("ours, in copies of the frame by memcpy", ours / median(copied));
}
