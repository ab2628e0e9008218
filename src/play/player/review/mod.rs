//! Going over a game: what each move was worth, beside the best one. `analyse`, the page and the
//! NBoard engine all do it here, and so give one answer.

mod game;
mod moves;

pub use self::game::AnalysedGame;
use self::moves::hundredths;
pub use self::moves::{AnalysedMove, MISTAKE};
use super::values::MoveValuer;
use crate::base::simd::Simd;
use crate::play::search::expert::{GameTable, Limit, MoveValue, Query};
use crate::rules::game::symmetry::canonical;
use crate::rules::game::{Game, Rules, Square, Stop};
use crate::rules::othello::Board;

/// It is exact from 20 empty squares, and takes about five seconds over a game.
pub const USUAL_REVIEWER: &str = "expert:nodes=1000000:exact=20";
/// The limit of that player.
pub const USUAL_LIMIT: Limit = Limit::nodes(1_000_000, 20);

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

/// Goes from a game's last move to its first. That is quicker and sees further, as each search finds
/// the next position's results in its table. So a move's figures depend on the moves after it, and
/// never on those before.
pub struct GameReview {
    valuer: MoveValuer,
    table: GameTable,
    /// The moves that are still to be reviewed.
    waiting: Vec<PlayedMove>,
}

impl GameReview {
    pub fn new(valuer: MoveValuer, moves: &[PlayedMove]) -> Self {
        Self { valuer, table: GameTable::default(), waiting: moves.to_vec() }
    }

    /// Reviews the last move that is left. `None` if there is none, or if it was stopped.
    pub fn step(&mut self, simd: Simd, stop: Stop) -> Option<AnalysedMove> {
        let analysed = self.review(*self.waiting.last()?, simd, stop)?;
        self.waiting.pop();
        if self.waiting.is_empty() {
            self.table = GameTable::default();
        }
        Some(analysed)
    }

    fn review(&mut self, played: PlayedMove, simd: Simd, stop: Stop) -> Option<AnalysedMove> {
        let PlayedMove { turn, board, square } = played;
        let query = Query { also: Some(square), with_lines: true, ..Query::best_move(&board) };
        let result = self.valuer.search(query, &mut self.table, simd, stop, None)?;
        if stop() {
            return None;
        }
        let of_played = result.moves.iter().find(|found| found.square == square).expect("it was asked for");
        // A selective search may value two mirror images differently.
        let image_after = |square| {
            let next = board.place(square);
            canonical(next.mover, next.waiter)
        };
        let is_mirrored = image_after(result.best().square) == image_after(square);
        let loss = if is_mirrored { 0.0 } else { hundredths(result.best().discs - of_played.discs).max(0.0) };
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
