//! An opening book: an exact reply to every position of the first plies, up to symmetry.

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Scoring, Solver, check_solvable};
use crate::error::{Error, Result};
use crate::files::Format;
use crate::game::{Key, Rules, Squares};
use crate::progress::Progress;

const MAX_POSITIONS: usize = 1_000_000;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Book {
    rules: String,
    plies: u8,
    /// Each position, and the one that its reply leads to. No move then needs to be turned round.
    replies: BTreeMap<Key, Key>,
}

impl Book {
    pub const FORMAT: Format = Format { name: "selfplay book", version: 1 };

    pub fn compute<G: Rules>(start: G, plies: u8, progress: &dyn Progress) -> Result<Self> {
        check_solvable(&start)
            .map_err(|cause| Error::Invalid(format!("a book needs exact replies: {cause}")))?;
        let (mut positions, mut layer) = (Vec::new(), BTreeMap::from([(start.key(), start)]));
        for ply in 1..=plies {
            layer.retain(|_, position| position.legal_moves().0 != 0);
            positions.extend(layer.values().copied());
            let mut next = BTreeMap::new();
            for position in layer.values().filter(|_| ply < plies) {
                next.extend(
                    position
                        .legal_moves()
                        .map(|square| position.place(square).after_forced_pass())
                        .map(|child| (child.key(), child)),
                );
                if positions.len() + next.len() > MAX_POSITIONS {
                    return Err(Error::Invalid(format!(
                        "a book holds at most {MAX_POSITIONS} positions; lower --plies"
                    )));
                }
            }
            layer = next;
        }
        progress.start("Solving", positions.len() as u64);
        let reply = |solver: &mut Solver<G>, position: &G| {
            let best = solver.solve(position).best;
            progress.advance(1);
            best.map(|square| (position.key(), position.place(square).key()))
        };
        // The later positions come first, as the earlier ones lead to them.
        let replies =
            positions.iter().rev().par_bridge().map_init(|| Solver::new(Scoring::Exact), reply).flatten();
        Ok(Self { rules: start.name(), plies, replies: replies.collect() })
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
