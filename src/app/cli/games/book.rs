//! `book`.

use std::path::PathBuf;

use super::OnAnyGame;
use crate::app::cli::Context;
use crate::app::cli::task::Answer;
use crate::base::error::{Result, shown};
use crate::play::search::any_game::make_book;
use crate::report::draw::counted;
use crate::rules::game::Rules;

#[derive(clap::Args)]
pub struct BookArgs {
    /// The book's file
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Answer every opening of this many plies
    #[arg(long, default_value_t = 4, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=64))]
    plies: u8,
}

impl OnAnyGame for BookArgs {
    fn answer<G: Rules>(&self, context: &Context, start: G) -> Result<Answer> {
        let book = make_book(start, self.plies, &self.out, context.force, &context.control)?;
        let text = format!("{} in {}\n", counted(book.positions as u64, "position"), shown(&self.out));
        Ok(Answer::new(&book, text))
    }
}
