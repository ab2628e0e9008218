//! Plays written moves, and says which of them is wrong.

use std::fmt::Display;

use super::moves::{Numbering, are_square_numbers, is_pass, number_words, tokens, whole_number};
use crate::base::error::{Error, Result, quoted};
use crate::rules::game::{Next, Rules, Square};

/// A game being read move by move. A pass may be written or left out, but only where it is forced.
#[derive(Clone)]
pub struct Replay<G> {
    start: G,
    /// A forced pass stays pending, as the transcript may write it next.
    pending: G,
    numbering: Numbering,
    pub moves: Vec<Square>,
}

impl<G: Rules> Replay<G> {
    pub fn new(start: G) -> Self {
        Self::numbered(start, Numbering::FromZero)
    }

    pub(super) fn numbered(start: G, numbering: Numbering) -> Self {
        Self { start, pending: start, numbering, moves: Vec::with_capacity(start.empties().len()) }
    }

    /// The game after as much of a transcript as is legal.
    pub fn legal_part(mut self, transcript: &str) -> Self {
        let _ = self.extend(transcript);
        self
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

    fn extend_numbered(&mut self, transcript: &str) -> Result<()> {
        let size = i64::from(self.start.size());
        let pass = size * size;
        let is_ours = self.numbering == Numbering::FromZero;
        let mut words = number_words(transcript);
        while let Some(word) = words.next() {
            let written = whole_number(word);
            // Arrays pad a short game with a negative number, with NaN, or with 0 where that is no move.
            let is_padding =
                word == "nan" || written.is_some_and(|n| n < 0 || n == 0 && (!is_ours || self.is_over()));
            match written.map(|number| self.numbering.ours(number)) {
                _ if is_padding && words.all(|later| later == word) => break,
                number if number == Some(pass) || is_pass(word) => self.pass()?,
                Some(number) if (0..pass).contains(&number) => {
                    let square =
                        Square::new((8 * (number / size) + number % size) as u8).expect("it is on the board");
                    let origin = if is_ours { ", where a1 is 0" } else { "" };
                    self.place(square)
                        .map_err(|cause| Error::invalid(format!("{cause} (square {word}{origin})")))?;
                }
                _ => {
                    let range = if is_ours { format!(" from 0 to {}", pass - 1) } else { String::new() };
                    return Err(self.fault(format_args!("{} is not a square number{range}", quoted(word))));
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
