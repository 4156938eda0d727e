//! A screen as a coarse grid of mean colours: finer than states, and blind to noise.

use crate::frame::{Point, Rect, Size, colour_gap};
use base64::{Engine, prelude::BASE64_STANDARD};
use image::{GrayImage, RgbImage};
use serde::{Deserialize, Serialize};

pub const SIDE: u32 = 8;
const COLOUR_CHANGE: u8 = 14;
const NOISE: u8 = 2;

#[derive(Clone, Deserialize, Serialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct Cells {
    grid: Size,
    /// `None` under a pointer.
    colours: Vec<Option<[u8; 3]>>,
}

/// Four bytes a cell, row by row: red, green, blue, and 0 if it is hidden.
#[derive(Deserialize, Serialize)]
struct Stored {
    grid: [u32; 2],
    cells: String,
}

impl From<Cells> for Stored {
    fn from(Cells { grid, colours }: Cells) -> Self {
        let bytes = colours
            .iter()
            .flat_map(|colour| colour.map_or([0; 4], |[red, green, blue]| [red, green, blue, 1]));
        Self {
            grid: [grid.width, grid.height],
            cells: BASE64_STANDARD.encode(bytes.collect::<Vec<_>>()),
        }
    }
}

impl TryFrom<Stored> for Cells {
    type Error = &'static str;

    fn try_from(Stored { grid: [width, height], cells }: Stored) -> Result<Self, Self::Error> {
        let bytes = BASE64_STANDARD.decode(cells).unwrap_or_default();
        let colour =
            |&[red, green, blue, is_seen]: &[u8; 4]| (is_seen != 0).then_some([red, green, blue]);
        let colours: Vec<_> = bytes.as_chunks().0.iter().map(colour).collect();
        let fits =
            !colours.is_empty() && colours.len() as u64 == u64::from(width) * u64::from(height);
        fits.then_some(Self { grid: Size::new(width, height), colours })
            .ok_or("`cells` does not fill `grid`")
    }
}

impl Cells {
    pub fn of(picture: &RgbImage) -> Self {
        let grid = Size::new(picture.width() / SIDE, picture.height() / SIDE);
        let pitch = picture.width() as usize * 3;
        let (mut colours, mut columns) = (Vec::new(), vec![0u16; pitch]);
        for band in picture.chunks_exact(pitch * SIDE as usize) {
            columns.fill(0);
            for row in band.chunks_exact(pitch) {
                // Eight rows cannot wrap it, and with a check it would not be vectorised.
                columns
                    .iter_mut()
                    .zip(row)
                    .for_each(|(sum, &value)| *sum = sum.wrapping_add(value.into()));
            }
            colours.extend(columns.as_chunks::<{ SIDE as usize * 3 }>().0.iter().map(|cell| {
                let pixels = cell.as_chunks::<3>().0;
                let sum = |channel: usize| {
                    pixels.iter().map(|pixel| u32::from(pixel[channel])).sum::<u32>()
                };
                Some([0, 1, 2].map(|channel| (sum(channel) / (SIDE * SIDE)) as u8))
            }));
        }
        Self { grid, colours }
    }

    pub fn hide(&mut self, pointer: &Rect) {
        let in_cells = Rect { min: pointer.min / SIDE as f32, max: pointer.max / SIDE as f32 };
        for (x, y) in in_cells.pixels(self.grid) {
            self.colours[(y * self.grid.width + x) as usize] = None;
        }
    }

    /// Hides the cells whose middles lie outside that box of working pixels.
    pub fn keep_only(&mut self, area: &Rect) {
        for cell in 0..self.count() {
            self.colours[cell] = self.colours[cell].filter(|_| area.contains(self.centre(cell)));
        }
    }

    pub fn has_shape_of(&self, other: &Self) -> bool {
        self.grid == other.grid
    }

