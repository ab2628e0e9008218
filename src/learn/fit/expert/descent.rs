//! The network of [`ViewNetwork`] in floating point, and one step of gradient descent on it.
//!
//! No sum changes its order with the width of the vectors, so every instruction set gives the same weights.

use crate::base::random::Stream;
use crate::base::simd::{Lanes, Simd, with_lanes};
use crate::learn::fit::every_turn::LabelledBoard;
use crate::play::eval::DISC;
use crate::play::eval::directions;
use crate::play::eval::position::Discs;
use crate::play::eval::views::inputs::{Encoder, FIRST_OF_TURNS, Inputs, ROWS, VIEWS};
use crate::play::eval::views::stored::STEP;
use crate::play::eval::views::{self, ONE, OUTPUT_BITS, PHASES, TURNS_PER_PHASE, UNITS, Units, ViewNetwork};
use crate::rules::game::Game;
use crate::rules::othello::MAX_TURNS;

/// Values are learnt in units of this many discs. A larger error counts as one unit, as in Huber's loss.
const DISCS_PER_UNIT: f32 = 16.0;
const CEILING: f32 = views::CEILING as f32 / ONE as f32;

/// The learning rates at the start, from which they fall evenly to nothing.
const ROW_RATE: f32 = 0.1;
const OUTPUT_RATE: f32 = 1e-4;
const BIAS_RATE: f32 = 1e-3;
/// A row that is in more than about this share of the positions learns more slowly.
const COMMON_SHARE: f32 = 0.002;

/// A new network has rows of up to this size, every unit at work, and outputs of alternating signs.
const FIRST_SPREAD: f32 = 0.02;
const FIRST_LEVEL: f32 = 0.3;
const FIRST_OUTPUT: f32 = 0.25;

/// A position in which there is a move, and the mover's final lead in discs.
pub struct Example {
    discs: Discs,
    lead: i8,
}

impl From<LabelledBoard> for Example {
    fn from(LabelledBoard { board, black_score, .. }: LabelledBoard) -> Self {
        Self { discs: Discs::of(&board), lead: board.to_move().sign() as i8 * black_score }
    }
}

impl Example {
    #[inline(always)]
    fn inputs(&self, lanes: impl Lanes, encoder: &Encoder) -> Inputs {
        let mover = directions::moves(lanes, self.discs);
        let waiter = directions::moves(lanes, self.discs.pass());
        encoder.encode(self.discs, Discs { mover, waiter })
    }
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Floats([f32; UNITS]);

impl Floats {
    const ZEROS: Self = Self([0.0; UNITS]);

    fn of(units: &Units, one: f32) -> Self {
        Self(units.0.map(|weight| f32::from(weight) / one))
    }

    #[inline(always)]
    fn add(&mut self, other: &Self, times: f32) {
        for unit in 0..UNITS {
            self.0[unit] += other.0[unit] * times;
        }
    }
}

pub struct Descent {
    rows: Vec<Floats>,
    row_rates: Vec<f32>,
    outputs: [Floats; PHASES],
    biases: [f32; MAX_TURNS],
}

/// The whole numbers that stand for one unit of value, in an output weight and in a bias.
const ONE_OUTPUT: f32 = DISCS_PER_UNIT * (1 << OUTPUT_BITS) as f32;
const ONE_BIAS: f32 = DISCS_PER_UNIT * DISC as f32;

impl Descent {
    /// Goes on from a network, or starts a new one. `sample` tells how common each row is.
    pub fn new(start: Option<&ViewNetwork>, sample: &[Example], stream: &mut Stream, simd: Simd) -> Self {
        let uses = uses_of_rows(sample, simd);
        let common = COMMON_SHARE * sample.len().max(1) as f32;
        let row_rates = uses.iter().map(|&uses| ROW_RATE / (1.0 + uses as f32 / common).sqrt()).collect();
        if let Some(network) = start {
            return Self {
                rows: network.rows().iter().map(|row| Floats::of(row, ONE.into())).collect(),
                row_rates,
                outputs: network.outputs.map(|weights| Floats::of(&weights, ONE_OUTPUT)),
                biases: network.biases.map(|bias| f32::from(bias) / ONE_BIAS),
            };
        }
        let mut rows = vec![Floats::ZEROS; ROWS];
        for (row, _) in rows.iter_mut().zip(uses).filter(|&(_, uses)| uses > 0) {
            row.0.fill_with(|| FIRST_SPREAD * (stream.draw() as f32 / 2f32.powi(31) - 1.0));
        }
        rows[FIRST_OF_TURNS..].fill(Floats([FIRST_LEVEL; UNITS]));
        let alternating =
            std::array::from_fn(|unit| if unit % 2 == 0 { FIRST_OUTPUT } else { -FIRST_OUTPUT });
        Self { rows, row_rates, outputs: [Floats(alternating); PHASES], biases: [0.0; MAX_TURNS] }
    }

