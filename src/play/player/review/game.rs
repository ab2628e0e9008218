//! What a review says of a whole game.

use serde::Serialize;

use super::moves::{AnalysedMove, MISTAKE, hundredths};
use crate::rules::game::{Game, Rules, Side};

/// An analysed game. It serialises to one line of the command's JSON.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AnalysedGame {
    /// Its place in its file, from 1.
    pub game: usize,
    /// Black's name, which is empty if the record has none.
    pub black: String,
    /// White's name.
    pub white: String,
    /// Black's final lead, with the empty squares given to the winner, unless the game is unfinished.
    pub exact_score: Option<i32>,
    /// The sum of the losses of Black's moves.
    pub black_loss: f64,
    /// The sum of the losses of White's moves.
    pub white_loss: f64,
    /// The turns of Black's three worst mistakes at most, the worst first.
    pub black_worst: Vec<u8>,
    /// The same for White.
    pub white_worst: Vec<u8>,
    /// The turn of the last move before which its side stood to get a better result than it got: a win
    /// or a draw for the loser, or a win in a drawn game. An estimate within four discs counts as a draw,
    /// and an unfinished game ends with the value of its last move.
    pub deciding_move: Option<u8>,
    /// Every move, in order.
    pub moves: Vec<AnalysedMove>,
}

impl AnalysedGame {
    pub(crate) fn new(game: usize, black: String, white: String, moves: Vec<AnalysedMove>) -> Self {
        const MOST_WORST: usize = 3;
        let moves_of = |side| moves.iter().filter(move |analysed| analysed.side == side);
        let loss = |side| hundredths(moves_of(side).map(|analysed| analysed.loss).sum());
        let worst = |side| {
            let mut mistakes: Vec<_> = moves_of(side).filter(|analysed| analysed.mistake).collect();
            mistakes.sort_by(|a, b| b.loss.total_cmp(&a.loss));
            mistakes.iter().take(MOST_WORST).map(|mistake| mistake.turn).collect()
        };
        let end = moves.last().map(|last| last.board.place(last.played));
        let exact_score = end.and_then(|end| Some(end.exact_score(end.final_score()?)));
        Self {
            game,
            black,
            white,
            exact_score,
            black_loss: loss(Side::Black),
            white_loss: loss(Side::White),
            black_worst: worst(Side::Black),
            white_worst: worst(Side::White),
            deciding_move: deciding_move(&moves, leader_at_end(exact_score, &moves)),
            moves,
        }
    }

    /// The winner, or the side that an unfinished game leaves ahead.
    pub(crate) fn leader(&self) -> Option<Side> {
        leader_at_end(self.exact_score, &self.moves)
    }

    /// The deciding move, unless it lost so little that the game only slipped away there.
    pub(crate) fn deciding_mistake(&self) -> Option<&AnalysedMove> {
        Some(&self.moves[usize::from(self.deciding_move?) - 1]).filter(|deciding| deciding.mistake)
    }
}

/// The side that a value for Black puts ahead, beyond the error of an estimate.
fn leader(black_value: f64, is_exact: bool) -> Option<Side> {
    let is_level = if is_exact { black_value == 0.0 } else { black_value.abs() < MISTAKE };
    (!is_level).then_some(if black_value > 0.0 { Side::Black } else { Side::White })
}

fn leader_at_end(exact_score: Option<i32>, moves: &[AnalysedMove]) -> Option<Side> {
    match exact_score {
        Some(score) => leader(score.into(), true),
        None => moves.last().and_then(|last| leader(last.for_black(last.played_value()), last.exact)),
    }
}

fn deciding_move(moves: &[AnalysedMove], winner: Option<Side>) -> Option<u8> {
    let stood_better = |analysed: &&AnalysedMove| {
        let outcome = |leader: Option<Side>| leader.map_or(0, Side::sign) * analysed.side.sign();
        outcome(leader(analysed.for_black(analysed.value), analysed.exact)) > outcome(winner)
    };
    moves.iter().rfind(stood_better).map(|deciding| deciding.turn)
}
