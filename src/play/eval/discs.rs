//! A board as 128 columns that are 0 or 1, and weights on them.

use serde::{Deserialize, Serialize};

use crate::rules::game::{Side, Squares};
use crate::rules::othello::Board;

pub const COLUMNS: usize = 128;

/// Columns 0 to 63 are Black's discs, and 64 to 127 are White's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Discs {
    pub black: u64,
    pub white: u64,
}

impl Discs {
    #[inline(always)]
    pub fn has(self, column: usize) -> bool {
        (if column < 64 { self.black } else { self.white }) >> (column % 64) & 1 == 1
    }

    /// The columns that are 1.
    #[inline(always)]
    pub fn ones(self) -> impl Iterator<Item = usize> {
        let columns = |bits, first| Squares(bits).map(move |square| first + usize::from(square.index()));
        columns(self.black, 0).chain(columns(self.white, 64))
    }
}

impl From<&Board> for Discs {
    #[inline(always)]
    fn from(board: &Board) -> Self {
        Self { black: board.discs(Side::Black).0, white: board.discs(Side::White).0 }
    }
}

/// A weight for each column, and then an intercept.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<f64>", into = "Vec<f64>")]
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

    #[inline]
    pub fn predict(&self, discs: Discs) -> f64 {
        let total = |sums: &[[f64; 256]], bits: u64| {
            sums.iter().zip(bits.to_le_bytes()).map(|(sums, byte)| sums[usize::from(byte)]).sum::<f64>()
        };
        self.weights[COLUMNS]
            + total(&self.byte_sums[..8], discs.black)
            + total(&self.byte_sums[8..16], discs.white)
    }
}

impl TryFrom<Vec<f64>> for DiscWeights {
    type Error = &'static str;

    fn try_from(weights: Vec<f64>) -> Result<Self, Self::Error> {
        weights.try_into().map(Self::new).map_err(|_| "the wrong number of weights")
    }
}

impl From<DiscWeights> for Vec<f64> {
    fn from(weights: DiscWeights) -> Self {
        weights.weights
    }
}
