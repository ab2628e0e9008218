//! Datasets on disk: Parquet parts under a manifest.

mod build;
pub(crate) mod cursor;
mod dataset;
mod existing;
#[cfg(feature = "frames")]
mod frames;
mod label;
mod labelling;
mod manifest;
mod merge;
mod pairings;
pub(crate) mod parquet;
pub(crate) mod reading;
mod rounds;
mod run;
mod shard;
mod stored;
mod subset;
mod table;
pub(crate) mod tables;
mod verify;
mod writing;

pub(crate) use build::{ImportedGames, play_into, write_imported};
pub use dataset::Dataset;
pub(crate) use dataset::Sampling;
pub(crate) use existing::remove_dataset;
pub(crate) use labelling::{ALL_MOVES_COST, LABELLED_PART_GAMES, Labelling, Ply, ValueRow, plies};
pub(crate) use manifest::Part;
pub(crate) use merge::merge;
pub(crate) use pairings::{OTHER_PLAYERS, UNKNOWN_PLAYER};
pub(crate) use parquet::{Cell, MAGIC as PARQUET_MAGIC, ParquetTable};
pub(crate) use rounds::{RoundOutput, ValuedGame};
pub(crate) use run::{DEFAULT_PART_GAMES, Import, LoopRound, Provenance, Run, Subset, check_part_games};
pub use shard::Shard;
pub(crate) use stored::stored_run;
pub(crate) use subset::StoredGame;
pub use table::DatasetTable;
pub use verify::{Fault, FaultKind};
pub(crate) use writing::MOST_WORKERS;
