//! The loss: a smoothed absolute error, with temporal-difference targets.
//!
//! A game's last score is a noisy label for its early positions. The network's own predictions for
//! the later ones are steadier, so each position is scored against them all, with weights that fall
//! as in TD(λ), and against the last score with the weight that is left. A prediction stands for a
//! range of final scores, so the error against it is smoothed over that range. The loss is thus least
//! near the median final score, as the mean absolute error is.

use fearless_simd::Simd;

use crate::play::eval::network::tile::{Floats, TILE, Tile};
use crate::rules::othello::MAX_TURNS;

/// Each target weighs this share of the one before it.
pub const LAMBDA: f32 = 0.85;

/// Within this many discs of a label, the loss is a parabola.
pub const LABEL_RANGE: f32 = 2.0;

/// Times the root of the empty squares, how far a final score may be from a good prediction.
const PREDICTION_RANGE: f32 = 3.6;

/// Within this many discs of a prediction made at this turn, the loss is a parabola.
#[inline(always)]
pub fn prediction_range(turn: u8) -> f32 {
    let empties = f32::from(MAX_TURNS as u8 - turn);
    LABEL_RANGE + PREDICTION_RANGE * empties.sqrt()
}

/// The targets of the positions before some point in a game: one for each later turn, and the
/// label in the place after the last turn's. Scores are Black's.
pub struct Targets {
    scores: [Tile; 2],
    weights: [Tile; 2],
    inverse_ranges: [Tile; 2],
}

impl Targets {
    #[inline(always)]
    pub fn of_label(label: i8) -> Self {
        let zeros = [Tile::default(); 2];
        let mut targets = Self { scores: zeros, weights: zeros, inverse_ranges: zeros };
        targets.set(MAX_TURNS, label.into(), 1.0, LABEL_RANGE);
        targets
    }

    #[inline(always)]
    fn set(&mut self, turn: usize, score: f32, weight: f32, range: f32) {
        self.scores[turn / TILE].0[turn % TILE] = score;
        self.weights[turn / TILE].0[turn % TILE] = weight;
        self.inverse_ranges[turn / TILE].0[turn % TILE] = 1.0 / range;
    }

    /// Adds the prediction at a turn that is earlier than all those added so far.
    #[inline(always)]
    pub fn add_prediction(&mut self, cpu: impl Simd, turn: u8, score: f32) {
        for weights in &mut self.weights {
            weights.store(weights.load(cpu) * LAMBDA);
        }
        self.set(turn.into(), score, 1.0 - LAMBDA, prediction_range(turn));
    }

    /// The derivative of the loss by the predicted score.
    #[inline(always)]
    pub fn slope(&self, cpu: impl Simd, predicted: f32) -> f32 {
        let mut sum = Floats::splat(cpu, 0.0);
        for tile in 0..self.scores.len() {
            let errors = Floats::splat(cpu, predicted) - self.scores[tile].load(cpu);
            let scaled = errors * self.inverse_ranges[tile].load(cpu);
            let clamped = (scaled + 1.0).relu() - (scaled - 1.0).relu() - 1.0;
            sum = sum + clamped * self.weights[tile].load(cpu);
        }
        sum.total()
    }
}
