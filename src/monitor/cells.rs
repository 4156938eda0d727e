//! A screen as a coarse grid of mean colours: finer than states, and blind to noise.

use crate::frame::{Point, Rect, Size, colour_gap};
use image::RgbImage;

const SIDE: u32 = 8;
const COLOUR_CHANGE: u8 = 14;

#[derive(Clone)]
pub struct Cells {
    grid: Size,
    /// `None` under a pointer.
    colours: Vec<Option<[u8; 3]>>,
}

impl Cells {
    pub fn of(picture: &RgbImage) -> Self {
        let grid = Size::new(picture.width() / SIDE, picture.height() / SIDE);
        let pitch = picture.width() as usize * 3;
        let (mut colours, mut columns) = (Vec::new(), vec![0u16; pitch]);
        for band in picture.chunks_exact(pitch * SIDE as usize) {
            columns.fill(0);
            for row in band.chunks_exact(pitch) {
                columns.iter_mut().zip(row).for_each(|(sum, &value)| *sum += u16::from(value));
            }
            colours.extend(columns.as_chunks::<{ SIDE as usize * 3 }>().0.iter().map(|cell| {
                let sum = |channel: usize| cell[channel..].iter().step_by(3).sum::<u16>();
                Some([0, 1, 2].map(|channel| (u32::from(sum(channel)) / (SIDE * SIDE)) as u8))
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

    /// `None` where either screen hides the cell.
    pub fn differs(&self, other: &Self, cell: usize) -> Option<bool> {
        Some(colour_gap(self.colours[cell]?, (*other.colours.get(cell)?)?) > COLOUR_CHANGE)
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
