//! Knowing a screen by a picture of it.

use serde::{Deserialize, Serialize};
use slidescout_core::{
    config::Area,
    frame::{Frame, Rect},
    monitor::Cells,
};
use std::path::Path;

/// The shares that may differ: for a hand or a caret, and of all that is not plain ground.
const FOR_A_POINTER: f32 = 0.02;
const FOR_ANIMATION: f32 = 0.08;

#[derive(Clone, Deserialize, Serialize)]
pub struct Look {
    pub name: String,
    cells: Cells,
    pub tolerance: f32,
}

impl Look {
    /// A little text on a plain ground must not pass for the ground alone.
    pub fn of(name: String, cells: Cells) -> Self {
        let content = 1.0 - cells.ground_share();
        let tolerance = (FOR_A_POINTER + FOR_ANIMATION * content).min(content / 2.0);
        Self { name, cells, tolerance }
    }

    /// Allows for another build of the same screen, up to that share of it.
    pub fn loose(cells: Cells, most: f32) -> Self {
        Self { name: String::new(), tolerance: most.min((1.0 - cells.ground_share()) / 2.0), cells }
    }

    /// Only `area` counts, if it is given.
    pub fn read(folder: &Path, name: &str, area: Option<Area>) -> Result<Self, String> {
        if name.contains(char::is_control) {
            return Err(format!("a \\ in {name:?} was read as an escape. Write / in paths."));
        }
        let file = folder.join(name.replace('\\', "/"));
        let bytes = std::fs::read(&file).map_err(|cause| cause.to_string());
        let frame = bytes.and_then(|bytes| Frame::decode(&bytes).map_err(|why| why.to_string()));
        let frame = frame.map_err(|cause| {
            format!("{}: {cause}. Give a screenshot of the whole screen.", file.display())
        })?;
        let mut cells = Cells::of(&frame.picture);
        if let Some(area) = area {
            let [x0, y0, x1, y1] = area.in_pixels(frame.size.width, frame.size.height);
            let [min, max] = [[x0, y0], [x1, y1]].map(|corner| frame.to_working(corner.into()));
            cells.keep_only(&Rect { min, max });
        }
        match cells.seen_share() > 0.0 {
            true => Ok(Self::of(name.into(), cells)),
            false => Err(format!("`area` holds next to nothing of {name}. Give a larger box.")),
        }
    }

    /// The share that differs. `None` for a screen of another shape.
    pub fn gap(&self, screen: &Cells) -> Option<f32> {
        let share = || self.cells.change(screen) / self.cells.seen_share();
        self.cells.has_shape_of(screen).then(share)
    }

    pub fn is_on(&self, screen: &Cells) -> bool {
        self.gap(screen).is_some_and(|gap| gap <= self.tolerance)
    }

    /// For the user, given the least gap that was seen.
    pub fn why_missed(&self, nearest: Option<f32>) -> String {
        match nearest.map(|gap| [gap, self.tolerance].map(|share| 100.0 * share)) {
            Some([gap, most]) => format!(
                "the nearest screen differed from {} in {gap:.1}%, and {most:.1}% may",
                self.name
            ),
            None => format!("no screen had the shape of {}, which must be a whole one", self.name),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use image::{Rgb, RgbImage};

    /// A plain ground with a dialog of that many rows, over a band of that shade.
    fn picture(dialog: u32, band: u8) -> RgbImage {
        let shade = |y| match y {
            ..128 => band,
            _ if (256..256 + dialog).contains(&y) => 250,
            _ => 40,
        };
        RgbImage::from_fn(288, 512, |_, y| Rgb([shade(y); 3]))
    }

    #[test]
    fn a_little_content_is_told_from_none_and_an_area_leaves_the_rest_out() {
        let folder = tempfile::tempdir().unwrap();
        picture(8, 40).save(folder.path().join("a.png")).unwrap();
        let look = |area: Option<&str>| {
            Look::read(folder.path(), "a.png", area.map(|area| area.parse().unwrap())).unwrap()
        };
        let shows = |look: Look| {
            [(8, 40), (0, 40), (8, 140)].map(|(a, b)| look.is_on(&Cells::of(&picture(a, b))))
        };
        assert_eq!(shows(look(None)), [true, false, false]);
        assert_eq!(shows(look(Some("0,40%,100%,60%"))), [true, false, true]);
        assert_eq!(look(None).gap(&Cells::of(&RgbImage::new(512, 288))), None);
    }
}
