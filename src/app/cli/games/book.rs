//! `book`.

use std::path::PathBuf;

use serde_json::json;

use super::OnAnyGame;
use crate::app::cli::Context;
use crate::app::cli::data::shown;
use crate::base::error::Result;
use crate::base::files::{self, OutputFile};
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
        let book = match files::resume(&self.out, &Book::FORMAT, context.force, conflict)? {
            Some(book) => book,
            None => {
                let file = OutputFile::create(&self.out, true)?;
                let book = Book::compute(start, self.plies, &context.console)?;
                file.finish_with(&Book::FORMAT.encode(&book))?;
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
