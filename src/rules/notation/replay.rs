//! Plays written moves, and says which of them is wrong.

use std::fmt::Display;

use super::moves::{are_square_numbers, is_pass, number_words, tokens, whole_number};
use crate::base::error::{Error, Result, quoted};
use crate::rules::game::{Next, Rules, Square};

/// A game being read move by move. A pass may be written or left out, but only where it is forced.
#[derive(Clone)]
pub struct Replay<G> {
    start: G,
    /// A forced pass stays pending, as the transcript may write it next.
    pending: G,
    pub moves: Vec<Square>,
}

impl<G: Rules> Replay<G> {
    pub fn new(start: G) -> Self {
        Self { start, pending: start, moves: Vec::with_capacity(start.empties().len()) }
    }

    /// As much of a transcript as is legal.
    pub fn legal_part(start: G, transcript: &str) -> Self {
        let mut replay = Self::new(start);
        let _ = replay.extend(transcript);
        replay
    }

    pub fn start(&self) -> G {
        self.start
    }

    /// The position so far, with any forced pass made.
    pub fn position(&self) -> G {
        self.pending.after_forced_pass()
    }

    /// The position so far, in which the side to move may have to pass.
    pub fn pending(&self) -> G {
        self.pending
    }

    /// The position that the record stands for. A board with no moves keeps its side to move.
    pub fn last(&self) -> G {
        if self.moves.is_empty() { self.pending } else { self.position() }
    }

    pub fn is_over(&self) -> bool {
        matches!(self.pending.next(), Next::Over { .. })
    }

    /// Plays all of a transcript, in either spelling.
    pub fn extend(&mut self, transcript: &str) -> Result<()> {
        if are_square_numbers(transcript) {
            self.extend_numbered(transcript)
        } else {
            self.extend_named(transcript)
        }
    }

    /// Plays named moves, among which a number can only be a move number.
    pub fn extend_named(&mut self, transcript: &str) -> Result<()> {
        tokens(transcript).try_for_each(|token| self.push(token))
    }

    /// Squares count from 0, row by row. The number after the last square is a pass.
    fn extend_numbered(&mut self, transcript: &str) -> Result<()> {
        let size = i64::from(self.start.size());
        let pass = size * size;
        let mut words = number_words(transcript);
        while let Some(word) = words.next() {
            match whole_number(word) {
                Some(number) if number == pass => self.pass()?,
                Some(number) if (0..pass).contains(&number) => {
                    let index = 8 * (number / size) + number % size;
                    self.place(Square::new(index as u8).expect("it is on the board")).map_err(|cause| {
                        Error::invalid(format!("{cause} (square {number}, where a1 is 0)"))
                    })?;
                }
                // Arrays pad a short game with a negative number.
                Some(..0) if words.all(|later| later == word) => break,
                _ => {
                    let cause = format!("{} is not a square number from 0 to {}", quoted(word), pass - 1);
                    return Err(self.fault(cause));
                }
            }
        }
        Ok(())
    }

    /// Plays one named square or pass.
    pub fn push(&mut self, token: &str) -> Result<()> {
        match token.parse() {
            Ok(square) => self.place(square),
            Err(_) if is_pass(token) => self.pass(),
            Err(cause) => Err(self.fault(cause)),
        }
    }

    fn pass(&mut self) -> Result<()> {
        if let Next::Moves(_) = self.pending.next() {
            let side = self.pending.to_move().name();
            return Err(self.fault(format_args!("{side} has a move, so cannot pass")));
        }
        self.pending = self.pending.pass();
        Ok(())
    }

    pub fn place(&mut self, square: Square) -> Result<()> {
        let mut position = self.pending;
        if !position.legal_moves().contains(square) {
            if position.turn() == 0 && position.pass().legal_moves().contains(square) {
                return Err(self.fault(format_args!(
                    "{square} is a first move of the mirrored start; ours has White on the a1 diagonal"
                )));
            }
            // The move is legal only if the mover had to pass first.
            position.play(square).map_err(|cause| self.fault(cause))?;
            position = position.pass();
        }
        self.pending = position.place(square);
        self.moves.push(square);
        Ok(())
    }

    /// An error about the move that comes next.
    pub fn fault(&self, cause: impl Display) -> Error {
        Error::invalid(format!("move {}: {cause}", self.moves.len() + 1))
    }
}
