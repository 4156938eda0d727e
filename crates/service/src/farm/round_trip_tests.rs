//! Any text that a game can put into an error is read back from all that we store it in.

use super::{
    BatchFolder,
    results::{Batch, RunResult, Status},
    task::Label,
};
use quick_junit::{Report, TestCaseStatus};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use slidescout_analysis::report;
use slidescout_core::config::Config;
use slidescout_io::{
    record::{About, Event, Journal, PastRun},
    text::printable,
};

/// What means something in JSON, JSON5, XML, HTML, a path or a terminal.
const PIECES: &str = "[ ] { } \" ' \\ \\u \\ud83d /* */ // , : <script> </pre> <!-- ]]> &amp; &#0; \
    ../ --url \0 \x1b[2J \x1b] \x07 \r \n \r\n \t \x7f \u{85} \u{9b} \u{2028} \u{202e} \u{feff} \
    \u{fffe} \u{ffff} \u{10ffff} 池 😀";

fn any_text(rng: &mut StdRng) -> String {
    let pieces: Vec<_> = PIECES.split(' ').chain([" "]).collect();
    let piece = |_| match rng.random_range(0..20) {
        0 => pieces.choose(rng).unwrap().repeat(250),
        1..5 => rng.random::<char>().into(),
        _ => pieces.choose(rng).unwrap().to_string(),
    };
    format!("a{}z", (0..12).map(piece).collect::<String>())
}

/// The text of each `pre`.
fn quoted_in(page: &str) -> Vec<String> {
    assert!(page.matches("<script").count() == 1 && !page.contains("<!--"));
    let entities = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&amp;", "&")];
    let read = |part: &str| {
        let text = part.split_once("</pre>").unwrap().0;
        let text = text.replace("<small>", "").replace("</small>", "");
        entities.iter().fold(text, |text, (entity, letter)| text.replace(entity, letter))
    };
    page.split("<pre>").skip(1).map(read).collect()
}

#[test]
fn any_error_survives_a_run_folder_a_resumed_batch_html_and_junit() {
    let scratch = tempfile::tempdir().unwrap();
    let (out, config) = (BatchFolder::open(scratch.path()).unwrap(), Config::default());
    for seed in 0..300 {
        let mut rng = StdRng::seed_from_u64(seed);
        let [job, message, source] = [(); 3].map(|()| any_text(&mut rng));
        let label = Label { id: seed.to_string(), job: job.clone(), seed, no_escape: false };
        let folder = out.fresh_run_folder(&label).unwrap();
        let about = About { target: job.clone(), ..About::default() };
        let mut journal = Journal::open(Some(&folder), None, about, &config).unwrap();
        journal.is_told = false;
        let kind = "error".into();
        journal.add(
            1,
            Event::JsError {
                kind,
                message: message.clone(),
                source: source.clone(),
                stack: source.clone(),
                console: vec![message.clone()],
            },
        );
        journal.end(2, None);

        let run = PastRun::read(&folder).unwrap();
        let cause = &run.causes.all[0];
        assert_eq!([&run.about.target, &cause.message, &cause.source], [&job, &message, &source]);
        let quotes = [&message, &source, &message].map(|text| printable(text));
        assert_eq!(quoted_in(&report::run_page(&run, None)), quotes, "seed {seed}");

        let failed = RunResult::new(label.clone(), Status::Failed, Some(message.clone()));
        out.keep(&mut RunResult { causes: run.causes.all, ..failed }).unwrap();
        let resumed = out.result(&label).unwrap().unwrap_or_else(|| panic!("seed {seed}"));
        assert_eq!([&resumed.label.job, &resumed.causes[0].message], [&job, &message]);

        let batch = Batch::of(vec![resumed]);
        out.write_reports(&batch, None).unwrap();
        assert!(out.is_finished(), "seed {seed}");
        assert_eq!(
            quoted_in(&super::batch_page::batch_page(&batch, scratch.path(), None)),
            [printable(&message)],
            "seed {seed}"
        );

        let xml = super::batch_junit::batch_junit(&batch);
        let is_legal = |letter| matches!(letter, '\t' | '\n' | ' '..='\u{fffd}' | '\u{10000}'..);
        assert!(xml.chars().all(is_legal), "seed {seed}");
        let case = &Report::deserialize_from_str(&xml).unwrap().test_suites[0].test_cases[0];
        let TestCaseStatus::NonSuccess { description: Some(told), .. } = &case.status else {
            panic!("seed {seed}")
        };
        let spelled = printable(&message).replace('\t', " ");
        let spelled = spelled.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
        assert!(told.as_str().contains(&spelled), "seed {seed}: {spelled:?} in {told:?}");
    }
}
