//! Dataframes to and from Parquet, one row group at a time.
//!
//! polars' own writer hashes every column to see whether a dictionary would help, which costs more
//! than playing the games. Here each column states its encoding.

use std::fs::File;
use std::io::Write;

use polars::prelude::*;
use polars_arrow::array::{ArrayRef, DictionaryArray, UInt32Array, Utf8ViewArray};
use polars_arrow::datatypes::ArrowDataType;
use polars_parquet::read::ParquetError;
use polars_parquet::write::{
    CompressionOptions, Compressor, DynIter, DynStreamingIterator, Encoding, FallibleStreamingIterator,
    FileWriter, KeyValue, Version, WriteOptions, array_to_columns,
};

/// A key in every file's footer, by which we know our own files.
pub const MARKER: &str = "selfplay.version";

/// What a column holds, and so how it is best stored.
#[derive(Clone)]
pub enum Kind {
    /// Rising `i64`s.
    Counter,
    /// `i32`s from a small range. Narrower types take as much room, and overflow in users' sums.
    Small,
    /// `i8`s that are 0 or 1.
    Flag,
    /// `u64`s, which barely compress.
    Bitboard,
    Bytes,
    /// Text from this list. The dataframe holds indexes into it, as `u32`s that may be null.
    Label(Vec<String>),
    /// Text that may be null, with too many values to list in every row group.
    Text,
    /// Another kind that may be null.
    Optional(&'static Self),
}

impl Kind {
    fn storage(&self) -> (ArrowDataType, Encoding) {
        match self {
            Self::Counter => (ArrowDataType::Int64, Encoding::DeltaBinaryPacked),
            Self::Small => (ArrowDataType::Int32, Encoding::RleDictionary),
            Self::Flag => (ArrowDataType::Int8, Encoding::RleDictionary),
            Self::Bitboard => (ArrowDataType::UInt64, Encoding::Plain),
            Self::Bytes => (ArrowDataType::BinaryView, Encoding::Plain),
            Self::Label(_) => (ArrowDataType::Utf8View, Encoding::RleDictionary),
            Self::Text => (ArrowDataType::Utf8View, Encoding::Plain),
            Self::Optional(kind) => (kind.storage().0, Encoding::Plain),
        }
    }
}

pub struct TableWriter<W: Write> {
    writer: FileWriter<W>,
    columns: Vec<(String, Kind)>,
}

impl<W: Write> TableWriter<W> {
    pub fn new(sink: W, columns: Vec<(String, Kind)>, compression: CompressionOptions) -> PolarsResult<Self> {
        let field = |(name, kind): &(String, Kind)| {
            ArrowField::new(
                name.into(),
                kind.storage().0,
                matches!(kind, Kind::Label(_) | Kind::Text | Kind::Optional(_)),
            )
        };
        let options = WriteOptions {
            statistics: StatisticsOptions::empty(),
            version: Version::V1,
            compression,
            data_page_size: None,
        };
        Ok(Self { writer: FileWriter::try_new(sink, columns.iter().map(field).collect(), options)?, columns })
    }

    /// Appends a row group. Its columns are taken by name.
    pub fn write(&mut self, frame: &DataFrame) -> PolarsResult<()> {
        if frame.height() == 0 {
            return Ok(());
        }
        let options = self.writer.options();
        let mut chunks = Vec::new();
        for ((name, kind), field) in self.columns.iter().zip(self.writer.parquet_schema().fields()) {
            let array = to_array(frame.column(name)?, kind)?;
            for pages in array_to_columns(array, field.clone(), options, &[kind.storage().1])? {
                let pages =
                    pages.map(|page| page.map_err(|cause| ParquetError::OutOfSpec(cause.to_string())));
                let compressed = Compressor::new_from_vec(pages, options.compression, Vec::new());
                chunks.push(Ok(DynStreamingIterator::new(compressed.map_err(PolarsError::from))));
            }
        }
        self.writer.write(frame.height() as u64, DynIter::new(chunks.into_iter()))
    }

    pub fn finish(mut self) -> PolarsResult<W> {
        // This takes the place of the Arrow schema, whose view types older readers refuse.
        self.writer.end(Some(vec![KeyValue { key: MARKER.into(), value: Some("1".into()) }]))?;
        Ok(self.writer.into_inner())
    }
}

fn to_array(column: &Column, kind: &Kind) -> PolarsResult<ArrayRef> {
    let Kind::Label(labels) = kind else {
        return Ok(column.as_materialized_series().rechunk().to_arrow(0, CompatLevel::newest()));
    };
    let keys: UInt32Array = column.u32()?.rechunk().downcast_as_array().clone();
    Ok(Box::new(DictionaryArray::try_from_keys(
        keys,
        Box::new(Utf8ViewArray::from_slice_values(labels)),
        false,
    )?))
}

/// A file's row groups, each read when it is asked for.
pub fn read_row_groups(
    file: File,
    rows: u64,
    columns: Option<&[&str]>,
) -> PolarsResult<impl Iterator<Item = PolarsResult<DataFrame>> + use<>> {
    let metadata = ParquetReader::new(file.try_clone()?).get_metadata()?.clone();
    polars_ensure!(metadata.num_rows as u64 == rows, ComputeError: "it has {} rows, not {rows}", metadata.num_rows);
    let columns: Option<Vec<String>> = columns.map(|names| names.iter().map(|&name| name.into()).collect());
    let mut next_row = 0;
    Ok((0..metadata.row_groups.len()).map(move |group| {
        let rows = metadata.row_groups[group].num_rows();
        let mut reader = ParquetReader::new(file.try_clone()?);
        reader.set_metadata(metadata.clone());
        let reader = reader.with_columns(columns.clone()).with_slice(Some((next_row, rows)));
        next_row += rows;
        // Callers already run one part on each thread.
        reader.read_parallel(ParallelStrategy::None).finish()
    }))
}
