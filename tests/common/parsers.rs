//! The parsers written here, on any bytes, for a test and for `cargo fuzz`.

use slidescout_analysis::{graph, oracle, report};
use slidescout_apk::{Apk, Manifest};
use slidescout_arcade::shell;
use slidescout_core::{
    config::{Area, Config, Encoding},
    frame::{Frame, Point, Size},
};
use slidescout_device::{
    adb::{
        crash_log::CrashLog, display, focus, host_app, link, listing, processes, screen::Screen,
        screencap,
    },
    fuzzer::monkey,
};
use slidescout_io::record::{
    EVENTS_FILE, PastRun,
    case::{self, Case},
};
use slidescout_service::farm::{Simulator, job_file};
use std::{hint::black_box, path::Path};

const ANY_GAME: Simulator = Simulator { package: "", check: |_| Ok(()), start: |_| unreachable!() };

/// Gives the bytes to the parser of that name. `scratch` is a folder for those that read files.
pub fn parse(name: &str, bytes: &[u8], scratch: &Path) {
    let text = &*String::from_utf8_lossy(bytes);
    let saved = |name: &str| {
        std::fs::write(scratch.join(name), bytes).expect("the folder is writable");
        scratch.join(name)
    };
    match name {
        "screencap" => {
            for encoding in [Encoding::Raw, Encoding::Gzip, Encoding::Png] {
                let frame = screencap::decode(encoding, bytes, &mut Vec::new(), None);
                black_box(frame.as_ref().is_ok_and(Frame::is_black));
            }
        }
        "logcat" => {
            let (mut log, now) = (CrashLog::default(), tokio::time::Instant::now());
            text.lines().for_each(|line| _ = log.read(line, now));
            black_box(log.take(None));
        }
        "replies" => {
            black_box((
                focus::read(text),
                link::before_mark(bytes),
                listing::choose(text, None).is_ok(),
            ));
            black_box((processes::read(text), monkey::listens_on_step_port(text)));
            black_box(focus::activity(text).map(|activity| host_app::read(text, &activity)));
            black_box(display::physical_id(text, text, 0));
            let frame = Size::new(720, 1280);
            let path =
                Screen::parse(text, 33).safe_path(&[Point::zeros(), Point::new(5.0, 5.0)], frame);
            assert!(path.iter().all(|&point| frame.area().contains(point)));
        }
        "shell" => _ = black_box(shell::statements(text).len()),
        "config" => {
            _ = black_box((text.parse::<Area>().is_ok(), Config::default().with_toml(text).is_ok()))
        }
        "jobs" => {
            _ = black_box(job_file::parse(text, scratch, &Config::default(), ANY_GAME).is_ok())
        }
        "case" => _ = black_box(Case::read(&saved(case::FILE_NAME)).is_ok()),
        "events" => {
            saved(EVENTS_FILE);
            let page = |run| report::run_page(&run, Some(&oracle::check(&run, None)));
            black_box(PastRun::read(scratch).map(page).is_ok());
        }
        "graphs" => {
            let file = saved("allstates.txt");
            saved("app.gv");
            black_box(graph::read(&file).map(|graph| report::graph_dot(&graph)).is_ok());
            black_box(graph::score::score(&file, &file, 1).is_ok());
        }
        "dex" => {
            let names =
                ["Base", "Level", "Link"].map(|name| format!("dev.slidescout.arcade.{name}"));
            let mut manifest = Manifest::default();
            for name in &names {
                manifest.activities.entry(name.clone()).or_default().own.name = name.clone();
            }
            // With a wrong size in its header, nothing more would be read.
            let mut code = bytes.to_vec();
            if let Some(size) = code.get_mut(0x20..0x24) {
                size.copy_from_slice(&(bytes.len() as u32).to_le_bytes());
            }
            black_box(Apk::new(manifest, &[(String::new(), Some(code))]).ways_in(&names, &[]));
        }
        _ => panic!("there is no parser {name}"),
    }
}
