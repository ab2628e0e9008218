//! Games and their samples as columns, the form in which a dataset stores them.

use super::Games;
use crate::play::player::PolicyRow;
use crate::rules::game::{Game, Side};
use crate::rules::othello::MAX_TURNS;
use crate::rules::othello::lockstep::{Lockstep, Snapshot};

/// The bytes that give a game's number of moves.
const LENGTH_BYTES: usize = size_of::<u32>();
/// Moves are copied eight at a time.
const SPARE_BYTES: usize = MAX_TURNS.next_multiple_of(8) - MAX_TURNS;
/// The samples of a game that are given their number, turn and score at once.
const RUN: usize = 8;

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

    /// Fills [`RUN`] rows of each game, from `offset` past its first, with all but the positions.
    #[inline(always)]
    fn number_rows(
        &mut self,
        offset: usize,
        first_rows: &[usize],
        first_game: u32,
        turns: &[u8],
        scores: &[i8],
    ) {
        let mut run = [0; RUN];
        run[..turns.len()].copy_from_slice(turns);
        let games = &mut self.game[offset..];
        let turns = &mut self.turn[offset..][..games.len()];
        let last_scores = &mut self.last_score[offset..][..games.len()];
        for (game, (&row, &score)) in (first_game..).zip(first_rows.iter().zip(scores)) {
            games[row..row + RUN].copy_from_slice(&[game; RUN]);
            turns[row..row + RUN].copy_from_slice(&run);
            last_scores[row..row + RUN].copy_from_slice(&[score; RUN]);
        }
    }

    /// Gives each game its position at `turn`, in the row that is `offset` past its first.
    #[inline(always)]
    fn place_boards(
        &mut self,
        offset: usize,
        first_rows: &[usize],
        boards: &Snapshot,
        turn: u8,
        last_turns: &[u8],
    ) {
        const BLOCK: usize = 128;
        let to_move = &mut self.to_move[offset..];
        let black_boards = &mut self.black_board[offset..][..to_move.len()];
        let white_boards = &mut self.white_board[offset..][..to_move.len()];
        let (mut sides, mut blacks, mut whites) = ([None; BLOCK], [0; BLOCK], [0; BLOCK]);
        for (first, rows) in (0..).step_by(BLOCK).zip(first_rows.chunks(BLOCK)) {
            // Apart from the scattering, this loop is vectorised.
            for (at, (board, &last_turn)) in
                (0..BLOCK).zip(boards.boards_from(first).zip(&last_turns[first..]))
            {
                sides[at] = (turn < last_turn).then_some(board.to_move());
                blacks[at] = board.discs(Side::Black).0;
                whites[at] = board.discs(Side::White).0;
            }
            for (at, &row) in (0..BLOCK).zip(rows) {
                to_move[row] = sides[at];
                black_boards[row] = blacks[at];
                white_boards[row] = whites[at];
            }
        }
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
        let black_discs = &mut black_discs[earlier..];
        let white_discs = &mut white_discs[earlier..];
        for ((black, white), end) in
            black_discs.iter_mut().zip(&mut *white_discs).zip(batch.ends().boards_from(0))
        {
            *black = end.discs(Side::Black).len() as u8;
            *white = end.discs(Side::White).len() as u8;
        }

        // Every game is written at full length, and the next overwrites what it did not use.
        let mut end = moves.len();
        moves.resize(end + batch.len() * (LENGTH_BYTES + MAX_TURNS) + SPARE_BYTES, 0);
        let room = moves.as_mut_slice();
        let recorded = batch.recorded_moves();
        for (game, (black, white)) in black_discs.iter().zip(&*white_discs).enumerate() {
            let turns = black + white - 4;
            let entry = &mut room[end..][..LENGTH_BYTES + MAX_TURNS + SPARE_BYTES];
            let (length, squares) = entry.split_at_mut(LENGTH_BYTES);
            length.copy_from_slice(&u32::from(turns).to_le_bytes());
            for (squares, words) in squares.as_chunks_mut().0.iter_mut().zip(&recorded) {
                *squares = words[game].to_le_bytes();
            }
            end += LENGTH_BYTES + usize::from(turns);
        }
        moves.truncate(end);
    }

    /// The batch's games are already in the columns, after `earlier` others.
    ///
    /// Every game is written as if it had all its samples, in an order in which the true ones come last.
    #[inline(always)]
    fn append_samples(&mut self, batch: &Lockstep, earlier: usize, every: u8) {
        let turns: Vec<u8> = (every..=MAX_TURNS as u8).step_by(every.into()).collect();
        let discs = self.games.black_discs[earlier..].iter().zip(&self.games.white_discs[earlier..]);
        let last_turns: Vec<u8> = discs.clone().map(|(black, white)| black + white - 4).collect();
        let last_scores: Vec<i8> = discs.map(|(&black, &white)| black as i8 - white as i8).collect();

        let counts: [u8; MAX_TURNS + 1] = std::array::from_fn(|last_turn| last_turn as u8 / every);
        let mut end = self.samples.game.len();
        let mut first_rows = vec![0; batch.len()];
        for (first_row, &last_turn) in first_rows.iter_mut().zip(&last_turns) {
            *first_row = end;
            end += usize::from(counts[usize::from(last_turn)]);
        }

        self.samples.resize(end + turns.len() + RUN);
        for (run, turns) in turns.chunks(RUN).enumerate().rev() {
            self.samples.number_rows(run * RUN, &first_rows, earlier as u32, turns, &last_scores);
        }
        for (index, (snapshot, &turn)) in batch.samples().iter().zip(&turns).enumerate().rev() {
            self.samples.place_boards(index, &first_rows, snapshot, turn, &last_turns);
        }
        self.samples.resize(end);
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
