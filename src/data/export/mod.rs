//! Streams a dataset into one file that other tools read.

pub(crate) mod arrays;
mod columns;
mod csv;
mod layouts;
mod npz;
mod ordered;
mod parquet;
mod records;
mod samples;
#[cfg(test)]
mod tests;
pub(crate) mod written;
mod zip;

use std::io::{ErrorKind, Write};
use std::path::Path;

pub use columns::ExportColumn;
use records::RecordFormat;
use samples::SampleExport;

use self::arrays::{GameChunk, GameSource, Joined, KeptGame, PlayedPosition, WholeGame};
use crate::base::control::Control;
use crate::base::error::{Error, IoContext, Result, message, shown};
use crate::base::files::OutputFile;
use crate::data::export::arrays::{ArrayLayout, RowOptions};
use crate::data::store::{Dataset, DatasetTable};

/// The most games in a block, however few of them are kept.
const MOST_BLOCK_GAMES: u64 = 1 << 20;

/// What a file holds, and in which format.
#[derive(Clone, Copy)]
enum Product {
    TableCsv,
    TableParquet,
    TableNpz,
    ArraysNpz(ArrayLayout),
    PlanesParquet,
    Records(RecordFormat),
}

impl Product {
    fn of(path: &Path, layout: Option<ArrayLayout>) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let refusal = |endings: &str| Err(Error::invalid(format!("{} must end in {endings}", shown(path))));
        match (layout, extension.as_str()) {
            (None, "csv") => Ok(Self::TableCsv),
            (None, "parquet") => Ok(Self::TableParquet),
            (None, "npz") => Ok(Self::TableNpz),
            (None, "txt") => Ok(Self::Records(RecordFormat::Transcripts)),
            (None, "pgn") => Ok(Self::Records(RecordFormat::Pgn)),
            (None, "ggf") => Ok(Self::Records(RecordFormat::Ggf)),
            (None, _) => refusal(".csv, .parquet, .npz, .txt, .pgn or .ggf"),
            (Some(layout), "npz") => Ok(Self::ArraysNpz(layout)),
            (Some(ArrayLayout::Planes), "parquet") => Ok(Self::PlanesParquet),
            (Some(ArrayLayout::Planes), _) => refusal(".npz or .parquet for the planes layout"),
            (Some(ArrayLayout::Tokens), _) => refusal(".npz for the tokens layout"),
        }
    }

    fn layout(self) -> Option<ArrayLayout> {
        match self {
            Self::ArraysNpz(layout) => Some(layout),
            Self::PlanesParquet => Some(ArrayLayout::Planes),
            Self::TableCsv | Self::TableParquet | Self::TableNpz | Self::Records(_) => None,
        }
    }
}

/// What to write, of any dataset.
pub struct ExportPlan<'a> {
    out: &'a Path,
    product: Product,
    options: RowOptions,
    with: &'a [ExportColumn],
}

impl<'a> ExportPlan<'a> {
    /// The extension of `out` names the format. This touches no file.
    pub fn new(
        out: &'a Path,
        layout: Option<ArrayLayout>,
        options: RowOptions,
        with: &'a [ExportColumn],
    ) -> Result<Self> {
        let product = Product::of(out, layout)?;
        match (layout, product) {
            (Some(layout), _) => layout.check(options, with)?,
            (None, Product::Records(format)) => format.check(options, with)?,
            (None, _) => SampleExport::check(options, with)?,
        }
        Ok(Self { out, product, options, with })
    }

    /// Gives the number of rows written.
    pub fn write(&self, dataset: &Dataset, force: bool, control: &Control) -> Result<u64> {
        let export = Export { dataset, out: self.out, options: self.options, with: self.with, control };
        self.check_against(&export)?;
        dataset.note_surprises(self.product.layout(), self.options, control);
        let mut file = OutputFile::create(self.out, force)?;
        let mut rows = 0;
        let written = self.write_to(&export, &mut file).map(|count| rows = count);
        file.finish(written)?;
        Ok(rows)
    }

