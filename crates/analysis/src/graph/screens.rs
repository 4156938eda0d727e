//! A run's own graph, from its events.

use super::{Activities, Graph, class_name};
use serde::Serialize;
use slidescout_io::record::{Event, PastRun, Picture};
use std::collections::{BTreeMap, BTreeSet, HashMap};

const SIGHTINGS_OF_A_DOUBTFUL_EDGE: u32 = 4;

#[derive(Serialize)]
pub struct Node {
    pub id: usize,
    pub activity: Option<String>,
    /// The engine's, when it first showed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scene: Option<String>,
    /// It first showed after a forced entry.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub forced: bool,
    pub blank: bool,
    pub first_ms: u64,
    pub visits: u32,
    pub picture: Option<Picture>,
}

#[derive(Serialize)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    /// `tap`, `swipe`, or `other` for another fuzzer's touch or the game's own doing.
    pub by: String,
    /// Whether the touch was the sidecar's.
    pub unlocked: bool,
    /// Those of the first such touch.
    pub points: Vec<[f64; 2]>,
    pub count: u32,
    #[serde(skip)]
    is_sure: bool,
}

#[derive(Serialize)]
pub struct RunGraph {
    pub screens: Vec<Node>,
    pub edges: Vec<Edge>,
    /// Displayed, though no screen of ours: adverts, shops and other apps.
    #[serde(skip)]
    elsewhere: BTreeSet<String>,
}

impl Node {
    pub fn name(&self) -> &str {
        self.activity.as_ref().or(self.scene.as_ref()).map_or("", String::as_str)
    }
}

impl RunGraph {
    pub fn of(run: &PastRun) -> Self {
        let (mut arrivals, mut elsewhere) = (Vec::new(), BTreeSet::new());
        let (mut touches, mut names, mut pictures) =
            (HashMap::new(), HashMap::new(), HashMap::new());
        let (mut scene, mut scenes) = (None, HashMap::new());
        let is_forced = |t_ms: u64| run.progress.forced_ms.is_some_and(|from| t_ms > from);
        for line in &run.lines {
            match &line.event {
                Event::Step { gesture, .. } => _ = touches.insert(line.t_ms, (gesture, false)),
                Event::Gesture { gesture, .. } => _ = touches.insert(line.t_ms, (gesture, true)),
                Event::Move { gesture } => _ = touches.insert(line.t_ms, (gesture, false)),
                Event::Activity { screen, name } => _ = names.insert(*screen, class_name(name)),
                Event::Scene { name } => scene = Some(name),
                &Event::Screen { screen, from, touch_ms, blank, doubtful } => {
                    pictures.extend(line.picture.iter().map(|picture| (screen, picture)));
                    scenes.entry(screen).or_insert(scene);
                    arrivals.push((line.t_ms, screen, from, touch_ms, blank, doubtful));
                }
                // A restart or another window is only known some time after it showed.
                Event::Break { since_ms, activity, .. } => {
                    arrivals.truncate(arrivals.partition_point(|(t_ms, ..)| t_ms <= since_ms));
                    elsewhere.extend(
                        activity.as_deref().filter(|_| !is_forced(line.t_ms)).map(class_name),
                    );
                }
                _ => {}
            }
        }
        let (mut nodes, mut edges) = (BTreeMap::new(), BTreeMap::new());
        for (first_ms, id, from, touch_ms, blank, is_doubtful) in arrivals {
            let (activity, picture) =
                (names.get(&id).cloned(), pictures.get(&id).copied().cloned());
            let node = nodes.entry(id).or_insert(Node {
                id,
                scene: scenes[&id].filter(|_| activity.is_none()).cloned(),
                activity,
                forced: is_forced(first_ms),
                blank,
                first_ms,
                visits: 0,
                picture,
            });
            node.visits += 1;
            let Some(from) = from.filter(|from| *from != id && nodes.contains_key(from)) else {
                continue;
            };
            let touch = touch_ms.and_then(|at| touches.get(&at));
            let (by, points, unlocked) = touch
                .map_or(("other", &[][..], false), |(touch, is_ours)| {
                    (&touch.kind, &touch.points, *is_ours)
                });
            let edge = Edge {
                from,
                to: id,
                by: by.into(),
                unlocked,
                points: points.into(),
                count: 0,
                is_sure: false,
            };
            let edge = edges.entry((from, id, by, unlocked)).or_insert(edge);
            edge.count += 1;
            edge.is_sure |= !is_doubtful || edge.count >= SIGHTINGS_OF_A_DOUBTFUL_EDGE;
        }
        edges.retain(|_, edge| edge.is_sure);
        Self {
            screens: nodes.into_values().collect(),
            edges: edges.into_values().collect(),
            elsewhere,
        }
    }
}

impl From<RunGraph> for Graph {
    fn from(run: RunGraph) -> Self {
        let names: HashMap<_, _> = run
            .screens
            .iter()
            // Tools are compared by what a player can reach.
            .filter(|node| !node.forced)
            .filter_map(|node| Some((node.id, node.activity.as_ref()?)))
            .collect();
        let mut found = Activities::default();
        names.values().copied().chain(&run.elsewhere).for_each(|name| _ = found.reach(None, name));
        for (from, to) in
            run.edges.iter().filter_map(|edge| names.get(&edge.from).zip(names.get(&edge.to)))
        {
            found.reach(Some(from), to);
        }
        Self { run: Some(run), ..Self::new("slidescout", found) }
    }
}
