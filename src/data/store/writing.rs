//! Writes one part of a dataset: a file of each table.

use std::ops::Range;
use std::path::PathBuf;

use super::labelling::{LABELLED_PART_GAMES, ValueRow};
use super::manifest::{Manifest, Part, PartFile};
use super::parquet::{ParquetWriter, RowGroupEncoder};
use super::run::Run;
use super::table::DatasetTable;
use super::tables;
use super::tables::column::GameBlock;
use crate::base::control::Control;
use crate::base::error::{IoContext, Result};
use crate::base::files::{Checksummed, Folder, StagedFile};
use crate::data::generate::GAMES_TOGETHER;
use crate::data::record::{Columns, Roster};

/// The most threads that write at once. Each holds a row group, so this bounds memory.
pub const MOST_WORKERS: usize = 24;

/// One thread's means of writing parts. Its memory serves every row group, since fresh memory would
/// cost a page fault for each 4 KiB.
pub struct PartWriter<'a> {
    pub folder: &'a Folder,
    manifest: &'a Manifest,
    roster: &'a Roster,
    control: &'a Control,
    rows: GroupRows,
}

/// What one row group of each table is made of.
#[derive(Default)]
pub struct GroupRows {
    pub columns: Columns,
    /// Only a labelled dataset stores these.
    pub values: Vec<ValueRow>,
}

impl<'a> PartWriter<'a> {
    /// Only the settings of `manifest` matter.
    pub fn new(folder: &'a Folder, manifest: &'a Manifest, roster: &'a Roster, control: &'a Control) -> Self {
        Self { folder, manifest, roster, control, rows: GroupRows::default() }
    }

    /// Writes a part, asking `fill` for one row group of games at a time.
    ///
    /// It does not wait for the disk: after a power cut, the checksums show what to play again.
    pub fn write(
        &mut self,
        games: Range<u64>,
        mut fill: impl FnMut(Range<u64>, &mut GroupRows) -> Result<()>,
    ) -> Result<Part> {
        let run = &self.manifest.run;
        let create = |&table| TableFile::create(table, self.folder, run, &games);
        let mut files: Vec<TableFile> = self.manifest.tables().iter().map(create).collect::<Result<_>>()?;
        let step = group_games(self.manifest);
        for first in games.clone().step_by(step as usize) {
            self.control.stop_if_cancelled()?;
            let end = games.end.min(first + step);
            fill(first..end, &mut self.rows)?;
            let GroupRows { columns, values } = &self.rows;
            let block =
                GameBlock { run, roster: self.roster, columns, values, game_count: (end - first) as usize };
            let mut group = RowGroupEncoder::new(self.control.simd());
            for file in &mut files {
                file.append(&block, &mut group)?;
            }
        }
        self.commit(games.start, files)
    }

    fn commit(&self, first_game: u64, files: Vec<TableFile>) -> Result<Part> {
        let (staged, entries): (Vec<_>, Vec<_>) =
            files.into_iter().map(TableFile::finish).collect::<Result<_>>()?;
        self.folder.check_held()?;
        staged.into_iter().rev().try_for_each(StagedFile::commit)?;
        let mut entries = entries.into_iter();
        let games = entries.next().expect("every dataset has games");
        let samples = entries.next().expect("every dataset has samples");
        let values = self.manifest.labelling.as_ref().and_then(|_| entries.next());
        Ok(Part { first_game, games, samples, values, policies: entries.next() })
    }
}

/// The games in a row group: a few megabytes at any interval. The largest size gives each of the 25
/// default pairings a full batch of the kernel.
fn group_games(manifest: &Manifest) -> u64 {
    match manifest.run.every() {
        _ if manifest.run.has_policies() => GAMES_TOGETHER as u64,
        _ if manifest.labelling.is_some() => LABELLED_PART_GAMES,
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
        let fields = tables::columns(table, run).iter().map(|column| column.field(run)).collect();
        let writer =
            ParquetWriter::new(Checksummed::new(StagedFile::create(&path)?), fields).writing(&path)?;
        Ok(Self { table, name, path, writer })
    }

    fn append<'a>(&mut self, block: &GameBlock<'a>, group: &mut RowGroupEncoder<'a>) -> Result<()> {
        let rows = tables::row_count(self.table, block);
        if rows == 0 {
            return Ok(());
        }
        group.start(rows);
        for column in tables::columns(self.table, block.run) {
            column.encode(block, group);
        }
        self.writer.sink().inner().reserve(group.byte_count());
        self.writer.write(group).writing(&self.path)
    }

    fn finish(self) -> Result<(StagedFile, PartFile)> {
        let rows = self.writer.rows();
        let (staged, bytes, checksum) = self.writer.finish().writing(&self.path)?.finish();
        Ok((staged, PartFile { file: self.name, rows, bytes, checksum }))
    }
}
