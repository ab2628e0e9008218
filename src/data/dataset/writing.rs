//! Writes one part of a dataset: a file of each table.

use std::ops::Range;
use std::path::PathBuf;

use super::manifest::{Part, PartFile};
use super::parquet::{ParquetWriter, RowGroupEncoder};
use super::tables::GameBlock;
use super::{DatasetTable, Run};
use crate::base::control::Control;
use crate::base::error::{IoContext, Result};
use crate::base::files::{Checksummed, Folder, StagedFile};
use crate::data::record::{Columns, Roster};

/// One thread's means of writing parts. Its memory serves every row group, since fresh memory would
/// cost a page fault for each 4 KiB.
pub struct PartWriter<'a> {
    pub folder: &'a Folder,
    run: &'a Run,
    roster: &'a Roster,
    control: &'a Control,
    columns: Columns,
    group: RowGroupEncoder,
}

impl<'a> PartWriter<'a> {
    pub fn new(folder: &'a Folder, run: &'a Run, roster: &'a Roster, control: &'a Control) -> Self {
        Self { folder, run, roster, control, columns: Columns::default(), group: RowGroupEncoder::default() }
    }

    /// Writes a part, asking `fill` for one row group of games at a time.
    ///
    /// It does not wait for the disk: after a power cut, the checksums show what to play again.
    pub fn write(
        &mut self,
        games: Range<u64>,
        mut fill: impl FnMut(Range<u64>, &mut Columns) -> Result<()>,
    ) -> Result<Part> {
        let mut games_file = TableFile::create(DatasetTable::Games, self.folder, self.run, &games)?;
        let mut samples_file = TableFile::create(DatasetTable::Samples, self.folder, self.run, &games)?;
        let step = group_games(self.run.every());
        for first in games.clone().step_by(step as usize) {
            self.control.stop_if_cancelled()?;
            let end = games.end.min(first + step);
            fill(first..end, &mut self.columns)?;
            let game_count = (end - first) as usize;
            let block = GameBlock { run: self.run, roster: self.roster, columns: &self.columns, game_count };
            games_file.append(&block, &mut self.group)?;
            samples_file.append(&block, &mut self.group)?;
        }
        let (staged_games, games_entry) = games_file.finish()?;
        let (staged_samples, samples_entry) = samples_file.finish()?;
        self.folder.check_held()?;
        staged_samples.commit()?;
        staged_games.commit()?;
        Ok(Part { first_game: games.start, games: games_entry, samples: samples_entry })
    }
}

/// The games in a row group: a few megabytes at any interval. The largest size gives each of the 25
/// default pairings a full batch of the kernel.
fn group_games(every: u8) -> u64 {
    match every {
        0..=2 => 2560,
        3..=4 => 6400,
        _ => 12_800,
    }
}

/// A table's file while it is written.
struct TableFile {
    table: DatasetTable,
    /// Within the dataset.
    name: String,
    path: PathBuf,
    writer: ParquetWriter<Checksummed<StagedFile>>,
}

impl TableFile {
    fn create(table: DatasetTable, folder: &Folder, run: &Run, games: &Range<u64>) -> Result<Self> {
        let name = run.file_name(table, games);
        let path = folder.path().join(&name);
        let fields = table.columns(run).iter().map(|column| column.field(run)).collect();
        let writer =
            ParquetWriter::new(Checksummed::new(StagedFile::create(&path)?), fields).writing(&path)?;
        Ok(Self { table, name, path, writer })
    }

    fn append(&mut self, block: &GameBlock, group: &mut RowGroupEncoder) -> Result<()> {
        let rows = self.table.row_count(block);
        if rows == 0 {
            return Ok(());
        }
        group.start(rows);
        for column in self.table.columns(block.run) {
            column.encode(block, group);
        }
        self.writer.write(group).writing(&self.path)
    }

    fn finish(self) -> Result<(StagedFile, PartFile)> {
        let rows = self.writer.rows();
        let (staged, bytes, checksum) = self.writer.finish().writing(&self.path)?.finish();
        Ok((staged, PartFile { file: self.name, rows, bytes, checksum }))
    }
}
