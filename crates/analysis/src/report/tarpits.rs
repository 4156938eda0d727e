//! A run's tarpits on its page, each with its tries, and with a way to teach the right stroke.

use super::html::{arrow, figure, places, thumbnail};
use maud::{Markup, html};
use slidescout_core::{inference::thinned_to, session::Reason};
use slidescout_io::record::{Event, Line, PastRun, Touch, clock, memory::Place};

/// The later ones are listed without, or the page would not open.
const MOST_WITH_PICTURES: usize = 100;
const FRAMES_OF_A_TARPIT: usize = 8;

type Read = Line<Touch>;

fn ending(end: Option<&Read>) -> Markup {
    html! { @match end.map(|line| &line.event) {
        Some(Event::Escaped { attempts }) => span.passed { "passed on try " (attempts) },
        Some(Event::Unsure { attempts }) => span.late { "unsure: the screen changed after try " (attempts) ", perhaps by itself" },
        Some(Event::GaveUp { reason, .. }) => @match reason {
            Reason::NoHint => "no hint on screen",
            Reason::NothingWorked => span.failed { "no try worked" },
            Reason::PauseLimit => span.late { "the pause reached its limit" },
            Reason::Interrupted => span.late { "interrupted" },
            Reason::NoEscape => "left to the fuzzer",
            Reason::DryRun => "a dry run; this would be its first try",
        },
        _ => span.late { "still open when the run ended" },
    } }
}

pub fn tarpit(run: &PastRun, lines: &[Read], number: usize) -> Markup {
    let end = lines.iter().find(|line| {
        matches!(line.event, Event::Escaped { .. } | Event::Unsure { .. } | Event::GaveUp { .. })
    });
    let escape = end.filter(|line| matches!(line.event, Event::Escaped { .. }));
    let tries: Vec<_> = (lines.iter())
        .filter_map(|line| match &line.event {
            Event::Gesture { attempt, gesture, track, sightings } => {
                Some((line, attempt, gesture, track, sightings))
            }
            _ => None,
        })
        .collect();
    let case = lines.iter().find_map(|line| match &line.event {
        Event::Case { folder } => Some(folder),
        _ => None,
    });
    let marks = |unit: f64| {
        html! {
            @for (index, (_, _, gesture, ..)) in tries.iter().enumerate() {
                @let has_worked = escape.is_some() && index + 1 == tries.len();
                (arrow(&places(&gesture.points), if has_worked { "right" } else { "first" }, unit))
            }
            @if let Some((.., track, sightings)) = tries.first() {
                (arrow(&places(track), "end", unit))
                @for place in places(sightings) { (arrow(&[place], "start", unit / 2.0)) }
            }
        }
    };
    let has_pictures = number <= MOST_WITH_PICTURES;
    let change = end.filter(|line| !matches!(line.event, Event::GaveUp { .. }));
    let [before, after] = [tries.first().map(|first| first.0).or(lines.first()), change]
        .map(|line| line.filter(|_| has_pictures).and_then(|line| line.picture.as_ref()));
    let frames =
        case.filter(|_| has_pictures).map(|case| run.frames_of_case(case)).unwrap_or_default();
    let case = case.filter(|_| !has_pictures || !frames.is_empty());
    let is_teachable = escape.is_none() && before.is_some() && !frames.is_empty();
    html! { article.episode.teachable[is_teachable] id={ "tarpit-" (number) } {
        (figure(run, before, "Stuck", marks))
        (figure(run, after, "Afterwards", |_| html! {}))
        div {
            h3 { (clock(lines[0].t_ms)) " tarpit " (number) ": " (ending(end)) }
            ol { @for (_, attempt, gesture, ..) in &tries { li value=(attempt) {
                (gesture) " " small {
                    (gesture.source) (format!(", score {:.2}", gesture.score)) "; hold, move, rest "
                    (gesture.hold_ms) ", " (gesture.duration_ms) ", " (gesture.rest_ms) " ms"
                }
            } } }
            div.strip { @for frame in thinned_to(&frames, FRAMES_OF_A_TARPIT).filter_map(|file| run.picture(file)) {
                (thumbnail(frame, "A frame of the tarpit"))
            } }
            @if let Some(case) = case { small { "Its frames are in " (case) "." } }
            @if is_teachable { (teach(run, number)) }
        }
    } }
}

/// `commands.js` fills in the folder and the stroke.
fn teach(run: &PastRun, number: usize) -> Markup {
    let memory = match &run.about.memory {
        Some(Place::Folder(path)) => {
            format!("--memory {}", shlex::try_quote(path).unwrap_or_default())
        }
        Some(Place::Server) => r#"--nats "$NATS_URL""#.into(),
        None => "--memory memory".into(),
    };
    html! {
        p { b { "To teach it," } " draw the right stroke on the picture, or click for a tap." }
        pre.command.teach hidden {
            "slidescout teach " span.folder { "RUN" } " --tarpit " (number) " --stroke '" span.stroke {} "' "
            (memory) " --cases cases"
        }
    }
}