    /// Of the cells that are not hidden, the share that has the median colour.
    pub fn ground_share(&self) -> f32 {
        let mut seen: Vec<_> = self.colours.iter().flatten().copied().collect();
        seen.sort_unstable();
        let Some(&ground) = seen.get(seen.len() / 2) else { return 1.0 };
        let alike = seen.iter().filter(|&&colour| colour_gap(colour, ground) <= COLOUR_CHANGE);
        alike.count() as f32 / seen.len() as f32
    }

    /// What the screens have in common, with whatever moves hidden. Those of another shape than
    /// the last are left out.
    pub fn steady<'a>(screens: impl DoubleEndedIterator<Item = &'a Self> + Clone) -> Option<Self> {
        let mut steady = screens.clone().next_back()?.clone();
        let grid = steady.grid;
        for (cell, colour) in steady.colours.iter_mut().enumerate() {
            let mut seen = screens
                .clone()
                .rev()
                .filter(|other| other.grid == grid)
                .filter_map(|other| other.colours[cell]);
            *colour = seen
                .next()
                .filter(|&latest| seen.all(|other| colour_gap(latest, other) <= COLOUR_CHANGE));
        }
        Some(steady)
    }

    /// 1 for each cell that is hidden in any of the screens, or is not the same in all but for
    /// noise. They have one shape.
    pub fn stirred(screens: &[&Self]) -> GrayImage {
        let Self { grid, colours: first } = screens[0];
        let mut stirred = GrayImage::new(grid.width, grid.height);
        for screen in screens {
            for (on, pair) in stirred.iter_mut().zip(first.iter().zip(&screen.colours)) {
                *on |= u8::from(!matches!(pair, (Some(a), Some(b)) if colour_gap(*a, *b) <= NOISE));
            }
        }
        stirred
    }

    /// With the cells hidden in which `other` differs.
    pub fn agreeing_with(&self, other: &Self) -> Self {
        let kept =
            |cell: usize| self.colours[cell].filter(|_| self.differs(other, cell) != Some(true));
        Self { grid: self.grid, colours: (0..self.count()).map(kept).collect() }
    }

    pub fn is_hidden(&self, cell: usize) -> bool {
        self.colours.get(cell).is_none_or(Option::is_none)
    }

    /// The share of the screen that is not hidden.
    pub fn seen_share(&self) -> f32 {
        self.colours.iter().flatten().count() as f32 / self.count() as f32
    }

    pub fn count(&self) -> usize {
        self.colours.len()
    }

    pub fn centre(&self, cell: usize) -> Point {
        let (x, y) = (cell as u32 % self.grid.width, cell as u32 / self.grid.width);
        Point::new(x as f32, y as f32).add_scalar(0.5) * SIDE as f32
    }

    /// The cell and those within two cells of it.
    pub fn neighbourhood(&self, cell: usize) -> impl Iterator<Item = usize> + '_ {
        let around = Rect::around(self.centre(cell) / SIDE as f32, 2.0);
        around.pixels(self.grid).map(|(x, y)| (y * self.grid.width + x) as usize)
    }

    /// The cells whose middles are that near to a working point.
    pub fn within(&self, point: Point, reach: f32) -> impl Iterator<Item = usize> + '_ {
        let around = Rect::around(point / SIDE as f32, reach / SIDE as f32).pixels(self.grid);
        let cells = around.map(|(x, y)| (y * self.grid.width + x) as usize);
        cells.filter(move |&cell| (self.centre(cell) - point).norm() <= reach)
    }

    /// `None` where either screen hides the cell.
    pub fn differs(&self, other: &Self, cell: usize) -> Option<bool> {
        Some(colour_gap((*self.colours.get(cell)?)?, (*other.colours.get(cell)?)?) > COLOUR_CHANGE)
    }

    /// The share of the screen that differs.
    pub fn change(&self, other: &Self) -> f32 {
        if self.grid != other.grid {
            return 1.0;
        }
        let changed = (0..self.count()).filter(|&cell| self.differs(other, cell) == Some(true));
        changed.count() as f32 / self.count() as f32
    }
}
