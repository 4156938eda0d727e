//! The oracle with no model, on planted bugs. `SLIDESCOUT_ALL_TRIALS=1` plants each in every button.

use super::*;
use rayon::prelude::*;
use slidescout_analysis::oracle::{self, Finding, Kind};
use slidescout_arcade::{
    menu_game::{Flaw, ROOMS, buttons},
    screens,
};
use slidescout_core::{frame::Point, monitor::Cells};

fn every_widget() -> Option<Strategy> {
    Some(Strategy::EveryWidget(Vec::new()))
}

fn is_about(finding: &Finding, Bug { flaw, button }: Bug, ran: &Ran) -> bool {
    let (room, place) = buttons().nth(button).unwrap();
    let is_named = |line: &&Value| {
        line["screen"] == serde_json::json!(finding.screen)
            && line["name"].as_str().unwrap().ends_with(&format!(".{}", ROOMS[room].name))
    };
    let is_at = finding
        .bounds
        .is_some_and(|[x0, y0, x1, y1]| place.contains(Point::new(x0 + x1, y0 + y1) / 2.0));
    ran.all("activity").iter().any(is_named)
        && match flaw {
            Flaw::Dead => finding.kind == Kind::Dead && is_at,
            Flaw::Blank => finding.kind == Kind::Blank && is_at,
            _ => finding.kind == Kind::Frozen,
        }
}

/// Whether the bug was confirmed, how many other taps were flagged, and how many there were.
async fn hunt(bug: Option<Bug>, trial: Trial) -> [usize; 3] {
    let ran = Trial { bugs: bug.into_iter().collect(), ..trial }.run().await;
    let checked = oracle::check(&ran.past(), None);
    let (right, wrong): (Vec<_>, Vec<_>) = checked
        .findings
        .iter()
        .partition(|finding| bug.is_some_and(|bug| is_about(finding, bug, &ran)));
    let is_confirmed = right.iter().any(|finding| finding.confirmed);
    if is_confirmed != bug.is_some() || !wrong.is_empty() {
        println!("{bug:?}: {}", serde_json::json!(checked.findings));
    }
    let taps = |findings: &[&Finding]| {
        findings.iter().map(|finding| finding.times_ms.len()).sum::<usize>()
    };
    [usize::from(is_confirmed), taps(&wrong), checked.interactions - taps(&right)]
}

#[test]
fn planted_bugs_are_found_and_sound_taps_are_not_flagged() {
    let is_full = std::env::var_os("SLIDESCOUT_ALL_TRIALS").is_some();
    let sum = |a: [usize; 3], b: [usize; 3]| [0, 1, 2].map(|n| a[n] + b[n]);
    let mut is_met = true;
    for (flaw, usual) in [(Flaw::Dead, 4), (Flaw::Blank, 4), (Flaw::Freeze, 1)] {
        let planted: Vec<_> =
            (0..buttons().count()).filter(|&button| is_full || button == usual).collect();
        let run = |&button: &usize| {
            on_its_own_clock(hunt(
                Some(Bug { flaw, button }),
                menu_game_trial(900, 0, every_widget()),
            ))
        };
        let [found, flagged, sound] = planted.par_iter().map(run).reduce(|| [0; 3], sum);
        println!(
            "{flaw:?}: found {found} of {}; flagged {flagged} of {sound} other taps",
            planted.len()
        );
        is_met &= 10 * found >= 9 * planted.len() && 1000 * flagged <= 12 * sound;
    }
    for strategy in [Some(Strategy::Random), None] {
        let run = |seed| {
            on_its_own_clock(hunt(
                None,
                menu_game_trial(if is_full { 300 } else { 100 }, seed, strategy.clone()),
            ))
        };
        let [_, flagged, sound] =
            (0..if is_full { 6 } else { 1 }).into_par_iter().map(run).reduce(|| [0; 3], sum);
        println!(
            "no bug, {}: flagged {flagged} of {sound} taps",
            if strategy.is_some() { "--check" } else { "a plain run" }
        );
        is_met &= sound > 15 && 1000 * flagged <= 12 * sound;
    }
    assert!(is_met);
}

#[tokio::test(start_paused = true)]
async fn each_widget_of_a_given_screen_is_tapped_and_then_the_run_ends() {
    let picture = |page| {
        let mut game = Game::new(Title::Fair);
        game.page = page;
        let picture = screens::draw(&game, 0).to_image();
        Cells::of(&Frame::from_rgb(picture.width(), picture.height(), &picture).unwrap().picture)
    };
    let levels = Strategy::EveryWidget(vec![("levels.png".into(), picture(3))]);
    let ran = menu_game_trial(300, 0, Some(levels)).run().await;
    let turns =
        ran.truth.pages_at_ms.windows(2).filter(|pair| pair[0].1 == 3).map(|pair| pair[1].1);
    assert_eq!(turns.collect::<std::collections::BTreeSet<_>>(), [2, 4, 5].into());
    assert!(
        ran.outcome.counts.duration_ms < 200_000 && ran.all("unreached").is_empty(),
        "{}",
        ran.story()
    );

    let unseen = Strategy::EveryWidget(vec![("credits.png".into(), picture(9))]);
    let findings =
        oracle::check(&menu_game_trial(15, 0, Some(unseen)).run().await.past(), None).findings;
    assert!(
        matches!(&findings[..], [Finding { kind: Kind::Unreached, reason, .. }] if reason.contains("credits.png"))
    );
}
