//! The figures of an evaluation, whole and broken down.

use super::{
    Evaluation, Problem, Verdict, Wants, baselines,
    metrics::{Chances, Figures, certain, rounded},
};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

const SCORE_BANDS: [f64; 7] = [0.0, 0.1, 0.2, 0.4, 0.6, 0.8, 1.0];

#[derive(Serialize)]
pub struct Summary<'a> {
    #[serde(flatten)]
    pub swipes: Figures,
    pub taps: Figures,
    pub no_hint: Alarms,
    pub by_hint: BTreeMap<&'a str, Figures>,
    pub by_difficulty: BTreeMap<&'a str, Figures>,
    pub by_game: BTreeMap<&'a str, Figures>,
    pub baselines: BTreeMap<&'a str, Figures>,
    pub ablations: Vec<Ablation<'a>>,
    pub by_score: Vec<Band>,
    results: Vec<CaseResult<'a>>,
    pub errors: &'a [Problem],
    pub unlabelled: &'a [String],
}

#[derive(Serialize)]
pub struct Alarms {
    pub cases: usize,
    pub false_alarms: usize,
}

impl Alarms {
    /// Why they do not pass, if they do not. With no such screens, nothing was checked.
    pub fn unmet(&self, most: f64) -> Option<String> {
        let Self { cases, false_alarms } = *self;
        match cases {
            0 => Some("--max-false-alarms needs cases with no hint, and there are none".into()),
            _ => (false_alarms as f64 / cases as f64 > most).then(|| {
                format!("{false_alarms} of {cases} screens with no hint got a gesture, above --max-false-alarms {most}")
            }),
        }
    }
}

#[derive(Serialize)]
pub struct Ablation<'a> {
    name: &'a str,
    #[serde(flatten)]
    swipes: Figures,
    taps: Figures,
    false_alarms: usize,
}

/// How often the gestures whose score lies in a range are right.
#[derive(Serialize)]
pub struct Band {
    pub from: f64,
    pub to: f64,
    pub gestures: usize,
    pub mean_score: f64,
    pub right: f64,
}

#[derive(Serialize)]
struct CaseResult<'a> {
    case: &'a str,
    wants: Wants,
    rank: Option<usize>,
    gestures: usize,
}

/// A table's heading and its rows.
pub type Group<'a> = (&'static str, Vec<(&'a str, &'a Figures)>);

fn own(verdict: &Verdict) -> Chances {
    certain(verdict.strokes.iter().map(|(_, is_right)| *is_right))
}

fn figures<'a, 'b: 'a>(
    verdicts: impl IntoIterator<Item = &'a &'b Verdict>,
    chances: impl Fn(&Verdict) -> Chances,
) -> Figures {
    Figures::of(verdicts.into_iter().map(|verdict| (verdict.truth.game.as_str(), chances(verdict))))
}

fn broken_down<'a>(
    verdicts: &[&'a Verdict],
    tags: fn(&Verdict) -> &[String],
) -> BTreeMap<&'a str, Figures> {
    let tags_of = |verdict: &'a Verdict| {
        tags(verdict).iter().map(String::as_str).chain(tags(verdict).is_empty().then_some("none"))
    };
    let all: BTreeSet<&str> = verdicts.iter().flat_map(|verdict| tags_of(verdict)).collect();
    let with = |tag| verdicts.iter().filter(move |verdict| tags_of(verdict).any(|own| own == tag));
    all.into_iter().map(|tag| (tag, figures(with(tag), own))).collect()
}

fn bands(verdicts: &[Verdict]) -> Vec<Band> {
    let strokes = verdicts.iter().flat_map(|verdict| &verdict.strokes);
    let scored = strokes.filter_map(|(stroke, is_right)| Some((stroke.score?, *is_right)));
    let band = |ends: &[f64]| {
        let (from, to) = (ends[0], ends[1]);
        let within =
            scored.clone().filter(|(s, _)| (from..to).contains(s) || *s == to && to == 1.0);
        let gestures = within.clone().count();
        let mean = |sum: f64| rounded(sum / gestures as f64);
        (gestures > 0).then(|| Band {
            from,
            to,
            gestures,
            mean_score: mean(within.clone().map(|(score, _)| score).sum()),
            right: mean(within.filter(|(_, is_right)| *is_right).count() as f64),
        })
    };
    SCORE_BANDS.windows(2).filter_map(band).collect()
}

impl<'a> Summary<'a> {
    pub fn of(evaluation: &'a Evaluation, others: &[&'a str]) -> Self {
        let verdicts = &evaluation.verdicts;
        let [swipes, taps, quiet] = [Wants::Swipe, Wants::Tap, Wants::Nothing]
            .map(|wants| verdicts.iter().filter(|v| v.truth.wants() == wants).collect::<Vec<_>>());
        let ablation = |(n, &name): (usize, &&'a str)| Ablation {
            name,
            swipes: figures(&swipes, |verdict| certain(verdict.others[n].iter().copied())),
            taps: figures(&taps, |verdict| certain(verdict.others[n].iter().copied())),
            false_alarms: quiet.iter().filter(|verdict| !verdict.others[n].is_empty()).count(),
        };
        let result = |verdict: &'a Verdict| CaseResult {
            case: &verdict.truth.name,
            wants: verdict.truth.wants(),
            rank: verdict.rank(),
            gestures: verdict.strokes.len(),
        };
        Self {
            swipes: figures(&swipes, own),
            taps: figures(&taps, own),
            no_hint: Alarms {
                cases: quiet.len(),
                false_alarms: quiet.iter().filter(|verdict| !verdict.strokes.is_empty()).count(),
            },
            by_hint: broken_down(&swipes, |verdict| &verdict.truth.hints),
            by_difficulty: broken_down(&swipes, |verdict| &verdict.truth.difficulty),
            by_game: broken_down(&swipes, |verdict| std::slice::from_ref(&verdict.truth.game)),
            baselines: (baselines::NAMES.into_iter().enumerate())
                .filter(|_| verdicts.iter().all(|verdict| verdict.baselines.is_some()))
                .map(|(n, name)| {
                    (name, figures(&swipes, |verdict| verdict.baselines.unwrap_or_default()[n]))
                })
                .collect(),
            ablations: others.iter().enumerate().map(ablation).collect(),
            by_score: bands(verdicts),
            results: verdicts.iter().map(result).collect(),
            errors: &evaluation.problems,
            unlabelled: &evaluation.unlabelled,
        }
    }

    /// The tables that have any case in them.
    pub fn groups(&self) -> Vec<Group<'_>> {
        fn rows<'a>(map: &'a BTreeMap<&str, Figures>) -> Vec<(&'a str, &'a Figures)> {
            map.iter().map(|(name, figures)| (*name, figures)).collect()
        }
        let mut groups = vec![
            ("All cases", vec![("swipes", &self.swipes), ("taps", &self.taps)]),
            ("Baselines", rows(&self.baselines)),
            ("Ablations", self.ablations.iter().map(|a| (a.name, &a.swipes)).collect()),
            ("By hint", rows(&self.by_hint)),
            ("By difficulty", rows(&self.by_difficulty)),
            ("By game", rows(&self.by_game)),
        ];
        groups.iter_mut().for_each(|(_, rows)| rows.retain(|(_, figures)| figures.cases > 0));
        groups.retain(|(_, rows)| !rows.is_empty());
        groups
    }
}
