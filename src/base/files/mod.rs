//! Reading files as people save them, and writing files that are whole or absent.

mod folder;
mod framed;
mod grid;
mod json;
mod lock;
mod output;
mod staged;
mod stand_in;
mod stored;
pub mod table;
mod text;

use std::path::Path;

pub use folder::{Folder, list};
pub use framed::FileFormat;
pub use grid::*;
pub use json::to_json;
pub use json::{StoredJson, to_checked_json};
pub use lock::OutputLock;
pub use lock::{link_target, write_whole};
pub use output::beside;
pub use output::{
    Checksummed, Flags, OutputFile, another_run, argument, check_not_an_input, csv_cell, differences,
    mentions, not_ours, occupied,
};
pub use staged::StagedFile;
pub use staged::abandon_staged_files;
pub use stored::{Loaded, Stored, to_postcard};
pub use text::*;

use super::error::{Error, Result};

/// The checksum of stored content: XXH3, 64 bits, in hexadecimal, as `xxhsum -H3` gives it.
pub fn checksum(bytes: &[u8]) -> String {
    hexadecimal(twox_hash::XxHash3_64::oneshot(bytes))
}

/// A short hash of some settings, to name an output after them.
pub fn fingerprint(settings: &impl serde::Serialize) -> String {
    checksum(&to_json(settings))[..8].to_owned()
}

fn hexadecimal(hash: u64) -> String {
    format!("{hash:016x}")
}

/// Refuses a stored format that a later release wrote.
pub fn check_version(path: &Path, found: u64, newest: u64) -> Result<()> {
    if (1..=newest).contains(&found) {
        return Ok(());
    }
    let advice = if found > newest { "; a newer selfplay wrote it, so upgrade" } else { "" };
    let cause = format!("has format version {found}, and this selfplay reads up to version {newest}{advice}");
    Err(Error::file(path, cause))
}
