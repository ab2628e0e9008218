//! The evaluation of `expert`: a small network, applied to each of the board's eight symmetries.
//!
//! In each such view, a few patterns of discs and of legal moves select rows of weights. The rows are
//! added, clipped and squared, which lets the patterns of one view interact. The views are then added
//! up, and weighed for the phase of the game. All of it is in whole numbers, so every image of a board
//! has exactly one value, on every instruction set.

pub mod inputs;
pub mod stages;
pub mod stored;

use std::fmt;

use self::inputs::{Encoder, Inputs, ROWS, VIEWS};
use self::stages::StagedNetwork;
use super::DISC;
use super::probcut::ProbCut;
use crate::base::simd::Lanes;
use crate::play::eval::directions;
use crate::play::eval::position::Discs;
use crate::rules::othello::MAX_TURNS;

/// The hidden units of a view. A row of them fills one cache line.
pub const UNITS: usize = 32;
/// The whole number that stands for 1 in a row, and the most that a unit can hold.
pub const ONE: i16 = 4096;
pub const CEILING: i16 = 2 * ONE;
/// An output weight of one disc has this many bits after the point.
pub const OUTPUT_BITS: u32 = 9;

pub const TURNS_PER_PHASE: usize = 4;
pub const PHASES: usize = MAX_TURNS / TURNS_PER_PHASE;

/// Only a finished game is worth more.
const LARGEST_VALUE: i32 = 64 * DISC - 1;
/// Any `u16` is an index into this many rows, so none needs checking.
const ROOM: usize = 1 << 16;
const _: () = assert!(ROWS <= ROOM && (ONE as i32).pow(2) >> 16 == DISC);

#[derive(Clone, Copy, Default, PartialEq)]
#[repr(align(64))]
pub struct Units(pub [i16; UNITS]);

#[derive(Clone)]
pub struct ViewNetwork {
    rows: Box<[Units; ROOM]>,
    pub outputs: [Units; PHASES],
    /// For each turn, in 256ths of a disc.
    pub biases: [i16; MAX_TURNS],
    encoder: &'static Encoder,
}

impl PartialEq for ViewNetwork {
    fn eq(&self, other: &Self) -> bool {
        self.rows == other.rows && self.outputs == other.outputs && self.biases == other.biases
    }
}

impl fmt::Debug for ViewNetwork {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("ViewNetwork")
    }
}

impl ViewNetwork {
    /// A network that expects a draw until the game is over.
    pub fn zeros() -> Self {
        let rows = vec![Units::default(); ROOM].try_into().ok().expect("the length is right");
        Self { rows, outputs: [Units::default(); PHASES], biases: [0; MAX_TURNS], encoder: Encoder::get() }
    }

    pub fn rows(&self) -> &[Units] {
        &self.rows[..ROWS]
    }

    pub fn rows_mut(&mut self) -> &mut [Units] {
        &mut self.rows[..ROWS]
    }

    /// The mover's expected final lead, in 256ths of a disc.
    #[inline(always)]
    fn value(&self, lanes: impl Lanes, mut discs: Discs) -> i32 {
        let mut moves =
            Discs { mover: directions::moves(lanes, discs), waiter: directions::moves(lanes, discs.pass()) };
        let mut sign = 1;
        if moves.mover == 0 {
            if moves.waiter == 0 {
                return DISC * discs.final_score();
            }
            discs = discs.pass();
            moves = moves.pass();
            sign = -1;
        }
        sign * self.forward(&self.encoder.encode(discs, moves), discs.turn())
    }

    #[inline(always)]
    fn forward(&self, inputs: &Inputs, turn: usize) -> i32 {
        let mut shared = [0; UNITS];
        for &row in &inputs.shared {
            self.add_row(&mut shared, row);
        }
        let mut pooled = [0i16; UNITS];
        for view in 0..VIEWS {
            let mut sums = shared;
            for rows in &inputs.local {
                self.add_row(&mut sums, rows[view]);
            }
            for unit in 0..UNITS {
                let clipped = i32::from(sums[unit].clamp(0, CEILING));
                pooled[unit] = pooled[unit].wrapping_add((clipped.wrapping_mul(clipped) >> 16) as i16);
            }
        }
        let mut total = 0i32;
        for (unit, weight) in pooled.into_iter().zip(self.outputs[turn / TURNS_PER_PHASE].0) {
            total = total.wrapping_add(i32::from(unit).wrapping_mul(weight.into()));
        }
        ((total >> OUTPUT_BITS) + i32::from(self.biases[turn])).clamp(-LARGEST_VALUE, LARGEST_VALUE)
    }

    /// Trained weights are far too small to overflow. Those of a damaged file give a wrong value.
    #[inline(always)]
    fn add_row(&self, sums: &mut [i16; UNITS], row: u16) {
        let weights = &self.rows[usize::from(row)].0;
        for unit in 0..UNITS {
            sums[unit] = sums[unit].wrapping_add(weights[unit]);
        }
    }
}

/// All that `improve` fits for the `expert` player.
#[derive(Debug, PartialEq)]
pub struct ExpertWeights {
    pub network: StagedNetwork,
    pub probcut: ProbCut,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::simd::{Simd, with_lanes};
    use crate::play::model::Model;
    use crate::rules::game::symmetry::images;
    use crate::rules::othello::naive::scattered_boards;

    #[test]
    fn every_image_of_a_board_has_one_value_at_every_level() {
        let network = &Model::expert().expert_weights().unwrap().network;
        for board in scattered_boards(300) {
            let expected = network.value(0u64, Discs::of(&board));
            for (mover, waiter) in images(board.mover).into_iter().zip(images(board.waiter)) {
                for simd in Simd::available() {
                    let found = with_lanes!(simd, |lanes| network.value(lanes, Discs { mover, waiter }));
                    assert_eq!(found, expected, "{board} {simd}");
                }
            }
        }
    }
}
