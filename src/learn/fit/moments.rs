//! The sums of products that least squares needs, counted exactly with popcounts.
//!
//! They are integers, so they stream, and add up the same in any order and on any machine.

use ndarray::Array2;

use crate::base::simd::{Lanes, Simd, WIDEST, with_lanes};
use crate::play::eval::discs::{COLUMNS, DiscColumns};
use crate::rules::othello::sliced::transpose;

/// The disc columns, a constant 1, and then the bits of the label in two's complement.
const ONE: usize = COLUMNS;
const LABEL: usize = ONE + 1;
const LABEL_BITS: usize = 8;
const WIDTH: usize = LABEL + LABEL_BITS;

/// Columns are counted this many vectors at a time, which keeps their counts in registers.
const VECTORS: usize = 2;
const PADDED_WIDTH: usize = WIDTH.next_multiple_of(VECTORS * WIDEST);

/// Rows are counted this many slices at a time, which then fit the cache.
const SLICES: usize = 24;

/// Up to 64 rows, bit-sliced: one word for each column, with one bit for each row.
#[repr(align(64))]
struct BitSlice([u64; PADDED_WIDTH]);

#[derive(Clone)]
pub struct Moments {
    /// How many rows have a 1 in both of two columns: for each column, with itself and later ones.
    counts: Vec<[i64; WIDTH]>,
}

impl Default for Moments {
    fn default() -> Self {
        Self { counts: vec![[0; WIDTH]; LABEL] }
    }
}

impl Moments {
    /// The reverse of [`counts`](Self::counts). `None` if there are too few or too many.
    pub fn from_counts(counts: &[i64]) -> Option<Self> {
        (counts.len() == LABEL * WIDTH).then(|| Self { counts: counts.as_chunks().0.to_vec() })
    }

    pub fn counts(&self) -> &[i64] {
        self.counts.as_flattened()
    }

    /// Counts boards with their labels.
    pub fn add(&mut self, rows: impl Iterator<Item = (DiscColumns, i8)>, simd: Simd) {
        self.add_times(rows, 1, simd);
    }

    /// Takes out rows that were added.
    pub fn remove(&mut self, rows: impl Iterator<Item = (DiscColumns, i8)>, simd: Simd) {
        self.add_times(rows, -1, simd);
    }

    fn add_times(&mut self, rows: impl Iterator<Item = (DiscColumns, i8)>, times: i64, simd: Simd) {
        let mut rows = rows.peekable();
        let mut slices = Vec::with_capacity(SLICES);
        while rows.peek().is_some() {
            slices.clear();
            while slices.len() < SLICES && rows.peek().is_some() {
                slices.push(bit_slice(rows.by_ref().take(64)));
            }
            with_lanes!(simd, |lanes| self.count(lanes, &slices, times));
        }
    }

    #[inline(always)]
    fn count<V: Lanes>(&mut self, lanes: V, slices: &[BitSlice], times: i64) {
        let stride = VECTORS * V::WIDTH;
        let mut both = [0; PADDED_WIDTH];
        for (column, counts) in self.counts.iter_mut().enumerate() {
            for first in (column / stride..PADDED_WIDTH / stride).map(|index| index * stride) {
                let mut sums = [lanes.splat(0); VECTORS];
                for slice in slices {
                    let ours = lanes.splat(slice.0[column]);
                    for (sum, others) in
                        sums.iter_mut().zip(slice.0[first..][..stride].chunks_exact(V::WIDTH))
                    {
                        *sum = *sum + (ours & lanes.load(others)).popcount();
                    }
                }
                for (sum, both) in sums.iter().zip(both[first..][..stride].chunks_exact_mut(V::WIDTH)) {
                    sum.store(both);
                }
            }
            for (count, both) in counts[column..].iter_mut().zip(&both[column..]) {
                *count += times * both.cast_signed();
            }
        }
    }

    pub fn merge(&mut self, other: &Self) {
        for (ours, theirs) in self.counts.as_flattened_mut().iter_mut().zip(other.counts()) {
            *ours += theirs;
        }
    }

    pub fn rows(&self) -> i64 {
        self.counts[ONE][ONE]
    }

    /// The sum of one column times another. Column [`COLUMNS`] is the constant 1.
    pub fn product(&self, a: usize, b: usize) -> i64 {
        self.counts[a.min(b)][a.max(b)]
    }

    /// The [`product`](Self::product) of a column with itself and with each later one.
    #[inline(always)]
    pub fn products_from(&self, column: usize) -> &[i64] {
        &self.counts[column][column..=ONE]
    }

    /// The sum of a column times the label.
    #[inline(always)]
    pub fn label_product(&self, column: usize) -> i64 {
        let bits = self.counts[column][LABEL..].iter().enumerate();
        bits.map(|(bit, count)| count * i64::from(1i8 << bit)).sum()
    }

    pub fn mean(&self, column: usize) -> f64 {
        self.sum(column) as f64 / self.rows() as f64
    }

    pub fn label_mean(&self) -> f64 {
        self.label_product(ONE) as f64 / self.rows() as f64
    }

    /// XᵀX with the disc columns centred.
    pub fn centred_gram(&self) -> Array2<f64> {
        Array2::from_shape_fn((COLUMNS, COLUMNS), |(a, b)| {
            self.centre(self.product(a, b), self.sum(a), self.sum(b))
        })
    }

    /// Xᵀy with the disc columns and the label centred.
    pub fn centred_label_products(&self) -> Vec<f64> {
        let label_sum = self.label_product(ONE);
        (0..COLUMNS)
            .map(|column| self.centre(self.label_product(column), self.sum(column), label_sum))
            .collect()
    }

    fn sum(&self, column: usize) -> i64 {
        self.product(column, ONE)
    }

    /// Subtracts in integers, so that a constant column gives exactly zero.
    fn centre(&self, product: i64, sum_a: i64, sum_b: i64) -> f64 {
        let scaled = i128::from(self.rows()) * i128::from(product) - i128::from(sum_a) * i128::from(sum_b);
        scaled as f64 / self.rows() as f64
    }
}

/// There must be at most 64 rows.
fn bit_slice(rows: impl Iterator<Item = (DiscColumns, i8)>) -> BitSlice {
    let mut matrices = [[0; 64]; 3];
    let [black, white, rest] = &mut matrices;
    for (index, (discs, label)) in rows.enumerate() {
        black[index] = discs.black;
        white[index] = discs.white;
        rest[index] = 1 | u64::from(label.cast_unsigned()) << (LABEL - ONE);
    }
    let matrices = matrices.each_ref().map(transpose);
    let mut slice = BitSlice([0; PADDED_WIDTH]);
    slice.0[..WIDTH].copy_from_slice(&matrices.as_flattened()[..WIDTH]);
    slice
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::Stream;

    #[test]
    fn every_level_counts_what_a_plain_loop_does() {
        let mut stream = Stream::for_test(0);
        let rows: Vec<_> = (0..1700)
            .map(|_| (DiscColumns { black: stream.bits(), white: stream.bits() << 9 }, stream.draw() as i8))
            .collect();
        let cell = |discs: DiscColumns, column| i64::from(column == ONE || discs.has(column));
        for simd in Simd::available() {
            let mut moments = Moments::default();
            moments.add(rows.iter().copied(), simd);
            moments.remove(rows[..99].iter().copied(), simd);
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
