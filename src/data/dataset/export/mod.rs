//! Streams a dataset into one file that other tools read.

mod columns;
mod npz;
mod ordered;
mod parquet;
mod text;
mod zip;

use std::io::{ErrorKind, Write};
use std::path::Path;

pub use columns::ExportColumn;
use columns::Extra;

use super::reading::RowGroup;
use super::tables::samples::SampleReader;
use super::{Dataset, DatasetTable};
use crate::base::control::Control;
use crate::base::error::{Error, IoContext, Result, shown};
use crate::base::files::OutputFile;
use crate::data::record::{Roster, Sample};

/// Small row groups are gathered until they have this many samples, to be worth a thread's while.
const BLOCK_ROWS: usize = 30_000;

#[derive(Clone, Copy, PartialEq)]
enum ExportFormat {
    Csv,
    Parquet,
    Npz,
    Transcripts,
}

impl ExportFormat {
    fn of(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "csv" => Ok(Self::Csv),
            "parquet" => Ok(Self::Parquet),
            "npz" => Ok(Self::Npz),
            "txt" => Ok(Self::Transcripts),
            _ => Err(Error::Invalid(format!("{} must end in .csv, .parquet, .npz or .txt", shown(path)))),
        }
    }
}

/// What to write, of any dataset.
pub struct ExportPlan<'a> {
    out: &'a Path,
    format: ExportFormat,
    with: &'a [ExportColumn],
    test_fraction: f64,
}

impl<'a> ExportPlan<'a> {
    /// The extension of `out` names the format. This touches no file.
    pub fn new(out: &'a Path, with: &'a [ExportColumn], test_fraction: f64) -> Result<Self> {
        let format = ExportFormat::of(out)?;
        if format == ExportFormat::Transcripts && !with.is_empty() {
            return Err(Error::Invalid(
                "a .txt file holds transcripts alone, so --with does not apply".into(),
            ));
        }
        for (place, column) in with.iter().enumerate() {
            if with[..place].contains(column) {
                return Err(Error::Invalid(format!("--with names {column} twice")));
            }
        }
        if !(test_fraction > 0.0 && test_fraction < 1.0) {
            let problem = format!("the test fraction must be above 0 and below 1, not {test_fraction}");
            return Err(Error::Invalid(problem));
        }
        Ok(Self { out, format, with, test_fraction })
    }

    /// Gives the number of rows written.
    pub fn write(&self, dataset: &Dataset, force: bool, control: &Control) -> Result<u64> {
        self.check_against(dataset)?;
        let has_players =
            self.with.contains(&ExportColumn::Black) || self.with.contains(&ExportColumn::White);
        let roster = if has_players { dataset.roster(control)? } else { Roster::default() };
        let extra =
            |column: &ExportColumn| column.describe(dataset.run().seed(), self.test_fraction, &roster);
        let export =
            Export { dataset, out: self.out, extras: self.with.iter().map(extra).collect(), control };

        let mut file = OutputFile::create(self.out, force)?;
        let written = match self.format {
            ExportFormat::Csv => text::write_csv(&export, &mut file),
            ExportFormat::Parquet => parquet::write(&export, &mut file),
            ExportFormat::Npz => npz::write(&export, &mut file),
            ExportFormat::Transcripts => text::write_transcripts(&export, &mut file),
        };
        file.finish(written)?;
        Ok(if self.format == ExportFormat::Transcripts {
            dataset.game_count()
        } else {
            dataset.sample_count()
        })
    }

    fn check_against(&self, dataset: &Dataset) -> Result<()> {
        if self.with.contains(&ExportColumn::ExactScore) {
            dataset.check_has_exact_score()?;
        }
        if self.format == ExportFormat::Transcripts {
            dataset.check_has_moves("so it has no transcripts")?;
        }
        let Ok(folder) = self.out.with_file_name(".").canonicalize() else { return Ok(()) };
        for table in DatasetTable::ALL {
            if dataset.path.join(table.name()).canonicalize().is_ok_and(|parts| parts == folder) {
                let cause = "lies among the dataset's own parts; choose another --out";
                return Err(Error::io(self.out, ErrorKind::InvalidInput, cause));
            }
        }
        Ok(())
    }
}

/// An export under way.
struct Export<'a> {
    dataset: &'a Dataset,
    out: &'a Path,
    extras: Vec<Extra<'a>>,
    control: &'a Control,
}

/// What each thread keeps from one block to the next.
#[derive(Default)]
struct Workspace<T> {
    reader: SampleReader,
    encoded: T,
}

impl Export<'_> {
    /// Encodes the samples in blocks of at least `rows`, on all threads, and writes the blocks in order.
    /// Where a block ends depends on the dataset alone, so the threads do not change the bytes.
    fn for_each_block<T: Default>(
        &self,
        rows: usize,
        encode: impl Fn(&[Sample], &mut T) + Sync,
        mut write: impl FnMut(&T) -> std::io::Result<()> + Send,
    ) -> Result<()> {
        let mut groups = self.dataset.row_groups(DatasetTable::Samples, self.control);
        ordered::run(
            std::iter::from_fn(|| next_block(&mut groups, rows).transpose()),
            |block, workspace: &mut Workspace<T>| {
                self.control.stop_if_cancelled()?;
                let samples = workspace.reader.read(&block)?;
                encode(samples, &mut workspace.encoded);
                self.control.advance(samples.len() as u64);
                Ok(())
            },
            |workspace| write(&workspace.encoded).writing(self.out),
        )
    }

    fn put(&self, bytes: &[u8], file: &mut impl Write) -> Result<()> {
        file.write_all(bytes).writing(self.out)
    }
}

/// The next groups that have at least `rows` rows, or else all that are left.
fn next_block(
    groups: &mut impl Iterator<Item = Result<RowGroup>>,
    rows: usize,
) -> Result<Option<Vec<RowGroup>>> {
    /// Each group may keep a file open.
    const MOST_GROUPS: usize = 8;
    let mut block = Vec::new();
    let mut gathered = 0;
    while gathered < rows && block.len() < MOST_GROUPS {
        let Some(group) = groups.next().transpose()? else { break };
        gathered += group.rows;
        block.push(group);
    }
    Ok((!block.is_empty()).then_some(block))
}

/// The names `b0, w0, b1, w1, ...` of the cells of a board.
fn disc_names() -> impl Iterator<Item = String> {
    (0..64).flat_map(|square| [format!("b{square}"), format!("w{square}")])
}

/// The cells of a sample's board, in the order of [`disc_names`].
fn disc_cells(sample: &Sample) -> [u8; 128] {
    /// Each bit of a byte, as the low byte of a pair.
    static SPREAD: [u128; 256] = {
        let mut table = [0; 256];
        let mut byte = 1;
        while byte < 256 {
            table[byte] = table[byte >> 1] << 16 | (byte & 1) as u128;
            byte += 1;
        }
        table
    };
    let black_rows = sample.black_board.to_le_bytes();
    let white_rows = sample.white_board.to_le_bytes();
    let mut cells = [0; 128];
    for (row, cells) in cells.as_chunks_mut().0.iter_mut().enumerate() {
        let pairs = SPREAD[usize::from(black_rows[row])] | SPREAD[usize::from(white_rows[row])] << 8;
        *cells = pairs.to_le_bytes();
    }
    cells
}
