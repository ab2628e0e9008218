//! Games and their samples as columns, the form in which a dataset stores them.

use super::Games;
use crate::play::player::PolicyRow;
use crate::rules::game::{Game, Side};
use crate::rules::othello::MAX_TURNS;
use crate::rules::othello::lockstep::Lockstep;

/// The bytes that give a game's number of moves.
const LENGTH_BYTES: usize = size_of::<u32>();

/// Consecutive games and their samples. Filling it again reuses its memory.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Columns {
    pub first_game: u64,
    pub games: GameColumns,
    pub samples: SampleColumns,
    pub policies: Vec<PolicyRow>,
}

/// One entry for each game.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GameColumns {
    /// For each game, the number of its moves as four little-endian bytes, and then their square
    /// indexes. This is Parquet's plain encoding, so it is written as it is.
    pub moves: Vec<u8>,
    pub black_discs: Vec<u8>,
    pub white_discs: Vec<u8>,
}

/// One entry for each sample, in order of game and turn.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SampleColumns {
    /// Counted from the first game of the [`Columns`].
    pub game: Vec<u32>,
    pub turn: Vec<u8>,
    pub to_move: Vec<Option<Side>>,
    pub black_board: Vec<u64>,
    pub white_board: Vec<u64>,
    pub last_score: Vec<i8>,
    /// It may be left empty if no sample has one.
    pub exact_score: Vec<Option<i8>>,
}

impl SampleColumns {
    fn resize(&mut self, len: usize) {
        self.game.resize(len, 0);
        self.turn.resize(len, 0);
        self.to_move.resize(len, None);
        self.black_board.resize(len, 0);
        self.white_board.resize(len, 0);
        self.last_score.resize(len, 0);
    }
}

impl Columns {
    /// Leaves no games, and keeps the memory.
    pub fn clear(&mut self, first_game: u64) {
        self.first_game = first_game;
        self.games.moves.clear();
        self.games.black_discs.clear();
        self.games.white_discs.clear();
        self.samples.resize(0);
        self.samples.exact_score.clear();
        self.policies.clear();
    }

    /// Adds the games that come next.
    pub fn append(&mut self, next: &Self) {
        let earlier = self.games.black_discs.len() as u32;
        debug_assert_eq!(next.first_game, self.first_game + u64::from(earlier));
        self.games.moves.extend(&next.games.moves);
        self.games.black_discs.extend(&next.games.black_discs);
        self.games.white_discs.extend(&next.games.white_discs);
        self.samples.game.extend(next.samples.game.iter().map(|game| earlier + game));
        self.samples.turn.extend(&next.samples.turn);
        self.samples.to_move.extend(&next.samples.to_move);
        self.samples.black_board.extend(&next.samples.black_board);
        self.samples.white_board.extend(&next.samples.white_board);
        self.samples.last_score.extend(&next.samples.last_score);
        self.samples.exact_score.extend(&next.samples.exact_score);
        self.policies.extend(&next.policies);
    }

    /// Adds the games that come next from a batch, which was recorded from the standard start with a
    /// sample every `every` turns.
    #[inline(always)]
    pub fn append_batch(&mut self, batch: &Lockstep, every: u8) {
        let earlier = self.games.black_discs.len();
        self.append_games(batch);
        self.append_samples(batch, earlier, every);
    }

    #[inline(always)]
    fn append_games(&mut self, batch: &Lockstep) {
        let GameColumns { moves, black_discs, white_discs } = &mut self.games;
        let earlier = black_discs.len();
        black_discs.resize(earlier + batch.len(), 0);
        white_discs.resize(earlier + batch.len(), 0);
        // Every game is written at full length, and the next overwrites what it did not use.
        let mut end = moves.len();
        moves.resize(end + batch.len() * (LENGTH_BYTES + MAX_TURNS), 0);
        let discs = black_discs[earlier..].iter_mut().zip(&mut white_discs[earlier..]);
        for (game, (black, white)) in discs.enumerate() {
            let board = batch.ends().board(game);
            *black = board.discs(Side::Black).len() as u8;
            *white = board.discs(Side::White).len() as u8;
            let turns = *black + *white - 4;
            let (length, squares) = moves[end..][..LENGTH_BYTES + MAX_TURNS].split_at_mut(LENGTH_BYTES);
            length.copy_from_slice(&u32::from(turns).to_le_bytes());
            squares.copy_from_slice(&batch.moves(game));
            end += LENGTH_BYTES + usize::from(turns);
        }
        moves.truncate(end);
    }

    /// The batch's games are already in the columns, after `earlier` others.
    #[inline(always)]
    fn append_samples(&mut self, batch: &Lockstep, earlier: usize, every: u8) {
        let samples = &mut self.samples;
        let mut end = samples.game.len();
        let room = end + batch.len() * (MAX_TURNS / usize::from(every));
        samples.resize(room);
        let games = &mut samples.game[..room];
        let turns = &mut samples.turn[..room];
        let to_move = &mut samples.to_move[..room];
        let black_boards = &mut samples.black_board[..room];
        let white_boards = &mut samples.white_board[..room];
        let last_scores = &mut samples.last_score[..room];

        let discs = self.games.black_discs[earlier..].iter().zip(&self.games.white_discs[earlier..]);
        for (game, (&black, &white)) in discs.enumerate() {
            let last_turn = black + white - 4;
            let mut turn = every;
            for snapshot in batch.samples() {
                if turn > last_turn {
                    break;
                }
                let board = snapshot.board(game);
                games[end] = (earlier + game) as u32;
                turns[end] = turn;
                to_move[end] = (turn < last_turn).then_some(board.to_move());
                black_boards[end] = board.discs(Side::Black).0;
                white_boards[end] = board.discs(Side::White).0;
                last_scores[end] = black as i8 - white as i8;
                end += 1;
                turn += every;
            }
        }
        samples.resize(end);
    }

    /// Becomes these games.
    pub fn fill_from(&mut self, games: &Games) {
        self.clear(games.first_game);
        self.policies.extend(&games.policies);
        for record in &games.records {
            let moves = record.indexes();
            self.games.moves.extend((moves.len() as u32).to_le_bytes());
            self.games.moves.extend(moves);
            self.games.black_discs.push(record.discs(Side::Black));
            self.games.white_discs.push(record.discs(Side::White));
        }
        for sample in &games.samples {
            self.samples.game.push((sample.game - games.first_game) as u32);
            self.samples.turn.push(sample.turn);
            self.samples.to_move.push(sample.to_move);
            self.samples.black_board.push(sample.black_board);
            self.samples.white_board.push(sample.white_board);
            self.samples.last_score.push(sample.last_score);
            self.samples.exact_score.push(sample.exact_score);
        }
    }
}
