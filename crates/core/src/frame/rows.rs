//! Loops over whole rows of bytes. Each is also compiled for AVX2, which is chosen at run time.

use multiversion::multiversion;

/// Raises each of `gaps` to the difference between its partners in `a` and `b`.
#[multiversion(targets("x86_64+avx2"))]
pub fn raise_to_gaps(gaps: &mut [u8], a: &[u8], b: &[u8]) {
    for (gap, (a, b)) in gaps.iter_mut().zip(a.iter().zip(b)) {
        *gap = a.abs_diff(*b).max(*gap);
    }
}

/// The largest of the three channels, in every `step`th pixel.
#[multiversion(targets("x86_64+avx2"))]
pub fn channel_peaks(row: &mut [u8], step: usize, peaks: &mut [u8]) {
    // Every byte's peak costs less than picking out the wanted bytes first.
    for at in 0..row.len().saturating_sub(2) {
        row[at] = row[at].max(row[at + 1]).max(row[at + 2]);
    }
    peaks.iter_mut().zip(row.iter().step_by(3 * step)).for_each(|(peak, value)| *peak = *value);
}

/// The largest difference in any channel of each block of 2 by 2 pixels, from two rows of each picture.
#[multiversion(targets("x86_64+avx2"))]
pub fn block_gaps(a: [&[u8]; 2], b: [&[u8]; 2], gaps: &mut [u8]) {
    const AT_ONCE: usize = 64;
    for (to, start) in gaps.chunks_mut(AT_ONCE).zip((0..).step_by(6 * AT_ONCE)) {
        let (mut bytes, span) = ([0u8; 6 * AT_ONCE], start..start + 6 * to.len());
        let upper = a[0][span.clone()].iter().zip(&b[0][span.clone()]);
        let lower = a[1][span.clone()].iter().zip(&b[1][span]);
        for (gap, ((a, b), (c, d))) in bytes.iter_mut().zip(upper.zip(lower)) {
            *gap = a.abs_diff(*b).max(c.abs_diff(*d));
        }
        let mut peaks = [0u8; 6 * AT_ONCE];
        for (n, peak) in peaks.iter_mut().enumerate().take(6 * AT_ONCE - 5) {
            *peak = bytes[n..n + 6].iter().fold(0, |most, gap| most.max(*gap));
        }
        to.iter_mut().zip(peaks.as_chunks::<6>().0).for_each(|(gap, block)| *gap = block[0]);
    }
}

/// Sorts `rows` column by column, as far as it takes to put each median in the middle row.
#[multiversion(targets("x86_64+avx2"))]
pub fn sort_upper_half(rows: &mut [Vec<u8>]) {
    for end in (rows.len() / 2..rows.len()).rev() {
        let (lower, upper) = rows.split_at_mut(end);
        for row in lower {
            for (a, b) in row.iter_mut().zip(&mut upper[0]) {
                (*a, *b) = ((*a).min(*b), (*a).max(*b));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    fn noise(count: usize) -> Vec<Vec<u8>> {
        let mut rng = StdRng::seed_from_u64(count as u64);
        (0..count).map(|_| (0..201).map(|_| rng.random()).collect()).collect()
    }

    #[test]
    fn the_middle_row_gets_the_medians() {
        for count in 1..=13 {
            let (rows, mut sorted) = (noise(count), noise(count));
            sort_upper_half(&mut sorted);
            for (column, median) in sorted[count / 2].iter().enumerate() {
                let mut values: Vec<u8> = rows.iter().map(|row| row[column]).collect();
                assert_eq!(median, values.select_nth_unstable(count / 2).1);
            }
        }
    }

    #[test]
    fn a_block_has_the_largest_gap_of_its_four_pixels() {
        let (rows, mut gaps) = ([noise(9).concat(), noise(10).concat()], [0; 150]);
        let [a, b] = [0, 1].map(|n| [&rows[n][..], &rows[n][900..]]);
        block_gaps(a, b, &mut gaps);
        let gap = |n: usize| {
            (0..12).map(|at| a[at / 6][6 * n + at % 6].abs_diff(b[at / 6][6 * n + at % 6])).max()
        };
        assert_eq!(gaps.map(Some), std::array::from_fn(gap));
    }

    #[test]
    fn peaks_of_gaps_are_colour_gaps() {
        let (rows, mut gaps, mut peaks) = (noise(2), vec![0; 201], [0; 34]);
        raise_to_gaps(&mut gaps, &rows[0], &rows[1]);
        channel_peaks(&mut gaps, 2, &mut peaks);
        let pixel = |row: usize, n: usize| rows[row].as_chunks().0[2 * n];
        assert_eq!(
            peaks,
            std::array::from_fn(|n| crate::frame::colour_gap(pixel(0, n), pixel(1, n)))
        );
    }
}
