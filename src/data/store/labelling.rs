//! Who values the moves of a labelled dataset, and at which turns.

use crate::base::control::Control;
use crate::base::error::{Result, check_range, message};
use crate::base::files::Flags;
use crate::base::workload::Workload;
use crate::data::record::GameRecord;
use crate::data::record::positions::positions;
use crate::play::player::{Player, RatedMove};
use crate::rules::game::{Square, until_cancelled};
use crate::rules::othello::{Board, MAX_TURNS};

/// Few, since a game takes far longer to label than to play, and a kill loses the unfinished parts.
pub const LABELLED_PART_GAMES: u64 = 1000;

/// Valuing every move costs about this many times as much as finding the best.
pub const ALL_MOVES_COST: f64 = 2.5;

/// With its run, all that decides the bytes of a labelled dataset.
#[derive(Clone, Debug, PartialEq)]
pub struct Labelling {
    pub player: Player,
    /// The turns that are multiples of this have values, from turn 0.
    pub every: u8,
    /// Whether a position has a row for its best move alone, as in a round of `expert`.
    pub best_only: bool,
}

/// What one legal move is worth. Rows are in order of game, turn and square.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ValueRow {
    pub game: u64,
    /// The number of moves that were played before this one.
    pub turn: u8,
    pub square: u8,
    /// The final lead in discs that the mover expects after this move.
    pub value: f32,
    /// Whether the value is the score of perfect play.
    pub exact: bool,
}

impl ValueRow {
    /// Adds the rows of one position.
    pub fn push_position(game: u64, turn: u8, moves: &[RatedMove], rows: &mut Vec<Self>) {
        let start = rows.len();
        rows.extend(moves.iter().map(|worth| Self {
            game,
            turn,
            square: worth.square.index(),
            // Adding zero turns a minus zero into zero.
            value: worth.discs as f32 + 0.0,
            exact: worth.exact,
        }));
        rows[start..].sort_unstable_by_key(|row| row.square);
    }

    pub fn precedes(&self, next: &Self) -> bool {
        (self.game, self.turn, self.square) < (next.game, next.turn, next.square)
    }
}

/// A position of a game, and the move that was played in it.
#[derive(Clone, Copy)]
pub struct Ply {
    /// After any forced pass.
    pub board: Board,
    pub played: Square,
}

/// The game must be legal.
pub fn plies(record: &GameRecord) -> impl Iterator<Item = Ply> + '_ {
    positions(record).filter_map(|position| Some(Ply { board: position.board, played: position.played? }))
}

impl Labelling {
    pub fn check_interval(&self) -> Result<()> {
        check_range("every", self.every, 1..=MAX_TURNS as u8)
    }

    /// Labellings are the same when these are. A run has an `--every` of its own.
    pub fn flags(&self) -> Flags {
        vec![("label --player", self.player.identity()), ("label --every", self.every.to_string())]
    }

    /// It fails if the player has no values, or none that a seed could name.
    pub fn workload(&self, games: u64) -> Result<Workload> {
        self.player.check_repeatable()?;
        let valuer = self.player.valuer()?;
        let seconds_at = |turn: usize| valuer.seconds(MAX_TURNS - turn);
        let seconds_per_game: f64 = (0..MAX_TURNS).step_by(self.every.into()).map(seconds_at).sum();
        Ok(Workload {
            subject: "these values",
            cpu_seconds: games as f64 * seconds_per_game * ALL_MOVES_COST,
            advice: message!("lower the player's depth or exact, or raise {}", "every"),
        })
    }

    /// The positions of a legal game that have values.
    pub fn labelled_plies<'a>(&self, record: &'a GameRecord) -> impl Iterator<Item = Ply> + 'a {
        plies(record).step_by(self.every.into())
    }

    /// The rows of one legal game.
    pub fn values_of(&self, game: u64, record: &GameRecord, control: &Control) -> Result<Vec<ValueRow>> {
        let valuer = self.player.valuer()?;
        let mut rows = Vec::new();
        for Ply { board, .. } in self.labelled_plies(record) {
            control.stop_if_cancelled()?;
            let moves = until_cancelled(control, |stop| valuer.rate_moves(&board, control.simd(), stop))?;
            ValueRow::push_position(game, board.turn(), &moves, &mut rows);
        }
        Ok(rows)
    }
}
