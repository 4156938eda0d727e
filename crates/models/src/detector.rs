//! The pointer detector: one pass gives class, box, tip and heading. See `models/README.md`.

use crate::{pool::Pool, runtime::Engine};
use ort::value::Tensor;
use slidescout_core::{
    frame::{Point, Rect, direction},
    indicator::{Kind, Sighting, WithMotion},
};

const MODEL: &[u8] = include_bytes!("../../../models/detector-int8.onnx");
const CLASSES: [Kind; 3] = [Kind::Hand, Kind::Arrow, Kind::Tool];
const STRIDE: usize = 8;
const BOX_UNIT: f32 = 32.0;
const MAX_SIGHTINGS: usize = 20;
/// One for each thread that detects at once. Each takes about 3 MB.
const MAX_COPIES: usize = 64;

pub struct Detector(Pool);

impl Detector {
    pub fn load(engine: &Engine) -> ort::Result<Self> {
        let engine = engine.clone();
        Pool::new(MAX_COPIES, Box::new(move || engine.session()?.commit_from_memory(MODEL)))
            .map(Self)
    }

    /// Best first.
    pub fn detect(&self, picture: WithMotion, min_score: f32) -> ort::Result<Vec<Sighting>> {
        let [width, height] = [picture.size.width, picture.size.height].map(|side| side as usize);
        let input = Tensor::from_array(([1, height, width, 4], picture.pixels.into_flattened()))?;
        self.0.with(|session| {
            let outputs = session.run(ort::inputs![input])?;
            let (_, values) = outputs[0].try_extract_tensor::<f32>()?;
            Ok(Grid { values, columns: width / STRIDE, rows: height / STRIDE }.peaks(min_score))
        })
    }
}

/// Planes of class logits, then tip offset (2), box edges from the tip (4) and heading (2).
struct Grid<'a> {
    values: &'a [f32],
    columns: usize,
    rows: usize,
}

impl Grid<'_> {
    fn at(&self, plane: usize, x: usize, y: usize) -> f32 {
        self.values[(plane * self.rows + y) * self.columns + x]
    }

    fn peaks(&self, min_score: f32) -> Vec<Sighting> {
        let min_logit = (min_score / (1.0 - min_score)).ln();
        let mut all = Vec::new();
        for (class, &kind) in CLASSES.iter().enumerate() {
            for (y, x) in (0..self.rows).flat_map(|y| (0..self.columns).map(move |x| (y, x))) {
                if self.at(class, x, y) >= min_logit {
                    all.push(self.sighting(kind, self.at(class, x, y), x, y));
                }
            }
        }
        all.sort_by(|a, b| b.score.total_cmp(&a.score));
        let mut kept: Vec<Sighting> = Vec::new();
        for sighting in all {
            let is_apart = |better: &Sighting| (better.tip - sighting.tip).norm() > 12.0;
            if kept.len() < MAX_SIGHTINGS && kept.iter().all(is_apart) {
                kept.push(sighting);
            }
        }
        kept
    }

    fn sighting(&self, kind: Kind, logit: f32, x: usize, y: usize) -> Sighting {
        let pair = |index: usize| {
            let plane = CLASSES.len() + 2 * index;
            Point::new(self.at(plane, x, y), self.at(plane + 1, x, y))
        };
        let tip = (Point::new(x as f32 + 0.5, y as f32 + 0.5) + pair(0)) * STRIDE as f32;
        let edge = |index| (pair(index) * BOX_UNIT).sup(&Point::repeat(2.0));
        Sighting {
            kind,
            score: 1.0 / (1.0 + (-logit).exp()),
            tip,
            bounds: Rect { min: tip - edge(1), max: tip + edge(2) },
            heading: direction(pair(3)),
        }
    }
}
