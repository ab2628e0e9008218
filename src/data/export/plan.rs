//! Streams a dataset into one file that other tools read.

use std::io::ErrorKind;
use std::path::Path;

use super::formats::npz::{self, NpyArray};
use super::formats::parquet::{self, RowGroups};
use super::formats::{csv, records};
use super::layouts::array::ArrayRow;
use super::layouts::extra::ExportColumn;
use super::layouts::planes::{self, PlayedPosition};
use super::layouts::selection::ArrayLayout;
use super::layouts::table;
use super::layouts::tokens::WholeGame;
use super::rows::options::RowOptions;
use super::rows::sides::Sides;
use super::rows::stream::RowStream;
use super::written::RecordFormat;
use crate::base::control::Control;
use crate::base::error::{Error, Result, message, shown};
use crate::base::files::{OutputFile, link_target};
use crate::data::store::{Dataset, DatasetTable, MOST_WORKERS};

/// The footer is held in memory and grows with every row group, so groups are large.
const TABLE_GROUPS: RowGroups = RowGroups { rows: 200_000, most_threads: MOST_WORKERS };

/// A row group with values takes 20 MB to encode, and this many threads outrun a disk.
const PLANES_GROUPS: RowGroups = RowGroups { rows: 1 << 16, most_threads: 8 };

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
            (None, Product::Records(format)) => records::check(format, options, with)?,
            (None, _) => table::check(options, with)?,
        }
        Ok(Self { out, product, options, with })
    }

    /// Gives the number of rows written.
    pub fn write(&self, dataset: &Dataset, force: bool, control: &Control) -> Result<u64> {
        let options = self.options_for(dataset)?;
        self.check_outside(dataset)?;
        options.note_if_no_opening(dataset.run(), control);
        let mut file = OutputFile::create(self.out, force)?;
        let mut rows = 0;
        let written = self.write_to(dataset, options, control, &mut file).map(|count| rows = count);
        file.finish(written)?;
        Ok(rows)
    }

    fn write_to(
        &self,
        dataset: &Dataset,
        options: RowOptions,
        control: &Control,
        file: &mut OutputFile,
    ) -> Result<u64> {
        let sides = Sides::new(dataset, options, ExportColumn::asked_of_split(self.with), control)?;
        let samples = table::stream(dataset, options, sides.clone(), self.with, control);
        let columns = || table::columns(&samples, self.with);
        let positions = RowStream::<PlayedPosition>::replayed(dataset, options, sides.clone(), control);
        match self.product {
            Product::TableCsv => csv::write(&samples, &columns()?, file),
            Product::TableParquet => parquet::write(&samples, &columns()?, TABLE_GROUPS, file),
            Product::TableNpz => {
                npz::write(&samples, &Vec::from_iter(columns()?.iter().map(NpyArray::of_column)), file)
            }
            Product::ArraysNpz(ArrayLayout::Planes) => self.write_arrays(&positions, file),
            Product::ArraysNpz(ArrayLayout::Tokens) => {
                self.write_arrays(&RowStream::<WholeGame>::replayed(dataset, options, sides, control), file)
            }
            Product::PlanesParquet => parquet::write(
                &positions,
                &planes::columns(dataset, options, &sides, self.with),
                PLANES_GROUPS,
                file,
            ),
            Product::Records(format) => {
                records::write(&records::stream(dataset, options, sides, format, control), format, file)
            }
        }
    }

    fn write_arrays<R: ArrayRow>(&self, stream: &RowStream<R>, file: &mut OutputFile) -> Result<u64> {
        let arrays = R::arrays(stream.dataset, stream.options, &stream.sides, self.with);
        npz::write(stream, &Vec::from_iter(arrays.iter().map(NpyArray::of_array)), file)
    }

    /// The options as they apply to a dataset, unless it lacks something that they need.
    fn options_for(&self, dataset: &Dataset) -> Result<RowOptions> {
        let Self { options, with, .. } = *self;
        match self.product {
            Product::TableCsv | Product::TableParquet | Product::TableNpz => {
                table::options_for(dataset, options, with)
            }
            Product::ArraysNpz(layout) => layout.options_for(dataset, options),
            Product::PlanesParquet => ArrayLayout::Planes.options_for(dataset, options),
            Product::Records(_) => dataset.check_has_moves("so it has no transcripts").map(|()| options),
        }
    }

    fn check_outside(&self, dataset: &Dataset) -> Result<()> {
        let target = link_target(self.out)?;
        let Ok(folder) = target.with_file_name(".").canonicalize() else { return Ok(()) };
        for table in DatasetTable::ALL {
            if dataset.path().join(table.name()).canonicalize().is_ok_and(|parts| parts == folder) {
                let cause = "lies among the dataset's own parts";
                let advice = message!("; choose another {}", "out");
                return Err(Error::io(self.out, ErrorKind::InvalidInput, cause).saying(advice));
            }
        }
        Ok(())
    }
}
