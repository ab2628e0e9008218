//! Reads any Parquet file with polars' decoder, one column of one row group at a time.
//!
//! It stays below polars' dataframe reader, which maps the whole file, decodes from its first row
//! group on, has a thread pool of its own, and panics on a type whose Cargo feature is off.

use std::cell::Cell;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, Once, PoisonError};

use polars_arrow::array::Array;
use polars_arrow::compute::concatenate::concatenate;
use polars_arrow::datatypes::{ArrowDataType, Field};
use polars_parquet::parquet::encoding::uleb128;
use polars_parquet::parquet::page::split_buffer;
use polars_parquet::read::schema::parquet_to_arrow_schema;
use polars_parquet::read::{
    BasicDecompressor, ColumnChunkMetadata, FileMetadata, Filter, PageReader, ParquetError, ParquetType,
    PrimitiveLogicalType, column_iter_to_arrays, read_metadata,
};
use polars_parquet_format::Encoding;

use super::format::invalid;

/// A few bytes can claim any size, so these bound the memory that a false file takes. No common
/// writer makes a larger group.
const MOST_GROUP_ROWS: usize = 1 << 26;
/// A list has many values in a row.
const MOST_GROUP_VALUES: usize = 1 << 28;
const MOST_PAGE_BYTES: usize = 1 << 30;

const DELTA_ENCODINGS: [Encoding; 3] =
    [Encoding::DELTA_BINARY_PACKED, Encoding::DELTA_LENGTH_BYTE_ARRAY, Encoding::DELTA_BYTE_ARRAY];

pub trait Input: Read + Seek + Send {}

impl<T: Read + Seek + Send> Input for T {}

/// A file that is open for reading, from any number of threads.
pub struct ParquetFile {
    input: Mutex<Box<dyn Input>>,
    length: u64,
    metadata: FileMetadata,
    fields: Vec<Field>,
}

impl ParquetFile {
    /// Reads the footer.
    pub fn open(mut input: Box<dyn Input>) -> io::Result<Self> {
        let length = input.seek(SeekFrom::End(0))?;
        let metadata = catching_panics(|| read_metadata(&mut input).map_err(invalid))?;
        if metadata.row_groups.iter().any(|group| group.num_rows() > MOST_GROUP_ROWS) {
            return Err(invalid("a row group has an impossible size"));
        }
        let fields =
            catching_panics(|| Ok(metadata.schema().fields().iter().filter_map(field_of).collect()))?;
        Ok(Self { input: Mutex::new(input), length, metadata, fields })
    }

    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// The rows of each group.
    pub fn group_sizes(&self) -> impl Iterator<Item = usize> {
        self.metadata.row_groups.iter().map(|group| group.num_rows())
    }

    pub fn rows(&self) -> u64 {
        self.group_sizes().map(|rows| rows as u64).sum()
    }

    /// One of the [`fields`](Self::fields), with a value for each row of the group.
    pub fn read(&self, group: usize, field: &Field) -> io::Result<Box<dyn Array>> {
        let group = &self.metadata.row_groups[group];
        let rows = group.num_rows();
        // A struct is stored as several columns.
        let chunks: Vec<_> = group.columns_under_root_iter(&field.name).into_iter().flatten().collect();
        let types = chunks.iter().map(|chunk| &chunk.descriptor().descriptor.primitive_type).collect();
        let pages = chunks.iter().map(|chunk| self.pages(chunk, field)).collect::<io::Result<_>>()?;
        let array = catching_panics(|| {
            let filter = Some(Filter::new_limited(rows));
            let (pieces, _) = column_iter_to_arrays(pages, types, field.clone(), filter).map_err(invalid)?;
            concatenate(&pieces.iter().map(Box::as_ref).collect::<Vec<_>>()).map_err(invalid)
        })?;
        if array.len() != rows {
            return Err(invalid(format!("its column {} has {} rows, not {rows}", field.name, array.len())));
        }
        Ok(array)
    }

    fn pages(&self, chunk: &ColumnChunkMetadata, field: &Field) -> io::Result<BasicDecompressor> {
        // Some writers give a missing dictionary the offset 0.
        let dictionary = chunk.dictionary_page_offset().filter(|&offset| offset > 0);
        let start = dictionary.unwrap_or(chunk.data_page_offset()).cast_unsigned();
        let size = chunk.compressed_size().cast_unsigned();
        if start.saturating_add(size) > self.length {
            return Err(invalid(format!("its column {} lies outside it", field.name)));
        }
        let mut bytes = vec![0; size as usize];
        let mut input = self.input.lock().unwrap_or_else(PoisonError::into_inner);
        input.seek(SeekFrom::Start(start))?;
        input.read_exact(&mut bytes)?;
        drop(input);
        let bytes = Cursor::new(bytes.into());
        let pages = || {
            let reader = PageReader::new(Cursor::clone(&bytes), chunk, Vec::new(), MOST_PAGE_BYTES);
            BasicDecompressor::new(reader, Vec::new())
        };
        catching_panics(|| match has_possible_counts(pages()).map_err(invalid)? {
            true => Ok(pages()),
            false => Err(invalid(format!("a page of its column {} has an impossible size", field.name))),
        })
    }
}

/// polars allocates whatever a page claims, and memory that is refused ends the process.
fn has_possible_counts(mut pages: BasicDecompressor) -> Result<bool, ParquetError> {
    let dictionary = pages.read_dict_page()?;
    if pages.total_num_values() > MOST_GROUP_VALUES
        || dictionary.is_some_and(|page| page.num_values > page.buffer.len())
    {
        return Ok(false);
    }
    while let Some(page) = pages.next().transpose()? {
        let values = page.num_values();
        if values > pages.total_num_values() {
            return Ok(false);
        }
        // The delta encodings state their count again.
        if DELTA_ENCODINGS.contains(&page.page().header().encoding()) {
            let page = page.decompress(&mut pages)?;
            if delta_count(split_buffer(&page)?.values) > values as u64 {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// The third number of the header, after the sizes of its blocks.
fn delta_count(mut values: &[u8]) -> u64 {
    for _ in 0..2 {
        values = &values[uleb128::decode(values).1..];
    }
    uleb128::decode(values).0
}

/// A column by Parquet's own types. The Arrow schema that some writers add is passed over, so a
/// categorical column is simply its values.
fn field_of(column: &ParquetType) -> Option<Field> {
    let mut field = parquet_to_arrow_schema(std::slice::from_ref(column)).iter_values().next()?.clone();
    // polars knows this type only from the Arrow schema.
    if let ParquetType::PrimitiveType(primitive) = column
        && primitive.logical_type == Some(PrimitiveLogicalType::Float16)
    {
        field.dtype = ArrowDataType::Float16;
    }
    Some(field)
}

/// An array as the kind that its data type implies.
pub fn downcast<A: Array>(array: &dyn Array) -> &A {
    array.as_any().downcast_ref().expect("the data type was checked")
}

/// polars panics on some damaged files. Here that is an error, and prints nothing.
pub fn catching_panics<T>(decode: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    thread_local!(static IS_DECODING: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_DECODING.get() {
                report(panic);
            }
        }));
    });
    IS_DECODING.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(decode));
    IS_DECODING.set(false);
    outcome.unwrap_or_else(|_| Err(invalid("its content breaks the format")))
}
