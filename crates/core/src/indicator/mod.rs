//! Where the hint is in a frame.

mod background;
pub mod band;
pub mod fingertip;
mod look;
mod mask;
pub mod motion;
pub mod patches;
pub mod regions;
pub mod template;

pub use background::{Background, WithMotion};
pub use look::Look;
pub use mask::{Mask, PointerCrop, Segmenter};

use crate::{
    config::Config,
    frame::{Frame, KeepOut, Point, Rect},
    monitor::{Cells, Signature},
};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Hand,
    Arrow,
    /// A mouse cursor or a pencil.
    Tool,
    /// Something that only its motion gave away.
    Mover,
}

/// A pointer in one frame.
#[derive(Clone, Copy, Debug)]
pub struct Sighting {
    pub kind: Kind,
    pub score: f32,
    pub tip: Point,
    pub bounds: Rect,
    /// The unit vector along which it points; zero for a mover.
    pub heading: Point,
}

impl Sighting {
    pub fn size(&self) -> f32 {
        self.bounds.area().sqrt().max(1.0)
    }

    /// The box, with room for a ripple or a ghost under the tip.
    pub fn reach(&self) -> [Rect; 2] {
        [self.bounds.grown(4.0), Rect::around(self.tip, (0.3 * self.size()).min(18.0))]
    }

    pub fn moved_to(&self, tip: Point) -> Self {
        Self { tip, bounds: self.bounds.moved(tip - self.tip), ..*self }
    }
}

/// A frame with its histograms and its sightings: made once by [`Models::observe`], cheap to clone.
#[derive(Clone)]
pub struct Observation(Arc<Seen>);

pub struct Seen {
    pub frame: Frame,
    pub sightings: Vec<Sighting>,
    pub signature: Signature,
    pub cells: Cells,
    pub detector_ran: bool,
}

impl Observation {
    #[doc(hidden)]
    pub fn new(frame: Frame, sightings: Option<Vec<Sighting>>, config: &Config) -> Self {
        let (detector_ran, mut sightings) = (sightings.is_some(), sightings.unwrap_or_default());
        let keep_out = KeepOut::on(frame.size, config);
        sightings.retain(|sighting| !keep_out.is_entered_by(&[frame.to_frame(sighting.tip)]));
        let mut signature = Signature::of(&frame.picture, config.monitor.tiles);
        let mut cells = Cells::of(&frame.picture);
        if let Some(pointer) = best_pointer(&sightings, config) {
            signature.hide(&pointer.bounds);
            pointer.reach().iter().for_each(|part| cells.hide(part));
        }
        Self(Arc::new(Seen { frame, sightings, signature, cells, detector_ran }))
    }

    #[doc(hidden)]
    pub fn seen(&self) -> &Seen {
        &self.0
    }
}

impl Seen {
    pub fn pointer(&self, config: &Config) -> Option<&Sighting> {
        best_pointer(&self.sightings, config)
    }
}

/// Sightings come best first. Arrows are left out: games are full of them.
fn best_pointer<'a>(sightings: &'a [Sighting], config: &Config) -> Option<&'a Sighting> {
    sightings.iter().find(|s| s.kind != Kind::Arrow && s.score >= config.indicator.confident)
}
