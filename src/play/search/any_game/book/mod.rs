//! An opening book: an exact reply, as either colour, to all that an opponent can play in the
//! first plies, up to symmetry.

mod making;

use std::collections::BTreeMap;

pub use making::make_book;
use serde::{Deserialize, Serialize};

use crate::base::files::{FileFormat, Stored, to_postcard};
use crate::rules::game::{Key, Rules, Squares};

#[derive(Debug, PartialEq)]
pub struct Book {
    rules: String,
    plies: u8,
    /// Each position, and the one that its reply leads to. No move then needs to be turned round.
    replies: BTreeMap<Key, Key>,
}

/// Frozen: the body of a version 1 file.
#[derive(Serialize, Deserialize)]
struct BookV1 {
    rules: String,
    plies: u8,
    replies: BTreeMap<[u64; 2], [u64; 2]>,
}

impl Stored for Book {
    const FORMAT: FileFormat = FileFormat { name: "selfplay book", version: 1 };

    fn encode(&self) -> Vec<u8> {
        to_postcard(&BookV1 { rules: self.rules.clone(), plies: self.plies, replies: self.replies.clone() })
    }

    fn decode(_version: u32, body: &[u8]) -> Option<Self> {
        let BookV1 { rules, plies, replies } = postcard::from_bytes(body).ok()?;
        Some(Self { rules, plies, replies })
    }
}

impl Book {
    pub fn rules(&self) -> &str {
        &self.rules
    }

    /// The stored reply and its mirror images, if the position is in the book.
    pub fn replies<G: Rules>(&self, position: &G) -> Option<Squares> {
        let wanted = self.replies.get(&position.key())?;
        let moves: Squares =
            position.legal_moves().filter(|&square| position.place(square).key() == *wanted).collect();
        (!moves.is_empty()).then_some(moves)
    }
}
