//! Columns of numbers from the Parquet files of other programs, such as pandas, polars and DuckDB.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use flate2::read::MultiGzDecoder;
use polars_parquet_format::thrift::protocol::TCompactInputProtocol;
use polars_parquet_format::{
    ColumnMetaData, CompressionCodec, Encoding, FieldRepetitionType, FileMetaData, PageHeader, Type,
};
use ruzstd::decoding::StreamingDecoder;

use super::bits::{take, take_length, take_runs};
use super::file::read_footer;
use super::{MAGIC, cut_short, invalid};
use crate::base::control::Control;
use crate::base::error::{Error, IoContext, Result};
use crate::base::files::table::heading;

/// A few bytes can claim any size, so these bound the memory that a false file takes.
const MOST_PAGE_BYTES: usize = 1 << 29;
const HEADER_LIMIT: usize = 1 << 20;

pub struct ForeignParquet<'a> {
    path: &'a Path,
    file: File,
    metadata: FileMetaData,
}

impl<'a> ForeignParquet<'a> {
    /// `None` if it does not start as a Parquet file does.
    pub fn open(path: &'a Path, most_rows: usize) -> Result<Option<Self>> {
        // A pipe can be read only once, and Parquet must be read from its end.
        if !path.is_file() {
            return Ok(None);
        }
        let mut file = File::open(path).reading(path)?;
        let mut start = [0; MAGIC.len()];
        if file.read_exact(&mut start).is_err() || start != *MAGIC {
            return Ok(None);
        }
        let metadata = read_metadata(&mut file).map_err(|cause| unreadable(path, cause))?;
        let counts = metadata.row_groups.iter().map(|group| group.num_rows.cast_unsigned());
        if counts.fold(0, u64::saturating_add) > most_rows as u64 {
            return Err(Error::file(path, format_args!("has more rows than the limit of {most_rows}")));
        }
        Ok(Some(Self { path, file, metadata }))
    }

    /// The column whose name makes this [`heading`], if there is one. A null is NaN.
    pub fn numbers(&mut self, name: &str, control: &Control) -> Result<Option<Vec<f64>>> {
        let mut elements = self.metadata.schema.iter().skip(1);
        let Some(element) = elements.find(|element| heading(&element.name) == name) else { return Ok(None) };
        let column = Column {
            nullable: element.repetition_type == Some(FieldRepetitionType::OPTIONAL),
            divisor: 10f64.powi(element.scale.unwrap_or(0)),
        };
        let mut values = Vec::new();
        for group in &self.metadata.row_groups {
            let mut chunks = group.columns.iter().filter_map(|chunk| chunk.meta_data.as_ref());
            let chunk = chunks.find(|chunk| chunk.path_in_schema == [element.name.as_str()]);
            let is_number = |chunk: &&ColumnMetaData| {
                matches!(chunk.type_, Type::INT32 | Type::INT64 | Type::FLOAT | Type::DOUBLE)
            };
            let Some(chunk) = chunk.filter(is_number) else {
                let cause = format!("its column {name} must hold integers, or floats of 32 or 64 bits");
                return Err(Error::file(self.path, cause));
            };
            let unreadable = |cause| unreadable(self.path, cause);
            let bytes = read_chunk(&mut self.file, chunk).map_err(unreadable)?;
            let mut pages = Pages { column, chunk, rest: &bytes, dictionary: Vec::new() };
            let end = values.len() + group.num_rows as usize;
            while values.len() < end {
                control.stop_if_cancelled()?;
                pages.read_next(end - values.len(), &mut values).map_err(unreadable)?;
            }
        }
        Ok(Some(values))
    }
}

fn unreadable(path: &Path, cause: io::Error) -> Error {
    Error::file(path, format_args!("cannot be read as Parquet: {cause}"))
}

fn unusual(what: &str) -> io::Error {
    invalid(format!("it has {what} that selfplay does not read; save it with the defaults, or as CSV"))
}

fn read_metadata(file: &mut File) -> io::Result<FileMetaData> {
    let length = file.metadata()?.len();
    let footer = read_footer(file, length)?;
    let mut protocol = TCompactInputProtocol::new(footer.as_slice(), 16 * footer.len());
    FileMetaData::read_from_in_protocol(&mut protocol).map_err(invalid)
}

fn read_chunk(file: &mut File, chunk: &ColumnMetaData) -> io::Result<Vec<u8>> {
    // Some writers give a missing dictionary the offset 0.
    let start = chunk.dictionary_page_offset.filter(|&offset| offset > 0).unwrap_or(chunk.data_page_offset);
    file.seek(SeekFrom::Start(start.cast_unsigned()))?;
    let mut bytes = Vec::new();
    file.take(chunk.total_compressed_size.cast_unsigned()).read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[derive(Clone, Copy)]
struct Column {
    nullable: bool,
    /// A decimal is stored as an integer this many times as large.
    divisor: f64,
}

/// The pages of one column in one row group.
struct Pages<'a> {
    column: Column,
    chunk: &'a ColumnMetaData,
    rest: &'a [u8],
    dictionary: Vec<f64>,
}

