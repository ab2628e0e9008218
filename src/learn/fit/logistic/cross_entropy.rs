//! The cross-entropy of some rows, and its gradient, by the method of Four Russians.
//!
//! The squares are taken in groups of four, and a table holds the summed weights of each way to
//! fill a group. A board then costs 16 look-ups, however many discs it has, and its gradient is
//! added to 16 entries of a second table. Rows that have the same board are worked out once.

use std::f32::consts::{LN_2, LOG2_E};
use std::ops::Range;

use ndarray::Array2;

use crate::base::simd::{Simd, with_lanes};
use crate::learn::stats::observation::Observation;
use crate::play::eval::classes::{ClassTile, TILE};
use crate::play::eval::discs::{COLUMNS, DiscColumns};

const GROUP_SQUARES: usize = 4;
const GROUPS: usize = 64 / GROUP_SQUARES;
/// The ways to fill a group. Each has a code in base 3: 0 is empty, 1 black and 2 white.
const CODES: usize = 3usize.pow(GROUP_SQUARES as u32);

/// Boards are taken this many at a time, so that one table at a time is in the cache.
const BLOCK_BOARDS: usize = 1024;

/// The logit of the classes that pad the last tile.
const IMPOSSIBLE: f32 = -1e30;

/// One tile of classes: a value for each code of each group.
type GroupTable = [[ClassTile; CODES]; GROUPS];

/// A board that one row or more has.
struct DistinctBoard {
    codes: [u8; GROUPS],
    /// Its rows, in [`CrossEntropy::classes`].
    rows: Range<usize>,
}

pub struct CrossEntropy {
    boards: Vec<DistinctBoard>,
    /// The class of each row.
    classes: Vec<usize>,
    /// For each tile of classes.
    weight_tables: Vec<GroupTable>,
    gradient_tables: Vec<GroupTable>,
    /// For each board of a block, all its tiles: first its logits, and then the gradient by them.
    values: Vec<ClassTile>,
}

impl CrossEntropy {
    /// `scores` are the labels that occur, in order.
    pub fn new(rows: &[Observation], scores: &[i8]) -> Self {
        let mut rows: Vec<&Observation> = rows.iter().collect();
        rows.sort_unstable_by_key(|row| (row.discs, row.label));
        let mut boards = Vec::new();
        let mut classes = Vec::new();
        for alike in rows.chunk_by(|a, b| a.discs == b.discs) {
            let first = classes.len();
            classes.extend(alike.iter().map(|row| scores.partition_point(|&score| score < row.label)));
            boards.push(DistinctBoard { codes: codes(alike[0].discs), rows: first..classes.len() });
        }
        let tiles = scores.len().div_ceil(TILE);
        let tables = vec![[[ClassTile::default(); CODES]; GROUPS]; tiles];
        Self {
            boards,
            classes,
            weight_tables: tables.clone(),
            gradient_tables: tables,
            values: vec![ClassTile::default(); BLOCK_BOARDS * tiles],
        }
    }

    /// Gives the cross-entropy, and adds its gradient. Both arrays have a row for each column and
    /// one for the intercept, with a value for each class.
    pub fn add_gradient(&mut self, weights: &Array2<f32>, gradient: &mut Array2<f32>, simd: Simd) -> f64 {
        for (tile, table) in self.weight_tables.iter_mut().enumerate() {
            with_lanes!(simd, |_| tabulate(weights, tile, table));
        }
        self.gradient_tables.as_flattened_mut().as_flattened_mut().fill(ClassTile::default());

        let tiles = self.weight_tables.len();
        let mut loss = 0.0;
        for boards in self.boards.chunks(BLOCK_BOARDS) {
            for (tile, table) in self.weight_tables.iter().enumerate() {
                let values = self.values[tile..].iter_mut().step_by(tiles);
                with_lanes!(simd, |_| for (logits, board) in values.zip(boards) {
                    *logits = look_up(table, board);
                });
            }
            with_lanes!(simd, |_| for (values, board) in self.values.chunks_exact_mut(tiles).zip(boards) {
                loss += differentiate(values, &self.classes[board.rows.clone()]);
            });
            for (tile, table) in self.gradient_tables.iter_mut().enumerate() {
                let values = self.values[tile..].iter().step_by(tiles);
                with_lanes!(simd, |_| for (&by_logits, board) in values.zip(boards) {
                    scatter(table, board, by_logits);
                });
            }
        }

        for (tile, table) in self.gradient_tables.iter_mut().enumerate() {
            with_lanes!(simd, |_| fold(table, tile, gradient));
        }
        loss
    }
}

fn codes(discs: DiscColumns) -> [u8; GROUPS] {
    let mut codes = [0; GROUPS];
    for square in (0..64).rev() {
        let digit = if discs.has(square) { 1 } else { 2 * u8::from(discs.has(64 + square)) };
        let code = &mut codes[square / GROUP_SQUARES];
        *code = 3 * *code + digit;
    }
    codes
}

/// The last disc of a group that is not empty.
struct LastDisc {
    column: usize,
    /// The group's code without this disc.
    rest: usize,
}

impl LastDisc {
    #[inline(always)]
    fn of(group: usize, code: usize) -> Self {
        let place = code.ilog(3);
        let power = 3usize.pow(place);
        let square = group * GROUP_SQUARES + place as usize;
        Self { column: (code / power - 1) * 64 + square, rest: code % power }
    }
}

