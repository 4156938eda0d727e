//! Dead controls and frozen games. Most things on a game's screen are no controls, and ignoring a
//! tap on them is right. So a widget must be known to be one: it has answered before, the game's
//! page declares it, or others that look like it answer.

use super::{
    findings::{Finding, Kind},
    similar_widgets::SimilarWidgets,
    taps::{Effect, Tap, area},
};
use slidescout_io::record::{PastRun, Widget};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

/// One tap may be lost.
const LEAST_TAPS: usize = 2;
/// More that look alike are the pieces of a board, of which only some can be played.
const LARGEST_MENU: usize = 9;
/// So many square buttons that all ignore taps are there to be dragged.
const SMALLEST_BOARD: usize = 3;

struct Control<'a> {
    widget: Widget,
    screen: usize,
    taps: Vec<&'a Tap<'a>>,
    has_answered: bool,
}

impl Control<'_> {
    /// Scenery too may seem to answer now and then, above all when it was not watched first.
    fn is_reliable(&self) -> bool {
        let is_sure = |tap: &&&Tap| {
            tap.effect == Effect::Answered
                && (tap.response.idle.is_some() || tap.response.to != tap.response.from)
        };
        2 * self.taps.iter().filter(is_sure).count() > self.taps.len()
    }

    /// Scenery ignores a repeated tap too, and may well resemble one thing that seemed to answer.
    fn is_surely_a_control(&self, similar: &SimilarWidgets) -> bool {
        let working = similar.of(self.widget, self.screen).filter(|(other, is_reliable)| {
            *is_reliable && other.outlined && self.widget.is_twin_of(other)
        });
        let mut places = working.map(|(other, _)| area(other));
        let first = places.next();
        self.widget.declared
            || first.is_some_and(|first| places.any(|other| other.overlap(&first) == 0.0))
    }

    /// Why it ought to answer.
    fn claim(&self, similar: &SimilarWidgets) -> Option<String> {
        if self.has_answered {
            return Some("it has answered at other times".into());
        }
        let extent = area(&self.widget).extent();
        let (mut live, mut mute) = (BTreeSet::<[i32; 2]>::new(), BTreeSet::new());
        for (similar_widget, is_reliable) in similar.of(self.widget, self.screen) {
            // One widget on several screens counts once.
            let place =
                area(similar_widget).centre().map(|axis| (axis / extent.min()) as i32).into();
            if *is_reliable { &mut live } else { &mut mute }.insert(place);
            if !self.widget.declared && live.len().max(mute.len()) > LARGEST_MENU {
                return None;
            }
        }
        let (is_menu, mute) =
            (live.union(&mute).count() <= LARGEST_MENU, mute.difference(&live).count());
        let is_cell_of_a_board = extent.max() < 1.3 * extent.min() && mute >= SMALLEST_BOARD;
        if self.widget.declared && !is_cell_of_a_board {
            Some("the page declares it a button".into())
        } else {
            (self.widget.outlined && is_menu && live.len() >= mute.max(1))
                .then(|| "others that look like it do answer".into())
        }
    }
}

pub fn find(run: &PastRun, taps: &[Tap]) -> Vec<Finding> {
    let mut controls = BTreeMap::<usize, Control>::new();
    for tap in taps {
        let new = Control {
            widget: tap.widget,
            screen: tap.screen,
            taps: Vec::new(),
            has_answered: false,
        };
        let control = controls.entry(tap.control).or_insert(new);
        control.taps.push(tap);
        control.has_answered |= tap.effect == Effect::Answered;
    }
    let is_ignored = |tap: &&Tap| tap.effect == Effect::Ignored && !run.about.dry_run;
    let doubted = controls.iter().filter(|(_, control)| control.taps.iter().any(is_ignored));
    let similar =
        SimilarWidgets::among(controls.values().map(|c| (c.screen, (c.widget, c.is_reliable()))));
    let claims: HashMap<usize, String> =
        doubted.filter_map(|(id, control)| Some((*id, control.claim(&similar)?))).collect();

    let mut live = HashMap::<usize, Vec<usize>>::new();
    for (id, control) in controls.iter().filter(|(_, control)| control.has_answered) {
        live.entry(control.screen).or_default().push(*id);
    }
    let is_animated =
        |tap: &&Tap| tap.response.idle.as_ref().is_some_and(|idle| !idle.moving.is_empty());
    let animated: HashSet<usize> = taps.iter().filter(is_animated).map(|tap| tap.screen).collect();

    let (mut findings, mut frozen) = (Vec::<Finding>::new(), BTreeSet::new());
    for silence in
        taps.chunk_by(|a, b| a.silence == b.silence).filter(|silence| silence[0].is_final)
    {
        let ignored: Vec<_> = silence
            .iter()
            .filter(is_ignored)
            .filter(|tap| claims.contains_key(&tap.control))
            .collect();
        let count = ignored.iter().map(|tap| tap.control).collect::<BTreeSet<_>>().len();
        // Two dead buttons in a row are no freeze while another on that screen works.
        let tried: HashSet<usize> = silence.iter().map(|tap| tap.control).collect();
        let has_tried_all =
            live.get(&silence[0].screen).into_iter().flatten().all(|id| tried.contains(id));
        let has_stopped = animated.contains(&silence[0].screen)
            && silence.iter().rev().take(2 * LEAST_TAPS).all(|tap| tap.response.changed.is_empty());
        let has_lost_one = ignored.iter().any(|tap| controls[&tap.control].has_answered);
        if count < 2
            || ignored.len() <= LEAST_TAPS
            || !has_lost_one && !has_tried_all && !has_stopped
        {
            continue;
        }
        frozen.insert(silence[0].silence);
        let reason = format!(
            "From this tap on, {count} controls ignored {} taps, and nothing answered again.",
            ignored.len()
        );
        let finding = Finding {
            confirmed: ignored.iter().any(|tap| {
                let control = &controls[&tap.control];
                control.is_reliable() || control.is_surely_a_control(&similar)
            }),
            after: ignored.last().and_then(|tap| tap.after.cloned()),
            ..Finding::about(Kind::Frozen, reason, &ignored)
        };
        match findings.iter_mut().find(|known| known.screen == finding.screen) {
            Some(known) => known.times_ms.extend(finding.times_ms),
            None => findings.push(finding),
        }
    }
    let mut dead = HashSet::new();
    for (id, control) in controls.iter().filter(|(_, control)| !control.has_answered) {
        let ignored: Vec<_> = control
            .taps
            .iter()
            .copied()
            .filter(is_ignored)
            .filter(|tap| !frozen.contains(&tap.silence))
            .collect();
        if let Some(claim) = claims.get(id).filter(|_| ignored.len() >= LEAST_TAPS)
            && !dead.contains(&control.widget.bounds.map(f32::to_bits))
        {
            dead.insert(ignored[0].widget.bounds.map(f32::to_bits));
            let reason =
                format!("Nothing changed after {} taps on it, though {claim}.", ignored.len());
            let confirmed = control.is_surely_a_control(&similar);
            findings.push(Finding { confirmed, ..Finding::about(Kind::Dead, reason, &ignored) });
        }
    }
    findings
}
