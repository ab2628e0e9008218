//! An opening book: an exact reply, as either colour, to all that an opponent can play in the
//! first plies, up to symmetry.

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Scoring, Solver, check_solvable};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::files::{Format, Stored};
use crate::rules::game::{Key, Rules, Side, Squares};

const MAX_POSITIONS: usize = 1_000_000;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Book {
    rules: String,
    plies: u8,
    /// Each position, and the one that its reply leads to. No move then needs to be turned round.
    replies: BTreeMap<Key, Key>,
}

impl Stored for Book {
    const FORMAT: Format = Format { name: "selfplay book", version: 1 };

    fn encode(&self) -> Vec<u8> {
        crate::base::files::to_postcard(self)
    }

    fn decode(_version: u32, body: &[u8]) -> Option<Self> {
        postcard::from_bytes(body).ok()
    }
}

impl Book {
    pub fn compute<G: Rules>(start: G, plies: u8, control: &Control) -> Result<Self> {
        check_solvable(&start)
            .map_err(|cause| Error::Invalid(format!("a book needs exact replies: {cause}")))?;
        let mut book = Self { rules: start.name(), plies, replies: BTreeMap::new() };
        for side in [Side::Black, Side::White] {
            let mut layer = vec![start];
            for ply in 1..=plies {
                let (ours, theirs): (Vec<G>, Vec<G>) =
                    layer.into_iter().partition(|position| position.to_move() == side);
                control.start(&format!("Ply {ply}, {}", side.name()), ours.len() as u64);
                let reply = |solver: &mut Solver<G>, position: &G| {
                    let best = solver.solve(position).best;
                    control.advance(1);
                    best.map(|square| (position.key(), position.place(square)))
                };
                let replies: Vec<(Key, G)> =
                    ours.par_iter().map_init(|| Solver::new(Scoring::Exact), reply).flatten().collect();
                book.replies.extend(replies.iter().map(|(key, after)| (*key, after.key())));

                let answers = theirs
                    .iter()
                    .flat_map(|position| position.legal_moves().map(|square| position.place(square)));
                let mut next = BTreeMap::new();
                for position in
                    replies.into_iter().map(|(_, after)| after).chain(answers).filter(|_| ply < plies)
                {
                    let position = position.after_forced_pass();
                    next.insert((position.key(), position.to_move() == side), position);
                    if book.replies.len() + next.len() > MAX_POSITIONS {
                        return Err(Error::Invalid(format!(
                            "a book holds at most {MAX_POSITIONS} positions; lower --plies"
                        )));
                    }
                }
                layer = next.into_values().collect();
            }
        }
        Ok(book)
    }

    /// The book, and the checksum of its file.
    pub fn load(path: &Path) -> Result<(Self, String)> {
        Self::FORMAT.load(path)
    }

    pub fn rules(&self) -> &str {
        &self.rules
    }

    pub fn plies(&self) -> u8 {
        self.plies
    }

    pub fn positions(&self) -> usize {
        self.replies.len()
    }

    /// The stored reply and its mirror images, if the position is in the book.
    pub fn replies<G: Rules>(&self, position: &G) -> Option<Squares> {
        let wanted = self.replies.get(&position.key())?;
        let moves: Squares =
            position.legal_moves().filter(|&square| position.place(square).key() == *wanted).collect();
        (moves.0 != 0).then_some(moves)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::knights::Knights;
    use crate::rules::othello::SmallBoard;

    /// Follows the book as `side` against every move of the other side.
    fn assert_answers<G: Rules>(book: &Book, position: G, side: Side, plies: u8, solver: &mut Solver<G>) {
        if plies == 0 || position.legal_moves().0 == 0 {
            return;
        }
        let ours = position.to_move() == side;
        for square in if ours { book.replies(&position).unwrap() } else { position.legal_moves() } {
            assert!(!ours || -solver.value(&position.place(square)) == solver.value(&position));
            assert_answers(book, position.play(square).unwrap(), side, plies - 1, solver);
        }
    }

    #[test]
    fn a_book_answers_every_opening_exactly_as_either_colour() {
        fn check<G: Rules>(start: G, plies: u8) {
            let book = Book::compute(start, plies, &crate::Control::default()).unwrap();
            for side in [Side::Black, Side::White] {
                assert_answers(&book, start, side, plies, &mut Solver::new(Scoring::Exact));
            }
        }
        check(Knights::start(5), 4);
        check(SmallBoard::start(4), 12);
    }
}
