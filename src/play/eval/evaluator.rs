//! A model made ready for search: integer weights, and pattern codes that follow each move.

use std::sync::{Arc, LazyLock, OnceLock};

use super::features::{self, COUNT, MOBILITY, PER_SIDE};
use super::patterns::{self, PLACEMENTS, PatternWeights};
use crate::base::simd::Simd;
use crate::rules::game::{Game, Next, Rules, Squares};
use crate::rules::othello::{Board, MAX_TURNS, bits};

/// The value of one disc.
pub const DISC: i32 = 256;

/// A feature's weight is multiplied by a count, so it keeps this many more bits.
const FINE_BITS: u32 = 4;

/// Room for every code. A power of two, so that a mask takes the place of a bounds check.
const UNFOLDED_SIZE: usize = 1 << 18;

/// Padded to whole vectors.
type Codes = [u16; 64];

static SQUARE_CODES: LazyLock<[Codes; 64]> = LazyLock::new(|| {
    let codes =
        |square| std::array::from_fn(|at| patterns::square_codes(square).get(at).copied().unwrap_or(0));
    std::array::from_fn(codes)
});

/// A board, with what each side's discs add to each pattern's code. A move updates these sums, which
/// is quicker than counting them again.
#[derive(Clone, Copy)]
pub struct Accumulator {
    pub board: Board,
    mover: Codes,
    waiter: Codes,
}

#[inline(always)]
fn codes_of(discs: u64) -> Codes {
    let by_square = &*SQUARE_CODES;
    let mut sums = [0u16; 64];
    for square in Squares(discs) {
        for (sum, code) in sums.iter_mut().zip(&by_square[usize::from(square.index())]) {
            *sum = sum.wrapping_add(*code);
        }
    }
    sums
}

impl Accumulator {
    #[inline(always)]
    pub fn new(board: Board) -> Self {
        Self { board, mover: codes_of(board.mover), waiter: codes_of(board.waiter) }
    }

    /// The position after a move on `bit` that turns over `flips`.
    #[inline(always)]
    pub fn after(&self, bit: u64, flips: u64) -> Self {
        debug_assert!(bit.is_power_of_two() && bit & (self.board.mover | self.board.waiter) == 0);
        debug_assert_eq!(flips & self.board.waiter, flips, "only the other side's discs flip");
        let placed = codes_of(bit);
        let flipped = codes_of(flips);
        let mut next = self.pass();
        next.board.mover ^= flips;
        next.board.waiter |= flips | bit;
        for at in 0..flipped.len() {
            next.mover[at] = next.mover[at].wrapping_sub(flipped[at]);
            next.waiter[at] = next.waiter[at].wrapping_add(flipped[at]).wrapping_add(placed[at]);
        }
        next
    }

    #[inline(always)]
    pub fn pass(&self) -> Self {
        Self { board: self.board.pass(), mover: self.waiter, waiter: self.mover }
    }
}

/// A finished game, for the side to move. As in the solver, the empty squares go to the winner, or
/// an early wipe-out would look like a narrow loss.
pub fn final_value(board: &Board) -> i32 {
    DISC * board.to_move().sign() * board.exact_score(board.black_lead())
}

/// One predictor's pattern weights, each at its own code.
struct UnfoldedWeights {
    weights: Box<[i16; UNFOLDED_SIZE]>,
    starts: [u32; PLACEMENTS],
    first_paired: usize,
}

impl UnfoldedWeights {
    fn new(patterns: &PatternWeights) -> Self {
        let rounded = |slot: usize| (patterns.sparse[slot] * DISC as f32).round() as i16;
        let mut weights: Vec<i16> = patterns::unfolded_slots().map(rounded).collect();
        assert!(weights.len() <= UNFOLDED_SIZE);
        weights.resize(UNFOLDED_SIZE, 0);
        Self {
            weights: weights.try_into().expect("resized above"),
            starts: patterns::starts().map(|start| start as u32),
            first_paired: patterns::paired_start(),
        }
    }
}

