//! Plays a batch of games to their end together, on bit-sliced boards.
//!
//! Every game places one disc a step. One that must pass does so within the step, so games from the
//! standard start are all at the same turn, and are recorded a whole block at a time.

use super::sliced::{
    self, Planes, SlicedBoards, SlicedRuns, block_len, games_per_block, planes_to_words, words_to_planes,
};
use super::{Board, MAX_TURNS};
use crate::base::error::Result;
use crate::base::random::Stream;
use crate::base::simd::{Lanes, Simd, WIDEST, Words, with_vectors};
use crate::rules::game::{Game, Side};

/// The games in a block at the widest level. A batch of a multiple of this wastes no bits.
pub const WIDEST_BLOCK: usize = 64 * WIDEST;

/// A move is recorded as a byte.
const MOVES_PER_WORD: usize = 8;

/// The position of each game of a batch.
#[derive(Default)]
pub struct Snapshot {
    pub mover: Words,
    pub waiter: Words,
    pub to_move: Vec<Side>,
}

impl Snapshot {
    #[inline(always)]
    pub fn board(&self, game: usize) -> Board {
        Board::from_mover(self.mover[game], self.waiter[game], self.to_move[game])
    }

    /// The boards from one game on, if it has so many.
    #[inline(always)]
    pub fn boards_from(&self, game: usize) -> impl Iterator<Item = Board> {
        let first = game.min(self.to_move.len());
        let discs = self.mover[first..].iter().zip(&self.waiter[first..]);
        let games = discs.zip(&self.to_move[first..]);
        games.map(|((&mover, &waiter), &side)| Board::from_mover(mover, waiter, side))
    }

    #[inline(always)]
    fn take<V: Lanes>(&mut self, blocks: &[GameBlock<V>], to_move: &[Side]) {
        self.mover.reset(to_move.len());
        self.waiter.reset(to_move.len());
        to_move.clone_into(&mut self.to_move);
        for block in blocks {
            planes_to_words(&block.boards.mover, &mut self.mover[block.first_game..]);
            planes_to_words(&block.boards.waiter, &mut self.waiter[block.first_game..]);
        }
    }
}

/// The moment of a step at which moves are chosen.
pub struct Choice<'a> {
    pub boards: &'a Snapshot,
    /// Each game's legal moves, to be narrowed to those wanted. One of what remains is picked at
    /// random. Only a game that is over has none.
    pub moves: &'a mut [u64],
    /// The state of each game's [`Stream`].
    pub streams: &'a mut [u64],
    /// The games whose other side has just passed, or found that the game is over.
    pub passed: &'a [usize],
}

/// What narrows the moves at each step.
pub type Choose<'a> = &'a mut dyn FnMut(Choice) -> Result<()>;

/// The games that share a vector.
struct GameBlock<V> {
    first_game: usize,
    boards: SlicedBoards<V>,
    runs: SlicedRuns<V>,
    moves: Planes<V>,
    /// The square indexes of the last few moves, as the bytes of one word a game.
    recent_moves: Planes<V>,
    /// The games that are not known to be over.
    unfinished: V,
}

impl<V: Lanes> GameBlock<V> {
    /// Finds the legal moves, after a pass where there are none, and lists the games that passed.
    #[inline(always)]
    fn find_moves(&mut self, passed: &mut Vec<usize>) {
        self.runs.find(&self.boards, &mut self.moves);
        let stuck = self.unfinished & !sliced::any_square(&self.moves);
        if !stuck.all_zero() {
            self.boards.pass(stuck);
            self.runs.find(&self.boards, &mut self.moves);
            self.unfinished = sliced::any_square(&self.moves);
            sliced::for_each_game(stuck, |game| passed.push(self.first_game + game));
        }
    }
}

/// A batch of games. Its memory serves one batch after another.
#[derive(Default)]
pub struct Lockstep {
    len: usize,
    /// Before play the starts, and after it the ends. Empty boards fill the last block.
    boards: Snapshot,
    to_move: Vec<Side>,
    streams: Words,
    moves: Words,
    passed: Vec<usize>,
    recorded_moves: [Words; MAX_TURNS.div_ceil(MOVES_PER_WORD)],
    samples: Vec<Snapshot>,
}

