//! A board as 128 columns that are 0 or 1, and weights on them.

use crate::rules::game::{Side, Squares};
use crate::rules::othello::Board;

pub const COLUMNS: usize = 128;

/// Columns 0 to 63 are Black's discs, and 64 to 127 are White's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct DiscColumns {
    pub black: u64,
    pub white: u64,
}

impl DiscColumns {
    #[inline(always)]
    pub fn has(self, column: usize) -> bool {
        let bits = if column < 64 { self.black } else { self.white };
        (bits >> (column % 64)) & 1 == 1
    }

    /// The columns of Black's discs, in order.
    #[inline(always)]
    pub fn black_ones(self) -> impl Iterator<Item = usize> {
        Squares(self.black).map(|square| usize::from(square.index()))
    }

    /// The columns of White's discs, in order.
    #[inline(always)]
    pub fn white_ones(self) -> impl Iterator<Item = usize> {
        Squares(self.white).map(|square| 64 + usize::from(square.index()))
    }
}

impl From<&Board> for DiscColumns {
    #[inline(always)]
    fn from(board: &Board) -> Self {
        Self { black: board.discs(Side::Black).0, white: board.discs(Side::White).0 }
    }
}

/// A weight for each column, and then an intercept.
#[derive(Clone, Debug, PartialEq)]
pub struct DiscWeights {
    weights: Vec<f64>,
    /// The total weight of every value of each byte of a board: 16 look-ups a prediction.
    byte_sums: Vec<[f64; 256]>,
}

impl DiscWeights {
    pub fn new(weights: [f64; COLUMNS + 1]) -> Self {
        let sums = |eight: &[f64]| {
            let mut sums = [0.0; 256];
            for byte in 1..256 {
                sums[byte] = sums[byte & (byte - 1)] + eight[byte.trailing_zeros() as usize];
            }
            sums
        };
        Self { byte_sums: weights.chunks_exact(8).map(sums).collect(), weights: weights.to_vec() }
    }

    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    #[inline(always)]
    pub fn predict(&self, discs: DiscColumns) -> f64 {
        let total = |sums: &[[f64; 256]], bits: u64| {
            sums.iter().zip(bits.to_le_bytes()).map(|(sums, byte)| sums[usize::from(byte)]).sum::<f64>()
        };
        self.weights[COLUMNS]
            + total(&self.byte_sums[..8], discs.black)
            + total(&self.byte_sums[8..16], discs.white)
    }
}
