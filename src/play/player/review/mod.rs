//! Going over a game: what each move was worth, beside the best one.

use serde::{Serialize, Serializer};

use super::MoveValuer;
use crate::base::simd::Simd;
use crate::play::search::expert::{GameTable, MoveValue, Query};
use crate::rules::game::{Game, Rules, Side, Square, Stop};
use crate::rules::notation;
use crate::rules::othello::Board;

/// It is exact from 20 empty squares, and takes about five seconds over a game.
pub const USUAL_REVIEWER: &str = "expert:nodes=1000000:exact=20";
/// The limit of that player.
pub const USUAL_LIMIT: crate::play::search::expert::Limit =
    crate::play::search::expert::Limit::nodes(1_000_000, 20);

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
}

/// A move, where and when it was made.
#[derive(Clone, Copy)]
pub struct PlayedMove {
    pub turn: u8,
    pub board: Board,
    pub square: Square,
}

impl PlayedMove {
    /// The moves must be legal.
    pub fn all_of(start: Board, moves: &[Square]) -> Vec<Self> {
        let mut board = start.after_forced_pass();
        let mut played = Vec::new();
        for (&square, turn) in moves.iter().zip(1..) {
            played.push(Self { turn, board, square });
            board = board.place(square).after_forced_pass();
        }
        played
    }
}

/// Reviews the moves of one game. Given them from the last to the first, it is quicker and sees
/// further, as each search finds the next position's results in its table.
pub struct Reviewer<'a> {
    valuer: &'a MoveValuer,
    memory: GameTable,
    simd: Simd,
}

impl<'a> Reviewer<'a> {
    pub fn new(valuer: &'a MoveValuer, simd: Simd) -> Self {
        Self { valuer, memory: GameTable::default(), simd }
    }

    /// `None` if it was stopped.
    pub fn review(&mut self, played: PlayedMove, stop: Stop) -> Option<AnalysedMove> {
        let PlayedMove { turn, board, square } = played;
        let query = Query { also: Some(square), with_lines: true, ..Query::best_move(&board) };
        let result = self.valuer.search(query, &mut self.memory, self.simd, stop, None)?;
        if stop() {
            return None;
        }
        let of_played = result.moves.iter().find(|found| found.square == square).expect("it was asked for");
        let loss = hundredths(result.best().discs - of_played.discs).max(0.0);
        let best: &MoveValue = if loss > 0.0 { result.best() } else { of_played };
        let exact = best.exact && of_played.exact;
        let outcome = |found: &MoveValue| (found.discs as i32).signum();
        Some(AnalysedMove {
            turn,
            board,
            side: board.to_move(),
            played: square,
            best: best.square,
            value: hundredths(best.discs),
            loss,
            exact,
            depth: best.depth,
            line: best.line.clone(),
            mistake: loss >= MISTAKE || (exact && outcome(best) != outcome(of_played)),
        })
    }
}

/// Adding zero turns minus zero into zero.
fn hundredths(discs: f64) -> f64 {
    (100.0 * discs).round() / 100.0 + 0.0
}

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
        Self {
            game,
            black,
            white,
            exact_score: end.and_then(|end| Some(end.exact_score(end.final_score()?))),
            black_loss: loss(Side::Black),
            white_loss: loss(Side::White),
            black_worst: worst(Side::Black),
            white_worst: worst(Side::White),
            moves,
        }
    }
}
