//! Dead controls and frozen games. Most things on a game's screen are no controls, and ignoring a
//! tap on them is right. So a widget must be known to be one: it has answered before, the game's
//! page declares it, or others that look like it answer.

use super::{
    findings::{Finding, Kind},
    taps::{Effect, Tap, area},
};
use crate::{
    frame::colour_gap,
    record::{PastRun, Widget},
};
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// One tap may be lost.
const LEAST_TAPS: usize = 2;
const SAME_COLOUR: u8 = 24;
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
    fn is_twin(&self, other: &Self) -> bool {
        let (a, b) = (area(&self.widget).extent(), area(&other.widget).extent());
        let is_near = |a: f32, b: f32| (a - b).abs() <= 0.08 * a.max(b);
        let (has_width, has_colour) =
            (is_near(a.x, b.x), colour_gap(self.widget.colour, other.widget.colour) <= SAME_COLOUR);
        is_near(a.y, b.y)
            && if self.screen == other.screen {
                has_width || has_colour
            } else {
                has_width && has_colour
            }
    }

    /// Scenery too may seem to answer now and then, above all when it was not watched first.
    fn is_reliable(&self) -> bool {
        let is_sure = |tap: &&&Tap| {
            tap.effect == Effect::Answered
                && (tap.response.idle.is_some() || tap.response.to != tap.response.from)
        };
        2 * self.taps.iter().filter(is_sure).count() > self.taps.len()
    }

    /// Why it ought to answer.
    fn claim(&self, all: &BTreeMap<usize, Self>) -> Option<String> {
        if self.has_answered {
            return Some("it has answered at other times".into());
        }
        let twins = all.values().filter(|other| self.is_twin(other));
        // One widget on several screens counts once.
        let places = |is_reliable: bool| {
            let place = |twin: &Self| {
                area(&twin.widget)
                    .centre()
                    .map(|axis| (axis / area(&self.widget).extent().min()) as i32)
                    .into()
            };
            twins
                .clone()
                .filter(|twin| twin.is_reliable() == is_reliable)
                .map(place)
                .collect::<BTreeSet<[i32; 2]>>()
        };
        let (live, mute) = (places(true), places(false));
        let (is_menu, mute) =
            (live.union(&mute).count() <= LARGEST_MENU, mute.difference(&live).count());
        let extent = area(&self.widget).extent();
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
    let claims: HashMap<usize, String> =
        doubted.filter_map(|(id, control)| Some((*id, control.claim(&controls)?))).collect();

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
        let is_tried = |id: &usize| silence.iter().any(|tap| tap.control == *id);
        let live = controls
            .iter()
            .filter(|(_, control)| control.screen == silence[0].screen && control.has_answered);
        let has_lost_one = ignored.iter().any(|tap| controls[&tap.control].has_answered);
        if count < 2
            || ignored.len() <= LEAST_TAPS
            || !has_lost_one && !live.map(|(id, _)| id).all(is_tried) && !has_stopped(taps, silence)
        {
            continue;
        }
        frozen.insert(silence[0].silence);
        let reason = format!(
            "From this tap on, {count} controls ignored {} taps, and nothing answered again.",
            ignored.len()
        );
        let finding = Finding {
            after: ignored.last().and_then(|tap| tap.after.cloned()),
            ..Finding::about(Kind::Frozen, reason, &ignored)
        };
        match findings.iter_mut().find(|known| known.screen == finding.screen) {
            Some(known) => known.times_ms.extend(finding.times_ms),
            None => findings.push(finding),
        }
    }
    for (id, control) in controls.iter().filter(|(_, control)| !control.has_answered) {
        let ignored: Vec<_> = control
            .taps
            .iter()
            .copied()
            .filter(is_ignored)
            .filter(|tap| !frozen.contains(&tap.silence))
            .collect();
        let is_known = |known: &Finding| {
            known.kind == Kind::Dead && known.bounds == Some(control.widget.bounds)
        };
        if let Some(claim) =
            claims.get(id).filter(|_| ignored.len() >= LEAST_TAPS && !findings.iter().any(is_known))
        {
            let reason =
                format!("Nothing changed after {} taps on it, though {claim}.", ignored.len());
            findings.push(Finding::about(Kind::Dead, reason, &ignored));
        }
    }
    findings
}

/// Whether a screen that used to be animated has stood quite still.
fn has_stopped(taps: &[Tap], silence: &[Tap]) -> bool {
    let is_animated =
        |tap: &Tap| tap.response.idle.as_ref().is_some_and(|idle| !idle.moving.is_empty());
    taps.iter().any(|tap| tap.screen == silence[0].screen && is_animated(tap))
        && silence.iter().rev().take(2 * LEAST_TAPS).all(|tap| tap.response.changed.is_empty())
}
