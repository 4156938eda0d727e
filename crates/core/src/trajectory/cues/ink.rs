//! A stroke that is painted slowly, as a letter is in a tracing game. It may cross itself, so only
//! the order in which the ink appears tells its way.

use super::drawn::outline;
use crate::{
    evidence::Feature,
    frame::{
        Point, Rect, colour_at, colour_gap, mean, path_length,
        rows::{channel_peaks, raise_to_gaps},
        size_of,
    },
    indicator::{band::Band, patches::Patch},
    trajectory::{SAME_PLACE, Scene, Shown, Source},
};
use image::{GrayImage, Luma};
use imageproc::{
    distance_transform::Norm,
    morphology::open,
    region_labelling::{Connectivity, connected_components},
};

const SAME_INK: u8 = 45;
const LEAST_FRAMES: usize = 4;
/// In working pixels: the least and the most ink of one step, the widest jump between two
/// pieces, and the widest stroke.
const LEAST_STEP: usize = 16;
const MOST_STEP: usize = 2500;
const WIDEST_JUMP: f32 = 45.0;
const WIDEST_INK: f32 = 18.0;

pub fn stroke(patch: &Patch, scene: &Scene) -> Option<Source> {
    let area = patch.bounds.grown(0.08 * scene.side());
    let ink = lasting_colour(patch, scene).filter(|_| area.area() < 0.5 * scene.screen().area())?;
    let steps = steps(&area, ink, scene)?;
    let path = joined(steps.iter().map(|step| middle_lines(step, &area)).collect())?;
    if path_length(&path) * WIDEST_INK < steps.iter().map(Vec::len).sum::<usize>() as f32 {
        return None;
    }
    // A bar that fills up is straight, and is no hint.
    let path = Some(outline(&path))
        .filter(|path| path.len() > 2 && path_length(path) > 0.3 * scene.side())?;
    let evidence = scene.drawn(&path).and(Feature::Ink, 1.0) + scene.restless_area(&patch.bounds);
    let unseen = [SAME_PLACE, 2.0 * SAME_PLACE];
    Some(Source::showing(Shown::Drag { path, odds: 4.0, unseen }, evidence))
}

/// The commonest colour that a pixel takes on and keeps for another frame.
fn lasting_colour(patch: &Patch, scene: &Scene) -> Option<[u8; 3]> {
    let probes = patch.pixels.iter().step_by(patch.pixels.len().div_ceil(96));
    let taken_on = |&place: &Point| {
        let at = |frame: usize| colour_at(scene.picture(frame), place);
        let lasts = |&n: &usize| {
            colour_gap(at(n - 1), at(n)) > SAME_INK && colour_gap(at(n), at(n + 1)) < SAME_INK / 3
        };
        (1..scene.observations.len() - 1).find(lasts).map(at)
    };
    let colours: Vec<[u8; 3]> = probes.filter_map(taken_on).collect();
    let alike = |colour: &[u8; 3]| {
        colours.iter().filter(|other| colour_gap(*colour, **other) < SAME_INK / 2).count()
    };
    colours.iter().copied().max_by_key(alike)
}

