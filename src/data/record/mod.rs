//! Finished games, and the boards sampled from them.

mod columns;
mod policies;
pub(crate) mod positions;
mod replay;
mod roster;
mod turns;

use std::fmt;
use std::hash::Hasher;

use twox_hash::XxHash3_64;

pub(crate) use columns::{Columns, SampleColumns};
pub(crate) use policies::check_policies;
pub(crate) use replay::replay;
pub(crate) use roster::{Origin, Roster, RosterEntry, RosterRow, Texts};
pub(crate) use turns::TurnSet;

use crate::play::player::PolicyRow;
use crate::rules::game::{Game, Side, Square};
use crate::rules::othello::lockstep::Lockstep;
use crate::rules::othello::{Board, MAX_TURNS};

/// A finished game from the standard start. It displays as its transcript, such as `f5d6c3...`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GameRecord {
    /// Square indexes, and then zeros.
    pub(crate) moves: [u8; MAX_TURNS],
    black_discs: u8,
    white_discs: u8,
}

impl GameRecord {
    /// A record of stored values, if they fit together. Only a replay shows that it is legal.
    pub(crate) fn new(squares: &[u8], black_discs: u8, white_discs: u8) -> Option<Self> {
        let mut moves = [0; MAX_TURNS];
        moves.get_mut(..squares.len())?.copy_from_slice(squares);
        let discs_fit = usize::from(black_discs) + usize::from(white_discs) == squares.len() + 4;
        let on_board = moves.iter().fold(0, |all, index| all | index) < 64;
        (discs_fit && on_board).then_some(Self { moves, black_discs, white_discs })
    }

    /// The moves in order, passes left out.
    pub fn moves(&self) -> impl Iterator<Item = Square> + '_ {
        self.indexes().iter().filter_map(|&index| Square::new(index))
    }

    pub(crate) fn indexes(&self) -> &[u8] {
        &self.moves[..usize::from(self.black_discs + self.white_discs - 4)]
    }

    /// The four first moves are symmetric, so one game has four spellings. This is the one from f5.
    pub(crate) fn moves_from_f5(&self) -> [u8; MAX_TURNS] {
        const F5: u8 = 37;
        let transposed = |square: u8| square >> 3 | (square & 7) << 3;
        let first = self.moves[0];
        let is_transposed = first != F5 && first != 63 - F5;
        let half_turn = if first == F5 || transposed(first) == F5 { 0 } else { 63 };
        let mut moves = [0; MAX_TURNS];
        for (image, &square) in moves.iter_mut().zip(self.indexes()) {
            *image = if is_transposed { transposed(square) } else { square } ^ half_turn;
        }
        moves
    }

    /// The number of discs that a side has at the end.
    pub fn discs(&self, side: Side) -> u8 {
        if side == Side::Black { self.black_discs } else { self.white_discs }
    }

    /// Black's discs minus White's at the end. Empty squares count for no one.
    pub fn last_score(&self) -> i8 {
        self.black_discs as i8 - self.white_discs as i8
    }

    /// One game of a batch that was recorded from the standard start.
    #[inline(always)]
    pub(crate) fn of_batch(batch: &Lockstep, game: usize) -> Self {
        let end = batch.ends().board(game);
        let mut moves = batch.moves(game);
        if usize::from(end.turn()) < MAX_TURNS {
            moves[end.turn().into()..].fill(0);
        }
        Self {
            moves,
            black_discs: end.discs(Side::Black).len() as u8,
            white_discs: end.discs(Side::White).len() as u8,
        }
    }
}

impl fmt::Display for GameRecord {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.moves().try_for_each(|square| square.fmt(f))
    }
}

/// A board from a game, labelled with how the game ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sample {
    /// The game's number, from 0.
    pub game: u64,
    /// The number of discs placed so far.
    pub turn: u8,
    /// The side that moves next, after any forced pass. `None` when the game is over.
    pub to_move: Option<Side>,
    /// Black's discs, with `a1` in bit 0.
    pub black_board: u64,
    /// White's discs.
    pub white_board: u64,
    /// Black's discs minus White's at the end of the game.
    pub last_score: i8,
    /// Black's final lead if both sides play perfectly from here, with the empty squares given to
    /// the winner. It is known only where the run asked for it.
    pub exact_score: Option<i8>,
}

impl Sample {
    /// The position. When the game is over, Black stands as the side to move.
    #[inline]
    pub fn board(&self) -> Board {
        Board::from_discs(self.black_board, self.white_board, self.to_move.unwrap_or(Side::Black))
    }

    /// The samples of one game of a batch that was recorded from the standard start, `every` turns
    /// apart. The batch starts with game number `first_game`.
    #[inline(always)]
    pub(crate) fn of_batch(
        batch: &Lockstep,
        first_game: u64,
        game: usize,
        every: u8,
    ) -> impl Iterator<Item = Self> {
        let end = batch.ends().board(game);
        let last_turn = end.turn();
        let last_score = end.black_lead() as i8;
        let reached = &batch.samples()[..usize::from(last_turn / every)];
        reached.iter().zip(1..).map(move |(snapshot, ordinal)| {
            let board = snapshot.board(game);
            let turn = ordinal * every;
            Self {
                game: first_game + game as u64,
                turn,
                to_move: (turn < last_turn).then_some(board.to_move()),
                black_board: board.discs(Side::Black).0,
                white_board: board.discs(Side::White).0,
                last_score,
                exact_score: None,
            }
        })
    }
}

/// Consecutive games, and their samples in order of game and turn.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Games {
    /// The number of the first game.
    pub first_game: u64,
    /// The games.
    pub records: Vec<GameRecord>,
    /// Their samples.
    pub samples: Vec<Sample>,
    /// Those of the positions that were searched.
    pub policies: Vec<PolicyRow>,
}

/// Of some games, or else of their samples, and of their players.
pub(crate) fn content_hash(records: &[GameRecord], samples: &[Sample], roster: &Roster) -> String {
    let mut hasher = XxHash3_64::new();
    for record in records {
        hasher.write(&record.moves);
    }
    for sample in samples {
        let side = sample.to_move.map_or(2, |side| side as u64);
        let fields = [sample.game, side, sample.black_board, sample.white_board, sample.last_score as u64];
        hasher.write(fields.map(u64::to_le_bytes).as_flattened());
    }
    for name in (0..roster.games()).flat_map(|game| roster.players(game)) {
        hasher.write(name.as_bytes());
        hasher.write(b"\0");
    }
    format!("{:016x}", hasher.finish())
}
