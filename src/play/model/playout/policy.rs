//! How a player chooses, as far as that was learned.

use std::ops::Range;

use super::candidates::Candidates;
use super::features::Term;
use super::scorer::Scorer;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::rules::game::Square;
use crate::rules::othello::Board;

/// The turns of each stage. The first is apart because many games open at random.
pub const STAGES: [Range<u8>; 4] = [0..10, 10..28, 28..46, 46..u8::MAX];

/// Chances are whole numbers, so that they are the same everywhere. This is certainty.
pub const CERTAIN: u64 = 1 << 16;

/// Far above any fitted weight, and so low that every score is a number.
const LARGEST_WEIGHT: f32 = 1e6;

const STEPS_PER_SCORE: f32 = 32.0;

/// `CERTAIN` times e to the minus each number of steps. The last is zero.
const SOFTMAX_WEIGHTS: [u32; 512] = {
    const ONE_STEP: f64 = 0.969_233_234_476_344;
    let mut weights = [0; 512];
    let mut weight = CERTAIN as f64;
    let mut steps = 0;
    while steps < weights.len() {
        weights[steps] = weight as u32;
        weight *= ONE_STEP;
        steps += 1;
    }
    weights
};

#[inline(always)]
pub fn stage_of(board: &Board) -> usize {
    STAGES.iter().filter(|stage| stage.end <= board.turn()).count()
}

/// A softmax over the scores of the legal moves, mixed with a share of random moves.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rule {
    pub terms: Vec<Term>,
    pub random_share: f32,
}

/// What turns the scores of one position's moves into their chances.
pub struct Odds {
    top: f32,
    per_weight: u64,
    of_any_move: u64,
    /// The sum of the odds of all the moves, divided by [`CERTAIN`].
    pub unit: u64,
}

impl Rule {
    #[inline(always)]
    pub fn odds(&self, scores: &[f32]) -> Odds {
        let top = scores.iter().fold(f32::MIN, |top, &score| if score > top { score } else { top });
        let total: u64 = scores.iter().map(|&score| softmax_weight(top - score)).sum();
        let random = u64::from((self.random_share * CERTAIN as f32) as u32);
        let moves = scores.len() as u64;
        Odds { top, per_weight: (CERTAIN - random) * moves, of_any_move: random * total, unit: total * moves }
    }

    fn is_sound(&self) -> bool {
        let is_whole = |term: &Term| {
            term.weights.len() == term.feature.width()
                && term.weights.iter().all(|weight| weight.abs() <= LARGEST_WEIGHT)
        };
        self.terms.iter().all(is_whole) && (0.0..=1.0).contains(&self.random_share)
    }
}

impl Odds {
    #[inline(always)]
    pub fn of(&self, score: f32) -> u64 {
        softmax_weight(self.top - score) * self.per_weight + self.of_any_move
    }
}

#[inline(always)]
fn softmax_weight(below_top: f32) -> u64 {
    let steps = (below_top * STEPS_PER_SCORE + 0.5) as u32;
    SOFTMAX_WEIGHTS[(steps as usize).min(SOFTMAX_WEIGHTS.len() - 1)].into()
}

/// A move that was made.
#[derive(Clone, Copy, Debug)]
pub struct Choice {
    pub board: Board,
    /// Its index among the legal moves, in square order.
    pub taken: usize,
}

impl Choice {
    /// `None` if the move was illegal or forced, and so says nothing of its player.
    pub fn new(board: Board, square: Square) -> Option<Self> {
        let taken = board.moves().into_iter().position(|legal| legal == square)?;
        (board.moves().len() > 1).then_some(Self { board, taken })
    }
}

/// What a policy made of a [`Choice`].
pub struct Judgement {
    /// Of the move that was made.
    pub chance: f64,
    /// One if that was its likeliest move, shared out among equals, and otherwise zero.
    pub credit: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Policy {
    /// Its player's. `None` for the one that players with few games share.
    pub name: Option<String>,
    pub rules: [Rule; STAGES.len()],
}

impl Policy {
    /// One for each choice, in order of stage.
    pub fn judge(&self, choices: &[Choice], control: &Control) -> Result<Vec<Judgement>> {
        let mut candidates = Candidates::default();
        let mut scorer = Scorer::default();
        let mut judgements = Vec::new();
        for (stage, rule) in self.rules.iter().enumerate() {
            let choices = choices.iter().filter(|choice| stage_of(&choice.board) == stage);
            candidates.set(choices.clone().map(|choice| choice.board), control.simd());
            let scores = scorer.scores(&rule.terms, &candidates, control)?;
            for (choice, moves) in choices.zip(candidates.ranges()) {
                let scores = &scores[moves];
                let odds = rule.odds(scores);
                let taken = odds.of(scores[choice.taken]);
                let likeliest = scores.iter().filter(|&&score| odds.of(score) >= taken).count();
                judgements.push(Judgement {
                    chance: taken as f64 / (odds.unit * CERTAIN) as f64,
                    credit: if taken == odds.of(odds.top) { 1.0 / likeliest as f64 } else { 0.0 },
                });
            }
        }
        Ok(judgements)
    }

    pub fn is_sound(&self) -> bool {
        self.rules.iter().all(Rule::is_sound)
    }
}
