//! Reads games and positions from files in any format, and accounts for every record.

mod archive;
mod arrays;
mod entries;
mod format;
mod games;
pub mod ggf;
mod header;
mod imported;
mod importer;
mod input;
mod json;
pub mod names;
mod parsed;
mod pgn;
mod positions;
mod properties;
mod reader;
mod recorded;
mod sample_table;
mod sgf;
#[cfg(test)]
pub mod tests;
pub mod wthor;

pub use self::format::ImportFormat;
pub use self::games::{parse_games, read_games};
pub use self::imported::ImportedData;
pub use self::importer::{ImportOptions, Importer};
#[cfg(any(test, fuzzing))]
pub use self::input::Input;
pub use self::parsed::RecordedGame;
#[cfg(any(test, fuzzing))]
pub use self::positions::parse_positions;
pub use self::positions::{PositionSource, read_positions};
