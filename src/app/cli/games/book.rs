//! `book`.

use std::path::PathBuf;

use serde_json::json;

use super::OnAnyGame;
use crate::app::cli::Context;
use crate::base::error::Result;
use crate::base::error::shown;
use crate::base::files::{OutputFile, Stored};
use crate::play::any_game::Book;
use crate::report::counted;
use crate::rules::game::Rules;

#[derive(clap::Args)]
pub struct MakeBook {
    /// The book's file
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Answer every opening of this many plies
    #[arg(long, default_value_t = 4, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=64))]
    plies: u8,
}

impl OnAnyGame for MakeBook {
    fn run<G: Rules>(&self, context: &Context, start: G) -> Result<()> {
        let conflict = |book: &Book| {
            let (rules, plies) = (book.rules(), book.plies());
            (rules != start.name() || plies != self.plies)
                .then(|| format!("holds another book, of {plies} plies of {rules}"))
        };
        let book = match Book::resume(&self.out, context.force, conflict)? {
            Some(book) => book,
            None => {
                let file = OutputFile::create(&self.out, true)?;
                let book = Book::compute(start, self.plies, &context.control)?;
                file.finish_with(&book.to_file_bytes())?;
                book
            }
        };
        let json =
            json!({ "positions": book.positions(), "plies": self.plies, "file": self.out.to_string_lossy() });
        context.console.result(
            &json,
            &format!("{} in {}\n", counted(book.positions() as u64, "position"), shown(&self.out)),
        )
    }
}