impl Pages<'_> {
    fn read_next(&mut self, most_rows: usize, values: &mut Vec<f64>) -> io::Result<()> {
        let mut protocol = TCompactInputProtocol::new(&mut self.rest, HEADER_LIMIT);
        let header = PageHeader::read_from_in_protocol(&mut protocol).map_err(invalid)?;
        let mut stored = take(&mut self.rest, size(header.compressed_page_size, MOST_PAGE_BYTES)?)?;
        let full_size = size(header.uncompressed_page_size, MOST_PAGE_BYTES)?;
        let codec = self.chunk.codec;

        if let Some(page) = header.dictionary_page_header {
            let body = decompress(codec, stored, full_size)?;
            self.dictionary = self.plain(&body, size(page.num_values, MOST_PAGE_BYTES)?)?;
        } else if let Some(page) = header.data_page_header {
            let body = decompress(codec, stored, full_size)?;
            let mut body = body.as_slice();
            let levels_length = if self.column.nullable { take_length(&mut body)? } else { 0 };
            let levels = take(&mut body, levels_length)?;
            values.extend(self.decode(size(page.num_values, most_rows)?, levels, page.encoding, body)?);
        } else if let Some(page) = header.data_page_header_v2 {
            let levels = take(&mut stored, size(page.definition_levels_byte_length, full_size)?)?;
            let is_compressed = page.is_compressed != Some(false) && !stored.is_empty();
            let codec = if is_compressed { codec } else { CompressionCodec::UNCOMPRESSED };
            let body = decompress(codec, stored, full_size)?;
            values.extend(self.decode(size(page.num_values, most_rows)?, levels, page.encoding, &body)?);
        }
        Ok(())
    }

    /// The rows of a page. `levels` say which of them are not null.
    fn decode(&self, rows: usize, levels: &[u8], encoding: Encoding, body: &[u8]) -> io::Result<Vec<f64>> {
        if !self.column.nullable {
            return self.values(encoding, body, rows);
        }
        let mut present = Vec::new();
        take_runs(levels, 1, rows, &mut present)?;
        let count = present.iter().filter(|&&level| level != 0).count();
        let mut values = self.values(encoding, body, count)?.into_iter();
        let row = |&level: &i64| if level == 0 { None } else { values.next() };
        Ok(present.iter().map(row).map(|value| value.unwrap_or(f64::NAN)).collect())
    }

    fn values(&self, encoding: Encoding, mut body: &[u8], count: usize) -> io::Result<Vec<f64>> {
        match encoding {
            _ if count == 0 => Ok(Vec::new()),
            Encoding::PLAIN => self.plain(body, count),
            Encoding::PLAIN_DICTIONARY | Encoding::RLE_DICTIONARY => {
                let width = take(&mut body, 1)?[0];
                let mut indexes = Vec::new();
                take_runs(body, width.into(), count, &mut indexes)?;
                let entries = indexes.iter().map(|&index| self.dictionary.get(index as usize).copied());
                entries.collect::<Option<_>>().ok_or_else(|| invalid("a value is not in its dictionary"))
            }
            _ => Err(unusual("an encoding")),
        }
    }

    fn plain(&self, body: &[u8], count: usize) -> io::Result<Vec<f64>> {
        let narrow = body.as_chunks::<4>().0.iter().take(count).copied();
        let wide = body.as_chunks::<8>().0.iter().take(count).copied();
        let divisor = self.column.divisor;
        let values: Vec<f64> = match self.chunk.type_ {
            Type::INT32 => narrow.map(|bytes| f64::from(i32::from_le_bytes(bytes)) / divisor).collect(),
            Type::INT64 => wide.map(|bytes| i64::from_le_bytes(bytes) as f64 / divisor).collect(),
            Type::FLOAT => narrow.map(|bytes| f32::from_le_bytes(bytes).into()).collect(),
            _ => wide.map(f64::from_le_bytes).collect(),
        };
        if values.len() == count { Ok(values) } else { Err(cut_short()) }
    }
}

fn size(stated: i32, limit: usize) -> io::Result<usize> {
    usize::try_from(stated)
        .ok()
        .filter(|&size| size <= limit)
        .ok_or_else(|| invalid("a page has an impossible size"))
}

/// Gives at most `size` bytes.
fn decompress(codec: CompressionCodec, stored: &[u8], size: usize) -> io::Result<Vec<u8>> {
    let reader: Box<dyn Read> = match codec {
        CompressionCodec::UNCOMPRESSED => Box::new(stored),
        CompressionCodec::GZIP => Box::new(MultiGzDecoder::new(stored)),
        CompressionCodec::ZSTD => Box::new(StreamingDecoder::new(stored).map_err(invalid)?),
        CompressionCodec::SNAPPY if snap::raw::decompress_len(stored)? > size => return Err(cut_short()),
        CompressionCodec::SNAPPY => return Ok(snap::raw::Decoder::new().decompress_vec(stored)?),
        _ => return Err(unusual("a compression")),
    };
    let mut bytes = Vec::new();
    reader.take(size as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}
