//! A finished dataset, and the ways to visit its games and samples.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::manifest::{Manifest, Part};
use super::reading::PartReader;
use super::run::Run;
use super::stored;
use super::table::DatasetTable;
use super::tables::games::read_records;
use super::tables::row_group::RowGroup;
use super::tables::samples::SampleReader;
use crate::base::control::Control;
use crate::base::error::{Error, Message, Result, message};
use crate::data::generate::label::solve_rows;
use crate::data::record::{self, GameRecord, Sample};

/// Which samples are wanted of a dataset's games.
#[derive(Clone, Copy)]
pub(crate) struct Sampling {
    /// At least those of every this many turns.
    pub every: u8,
    /// Whether they need the exact scores that the run has.
    pub exact: bool,
}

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
    pub(super) path: PathBuf,
    pub(super) manifest: Manifest,
}

impl Dataset {
    /// Opens a dataset's folder.
    ///
    /// # Errors
    ///
    /// If the manifest is missing, damaged or from a later release, or the run was interrupted.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let manifest = stored::read(path)?;
        let finished = manifest.stored_games();
        let wanted = manifest.run.game_count();
        if finished < wanted {
            let advice = "run the command that made it again to resume";
            return Err(Error::file(
                path,
                format!("is unfinished, with {finished} of {wanted} games; {advice}"),
            ));
        }
        Ok(Self { path: path.to_owned(), manifest })
    }

    /// The number of games.
    pub fn game_count(&self) -> u64 {
        self.manifest.stored_games()
    }

    /// The number of samples.
    pub fn sample_count(&self) -> u64 {
        self.row_count(DatasetTable::Samples)
    }

    /// Whether it is labelled, and so has the table [`DatasetTable::Values`].
    pub fn has_values(&self) -> bool {
        self.label_interval().is_some()
    }

    /// Whether a tree search played in it, so that it has the table [`DatasetTable::Policies`].
    pub fn has_policies(&self) -> bool {
        self.run().has_policies()
    }

    /// Whether its labelled positions have a value for each legal move.
    pub(crate) fn values_every_move(&self) -> bool {
        self.manifest.labelling.as_ref().is_some_and(|labelling| !labelling.best_only)
    }

    /// In a labelled dataset, the turns that are multiples of this have values.
    pub(crate) fn label_interval(&self) -> Option<u8> {
        self.manifest.labelling.as_ref().map(|labelling| labelling.every)
    }

    /// The number of moves that have a value.
    pub(crate) fn value_count(&self) -> u64 {
        self.row_count(DatasetTable::Values)
    }

    pub(crate) fn row_count(&self, table: DatasetTable) -> u64 {
        let files = self.parts().iter().filter_map(|part| part.file(table));
        files.map(|file| file.rows).fold(0, u64::saturating_add)
    }

    /// Visits every game with its number, in order and in bounded memory.
    ///
    /// # Errors
    ///
    /// If a file is missing or damaged, or the dataset was imported from a table of samples and so has
    /// no moves.
    pub fn for_each_game(&self, mut visit: impl FnMut(u64, &GameRecord)) -> Result<()> {
        self.check_has_moves("so its games cannot be read")?;
        let mut game = self.run().game_range().start;
        for group in self.row_groups(DatasetTable::Games, &Control::default()) {
            for record in read_records(&group?)? {
                visit(game, &record);
                game += 1;
            }
        }
        Ok(())
    }

    /// Visits every sample, in order of game and turn and in bounded memory.
    ///
    /// # Errors
    ///
    /// If a file is missing or damaged.
    pub fn for_each_sample(&self, mut visit: impl FnMut(&Sample)) -> Result<()> {
        let mut reader = SampleReader::default();
        for group in self.row_groups(DatasetTable::Samples, &Control::default()) {
            for sample in reader.read_one(group?)? {
                visit(sample);
            }
        }
        Ok(())
    }

    /// The Parquet files of a table in order, for another library to read, once their checksums are
    /// found right.
    ///
    /// # Errors
    ///
    /// If a file is missing or damaged, or the values are asked of a dataset that is not labelled.
    pub fn table_files(&self, table: DatasetTable, control: &Control) -> Result<Vec<PathBuf>> {
        let reader = self.reader();
        let checked = |part| {
            let file = reader.file_of(part, table)?;
            reader.check(file, control)?;
            Ok(reader.path_of(file))
        };
        self.parts().par_iter().map(checked).collect()
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn run(&self) -> &Run {
        &self.manifest.run
    }

    pub(crate) fn parts(&self) -> &[Part] {
        &self.manifest.parts
    }

    pub(crate) fn check_has_exact_score(&self) -> Result<()> {
        if self.run().exact_empties().is_some() {
            return Ok(());
        }
        Err(Error::file(&self.path, "has no exact_score")
            .saying(message!("; generate it with {}", "exact_empties")))
    }

    pub(crate) fn check_has_moves(&self, consequence: impl Into<Message>) -> Result<()> {
        if self.run().has_moves() {
            return Ok(());
        }
        let cause = "was imported from a table of samples and has no moves, ";
        Err(Error::file(&self.path, cause).saying(consequence.into()))
    }

    pub(super) fn reader(&self) -> PartReader<'_> {
        PartReader { folder: &self.path, run: self.run() }
    }

    pub(crate) fn row_groups<'a>(
        &'a self,
        table: DatasetTable,
        control: &Control,
    ) -> impl Iterator<Item = Result<RowGroup>> + use<'a> {
        self.reader().table_groups(table, self.parts(), control)
    }

    /// Visits one part's games, with their numbers.
    pub(crate) fn visit_games(
        &self,
        part: &Part,
        control: &Control,
        mut visit: impl FnMut(u64, GameRecord),
    ) -> Result<()> {
        let mut games = part.first_game..;
        for group in self.reader().row_groups(&part.games, control)? {
            control.stop_if_cancelled()?;
            for (record, game) in read_records(&group)?.into_iter().zip(&mut games) {
                visit(game, record);
            }
        }
        Ok(())
    }

    /// Visits one part's samples, in blocks of whole games. If the stored ones will not do, it replays
    /// the games.
    pub(crate) fn visit_samples(
        &self,
        part: &Part,
        sampling: Sampling,
        control: &Control,
        mut visit: impl FnMut(&[Sample]),
    ) -> Result<()> {
        if sampling.every.is_multiple_of(self.run().every()) {
            let mut reader = SampleReader::default();
            for group in self.reader().row_groups(&part.samples, control)? {
                control.stop_if_cancelled()?;
                visit(reader.read_one(group)?);
            }
            return Ok(());
        }
        let stored_every = self.run().every();
        self.check_has_moves(message!("so {} must be a multiple of {stored_every}", "every"))?;
        // Denser samples take more room, so fewer games are replayed at once than were stored.
        const REPLAYED_GAMES: usize = 2560;
        let mut first = part.first_game;
        for group in self.reader().row_groups(&part.games, control)? {
            for records in read_records(&group)?.chunks(REPLAYED_GAMES) {
                visit(&self.replay(&group, first, records.to_vec(), sampling, control)?);
                first += records.len() as u64;
            }
        }
        Ok(())
    }

    /// The samples of some games of `group`, of which `first` is the first.
    pub(super) fn replay(
        &self,
        group: &RowGroup,
        first: u64,
        records: Vec<GameRecord>,
        sampling: Sampling,
        control: &Control,
    ) -> Result<Vec<Sample>> {
        control.stop_if_cancelled()?;
        let games = record::replay(first, records, sampling.every, control.simd());
        let mut samples = games.map_err(|cause| group.damaged(cause))?.samples;
        if let Some(empties) = self.run().exact_empties().filter(|_| sampling.exact) {
            solve_rows(&mut samples, empties, control)?;
        }
        Ok(samples)
    }
}
