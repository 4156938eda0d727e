//! Connected regions of a mask. Game art is mostly flat, so joining runs of pixels is several
//! times faster than `imageproc`'s labelling of each one.

use image::GrayImage;
use imageproc::{region_labelling::Connectivity, union_find::DisjointSetForest};
use wide::u8x16;

/// Neighbours in a row that have one value, which is not zero.
#[derive(Clone, Copy)]
pub struct Run {
    pub y: u32,
    pub start: u32,
    pub end: u32,
    pub value: u8,
}

/// Row by row.
pub fn runs(mask: &GrayImage) -> Vec<Run> {
    let mut runs = Vec::new();
    for (row, y) in mask.chunks_exact(mask.width().max(1) as usize).zip(0..) {
        let mut start = 0;
        while let Some(&value) = row.get(start) {
            let (sixteens, rest) = row[start..].as_chunks();
            let other = |(n, bytes): (usize, &[u8; 16])| {
                let same = u8x16::from_array(*bytes).simd_eq(u8x16::splat(value)).to_bitmask();
                (same != 0xffff).then(|| 16 * n + same.trailing_ones() as usize)
            };
            let in_rest =
                || 16 * sixteens.len() + rest.iter().take_while(|next| **next == value).count();
            let end = start + sixteens.iter().enumerate().find_map(other).unwrap_or_else(in_rest);
            if value != 0 {
                runs.push(Run { y, start: start as u32, end: end as u32, value });
            }
            start = end;
        }
    }
    runs
}

/// The region of each run, numbered in the order in which they begin, and how many there are.
pub fn regions(runs: &[Run], connectivity: Connectivity) -> (Vec<usize>, usize) {
    let reach = u32::from(connectivity == Connectivity::Eight);
    let (mut forest, mut above) = (DisjointSetForest::new(runs.len()), 0);
    for (index, run) in runs.iter().enumerate() {
        while (runs[above].y + 1, runs[above].end + reach) <= (run.y, run.start) {
            above += 1;
        }
        let touches = |&n: &usize| runs[n].y + 1 == run.y && runs[n].start < run.end + reach;
        for other in (above..index).take_while(touches).filter(|&n| runs[n].value == run.value) {
            forest.union(other, index);
        }
    }
    let (mut numbers, mut count) = (vec![None; runs.len()], 0);
    let number = |index| {
        *numbers[forest.root(index)].get_or_insert_with(|| {
            count += 1;
            count - 1
        })
    };
    ((0..runs.len()).map(number).collect(), count)
}

#[cfg(test)]
mod tests {
    use super::*;
    use image::Luma;
    use imageproc::region_labelling::connected_components;
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    #[test]
    fn the_regions_are_those_of_pixel_labelling() {
        let mut rng = StdRng::seed_from_u64(1);
        for change in [0.02, 0.2, 0.9] {
            let mut value = 0;
            let mask = GrayImage::from_fn(61, 40, |_, _| {
                value = if rng.random_bool(change) { rng.random_range(0..3) } else { value };
                Luma([value])
            });
            for connectivity in [Connectivity::Four, Connectivity::Eight] {
                let (runs, mut painted) = (runs(&mask), vec![0; mask.len()]);
                for (run, region) in runs.iter().zip(regions(&runs, connectivity).0) {
                    painted[(run.y * 61 + run.start) as usize..(run.y * 61 + run.end) as usize]
                        .fill(region as u32 + 1);
                }
                assert_eq!(painted, *connected_components(&mask, connectivity, Luma([0])));
            }
        }
    }
}
