//! Reads games and positions from files in any format, and accounts for every record.

mod format;
mod games;
pub mod ggf;
mod haul;
mod importer;
mod input;
mod json;
mod lists;
pub mod names;
mod pgn;
mod positions;
mod properties;
mod recorded;
mod sample_table;
mod sgf;
#[cfg(test)]
pub mod tests;
mod verdict;
pub mod wthor;

use std::fmt::Display;
use std::path::Path;

pub use self::format::ImportFormat;
pub use self::games::parse_games;
pub use self::haul::Haul;
pub use self::importer::{ImportOptions, Importer};
#[cfg(any(test, fuzzing))]
pub use self::positions::parse_positions;
pub use self::positions::{PositionSource, read_positions};
pub use self::{games::read_games, verdict::RecordedGame};
use crate::base::error::Error;

/// The error for a file's `number`-th game. A binary file has no lines.
fn game_fault(path: &Path, line: Option<usize>, number: usize, cause: impl Display) -> Error {
    let cause = format!("game {number}: {cause}");
    match line {
        Some(line) => Error::line(path, line, cause),
        None => Error::file(path, cause),
    }
}
