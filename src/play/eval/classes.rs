//! A linear function of the discs for each final score. The highest is the prediction.

use super::discs::{COLUMNS, DiscColumns};

/// One for each final score, from -64 to 64.
pub const MOST_CLASSES: usize = 129;

/// Classes are summed this many at a time, which keeps the sums in registers.
pub const TILE: usize = 32;

/// One value for each of [`TILE`] classes. Aligned, so that no vector lies across two cache lines.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(64))]
pub struct ClassTile(pub [f32; TILE]);

impl ClassTile {
    #[inline(always)]
    pub fn plus(mut self, other: &Self) -> Self {
        for (sum, value) in self.0.iter_mut().zip(&other.0) {
            *sum += value;
        }
        self
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct ClassWeights {
    pub scores: Vec<i8>,
    /// For each tile of classes: their weights on each column, and then their intercepts.
    tiles: Vec<[ClassTile; COLUMNS + 1]>,
}

impl ClassWeights {
    /// `weight` takes a column and a class. Column [`COLUMNS`] is the intercept.
    pub fn new(scores: Vec<i8>, weight: impl Fn(usize, usize) -> f32) -> Self {
        let mut tiles = vec![[ClassTile::default(); COLUMNS + 1]; scores.len().div_ceil(TILE)];
        for class in 0..scores.len() {
            for (column, tile) in tiles[class / TILE].iter_mut().enumerate() {
                tile.0[class % TILE] = weight(column, class);
            }
        }
        Self { scores, tiles }
    }

    pub fn weight(&self, column: usize, class: usize) -> f32 {
        self.tiles[class / TILE][column].0[class % TILE]
    }

    /// Of equal classes, the first.
    #[inline(always)]
    pub fn predict(&self, discs: DiscColumns) -> i8 {
        let mut values = [[0.0; TILE]; MOST_CLASSES.div_ceil(TILE)];
        for (values, weights) in values.iter_mut().zip(&self.tiles) {
            let mut sums = ClassTile::default();
            for column in discs.black_ones() {
                sums = sums.plus(&weights[column]);
            }
            for column in discs.white_ones() {
                sums = sums.plus(&weights[column]);
            }
            *values = sums.plus(&weights[COLUMNS]).0;
        }
        let values = &values.as_flattened()[..self.scores.len()];
        let mut best = 0;
        let mut highest = values[0];
        for (class, &value) in values.iter().enumerate() {
            if value > highest {
                best = class;
                highest = value;
            }
        }
        self.scores[best]
    }

    pub fn is_sound(&self) -> bool {
        (1..=MOST_CLASSES).contains(&self.scores.len())
    }
}
