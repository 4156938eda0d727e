//! Hints that are no pointer: lit paths, rows of chevrons, lit ends, drawn paths and still arrows.
//! Alone, each is a weak hint. Beside a pointer, they correct its path and its ends.

mod dots;
mod drawn;
mod flow;
mod ink;
mod line;
mod lit_ends;
mod still;
mod swap;

use super::{Scene, Source, Track, surroundings::prominence};
use crate::{
    evidence::{Evidence, Feature},
    frame::{Point, Rect, distance_to_path, path_length, size_of},
    indicator::{
        Sighting,
        patches::{Patch, STEP, patches},
    },
};
use flow::Flow;
use image::GrayImage;

const MAX_PATCHES: usize = 8;
const MAX_FLOWS: usize = 4;

pub struct Cues<'a> {
    scene: &'a Scene<'a>,
    /// Where the screen changes again and again, but for the pointers.
    restless: Vec<Patch>,
    flows: Vec<Flow>,
}

impl<'a> Cues<'a> {
    pub fn new(scene: &'a Scene<'a>, pointer: Option<&Track>) -> Self {
        let restless = if scene.config.cues { restless(scene, pointer) } else { Vec::new() };
        let flows = restless.iter().filter_map(|patch| Flow::of(patch, scene)).collect();
        Self { scene, restless, flows }
    }

    /// Things that glow or pulse.
    pub fn lit(&self) -> Vec<Rect> {
        self.restless.iter().flat_map(|patch| lit_ends::parts(patch, self.scene.side())).collect()
    }

    /// Whether a proposed widget is only what marching dashes or chevrons left in the median.
    pub fn is_a_remnant(&self, widget: &Rect) -> bool {
        self.flows.iter().filter(|flow| flow.band.length() > 3.0 * flow.band.widest).any(
            |Flow { band, .. }| {
                widget.extent().min() < 1.4 * band.width
                    && distance_to_path(widget.centre(), &band.middle) < 0.5 * band.width
            },
        )
    }

    /// A lit or drawn path that a pointer's tips keep to.
    pub fn route_under(&self, track: &Track) -> Option<Vec<Point>> {
        let tips: Vec<Point> = self.scene.config.cues.then(|| track.tips().collect())?;
        let drawn = drawn::band_under(&tips, self.scene);
        // A broad one is the pointer itself, in frames where it was not found.
        let broadest = (0.4 * track.pointer_crop.sighting.size())
            .max(0.06 * self.scene.side())
            .min(0.1 * self.scene.side());
        let mut lit = self.flows.iter().map(|flow| &flow.band).filter(|band| band.width < broadest);
        let mut bands = drawn.iter().chain(lit.clone());
        let band = bands.find(|band| drawn::holds(band, &tips));
        let trailed = || lit.find_map(|band| line::with_trail(&tips, band));
        band.map(|band| drawn::outline(&band.middle))
            .or_else(trailed)
            .or_else(|| line::line_under(&tips, self.scene))
    }

    /// What they show by themselves. Beside a sure pointer, only its being still can matter.
    pub fn sources(&self, widgets: &[Rect], has_sure_pointer: bool) -> Vec<Source> {
        let scene = self.scene;
        if !scene.config.cues {
            return Vec::new();
        }
        if has_sure_pointer {
            return still::pointers(scene);
        }
        (self.flows.iter().take(MAX_FLOWS).map(|flow| flow.source(scene)))
            .chain(lit_ends::pair(&self.lit(), scene))
            .chain(self.restless.iter().take(2).find_map(|patch| ink::stroke(patch, scene)))
            .chain(self.restless.iter().filter_map(|patch| swap::pair(patch, widgets, scene)))
            .chain(still::pointers(scene))
            .chain(dots::path(scene))
            .collect()
    }
}

impl Scene<'_> {
    /// What its share of all change says.
    fn restless_area(&self, bounds: &Rect) -> Evidence {
        let shares = (0..self.changes.len()).map(|frame| self.share_of_change(frame, bounds));
        Evidence::of(
            Feature::Prominence,
            prominence(shares.sum::<f32>() / self.changes.len() as f32),
        )
    }

    /// What a drawn path's place on the screen says.
    fn drawn(&self, path: &[Point]) -> Evidence {
        let (first, last, near) = (path[0], path[path.len() - 1], 0.04 * self.side());
        let is_level = path.iter().all(|point| (point.y - first.y).abs() < 1.5 * near)
            && ((first.x + last.x) / 2.0 - self.screen().centre().x).abs() < near;
        Evidence::of(Feature::Travel, self.reach(path_length(path)))
            .and(Feature::Edge, self.at_edge(&[first, last]))
            .and(Feature::Level, is_level)
    }
}

fn restless(scene: &Scene, pointer: Option<&Track>) -> Vec<Patch> {
    let (width, height) = scene.changes[0].mask.dimensions();
    let mut counts = GrayImage::new(width, height);
    for (frame, changes) in scene.changes.iter().enumerate() {
        let mut mask = changes.mask.clone();
        let sighting = pointer.and_then(|track| track.sightings[frame]);
        for part in sighting.iter().flat_map(Sighting::reach) {
            let part = Rect { min: part.min / STEP as f32, max: part.max / STEP as f32 };
            let (columns, rows) = part.spans(size_of(&mask));
            for start in rows.map(|y| y * width) {
                mask.as_mut()[(start + columns.start) as usize..(start + columns.end) as usize]
                    .fill(0);
            }
        }
        counts.iter_mut().zip(mask.iter()).for_each(|(count, on)| *count = count.wrapping_add(*on));
    }
    // What passes by touches a pixel once or twice.
    let often = (scene.changes.len() as f32 / 5.0).round().max(2.0) as u8;
    counts.iter_mut().for_each(|count| *count = u8::from(*count >= often));
    patches(&counts, 1, 100.0..).take(MAX_PATCHES).collect()
}
