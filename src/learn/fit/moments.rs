//! The sums of products that least squares needs, counted exactly with popcounts.
//!
//! They are integers, so they stream, and add up the same in any order and on any machine.

use ndarray::Array2;

use crate::base::simd::{Lanes, Simd, WIDEST, with_lanes};
use crate::play::eval::discs::{COLUMNS, Discs};

/// The disc columns, a constant 1, and then the bits of the label in two's complement.
const ONE: usize = COLUMNS;
const LABEL: usize = ONE + 1;
const LABEL_BITS: usize = 8;
const WIDTH: usize = LABEL + LABEL_BITS;

/// Rows are counted this many words, of 64 rows each, at a time. All columns then fit the cache.
const WORDS: usize = 24;

#[derive(Clone, serde::Serialize, serde::Deserialize)]
#[serde(try_from = "Vec<i64>", into = "Vec<i64>")]
pub struct Moments {
    /// How many rows have a 1 in both of two columns: for each column, with itself and later ones.
    counts: Vec<[i64; WIDTH]>,
}

impl Default for Moments {
    fn default() -> Self {
        Self { counts: vec![[0; WIDTH]; LABEL] }
    }
}

impl From<Moments> for Vec<i64> {
    fn from(moments: Moments) -> Self {
        moments.counts.into_flattened()
    }
}

impl TryFrom<Vec<i64>> for Moments {
    type Error = &'static str;

    fn try_from(counts: Vec<i64>) -> Result<Self, Self::Error> {
        (counts.len() == LABEL * WIDTH)
            .then(|| Self { counts: counts.as_chunks().0.to_vec() })
            .ok_or("too few or too many counts")
    }
}

impl Moments {
    /// Counts each row `times` times. With -1, rows are taken out again.
    pub fn add(&mut self, rows: impl Iterator<Item = (Discs, i8)>, times: i64, simd: Simd) {
        let mut rows = rows.peekable();
        while rows.peek().is_some() {
            let (mut columns, mut words) = ([[0; WORDS]; WIDTH], 0);
            while words < WORDS && rows.peek().is_some() {
                let mut blocks = [[0; 64]; 3];
                for (at, (discs, label)) in rows.by_ref().take(64).enumerate() {
                    (blocks[0][at], blocks[1][at], blocks[2][at]) =
                        (discs.black, discs.white, u64::from(label as u8) << 1 | 1);
                }
                with_lanes!(simd, |_| for block in &mut blocks {
                    transpose(block);
                });
                columns
                    .iter_mut()
                    .zip(blocks.as_flattened())
                    .for_each(|(column, &word)| column[words] = word);
                words += 1;
            }
            with_lanes!(simd, |lanes| self.count(lanes, &columns, words, times));
        }
    }

    #[inline(always)]
    fn count<V: Lanes>(&mut self, lanes: V, columns: &[[u64; WORDS]; WIDTH], words: usize, times: i64) {
        let words = words.next_multiple_of(V::WIDTH).min(WORDS);
        for (first, counts) in self.counts.iter_mut().enumerate() {
            // Early in a game, many squares are never used.
            if columns[first].iter().all(|&word| word == 0) {
                continue;
            }
            for second in first..WIDTH {
                let (mut both, mut totals) = (lanes.splat(0), [0; WIDEST]);
                for at in (0..words).step_by(V::WIDTH) {
                    both = both
                        + (lanes.load(&columns[first][at..]) & lanes.load(&columns[second][at..])).popcount();
                }
                both.store(&mut totals);
                counts[second] += times * totals[..V::WIDTH].iter().sum::<u64>().cast_signed();
            }
        }
    }

    pub fn merge(&mut self, other: &Self) {
        let pairs = self.counts.as_flattened_mut().iter_mut().zip(other.counts.as_flattened());
        pairs.for_each(|(ours, theirs)| *ours += theirs);
    }

    pub fn rows(&self) -> i64 {
        self.counts[ONE][ONE]
    }

    /// The sum of one column times another. Column [`COLUMNS`] is the constant 1.
    pub fn product(&self, a: usize, b: usize) -> i64 {
        self.counts[a.min(b)][a.max(b)]
    }

    /// The sum of a column times the label.
    pub fn label_product(&self, column: usize) -> i64 {
        let bits = self.counts[column][LABEL..].iter().enumerate();
        bits.map(|(bit, count)| count * i64::from(1i8 << bit)).sum()
    }

    pub fn mean(&self, column: usize) -> f64 {
        self.product(column, ONE) as f64 / self.rows() as f64
    }

    pub fn label_mean(&self) -> f64 {
        self.label_product(ONE) as f64 / self.rows() as f64
    }

    /// XᵀX with the disc columns centred.
    pub fn centred_gram(&self) -> Array2<f64> {
        Array2::from_shape_fn((COLUMNS, COLUMNS), |(a, b)| {
            self.centre(self.product(a, b), self.product(a, ONE), self.product(b, ONE))
        })
    }

    /// Xᵀy with the disc columns and the label centred.
    pub fn centred_label_products(&self) -> Vec<f64> {
        (0..COLUMNS)
            .map(|column| {
                self.centre(self.label_product(column), self.product(column, ONE), self.label_product(ONE))
            })
            .collect()
    }

    /// Subtracts in integers, so that a constant column gives exactly zero.
    fn centre(&self, product: i64, sum_a: i64, sum_b: i64) -> f64 {
        (i128::from(self.rows()) * i128::from(product) - i128::from(sum_a) * i128::from(sum_b)) as f64
            / self.rows() as f64
    }
}

/// Transposes a 64x64 matrix of bits, by swapping ever smaller corners of it.
#[inline(always)]
fn transpose(rows: &mut [u64; 64]) {
    for size in [32, 16, 8, 4, 2, 1] {
        let low_halves = u64::MAX / ((1 << size) + 1);
        for block in rows.chunks_exact_mut(2 * size) {
            let (top, bottom) = block.split_at_mut(size);
            for (top, bottom) in top.iter_mut().zip(bottom) {
                let differing = ((*top >> size) ^ *bottom) & low_halves;
                *top ^= differing << size;
                *bottom ^= differing;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::Stream;

    #[test]
    fn every_level_counts_what_a_plain_loop_does() {
        let mut stream = Stream::for_test(0);
        let rows: Vec<_> = (0..1700)
            .map(|_| (Discs { black: stream.bits(), white: stream.bits() << 9 }, stream.draw() as i8))
            .collect();
        let cell = |discs: Discs, column| i64::from(column == ONE || discs.has(column));
        for simd in Simd::available() {
            let mut moments = Moments::default();
            moments.add(rows.iter().copied(), 1, simd);
            moments.add(rows[..99].iter().copied(), -1, simd);
            for a in 0..=ONE {
                assert_eq!(
                    moments.label_product(a),
                    rows[99..].iter().map(|&(discs, label)| cell(discs, a) * i64::from(label)).sum::<i64>()
                );
                for b in (0..=ONE).step_by(8) {
                    assert_eq!(
                        moments.product(a, b),
                        rows[99..].iter().map(|&(discs, _)| cell(discs, a) * cell(discs, b)).sum::<i64>()
                    );
                }
            }
        }
    }
}