impl Lockstep {
    /// Sets up a batch of `len` games, each with the board and the random stream that `start_of` gives.
    #[inline(always)]
    pub fn set_up(&mut self, len: usize, start_of: impl Fn(usize) -> (Board, Stream)) {
        self.len = len;
        let padded = self.len.next_multiple_of(WIDEST_BLOCK);
        self.boards.mover.reset(padded);
        self.boards.waiter.reset(padded);
        self.streams.reset(padded);
        self.to_move.resize(padded, Side::Black);

        let mover = &mut self.boards.mover[..padded];
        let waiter = &mut self.boards.waiter[..padded];
        let streams = &mut self.streams[..padded];
        let to_move = &mut self.to_move[..padded];
        for game in 0..len {
            let (start, stream) = start_of(game);
            mover[game] = start.mover;
            waiter[game] = start.waiter;
            streams[game] = stream.0;
            to_move[game] = start.to_move();
        }
        mover[self.len..].fill(0);
        waiter[self.len..].fill(0);
    }

    /// Plays the batch to its end, at random unless `choose` is given. Every move and every pass draws
    /// one number from its game's stream.
    ///
    /// With `sample_every`, it records the moves, and the boards after every that many of them.
    pub fn play(&mut self, simd: Simd, sample_every: Option<u8>, choose: Option<Choose>) -> Result<()> {
        // A wide block costs more than a narrow one, however few games it holds.
        let simd = if self.len <= games_per_block(Simd::PORTABLE) { Simd::PORTABLE } else { simd };
        with_vectors!(simd, |lanes| self.run(lanes, sample_every.map(usize::from), choose))
    }

    #[inline(always)]
    fn run<V: Lanes>(
        &mut self,
        lanes: V,
        sample_every: Option<usize>,
        mut choose: Option<Choose>,
    ) -> Result<()> {
        let mut blocks = self.slice(lanes);
        for step in 0..=MAX_TURNS {
            self.passed.clear();
            // After the last possible move there is nothing to look for.
            let mut is_over = true;
            if step < MAX_TURNS {
                for block in &mut blocks {
                    block.find_moves(&mut self.passed);
                    is_over &= block.unfinished.all_zero();
                }
                self.note_passes();
            }
            if let Some(every) = sample_every {
                self.record(&blocks, step, every, is_over);
            }
            if is_over {
                break;
            }
            if let Some(choose) = &mut choose {
                self.narrow_moves(&mut blocks, choose)?;
            }
            for block in &mut blocks {
                let square = sliced::pick(&mut block.moves, &mut self.streams[block.first_game..]);
                block.recent_moves[step % MOVES_PER_WORD * 8..][..square.len()].copy_from_slice(&square);
                block.runs.play(&mut block.boards, &mut block.moves);
            }
            for side in &mut self.to_move {
                *side = side.opponent();
            }
        }
        self.boards.take(&blocks, &self.to_move);
        Ok(())
    }

    #[inline(always)]
    fn slice<V: Lanes>(&self, lanes: V) -> Vec<GameBlock<V>> {
        let mut blocks = Vec::with_capacity(self.len.div_ceil(block_len::<V>()));
        for first_game in (0..self.len).step_by(block_len::<V>()) {
            let mut boards = SlicedBoards::empty(lanes);
            boards.load(&self.boards.mover[first_game..], &self.boards.waiter[first_game..]);
            // The empty boards that fill the last block are finished from the start.
            let unfinished = sliced::any_square(&boards.mover) | sliced::any_square(&boards.waiter);
            blocks.push(GameBlock {
                first_game,
                boards,
                runs: SlicedRuns::new(lanes),
                moves: [lanes.splat(0); 64],
                recent_moves: [lanes.splat(0); 64],
                unfinished,
            });
        }
        blocks
    }

    fn note_passes(&mut self) {
        for &game in &self.passed {
            debug_assert!(game < self.len, "an empty board passed");
            self.to_move[game] = self.to_move[game].opponent();
            let mut stream = Stream(self.streams[game]);
            stream.draw();
            self.streams[game] = stream.0;
        }
    }

    /// Stores what is due after `step` moves.
    #[inline(always)]
    fn record<V: Lanes>(&mut self, blocks: &[GameBlock<V>], step: usize, every: usize, is_over: bool) {
        if step == 0 {
            return;
        }
        if step.is_multiple_of(MOVES_PER_WORD) || is_over {
            let words = &mut self.recorded_moves[(step - 1) / MOVES_PER_WORD];
            words.reset(self.to_move.len());
            for block in blocks {
                planes_to_words(&block.recent_moves, &mut words[block.first_game..]);
            }
        }
        // `moves` reads every word of a game, whatever its length.
        if is_over {
            for unreached in &mut self.recorded_moves[step.div_ceil(MOVES_PER_WORD)..] {
                unreached.reset(self.to_move.len());
            }
        }
        if step.is_multiple_of(every) {
            if self.samples.len() < step / every {
                self.samples.push(Snapshot::default());
            }
            self.samples[step / every - 1].take(blocks, &self.to_move);
        }
    }

