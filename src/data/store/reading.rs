//! Reads the files of a dataset, each once its checksum is found right.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use super::manifest::{Part, PartFile};
use super::run::Run;
use super::table::DatasetTable;
use super::tables::games;
use super::tables::row_group::{RowGroup, damaged};
use crate::base::control::Control;
use crate::base::error::{Error, IoContext, Result};
use crate::base::files::Checksummed;
use crate::data::generate::Summary;

const ADVICE: &str = "run the command that made the dataset again to rebuild this part";

/// Small enough to be hashed while it is still in the cache.
const READ_BYTES: usize = 1 << 16;

/// The parts of a run in a folder, which need not be finished.
#[derive(Clone, Copy)]
pub struct PartReader<'a> {
    pub folder: &'a Path,
    pub run: &'a Run,
}

impl<'a> PartReader<'a> {
    pub fn path_of(self, file: &PartFile) -> PathBuf {
        self.folder.join(&file.file)
    }

    pub fn file_of(self, part: &Part, table: DatasetTable) -> Result<&PartFile> {
        let source = if table == DatasetTable::Values {
            "selfplay label adds them"
        } else {
            "only mcts plays with them"
        };
        part.file(table).ok_or_else(|| Error::file(self.folder, format_args!("has no {table}; {source}")))
    }

    /// Checks a file's size and checksum against the manifest, and shows `visit` each piece of it.
    pub fn check_and_visit(
        self,
        file: &PartFile,
        control: &Control,
        mut visit: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<File> {
        let path = self.path_of(file);
        let unreadable =
            |cause: io::Error| Error::io(&path, cause.kind(), format_args!("cannot read: {cause}; {ADVICE}"));
        let mut source = BufReader::with_capacity(READ_BYTES, File::open(&path).map_err(unreadable)?);
        let mut checked = Checksummed::new(io::sink());
        loop {
            control.stop_if_cancelled()?;
            let piece = source.fill_buf().map_err(unreadable)?;
            let length = piece.len();
            if length == 0 {
                break;
            }
            checked.write_all(piece).reading(&path)?;
            visit(piece)?;
            source.consume(length);
        }
        let (_, bytes, checksum) = checked.finish();
        if bytes != file.bytes {
            return Err(damaged(&path, format_args!("it has {bytes} bytes, not {}; {ADVICE}", file.bytes)));
        }
        if checksum != file.checksum {
            return Err(damaged(&path, format_args!("its checksum is wrong; {ADVICE}")));
        }
        Ok(source.into_inner())
    }

    pub fn check(self, file: &PartFile, control: &Control) -> Result<File> {
        self.check_and_visit(file, control, |_| Ok(()))
    }

    /// Checks a file, and lists its row groups.
    pub fn row_groups(self, file: &PartFile, control: &Control) -> Result<Vec<RowGroup>> {
        self.groups_of_checked(file, self.check(file, control)?)
    }

    /// The row groups of what [`check`](Self::check) gave.
    pub fn groups_of_checked(self, file: &PartFile, checked: File) -> Result<Vec<RowGroup>> {
        RowGroup::all_of(checked, self.path_of(file), file.rows, self.run)
    }

    /// Checks a part's file of one table, and lists its row groups.
    pub fn part_groups(self, part: &Part, table: DatasetTable, control: &Control) -> Result<Vec<RowGroup>> {
        self.row_groups(self.file_of(part, table)?, control)
    }

    /// The row groups of a table over several parts. A file is opened only when it is reached.
    pub fn table_groups(
        self,
        table: DatasetTable,
        parts: &'a [Part],
        control: &Control,
    ) -> impl Iterator<Item = Result<RowGroup>> + use<'a> {
        let control = control.clone();
        parts.iter().flat_map(move |part| match self.part_groups(part, table, &control) {
            Ok(groups) => groups.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(error)],
        })
    }

    /// A part's results. It fails unless all of its files are intact.
    pub fn summarise_intact(self, part: &Part, control: &Control) -> Result<Summary> {
        for file in part.values.iter().chain(&part.policies) {
            self.check(file, control)?;
        }
        self.summarise(part, control)
    }

    /// A part's results. It fails unless its games and its samples are intact.
    pub fn summarise(self, part: &Part, control: &Control) -> Result<Summary> {
        self.check(&part.samples, control)?;
        let mut summary = self.run.empty_summary();
        for group in self.row_groups(&part.games, control)? {
            summary.add_all(part.first_game + summary.games(), games::read_scores(&group)?);
        }
        Ok(summary)
    }
}