struct TurnEvaluator {
    predictor_index: usize,
    /// The feature weights, if the predictor has patterns.
    dense: Option<[i32; COUNT]>,
}

/// What an [`Evaluator`] needs of a model: some predictors, each of which serves some turns.
pub trait Predictors: Send + Sync {
    fn count(&self) -> usize;

    fn index_at(&self, turn: u8) -> usize;

    /// The predictor's weights, if it is made of patterns.
    fn patterns(&self, index: usize) -> Option<&PatternWeights>;

    /// Black's final lead, from a board on which there is a move.
    fn black_score(&self, index: usize, board: &Board, simd: Simd) -> f64;
}

/// Values positions by any model. A pattern model is several times quicker here than in its own
/// prediction, and agrees with it to about a tenth of a disc.
pub struct Evaluator {
    predictors: Arc<dyn Predictors>,
    turns: Vec<TurnEvaluator>,
    /// Unfolded when first used, as most searches need one or two.
    tables: Vec<OnceLock<UnfoldedWeights>>,
}

impl Evaluator {
    pub fn new(predictors: Arc<dyn Predictors>) -> Self {
        let fine = |weight: f32| (weight.clamp(-64.0, 64.0) * (DISC << FINE_BITS) as f32).round() as i32;
        let turn = |turn| {
            let predictor_index = predictors.index_at(turn);
            let dense = predictors.patterns(predictor_index).and_then(|patterns| patterns.dense(turn));
            TurnEvaluator {
                predictor_index,
                dense: dense.map(|dense| std::array::from_fn(|at| fine(dense[at]))),
            }
        };
        let tables = (0..predictors.count()).map(|_| OnceLock::new()).collect();
        Self { turns: (0..=MAX_TURNS as u8).map(turn).collect(), tables, predictors }
    }

    /// The mover's expected final lead, in 256ths of a disc.
    #[inline(always)]
    pub fn value(&self, position: &Accumulator, simd: Simd) -> i32 {
        let board = &position.board;
        let turn = &self.turns[usize::from(board.turn())];
        let Some(dense) = &turn.dense else {
            return self.value_afresh(board, simd);
        };
        let features = features::features(board.mover, board.waiter, board.to_move().sign() as i8);
        if features[MOBILITY] == 0 {
            let is_over = features[PER_SIDE + MOBILITY] == 0;
            return if is_over { final_value(board) } else { self.value_after_pass(position, simd) };
        }
        let table = self.tables[turn.predictor_index].get_or_init(|| {
            UnfoldedWeights::new(
                self.predictors.patterns(turn.predictor_index).expect("it has feature weights"),
            )
        });
        let mut codes = position.mover;
        for (code, waiter) in codes.iter_mut().zip(&position.waiter) {
            *code = code.wrapping_add(waiter << 1);
        }
        let mut sum = 0;
        for (code, start) in codes.iter().zip(&table.starts) {
            sum += i32::from(table.weights[(start + u32::from(*code)) as usize % UNFOLDED_SIZE]);
        }
        for slot in patterns::paired_slots(board, &features, bits::can_wipe_out(board.mover, board.waiter)) {
            sum += i32::from(table.weights[(table.first_paired + slot) % UNFOLDED_SIZE]);
        }
        let mut fine = 0;
        for (feature, weight) in features.iter().zip(dense) {
            fine += i32::from(*feature) * weight;
        }
        (sum + (fine >> FINE_BITS)).clamp(-64 * DISC, 64 * DISC)
    }

    #[cold]
    #[inline(never)]
    fn value_after_pass(&self, position: &Accumulator, simd: Simd) -> i32 {
        -self.value(&position.pass(), simd)
    }

    #[inline(never)]
    fn value_afresh(&self, board: &Board, simd: Simd) -> i32 {
        if let Next::Over { .. } = board.next() {
            return final_value(board);
        }
        let index = self.turns[usize::from(board.turn())].predictor_index;
        let black_score = self.predictors.black_score(index, &board.after_forced_pass(), simd);
        board.to_move().sign() * (black_score.clamp(-64.0, 64.0) * f64::from(DISC)).round() as i32
    }
}