/// The intercepts go into every entry of the first group.
#[inline(always)]
fn tabulate(weights: &Array2<f32>, tile: usize, table: &mut GroupTable) {
    let mut by_column = [ClassTile::default(); COLUMNS + 1];
    by_column[COLUMNS] = ClassTile([IMPOSSIBLE; TILE]);
    for (ours, row) in by_column.iter_mut().zip(weights.rows()) {
        let row = &row.as_slice().expect("rows are contiguous")[tile * TILE..];
        for (ours, &weight) in ours.0.iter_mut().zip(row) {
            *ours = weight;
        }
    }
    table[0][0] = by_column[COLUMNS];
    for code in 1..CODES {
        for (group, entries) in table.iter_mut().enumerate() {
            let last = LastDisc::of(group, code);
            entries[code] = entries[last.rest].plus(&by_column[last.column]);
        }
    }
}

/// The reverse of [`tabulate`]: adds each entry to the gradient of every disc that it has.
#[inline(always)]
fn fold(table: &mut GroupTable, tile: usize, gradient: &mut Array2<f32>) {
    let mut by_column = [ClassTile::default(); COLUMNS + 1];
    for code in (1..CODES).rev() {
        for (group, entries) in table.iter_mut().enumerate() {
            let last = LastDisc::of(group, code);
            by_column[last.column] = by_column[last.column].plus(&entries[code]);
            entries[last.rest] = entries[last.rest].plus(&entries[code]);
        }
    }
    by_column[COLUMNS] = table[0][0];
    for (ours, mut row) in by_column.iter().zip(gradient.rows_mut()) {
        let row = &mut row.as_slice_mut().expect("rows are contiguous")[tile * TILE..];
        for (sum, ours) in row.iter_mut().zip(&ours.0) {
            *sum += ours;
        }
    }
}

#[inline(always)]
fn look_up(table: &GroupTable, board: &DistinctBoard) -> ClassTile {
    let mut sums = ClassTile::default();
    for (entries, &code) in table.iter().zip(&board.codes) {
        sums = sums.plus(&entries[usize::from(code)]);
    }
    sums
}

#[inline(always)]
fn scatter(table: &mut GroupTable, board: &DistinctBoard, values: ClassTile) {
    for (entries, &code) in table.iter_mut().zip(&board.codes) {
        let entry = &mut entries[usize::from(code)];
        *entry = values.plus(entry);
    }
}

/// Gives the cross-entropy of one board's rows, and replaces its logits with the gradient by them.
#[inline(always)]
fn differentiate(values: &mut [ClassTile], classes: &[usize]) -> f64 {
    let larger = |a: f32, b: f32| if a > b { a } else { b };
    let highest = reduce(values, larger);
    let mut loss = 0.0;
    for &class in classes {
        loss += f64::from(highest - values[class / TILE].0[class % TILE]);
    }

    for tile in values.iter_mut() {
        for value in &mut tile.0 {
            *value = exp_below_zero(*value - highest);
        }
    }
    let total = reduce(values, |a, b| a + b);
    let rows = classes.len() as f32;
    for tile in values.iter_mut() {
        for value in &mut tile.0 {
            *value *= rows / total;
        }
    }
    for &class in classes {
        values[class / TILE].0[class % TILE] -= 1.0;
    }
    loss + f64::from(rows) * f64::from(total.ln())
}

/// Combines all the values, in an order that suits vectors and is the same on every CPU.
#[inline(always)]
fn reduce(tiles: &[ClassTile], combine: impl Fn(f32, f32) -> f32) -> f32 {
    let mut lanes = tiles[0].0;
    for tile in &tiles[1..] {
        for (lane, &value) in lanes.iter_mut().zip(&tile.0) {
            *lane = combine(*lane, value);
        }
    }
    const { assert!(TILE == 32) };
    for half in [16, 8, 4, 2, 1] {
        for lane in 0..half {
            lanes[lane] = combine(lanes[lane], lanes[lane + half]);
        }
    }
    lanes[0]
}

/// eˣ for x ≤ 0, to five digits. `f32::exp` is a call for each value, and this compiles to vectors.
#[inline(always)]
fn exp_below_zero(x: f32) -> f32 {
    /// Keeps the chances out of the subnormal numbers, which are slow.
    const LOWEST: f32 = -60.0;
    /// Adding this rounds to a whole number, which is then in the lowest bits.
    const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
    /// The Taylor series of 2ˣ: (ln 2)ⁿ / n!, from n = 6 down.
    const SERIES: [f32; 7] =
        [1.540_353e-4, 1.333_355_8e-3, 9.618_129e-3, 0.055_504_11, 0.240_226_5, LN_2, 1.0];

    let exponent = LOG2_E * if x > LOWEST { x } else { LOWEST };
    let shifted = exponent + ROUNDER;
    let fraction = exponent - (shifted - ROUNDER);
    let mut power = SERIES[0];
    for term in &SERIES[1..] {
        power = power * fraction + term;
    }
    // The whole part goes into the float's own exponent.
    f32::from_bits(power.to_bits().wrapping_add(shifted.to_bits() << 23))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_exponential_matches_the_standard_one() {
        for x in (0..60_000).map(|step| step as f32 / -1000.0) {
            assert!((exp_below_zero(x) / x.exp() - 1.0).abs() < 1e-5, "{x}");
        }
        assert!((0.0..1e-25).contains(&exp_below_zero(IMPOSSIBLE)));
    }
}
