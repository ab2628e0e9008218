//! Datasets on disk: Parquet parts under a manifest. The only module that uses polars.

mod build;
pub(crate) mod export;
mod frames;
mod manifest;
mod merge;
mod pairings;
mod parquet;
mod part;
mod run;
mod split;
mod verify;

use std::path::{Path, PathBuf};

pub(crate) use build::{generate, play_into, store};
use manifest::Manifest;
pub(crate) use manifest::Part;
pub(crate) use merge::merge;
pub use run::Shard;
pub(crate) use run::{DEFAULT_PART_GAMES, Import, Run, Source};
pub(crate) use split::{DEFAULT_TEST_FRACTION, is_test_game};

use crate::base::error::{Error, Result};
use crate::base::simd::Simd;
use crate::data::record::{self, GameRecord, Sample};

/// A finished dataset, opened for reading. Each file's checksum is checked before it is read.
///
/// ```
/// use selfplay::dataset::Dataset;
///
/// let mut black_leads = 0;
/// Dataset::open("data/example")?.for_each_sample(|sample| {
///     black_leads += u64::from(sample.board().black_lead() > 0);
/// })?;
/// # Ok::<(), selfplay::Error>(())
/// ```
#[derive(Debug)]
pub struct Dataset {
    path: PathBuf,
    manifest: Manifest,
}

impl Dataset {
    /// Opens a dataset's folder. One whose run was interrupted is an error.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let manifest = Manifest::read(path)?;
        let (stored, wanted) = (manifest.stored_games(), manifest.run.game_count());
        if stored < wanted {
            let cause = format!(
                "is unfinished, with {stored} of {wanted} games; run the command that made it again to resume"
            );
            return Err(Error::file(path, cause));
        }
        Ok(Self { path: path.to_owned(), manifest })
    }

    /// The number of games.
    pub fn game_count(&self) -> u64 {
        self.manifest.stored_games()
    }

    /// The number of samples.
    pub fn sample_count(&self) -> u64 {
        self.parts().iter().map(|part| part.samples.rows).sum()
    }

    /// Visits every game with its number, in order and in bounded memory. A dataset that was
    /// imported from a table of samples has no moves, and gives an error.
    pub fn for_each_game(&self, mut visit: impl FnMut(u64, &GameRecord)) -> Result<()> {
        self.check_has_moves("so its games cannot be read")?;
        self.parts().iter().try_for_each(|part| {
            part::read_games(&self.path, part, |first, records| {
                (first..).zip(&records).for_each(|(game, record)| visit(game, record));
                Ok(())
            })
        })
    }

    /// Visits every sample, in order of game and turn and in bounded memory.
    pub fn for_each_sample(&self, mut visit: impl FnMut(&Sample)) -> Result<()> {
        self.for_each_block(|samples| {
            samples.iter().for_each(&mut visit);
            Ok(())
        })
    }

    fn for_each_block(&self, mut visit: impl FnMut(&[Sample]) -> Result<()>) -> Result<()> {
        self.parts().iter().try_for_each(|part| {
            part::sample_groups(&self.path, part)?.try_for_each(|samples| visit(&samples?))
        })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn run(&self) -> &Run {
        &self.manifest.run
    }

    pub(crate) fn check_has_exact_score(&self) -> Result<()> {
        if self.run().exact_empties().is_some() {
            return Ok(());
        }
        Err(Error::file(&self.path, "has no exact_score; generate it with --exact-empties"))
    }

    fn check_has_moves(&self, consequence: &str) -> Result<()> {
        let cause = format!("was imported from a table of samples and has no moves, {consequence}");
        if self.run().has_moves() { Ok(()) } else { Err(Error::file(&self.path, cause)) }
    }

    pub(crate) fn parts(&self) -> &[Part] {
        &self.manifest.parts
    }

    /// Visits one part's samples, at least those of every `every` turns. If the stored ones will not
    /// do, it replays the games, and with `exact` solves them again.
    pub(crate) fn read_samples(
        &self,
        part: &Part,
        (every, exact): (u8, bool),
        simd: Simd,
        mut visit: impl FnMut(&[Sample]),
    ) -> Result<()> {
        if every.is_multiple_of(self.run().every()) {
            return part::sample_groups(&self.path, part)?
                .try_for_each(|samples| samples.map(|samples| visit(&samples)));
        }
        self.check_has_moves(&format!("so --every must be a multiple of {}", self.run().every()))?;
        part::read_games(&self.path, part, |first, records| {
            let games = record::replay(first, records, every, simd);
            let mut samples = games.map_err(|cause| part::damaged(&self.path, &part.games, cause))?.samples;
            if let Some(empties) = self.run().exact_empties().filter(|_| exact) {
                crate::data::label::solve_samples(&mut samples, empties, simd);
            }
            visit(&samples);
            Ok(())
        })
    }
}
