//! A batch as JUnit XML, with a test case for each job.

use super::results::{Batch, JobResult, Status};
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus};
use slidescout_analysis::report::{junit, xml_text};
use std::time::Duration;

fn case(job: &JobResult) -> TestCase {
    let mut status = match job.status {
        Status::Passed => TestCaseStatus::success(),
        Status::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Status::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
        Status::Pending => TestCaseStatus::skipped(),
    };
    let details = job.runs.iter().flat_map(|run| {
        let causes = run.causes.iter().chain(&run.forced_causes).map(|cause| {
            let place = if cause.source.is_empty() { "" } else { " at " };
            format!(
                "  {} x {}{place}{}{}",
                cause.count,
                cause.heading(),
                cause.source,
                cause.remark()
            )
        });
        [run.line()]
            .into_iter()
            .chain(causes)
            .chain(run.folder.iter().map(|folder| format!("  {folder}/report.html")))
    });
    let details = xml_text(&details.collect::<Vec<_>>().join("\n"));
    status
        .set_message(xml_text(job.reason().unwrap_or("not run yet")))
        .set_description(details.as_str());
    let mut case = TestCase::new(xml_text(&job.name), status);
    let ms = job.runs.iter().map(|run| run.counts.duration_ms).fold(0, u64::saturating_add);
    case.set_classname("slidescout").set_time(Duration::from_millis(ms));
    case.add_property(("verdict", serde_json::json!(job.verdict).as_str().unwrap_or_default()));
    if job.status == Status::Passed {
        case.set_system_out(details);
    }
    case
}

pub fn batch_junit(batch: &Batch) -> String {
    junit("farm", batch.jobs.iter().map(case))
}
