//! What the oracle found, for a run's page and as JUnit XML.

use super::{
    html::figure,
    junit::{junit, xml_text},
};
use crate::oracle::{Checked, Finding, Kind};
use maud::{Markup, html};
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus};
use slidescout_io::record::{Judgement, PastRun, Verdict, clock};

const MOST_WITH_PICTURES: usize = 100;
const MOST_TIMES: usize = 8;

fn times(finding: &Finding) -> String {
    let times: Vec<_> = finding.times_ms.iter().take(MOST_TIMES).map(|&t_ms| clock(t_ms)).collect();
    times.join(", ") + if finding.times_ms.len() > MOST_TIMES { " and later" } else { "" }
}

pub fn findings(run: &PastRun, checked: &Checked) -> Markup {
    html! {
        p {
            (checked.findings.len()) " in " (checked.interactions) " taps on widgets. "
            @match &checked.model {
                Some(model) => { "The model " b { (model.name) } " found " (model.fine) " distinct taps fine. " },
                None => "No model was asked, so a response that is wrong but visible goes unnoticed. ",
            }
        }
        @for (finding, index) in checked.findings.iter().zip(0..) { (self::finding(run, finding, index < MOST_WITH_PICTURES)) }
        @if !checked.unjudged.is_empty() { details {
            summary { b.late { (checked.unjudged.len()) " distinct taps are unjudged" } }
            ul { @for finding in &checked.unjudged { li { (times(finding)) ", " (finding.place()) ": " (finding.reason) } } }
        } }
    }
}

fn finding(run: &PastRun, finding: &Finding, has_pictures: bool) -> Markup {
    let [before, after] =
        [&finding.before, &finding.after].map(|picture| picture.as_ref().filter(|_| has_pictures));
    let widget = |_| html! { @if let Some([x0, y0, x1, y1]) = finding.bounds { g.first { rect x=(x0) y=(y0) width=(x1 - x0) height=(y1 - y0) {} } } };
    html! { article.episode {
        (figure(run, before, "Before", widget))
        (figure(run, after, "After", |_| html! {}))
        div {
            h3 { span.failed[finding.confirmed] { (finding.kind) } " " (finding.place()) }
            @if !finding.confirmed { p.late { "Not confirmed, so it fails nothing." } }
            @if let Some(expected) = &finding.expected { p { b { "The model expected: " } (expected) } }
            p { (finding.reason) }
            p { small { "At " (times(finding)) "." } }
        }
    } }
}

pub fn findings_junit(run: &PastRun, checked: &Checked) -> String {
    let case = |name: String, status| {
        let mut case = TestCase::new(xml_text(&name), status);
        case.set_classname(xml_text(&run.about.target));
        case
    };
    let told = |finding: &Finding| {
        let mut status = match finding.kind {
            kind if kind == Kind::Unjudged || !finding.confirmed => TestCaseStatus::skipped(),
            _ => TestCaseStatus::non_success(NonSuccessKind::Failure),
        };
        let pictures = [("Before", &finding.before), ("After", &finding.after)];
        let pictures = pictures
            .into_iter()
            .filter_map(|(when, picture)| Some(format!("\n{when}: {}", picture.as_ref()?.file)));
        let expected = finding.expected.iter().map(|expected| format!("\nExpected: {expected}"));
        let details =
            format!("At {}.", times(finding)) + &expected.chain(pictures).collect::<String>();
        status.set_message(xml_text(&finding.reason)).set_description(xml_text(&details));
        case(format!("{} {}", finding.kind, finding.place()), status)
    };
    let crashes = run.causes.all.iter().filter(|cause| cause.muted.is_none()).map(|cause| {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status.set_message(xml_text(&cause.message));
        case(format!("{} at {}", cause.kind, cause.source), status)
    });
    let Judgement { verdict, reason, fails, .. } = checked.judge(run);
    let mut status = match fails {
        true => TestCaseStatus::non_success(NonSuccessKind::Failure),
        false => TestCaseStatus::success(),
    };
    status.set_message(xml_text(&format!("{verdict}: {reason}")));
    // Errors and findings have cases of their own.
    let is_news = fails && (verdict != Verdict::Failed || checked.causes(run).is_empty());
    let crashes = crashes.chain(is_news.then(|| case("verdict".into(), status)));
    let has_judged_all = checked.model.is_some() && checked.unjudged.is_empty();
    let sought = [Kind::Blank, Kind::Dead, Kind::Frozen]
        .into_iter()
        .chain(has_judged_all.then_some(Kind::Unexpected));
    let absent = sought
        .filter(|&kind| checked.findings.iter().all(|finding| finding.kind != kind))
        .map(|kind| {
            let could_show = kind == Kind::Blank || checked.interactions > 0;
            case(
                format!("no {kind}"),
                if could_show { TestCaseStatus::success() } else { TestCaseStatus::skipped() },
            )
        });
    junit(
        "check",
        checked.findings.iter().chain(&checked.unjudged).map(told).chain(crashes).chain(absent),
    )
}
