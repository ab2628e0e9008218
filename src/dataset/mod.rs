//! Datasets on disk: Parquet parts under a manifest. The only module that uses polars.

mod build;
pub(crate) mod export;
mod manifest;
mod merge;
mod parquet;
mod part;
mod split;
mod verify;

use std::path::{Path, PathBuf};

pub(crate) use build::generate;
use manifest::Manifest;
pub(crate) use manifest::{DEFAULT_PART_GAMES, Part, Run, Shard};
pub(crate) use merge::merge;
use rayon::prelude::*;
pub(crate) use split::{DEFAULT_TEST_FRACTION, is_test_game};

use crate::error::{Error, Result};
use crate::generate::{Settings, Summary};
use crate::record::{self, GameRecord, Sample};
use crate::simd::Simd;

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

    /// Visits every game with its number, in order and in bounded memory.
    pub fn for_each_game(&self, mut visit: impl FnMut(u64, &GameRecord)) -> Result<()> {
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

    pub(crate) fn settings(&self) -> &Settings {
        &self.manifest.run.settings
    }

    pub(crate) fn parts(&self) -> &[Part] {
        &self.manifest.parts
    }

    /// Visits one part's samples at any interval, replaying its games if the stored ones will not do.
    pub(crate) fn read_samples(
        &self,
        part: &Part,
        every: u8,
        simd: Simd,
        mut visit: impl FnMut(&[Sample]),
    ) -> Result<()> {
        if every == self.settings().every {
            return part::sample_groups(&self.path, part)?
                .try_for_each(|samples| samples.map(|samples| visit(&samples)));
        }
        part::read_games(&self.path, part, |first, records| {
            let games = record::replay(first, records, every, simd);
            visit(&games.map_err(|cause| part::damaged(&self.path, &part.games, cause))?.samples);
            Ok(())
        })
    }

    /// Each pairing's results. This checks the checksum of every file.
    pub(crate) fn summary(&self) -> Result<Summary> {
        let summaries =
            self.parts().par_iter().map(|part| part::summarise(&self.path, part, self.settings()));
        summaries.try_reduce(|| Summary::new(self.settings()), |all, part| Ok(all.merged(part)))
    }
}