    /// One step for each example, at this share of the first learning rates.
    pub fn learn(&mut self, examples: &[Example], pace: f32, simd: Simd) {
        let encoder = Encoder::get();
        with_lanes!(simd, |lanes| for example in examples {
            self.step(&example.inputs(lanes, encoder), example, pace);
        });
    }

    #[inline(always)]
    fn step(&mut self, inputs: &Inputs, example: &Example, pace: f32) {
        let turn = example.discs.turn();
        let output = self.outputs[turn / TURNS_PER_PHASE];
        let mut shared = Floats::ZEROS;
        for &row in &inputs.shared {
            shared.add(&self.rows[usize::from(row)], 1.0);
        }
        let mut pooled = Floats::ZEROS;
        // The value's derivative by each unit of each view.
        let mut slopes = [Floats::ZEROS; VIEWS];
        for (view, slopes) in slopes.iter_mut().enumerate() {
            let mut sums = shared;
            for rows in &inputs.local {
                sums.add(&self.rows[usize::from(rows[view])], 1.0);
            }
            for unit in 0..UNITS {
                let clipped = sums.0[unit].clamp(0.0, CEILING);
                pooled.0[unit] += clipped * clipped;
                slopes.0[unit] = if clipped < CEILING { 2.0 * clipped * output.0[unit] } else { 0.0 };
            }
        }
        let value = self.biases[turn] + dot(&pooled, &output);
        let push = pace * (f32::from(example.lead) / DISCS_PER_UNIT - value).clamp(-1.0, 1.0);

        let mut shared_slopes = Floats::ZEROS;
        for (view, slopes) in slopes.iter().enumerate() {
            shared_slopes.add(slopes, 1.0);
            for rows in &inputs.local {
                self.move_row(rows[view], slopes, push);
            }
        }
        for &row in &inputs.shared {
            self.move_row(row, &shared_slopes, push);
        }
        self.outputs[turn / TURNS_PER_PHASE].add(&pooled, push * OUTPUT_RATE);
        self.biases[turn] += push * BIAS_RATE;
    }

    #[inline(always)]
    fn move_row(&mut self, row: u16, slopes: &Floats, push: f32) {
        let row = usize::from(row);
        self.rows[row].add(slopes, push * self.row_rates[row]);
    }

    pub fn quantised(&self) -> ViewNetwork {
        let in_steps = |weight: f32| ((weight * f32::from(ONE / STEP)).round() as i16).saturating_mul(STEP);
        let mut network = ViewNetwork::zeros();
        for (row, floats) in network.rows_mut().iter_mut().zip(&self.rows) {
            row.0 = floats.0.map(in_steps);
        }
        network.outputs =
            self.outputs.map(|floats| Units(floats.0.map(|weight| (weight * ONE_OUTPUT).round() as i16)));
        network.biases = self.biases.map(|bias| (bias * ONE_BIAS).round() as i16);
        network
    }
}

/// Added in halves, which any width of vector can do.
#[inline(always)]
fn dot(left: &Floats, right: &Floats) -> f32 {
    let mut terms = left.0;
    for (term, factor) in terms.iter_mut().zip(right.0) {
        *term *= factor;
    }
    let mut half = UNITS / 2;
    while half > 0 {
        for at in 0..half {
            terms[at] += terms[at + half];
        }
        half /= 2;
    }
    terms[0]
}

/// A shared row is moved by every view at once, so it counts as far more common.
fn uses_of_rows(sample: &[Example], simd: Simd) -> Vec<u32> {
    let encoder = Encoder::get();
    let mut uses = vec![0; ROWS];
    with_lanes!(simd, |lanes| for example in sample {
        let inputs = example.inputs(lanes, encoder);
        for &row in inputs.local.as_flattened() {
            uses[usize::from(row)] += 1;
        }
        for row in inputs.shared {
            uses[usize::from(row)] += (VIEWS * VIEWS) as u32;
        }
    });
    uses
}