    fn write_to(&self, export: &Export, file: &mut OutputFile) -> Result<u64> {
        match self.product {
            Product::TableCsv => SampleExport::run(export, |table| csv::write(table, file)),
            Product::TableParquet => SampleExport::run(export, |table| parquet::write(table, file)),
            Product::TableNpz => SampleExport::run(export, |table| npz::write(table, file)),
            Product::ArraysNpz(ArrayLayout::Planes) => layouts::write_npz::<PlayedPosition>(export, file),
            Product::ArraysNpz(ArrayLayout::Tokens) => layouts::write_npz::<WholeGame>(export, file),
            Product::PlanesParquet => layouts::write_parquet(export, file),
            Product::Records(format) => records::write(export, format, file),
        }
    }

    fn check_against(&self, export: &Export) -> Result<()> {
        let dataset = export.dataset;
        match self.product {
            Product::TableCsv | Product::TableParquet | Product::TableNpz => {
                SampleExport::check_dataset(export)?
            }
            Product::ArraysNpz(layout) => dataset.check_has_layout(layout)?,
            Product::PlanesParquet => dataset.check_has_layout(ArrayLayout::Planes)?,
            Product::Records(_) => dataset.check_has_moves("so it has no transcripts")?,
        }
        let Ok(folder) = self.out.with_file_name(".").canonicalize() else { return Ok(()) };
        for table in DatasetTable::ALL {
            if dataset.path.join(table.name()).canonicalize().is_ok_and(|parts| parts == folder) {
                let cause = "lies among the dataset's own parts";
                let advice = message!("; choose another {}", "out");
                return Err(Error::io(self.out, ErrorKind::InvalidInput, cause).saying(advice));
            }
        }
        Ok(())
    }
}

/// An export under way.
#[derive(Clone, Copy)]
struct Export<'a> {
    dataset: &'a Dataset,
    out: &'a Path,
    options: RowOptions,
    with: &'a [ExportColumn],
    control: &'a Control,
}

/// How the games are cut into blocks, and what is read with them.
struct Blocking {
    /// A block has at least this many rows, unless it is the last or its games are mostly left out.
    rows: usize,
    /// Before any symmetry.
    rows_of_game: fn(&KeptGame) -> usize,
    joined: Joined,
    /// Each holds a block, so this bounds memory.
    most_threads: usize,
}

impl Export<'_> {
    /// Encodes the games in blocks, on all threads, and writes the blocks in order. Where a block ends
    /// depends on the dataset alone, so the threads do not change the bytes. Progress is in games.
    fn for_each_game_block<T: Default>(
        &self,
        blocking: &Blocking,
        encode: impl Fn(&GameChunk, &mut T) -> Result<()> + Sync,
        mut write: impl FnMut(&T) -> std::io::Result<()> + Send,
    ) -> Result<()> {
        let source = GameSource::new(self.dataset, self.options, blocking.joined, self.control);
        let mut chunks = source.chunks(self.dataset.parts());
        ordered::run(
            blocking.most_threads,
            std::iter::from_fn(|| self.next_game_block(&mut chunks, blocking).transpose()),
            |block, encoded| {
                self.control.stop_if_cancelled()?;
                encode(&block, encoded)?;
                self.control.advance(block.span);
                Ok(())
            },
            |encoded| write(encoded).writing(self.out),
        )
    }

    fn next_game_block(
        &self,
        chunks: &mut impl Iterator<Item = Result<GameChunk>>,
        blocking: &Blocking,
    ) -> Result<Option<GameChunk>> {
        let rows_of =
            |chunk: &GameChunk| chunk.rows(blocking.rows_of_game) * usize::from(self.options.symmetries());
        let Some(mut block) = chunks.next().transpose()? else { return Ok(None) };
        let mut rows = rows_of(&block);
        while rows < blocking.rows && block.span < MOST_BLOCK_GAMES {
            let Some(chunk) = chunks.next().transpose()? else { break };
            rows += rows_of(&chunk);
            block.append(chunk);
        }
        Ok(Some(block))
    }

    fn put(&self, bytes: &[u8], file: &mut impl Write) -> Result<()> {
        file.write_all(bytes).writing(self.out)
    }
}
