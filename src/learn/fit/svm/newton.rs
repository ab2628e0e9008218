//! The ridge system of one Newton step, solved by Cholesky's method in blocks.
//!
//! A fit solves thousands of these. The penalty makes each positive definite, so it needs none of
//! the pivoting of [`Cholesky`](crate::learn::fit::cholesky::Cholesky), and a block of the factor
//! can stay in registers.

use super::WEIGHTS;
use crate::learn::fit::moments::Moments;

const BLOCK_ROWS: usize = 8;
const BLOCK_COLUMNS: usize = 8;
const ROWS: usize = WEIGHTS.next_multiple_of(BLOCK_ROWS);
/// The right-hand side is one more column, so that factoring also does the forward substitution.
const TARGET: usize = WEIGHTS;
const ROW_LENGTH: usize = (TARGET + 1).next_multiple_of(BLOCK_COLUMNS);

/// Aligned, so that no vector lies across two cache lines.
#[derive(Clone)]
#[repr(align(64))]
struct FactorRow([f64; ROW_LENGTH]);

/// Room for an upper triangular U, with UᵀU the system's matrix. Nothing below its diagonal is used.
pub struct NewtonSystem {
    upper: Vec<FactorRow>,
    penalty: f64,
}

impl NewtonSystem {
    pub fn new(penalty: f64) -> Self {
        Self { upper: vec![FactorRow([0.0; ROW_LENGTH]); ROWS], penalty }
    }

    /// The ridge solution for these rows.
    #[inline(always)]
    pub fn solve(&mut self, moments: &Moments) -> [f64; WEIGHTS] {
        self.load(moments);
        for first in (0..ROWS).step_by(BLOCK_ROWS) {
            self.subtract_earlier_rows(first);
            self.factor_block(first);
        }
        self.substitute_back()
    }

    #[inline(always)]
    fn load(&mut self, moments: &Moments) {
        for (index, row) in self.upper.iter_mut().enumerate() {
            row.0.fill(0.0);
            if index < WEIGHTS {
                for (entry, &product) in row.0[index..].iter_mut().zip(moments.products_from(index)) {
                    *entry = product as f64;
                }
                row.0[index] += self.penalty;
                row.0[TARGET] = moments.label_product(index) as f64;
            }
        }
    }

    /// Takes from the block of rows at `first` all that the rows above it account for.
    #[inline(always)]
    fn subtract_earlier_rows(&mut self, first: usize) {
        let (earlier_rows, later_rows) = self.upper.split_at_mut(first);
        for start in (first - first % BLOCK_COLUMNS..ROW_LENGTH).step_by(BLOCK_COLUMNS) {
            let mut sums = [[0.0; BLOCK_COLUMNS]; BLOCK_ROWS];
            for earlier in earlier_rows.iter() {
                let factors = &earlier.0[first..][..BLOCK_ROWS];
                let entries = &earlier.0[start..][..BLOCK_COLUMNS];
                for row in 0..BLOCK_ROWS {
                    for column in 0..BLOCK_COLUMNS {
                        sums[row][column] += factors[row] * entries[column];
                    }
                }
            }
            for (row, sums) in later_rows.iter_mut().zip(sums) {
                for (entry, sum) in row.0[start..][..BLOCK_COLUMNS].iter_mut().zip(sums) {
                    *entry -= sum;
                }
            }
        }
    }

    #[inline(always)]
    fn factor_block(&mut self, first: usize) {
        let start = first - first % BLOCK_COLUMNS;
        for index in first..WEIGHTS.min(first + BLOCK_ROWS) {
            let (done, later_rows) = self.upper[..first + BLOCK_ROWS].split_at_mut(index + 1);
            let row = &mut done[index].0;
            debug_assert!(row[index] > 0.0, "the penalty keeps every pivot positive");
            let scale = row[index].sqrt().recip();
            for entry in &mut row[start..] {
                *entry *= scale;
            }
            for (later, factor) in later_rows.iter_mut().zip(&row[index + 1..]) {
                for (entry, ours) in later.0[start..].iter_mut().zip(&row[start..]) {
                    *entry -= factor * ours;
                }
            }
        }
    }

    #[inline(always)]
    fn substitute_back(&self) -> [f64; WEIGHTS] {
        let mut solution: [f64; WEIGHTS] = std::array::from_fn(|index| self.upper[index].0[TARGET]);
        for index in (0..WEIGHTS).rev() {
            let (earlier, rest) = solution.split_at_mut(index);
            rest[0] /= self.upper[index].0[index];
            for (value, row) in earlier.iter_mut().zip(&self.upper) {
                *value -= rest[0] * row.0[index];
            }
        }
        solution
    }
}