/// The new ink of each frame, over the longest run of frames in which none is wiped away.
fn steps(area: &Rect, ink: [u8; 3], scene: &Scene) -> Option<Vec<Vec<Point>>> {
    let (columns, rows) = area.spans(size_of(&scene.background));
    let (pitch, plain) = (columns.len(), ink.repeat(columns.len()));
    let inked = |frame: usize| -> Vec<bool> {
        let (picture, mut gaps) = (scene.picture(frame), vec![0; 3 * pitch * rows.len()]);
        for (to, y) in gaps.chunks_exact_mut(3 * pitch).zip(rows.clone()) {
            raise_to_gaps(
                to,
                &picture.as_raw()[3 * (y * picture.width() + columns.start) as usize..],
                &plain,
            );
        }
        let mut peaks = vec![0; pitch * rows.len()];
        channel_peaks(&mut gaps, 1, &mut peaks);
        peaks.into_iter().map(|gap| gap < SAME_INK).collect()
    };
    let inked: Vec<Vec<bool>> = (0..scene.observations.len()).map(inked).collect();
    let count = |mask: &[bool]| mask.iter().map(|&on| u32::from(on)).sum::<u32>() as usize;
    let keeps = |before: &Vec<bool>, after: &Vec<bool>| {
        let wiped = before.iter().zip(after).map(|(was, is)| u32::from(was & !is));
        wiped.sum::<u32>() as usize * 6 <= count(before)
    };
    let run = inked.chunk_by(keeps).max_by_key(|run| {
        count(&run[run.len() - 1]) - count(&run[0]).min(count(&run[run.len() - 1]))
    })?;
    let place = |n: usize| {
        Point::new(
            (columns.start as usize + n % pitch) as f32,
            (rows.start as usize + n / pitch) as f32,
        )
    };
    let mut is_old = vec![false; pitch * rows.len()];
    let fresh = |mask: &Vec<bool>| {
        let is_new: Vec<bool> = mask.iter().zip(&is_old).map(|(is, was)| is & !was).collect();
        // Most of the area has none, and a whole stretch is tested at once.
        let stretches =
            is_new.chunks(32).zip((0..).step_by(32)).filter(|(part, _)| count(part) > 0);
        let new: Vec<usize> = stretches
            .flat_map(|(part, start)| start..start + part.len())
            .filter(|&n| is_new[n])
            .collect();
        (new.len() >= LEAST_STEP).then(|| {
            // The rim of a stroke flickers with the compression, so it counts as old too.
            for stretch in new.chunk_by(|a, b| a + 1 == *b) {
                for row in 0..5 {
                    let at =
                        |n: usize| (n + row * pitch).saturating_sub(2 * pitch + 2).min(mask.len());
                    is_old[at(stretch[0])..at(stretch[0] + stretch.len() + 4)].fill(true);
                }
            }
            new
        })
    };
    let bounded = |step: Vec<usize>| (step.len() <= MOST_STEP).then_some(step);
    let steps: Vec<Vec<usize>> =
        run.iter().filter_map(fresh).map(bounded).collect::<Option<_>>()?;
    // A figure that walks by leaves no ink behind, and the ground that it uncovers was there before.
    let (painted, left) = (steps.iter().map(Vec::len).sum::<usize>(), count(&run[run.len() - 1]));
    let is_paint =
        left * 8 >= painted * 7 && steps.iter().all(|step| step.len() * 3 <= painted * 2);
    let places = |step: &Vec<usize>| step.iter().map(|&n| place(n)).collect();
    (steps.len() >= LEAST_FRAMES && is_paint).then(|| steps.iter().map(places).collect())
}

/// A step is in pieces where the pen crossed older ink.
fn middle_lines(pixels: &[Point], area: &Rect) -> Vec<Vec<Point>> {
    let corner = area.min.sup(&Point::zeros()).map(f32::floor);
    let [width, height] = (area.max - corner).map(|side| side as u32 + 2).into();
    let cell = |pixel: &Point| <[u32; 2]>::from((pixel - corner).map(|value| value as u32));
    let mut mask = GrayImage::new(width, height);
    pixels.iter().map(cell).for_each(|[x, y]| mask.put_pixel(x, y, Luma([255])));
    // Slivers are the rims of older ink, which the pen had hidden.
    let labels = connected_components(&open(&mask, Norm::L1, 1), Connectivity::Eight, Luma([0]));
    let mut labelled: Vec<(u32, Point)> =
        pixels.iter().map(|pixel| (labels[cell(pixel).into()][0], *pixel)).collect();
    labelled.sort_by_key(|(label, _)| *label);
    let middle = |piece: &[(u32, Point)]| {
        let patch = Patch::of(piece.iter().map(|(_, pixel)| *pixel).collect())?;
        Band::of(&patch, 0).map(|band| band.middle).or_else(|| Some(vec![mean(patch.pixels)?]))
    };
    let pieces = labelled.chunk_by(|a, b| a.0 == b.0).filter(|piece| piece[0].0 != 0);
    let largest = pieces.clone().map(<[_]>::len).max().unwrap_or(0);
    pieces.filter(|piece| piece.len() * 4 >= largest).filter_map(middle).collect()
}

/// Each step's pieces, taken up at whichever end is nearest to where the pen has come.
fn joined(mut steps: Vec<Vec<Vec<Point>>>) -> Option<Vec<Point>> {
    steps.retain(|pieces| !pieces.is_empty());
    let gap = |from: Point, piece: &Vec<Point>| {
        (piece[0] - from).norm().min((piece[piece.len() - 1] - from).norm())
    };
    let first = steps.first()?.iter().max_by_key(|piece| piece.len())?;
    let to_second = |from: Point| {
        steps
            .iter()
            .skip(1)
            .take(1)
            .flatten()
            .map(|piece| gap(from, piece))
            .fold(f32::MAX, f32::min)
    };
    let (a, b) = (first[0], first[first.len() - 1]);
    let mut path = vec![if to_second(a) > to_second(b) { a } else { b }];
    for mut pieces in steps {
        while let Some(&reached) = path.last().filter(|_| !pieces.is_empty()) {
            pieces.sort_by(|p, q| gap(reached, q).total_cmp(&gap(reached, p)));
            let Some(mut piece) = pieces.pop().filter(|piece| gap(reached, piece) <= WIDEST_JUMP)
            else {
                continue;
            };
            if (piece[0] - reached).norm() > gap(reached, &piece) {
                piece.reverse();
            }
            path.extend(piece);
        }
    }
    Some(path)
}