    /// Shows the games to `choose` as bitboards, and slices the moves that it leaves.
    #[inline(always)]
    fn narrow_moves<V: Lanes>(&mut self, blocks: &mut [GameBlock<V>], choose: &mut Choose) -> Result<()> {
        self.boards.take(blocks, &self.to_move);
        self.moves.reset(self.to_move.len());
        for block in blocks.iter() {
            planes_to_words(&block.moves, &mut self.moves[block.first_game..]);
        }
        choose(Choice {
            boards: &self.boards,
            moves: &mut self.moves[..self.len],
            streams: &mut self.streams[..self.len],
            passed: &self.passed,
        })?;
        for block in blocks {
            words_to_planes(&self.moves[block.first_game..], &mut block.moves);
        }
        Ok(())
    }

    /// The number of games.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Each game's final lead for Black.
    #[inline(always)]
    pub fn black_leads(&self, leads: &mut [i32]) {
        let ends = self.boards.mover.iter().zip(self.boards.waiter.iter()).zip(&self.boards.to_move);
        for (lead, ((&mover, &waiter), side)) in leads[..self.len].iter_mut().zip(ends) {
            *lead = side.sign() * (mover.count_ones() as i32 - waiter.count_ones() as i32);
        }
    }

    /// The final positions. Their side to move is arbitrary.
    pub fn ends(&self) -> &Snapshot {
        &self.boards
    }

    /// The recorded positions, after any forced pass. Those past a game's end are arbitrary.
    pub fn samples(&self) -> &[Snapshot] {
        &self.samples
    }

    /// For each eight moves, a word for each game: their square indexes, lowest byte first.
    #[inline(always)]
    pub fn recorded_moves(&self) -> [&[u64]; MAX_TURNS.div_ceil(MOVES_PER_WORD)] {
        self.recorded_moves.each_ref().map(|words| &words[..self.len])
    }

    /// The square indexes of a game's recorded moves. Those past its end are arbitrary.
    #[inline(always)]
    pub fn moves(&self, game: usize) -> [u8; MAX_TURNS] {
        let mut moves = [0; MAX_TURNS];
        for (bytes, words) in moves.chunks_mut(MOVES_PER_WORD).zip(&self.recorded_moves) {
            bytes.copy_from_slice(&words[game].to_le_bytes()[..bytes.len()]);
        }
        moves
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::game::Next;
    use crate::rules::othello::naive::{NaiveBoard, scattered_boards};

    /// Each move's square index, and the board after it and any forced pass.
    fn naive_game(start: Board, mut stream: Stream) -> Vec<(u8, NaiveBoard)> {
        let mut board = NaiveBoard::from(start);
        let mut game: Vec<(u8, NaiveBoard)> = Vec::new();
        while !matches!(board.next(), Next::Over { .. }) {
            if let Some(square) = stream.pick(board.moves().into_iter()) {
                board = board.place(square);
                game.push((square.index(), board));
            } else {
                board = board.pass();
                if let Some((_, last)) = game.last_mut() {
                    *last = board;
                }
            }
        }
        game
    }

    #[test]
    fn random_games_from_any_board_match_the_naive_board() {
        let starts = scattered_boards(700);
        let games: Vec<_> = (0..).zip(starts).map(|(game, start)| (start, Stream::for_test(game))).collect();
        let expected: Vec<_> = games.iter().map(|&(start, stream)| naive_game(start, stream)).collect();
        for simd in Simd::available() {
            let mut batch = Lockstep::default();
            for len in [1, 700, 129] {
                batch.set_up(len, |game| games[game]);
                batch.play(simd, Some(1), None).unwrap();
                for (game, expected) in expected[..len].iter().enumerate() {
                    for (step, &(square, board)) in expected.iter().enumerate() {
                        assert_eq!(batch.moves(game)[step], square, "{simd}");
                        let sample = NaiveBoard::from(batch.samples()[step].board(game));
                        if step + 1 < expected.len() {
                            assert_eq!(sample, board, "{simd}");
                        } else {
                            assert_eq!(sample.cells, board.cells, "{simd}");
                            assert_eq!(
                                NaiveBoard::from(batch.ends().board(game)).cells,
                                board.cells,
                                "{simd}"
                            );
                        }
                    }
                }
            }
        }
    }
}
