//! Turns one word a game into planes, and back.
//!
//! Each lane holds a square matrix of bits, which is transposed by swapping ever smaller quarters.
//! So game `n` of a block is bit `n / WIDTH` of lane `n % WIDTH`.

use super::{Planes, block_len};
use crate::base::simd::Lanes;

/// Swaps the upper `bits` of each `2 * bits` in one row with the lower ones of another.
#[inline(always)]
fn exchange<V: Lanes>(rows: &mut [V; 8], first: usize, second: usize, bits: u32) {
    let lower_halves = u64::MAX / ((1 << bits) + 1);
    let change = ((rows[first] >> bits) ^ rows[second]) & lower_halves;
    rows[first] = rows[first] ^ (change << bits);
    rows[second] = rows[second] ^ change;
}

/// Transposes each 8 x 8 matrix whose cells are `CELL` bits wide.
#[inline(always)]
pub(super) fn transpose_eight<V: Lanes, const CELL: u32>(rows: &mut [V; 8]) {
    for first in [0, 2, 4, 6] {
        exchange(rows, first, first + 1, CELL);
    }
    for first in [0, 1, 4, 5] {
        exchange(rows, first, first + 2, 2 * CELL);
    }
    for first in [0, 1, 2, 3] {
        exchange(rows, first, first + 4, 4 * CELL);
    }
}

/// Slices a block's worth of words from the start of `words`.
#[inline(always)]
pub fn words_to_planes<V: Lanes>(words: &[u64], planes: &mut Planes<V>) {
    let lanes = planes[0];
    lanes.outlined(
        #[inline(always)]
        move || {
            let words = &words[..block_len::<V>()];
            for first in 0..8 {
                let mut rows = [lanes; 8];
                for (index, row) in rows.iter_mut().enumerate() {
                    *row = lanes.load(&words[(first + 8 * index) * V::WIDTH..]);
                }
                transpose_eight::<V, 8>(&mut rows);
                for (index, row) in rows.into_iter().enumerate() {
                    planes[first + 8 * index] = row;
                }
            }
            for rows in planes.as_chunks_mut().0 {
                transpose_eight::<V, 1>(rows);
            }
        },
    );
}

/// Writes a block's worth of words to the start of `words`.
#[inline(always)]
pub fn planes_to_words<V: Lanes>(planes: &Planes<V>, words: &mut [u64]) {
    let lanes = planes[0];
    lanes.outlined(
        #[inline(always)]
        move || {
            let words = &mut words[..block_len::<V>()];
            for first in 0..8 {
                let mut rows = [lanes; 8];
                for (index, row) in rows.iter_mut().enumerate() {
                    *row = planes[first + 8 * index];
                }
                transpose_eight::<V, 8>(&mut rows);
                for (index, row) in rows.into_iter().enumerate() {
                    row.store(&mut words[(first + 8 * index) * V::WIDTH..]);
                }
            }
            for words in words.chunks_exact_mut(8 * V::WIDTH) {
                let mut rows = [lanes; 8];
                for (index, row) in rows.iter_mut().enumerate() {
                    *row = lanes.load(&words[index * V::WIDTH..]);
                }
                transpose_eight::<V, 1>(&mut rows);
                for (index, row) in rows.into_iter().enumerate() {
                    row.store(&mut words[index * V::WIDTH..]);
                }
            }
        },
    );
}

/// Transposes one 64 x 64 matrix of bits: a block of one lane.
#[inline]
pub fn transpose(rows: &[u64; 64]) -> [u64; 64] {
    let mut columns = [0; 64];
    words_to_planes(rows, &mut columns);
    columns
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::Stream;
    use crate::base::simd::{Simd, with_vectors};
    use crate::rules::othello::sliced::for_each_game;

    #[inline(always)]
    fn check<V: Lanes>(lanes: V) {
        let mut stream = Stream::for_test(0);
        let words: Vec<u64> = (0..block_len::<V>()).map(|_| stream.bits()).collect();
        let mut planes = [lanes; 64];
        words_to_planes(&words, &mut planes);

        let mut bit_by_bit = vec![0; words.len()];
        for (bit, &plane) in planes.iter().enumerate() {
            for_each_game(plane, |game| bit_by_bit[game] |= 1 << bit);
        }
        assert_eq!(bit_by_bit, words);

        let mut restored = vec![0; words.len()];
        planes_to_words(&planes, &mut restored);
        assert_eq!(restored, words);
    }

    #[test]
    fn each_plane_holds_one_bit_of_every_word() {
        for simd in Simd::available() {
            with_vectors!(simd, |lanes| check(lanes));
        }
    }
}
