//! What a predictor is asked, what it answers, and how that is turned into chances and intervals.

use super::playout::belief::Belief;
use crate::play::eval::Players;
use crate::rules::othello::Board;

/// The share of final scores that the interval of a single prediction holds.
pub const INTERVAL_LEVEL: f64 = 0.8;

const LARGEST_SCORE: f64 = 64.0;

/// A position, and what is known of who is playing.
#[derive(Clone, Copy, Debug)]
pub struct Question<'a> {
    pub board: Board,
    pub players: Option<Players<'a>>,
    /// What the model has inferred, where they are not named.
    pub belief: Option<&'a Belief>,
}

impl From<Board> for Question<'_> {
    fn from(board: Board) -> Self {
        Self { board, players: None, belief: None }
    }
}

/// A predicted final score for Black. A predictor that gives a number alone leaves the rest at zero.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Outlook {
    pub score: f64,
    /// How far its own interval reaches below the score, before it is calibrated.
    pub below: f32,
    pub above: f32,
    /// How much more it favours a win for Black than the score says, in discs.
    pub lean: f32,
}

impl From<f64> for Outlook {
    #[inline]
    fn from(score: f64) -> Self {
        Self { score, ..Self::default() }
    }
}

impl Outlook {
    /// What the chance of a win is a logistic curve of.
    #[inline]
    pub fn evidence(self) -> f64 {
        self.score + f64::from(self.lean)
    }

    /// The least margin with which its interval holds `actual`.
    pub fn margin_to_hold(self, actual: f64) -> f64 {
        let error = actual - self.score;
        (-error - f64::from(self.below)).max(error - f64::from(self.above))
    }

    /// Its own interval, wider by `margin` at each end. It holds the score, if that is a possible one.
    pub fn interval(self, margin: f64) -> Interval {
        let reach = |own: f32| (f64::from(own) + margin).max(0.0);
        let possible = |score: f64| score.clamp(-LARGEST_SCORE, LARGEST_SCORE);
        Interval {
            low: possible(self.score - reach(self.below)),
            high: possible(self.score + reach(self.above)),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

/// A logistic curve from an outlook's evidence to the chance that Black wins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Calibration {
    pub slope: f64,
    pub intercept: f64,
}

impl Calibration {
    pub fn black_win(self, evidence: f64) -> f64 {
        1.0 / (1.0 + (-self.slope * evidence - self.intercept).exp())
    }
}
