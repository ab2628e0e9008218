//! Computing a book with the exact solver.

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;
use serde::Serialize;

use super::Book;
use crate::base::control::Control;
use crate::base::error::{Error, Result, message};
use crate::base::files::{OutputFile, Stored};
use crate::base::workload::Workload;
use crate::play::search::any_game::{GameSolver, Scoring, check_solvable};
use crate::rules::game::{Rules, Side, until_cancelled};

const MAX_POSITIONS: usize = 1_000_000;

/// The result of the `book` command.
#[derive(Serialize)]
pub struct BookSummary {
    pub positions: usize,
    pub plies: u8,
    pub file: String,
}

/// Computes a book into `out`, unless that holds it already.
pub fn make_book<G: Rules>(
    start: G,
    plies: u8,
    out: &Path,
    force: bool,
    control: &Control,
) -> Result<BookSummary> {
    check_solvable(&start).map_err(|cause| Error::invalid(format!("a book needs exact replies: {cause}")))?;
    let workload = Workload {
        subject: "this book",
        cpu_seconds: seconds_to_compute(start, plies),
        advice: message!("lower {}", "plies"),
    };
    workload.refuse_years()?;

    let conflict = |book: &Book| {
        let is_other = book.rules != start.name() || book.plies != plies;
        is_other.then(|| format!("holds another book, of {} plies of {}", book.plies, book.rules).into())
    };
    let book = match Book::resume(out, force, conflict)? {
        Some(book) => book,
        None => {
            let file = OutputFile::create(out, true)?;
            workload.announce_hours(control);
            let book = Book::compute(start, plies, control)?;
            file.finish_with(&book.to_file_bytes())?;
            book
        }
    };
    Ok(BookSummary { positions: book.replies.len(), plies, file: out.to_string_lossy().into_owned() })
}

/// A rough estimate, which takes the positions along one line to be typical of their plies.
fn seconds_to_compute<G: Rules>(start: G, plies: u8) -> f64 {
    const SYMMETRIES: f64 = 8.0;
    let mut position = start;
    // The positions in which the side to move needs a reply, and those in which it is the opponent.
    let mut to_answer = 1.0 / SYMMETRIES;
    let mut to_expand = 1.0 / SYMMETRIES;
    let mut seconds = 0.0;
    for _ in 0..plies {
        let mut moves = position.legal_moves();
        seconds += f64::min(to_answer, MAX_POSITIONS as f64) * position.seconds_to_solve();
        to_expand *= moves.len() as f64;
        std::mem::swap(&mut to_answer, &mut to_expand);
        let Some(square) = moves.nth(moves.len() / 2) else { break };
        position = position.place(square).after_forced_pass();
    }
    seconds
}

impl Book {
    fn compute<G: Rules>(start: G, plies: u8, control: &Control) -> Result<Self> {
        let mut book = Self { rules: start.name(), plies, replies: BTreeMap::new() };
        for side in [Side::Black, Side::White] {
            let mut layer = vec![start];
            for ply in 1..=plies {
                let (ours, theirs): (Vec<G>, Vec<G>) =
                    layer.iter().copied().partition(|position| position.to_move() == side);
                control.start(&format!("Ply {ply}, {}", side.name()), ours.len() as u64);
                let answered = book.add_replies(&ours, control)?;
                if ply < plies {
                    let every_move =
                        |&position: &G| position.legal_moves().map(move |square| position.place(square));
                    layer =
                        book.distinct(answered.into_iter().chain(theirs.iter().flat_map(every_move)), side)?;
                }
            }
        }
        Ok(book)
    }

    /// Gives the positions that the replies lead to.
    fn add_replies<G: Rules>(&mut self, positions: &[G], control: &Control) -> Result<Vec<G>> {
        let solve = |solver: &mut GameSolver<G>, position: &G| {
            let solution = until_cancelled(control, |stop| solver.solve(position, stop));
            control.advance(1);
            solution
        };
        let solutions: Vec<_> = positions
            .par_iter()
            .map_init(|| GameSolver::new(Scoring::Exact), solve)
            .collect::<Result<_>>()?;
        let mut answered = Vec::new();
        for (position, solution) in positions.iter().zip(solutions) {
            if let Some(reply) = solution.best {
                let after = position.place(reply);
                self.replies.insert(position.key(), after.key());
                answered.push(after);
            }
        }
        Ok(answered)
    }

    /// One of each set of symmetric positions, if the book has room for them.
    fn distinct<G: Rules>(&self, positions: impl Iterator<Item = G>, side: Side) -> Result<Vec<G>> {
        let mut distinct = BTreeMap::new();
        for position in positions {
            let position = position.after_forced_pass();
            distinct.insert((position.key(), position.to_move() == side), position);
            if self.replies.len() + distinct.len() > MAX_POSITIONS {
                return Err(Error::Invalid(message!(
                    "a book holds at most {MAX_POSITIONS} positions; lower {}",
                    "plies"
                )));
            }
        }
        Ok(distinct.into_values().collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::game::NEVER;
    use crate::rules::othello::SmallBoard;
    use crate::rules::small::knights::Knights;

    /// Follows the book as `side` against every move of the other side.
    fn assert_answers<G: Rules>(book: &Book, position: G, side: Side, plies: u8, solver: &mut GameSolver<G>) {
        if plies == 0 || position.legal_moves().is_empty() {
            return;
        }
        let ours = position.to_move() == side;
        for square in if ours { book.replies(&position).unwrap() } else { position.legal_moves() } {
            let reached = -solver.value(&position.place(square), NEVER).unwrap();
            assert!(!ours || Some(reached) == solver.value(&position, NEVER));
            assert_answers(book, position.play(square).unwrap(), side, plies - 1, solver);
        }
    }

    #[test]
    fn a_book_answers_every_opening_exactly_as_either_colour() {
        fn check<G: Rules>(start: G, plies: u8) {
            let book = Book::compute(start, plies, &Control::default()).unwrap();
            for side in [Side::Black, Side::White] {
                assert_answers(&book, start, side, plies, &mut GameSolver::new(Scoring::Exact));
            }
        }
        check(Knights::start(5), 4);
        check(SmallBoard::start(4), 12);
    }
}
