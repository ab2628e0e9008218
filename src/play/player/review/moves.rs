//! What a review says of one move.

use serde::{Serialize, Serializer};

use crate::rules::game::{Side, Square};
use crate::rules::notation;
use crate::rules::othello::Board;

/// In discs. A smaller loss is within the error of an estimate.
pub const MISTAKE: f64 = 4.0;

/// One move of an analysed game. Values are final leads in discs, for the side that made the move,
/// with the empty squares given to the winner.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AnalysedMove {
    /// 1 for the game's first move. Passes are not counted.
    pub turn: u8,
    /// The position in which it was played.
    #[serde(skip)]
    pub board: Board,
    /// Who played it.
    pub side: Side,
    /// The move that was played.
    #[serde(serialize_with = "as_name")]
    pub played: Square,
    /// The best move. If the one played is as good as any, it is that one.
    #[serde(serialize_with = "as_name")]
    pub best: Square,
    /// The value of the position, which is that of its best move.
    pub value: f64,
    /// `value`, less the value of the move that was played.
    pub loss: f64,
    /// Whether `value`, `loss` and `line` are those of perfect play, and not estimates.
    pub exact: bool,
    /// The plies that the search looked ahead.
    pub depth: u8,
    /// The best move, and those expected to follow it.
    #[serde(serialize_with = "as_transcript")]
    pub line: Vec<Square>,
    /// Whether it lost four discs or more, or is proved to have given away a win or a draw.
    pub mistake: bool,
}

fn as_name<S: Serializer>(square: &Square, to: S) -> Result<S::Ok, S::Error> {
    to.collect_str(square)
}

fn as_transcript<S: Serializer>(line: &[Square], to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(&notation::transcript(line))
}

impl AnalysedMove {
    /// The value of the move that was played.
    pub(crate) fn played_value(&self) -> f64 {
        self.value - self.loss
    }

    /// A value of this move's, from Black's side.
    pub(crate) fn for_black(&self, value: f64) -> f64 {
        f64::from(self.side.sign()) * value + 0.0
    }
}

/// Adding zero turns minus zero into zero.
pub(super) fn hundredths(discs: f64) -> f64 {
    (100.0 * discs).round() / 100.0 + 0.0
}
