//! A whole file: its row groups, and the footer that lists them.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, PoisonError};

use polars_parquet_format::thrift::protocol::TCompactInputProtocol;
use polars_parquet_format::{
    ColumnChunk, ColumnMetaData, CompressionCodec, ConvertedType, Encoding, FieldRepetitionType,
    FileMetaData, IntType, LogicalType, RowGroup, SchemaElement, Statistics, StringType, Type,
};

use super::decode::{ColumnValues, Shape};
use super::encode::{Chunk, RowGroupEncoder};
use super::footer::encode_footer;
use super::{Field, ValueType, invalid};

/// The first and the last bytes of a Parquet file.
pub const MAGIC: &[u8; 4] = b"PAR1";

/// A key in every file's footer, by which we know our own files.
pub const MARKER: &str = "selfplay.version";

/// A few bytes can claim any number of rows, so this bounds the memory that a false file takes.
const MOST_GROUP_ROWS: i64 = 1 << 25;

pub struct ParquetWriter<W> {
    sink: W,
    fields: Vec<Field>,
    groups: Vec<WrittenGroup>,
    length: u64,
}

struct WrittenGroup {
    offset: u64,
    rows: usize,
    chunks: Vec<Chunk>,
}

impl<W: Write> ParquetWriter<W> {
    pub fn new(mut sink: W, fields: Vec<Field>) -> io::Result<Self> {
        sink.write_all(MAGIC)?;
        Ok(Self { sink, fields, groups: Vec::new(), length: MAGIC.len() as u64 })
    }

    pub fn rows(&self) -> u64 {
        self.groups.iter().map(|group| group.rows as u64).sum()
    }

    pub fn write(&mut self, group: &RowGroupEncoder) -> io::Result<()> {
        let nullable = group.chunks.iter().map(|chunk| chunk.nulls.is_some());
        debug_assert!(nullable.eq(self.fields.iter().map(|field| field.nullable)));
        self.sink.write_all(&group.bytes)?;
        self.groups.push(WrittenGroup {
            offset: self.length,
            rows: group.rows,
            chunks: group.chunks.clone(),
        });
        self.length += group.bytes.len() as u64;
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<W> {
        let groups = self.groups.iter().map(|group| group.metadata(&self.fields));
        let mut footer = encode_footer(schema(&self.fields), self.rows(), groups).map_err(invalid)?;
        let length = i32::try_from(footer.len()).map_err(|_| invalid("it has too many rows for one file"))?;
        footer.extend(length.to_le_bytes());
        footer.extend(MAGIC);
        self.sink.write_all(&footer)?;
        Ok(self.sink)
    }
}

impl WrittenGroup {
    fn metadata(&self, fields: &[Field]) -> RowGroup {
        let columns =
            self.chunks.iter().zip(fields).map(|(chunk, field)| self.column(chunk, field)).collect();
        let size = self.chunks.last().map_or(0, |chunk| chunk.end as i64);
        RowGroup::new(columns, size, self.rows as i64, None, self.offset.cast_signed(), size, None)
    }

    fn column(&self, chunk: &Chunk, field: &Field) -> ColumnChunk {
        let in_file = |offset: usize| self.offset.cast_signed() + offset as i64;
        let has_dictionary = chunk.encoding == Encoding::RLE_DICTIONARY;
        let mut encodings = vec![Encoding::RLE, chunk.encoding];
        if has_dictionary {
            encodings.insert(0, Encoding::PLAIN);
        }
        // With no count of nulls, fastparquet reads integers as floats, and bitboards lose bits.
        let statistics = Statistics {
            null_count: Some(chunk.nulls.unwrap_or(0) as i64),
            max: None,
            min: None,
            distinct_count: None,
            max_value: None,
            min_value: None,
            is_max_value_exact: None,
            is_min_value_exact: None,
        };
        let size = (chunk.end - chunk.start) as i64;
        let metadata = ColumnMetaData {
            type_: physical_type(field.value_type),
            encodings,
            path_in_schema: vec![field.name.clone()],
            codec: CompressionCodec::UNCOMPRESSED,
            num_values: self.rows as i64,
            total_uncompressed_size: size,
            total_compressed_size: size,
            key_value_metadata: None,
            data_page_offset: in_file(chunk.data_start),
            index_page_offset: None,
            dictionary_page_offset: has_dictionary.then_some(in_file(chunk.start)),
            statistics: Some(statistics),
            encoding_stats: None,
            bloom_filter_offset: None,
            bloom_filter_length: None,
            size_statistics: None,
        };
        ColumnChunk::new(None, 0, metadata, None, None, None, None, None, None)
    }
}

fn physical_type(value_type: ValueType) -> Type {
    match value_type {
        ValueType::Int8 | ValueType::Int32 => Type::INT32,
        ValueType::Int64 | ValueType::UInt64 => Type::INT64,
        ValueType::Float32 => Type::FLOAT,
        ValueType::Boolean => Type::BOOLEAN,
        ValueType::Binary | ValueType::Text => Type::BYTE_ARRAY,
    }
}

/// The root, and then the columns.
fn schema(fields: &[Field]) -> Vec<SchemaElement> {
    let named =
        |name: &str| SchemaElement::new(None, None, None, name.into(), None, None, None, None, None, None);
    let mut elements = vec![SchemaElement { num_children: Some(fields.len() as i32), ..named("root") }];
    for field in fields {
        let integer = |bit_width, is_signed| LogicalType::INTEGER(IntType { bit_width, is_signed });
        let annotation = match field.value_type {
            ValueType::Int8 => Some((ConvertedType::INT_8, integer(8, true))),
            ValueType::UInt64 => Some((ConvertedType::UINT_64, integer(64, false))),
            ValueType::Text => Some((ConvertedType::UTF8, LogicalType::STRING(StringType {}))),
            ValueType::Int32
            | ValueType::Int64
            | ValueType::Float32
            | ValueType::Boolean
            | ValueType::Binary => None,
        };
        let (converted_type, logical_type) = annotation.unzip();
        let repetition =
            if field.nullable { FieldRepetitionType::OPTIONAL } else { FieldRepetitionType::REQUIRED };
        elements.push(SchemaElement {
            type_: Some(physical_type(field.value_type)),
            repetition_type: Some(repetition),
            converted_type,
            logical_type,
            ..named(&field.name)
        });
    }
    elements
}

/// A file that is open for reading, from any number of threads.
pub struct ParquetFile {
    file: Mutex<File>,
    length: u64,
    metadata: FileMetaData,
}

impl ParquetFile {
    /// Reads the footer, and checks that its groups have `rows` rows in all.
    pub fn open(mut file: File, rows: u64) -> io::Result<Self> {
        let length = file.metadata()?.len();
        let footer = read_footer(&mut file, length)?;
        // The limit is on memory, and a list counts eight bytes for each item.
        let mut protocol = TCompactInputProtocol::new(footer.as_slice(), 16 * footer.len());
        let metadata = FileMetaData::read_from_in_protocol(&mut protocol).map_err(invalid)?;
        let counts = metadata.row_groups.iter().map(|group| group.num_rows);
        if !counts.clone().all(|count| (0..=MOST_GROUP_ROWS).contains(&count)) {
            return Err(invalid("a row group has an impossible size"));
        }
        let found = counts.sum::<i64>().cast_unsigned();
        if found != rows {
            return Err(invalid(format!("it has {found} rows, not {rows}")));
        }
        Ok(Self { file: Mutex::new(file), length, metadata })
    }

    /// The rows of each group.
    pub fn group_sizes(&self) -> impl Iterator<Item = usize> {
        self.metadata.row_groups.iter().map(|group| group.num_rows as usize)
    }

    pub fn read(
        &self,
        group: usize,
        name: &str,
        expected: ValueType,
        into: &mut ColumnValues,
    ) -> io::Result<()> {
        let absent = || invalid(format!("it has no column {name} as selfplay writes it"));
        let group = &self.metadata.row_groups[group];
        let mut columns = self.metadata.schema.iter().skip(1).zip(&group.columns);
        let (element, chunk) = columns.find(|(element, _)| element.name == name).ok_or_else(absent)?;
        let chunk = chunk.meta_data.as_ref().ok_or_else(absent)?;
        if chunk.type_ != physical_type(expected) || chunk.codec != CompressionCodec::UNCOMPRESSED {
            return Err(absent());
        }
        let start = chunk.dictionary_page_offset.unwrap_or(chunk.data_page_offset).cast_unsigned();
        let size = chunk.total_compressed_size.cast_unsigned();
        if start.saturating_add(size) > self.length {
            return Err(invalid(format!("its column {name} lies outside it")));
        }
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(start))?;
        into.bytes.resize(size as usize, 0);
        file.read_exact(&mut into.bytes)?;
        drop(file);
        into.decode(&Shape {
            physical_type: chunk.type_,
            nullable: element.repetition_type == Some(FieldRepetitionType::OPTIONAL),
            rows: group.num_rows as usize,
        })
    }
}

/// A file ends with its footer, the footer's length, and the magic bytes.
pub(super) fn read_footer(file: &mut File, file_length: u64) -> io::Result<Vec<u8>> {
    let not_parquet = || invalid("it is not a Parquet file");
    let footer_end = file_length.checked_sub(8).ok_or_else(not_parquet)?;
    let mut ending = [[0; 4]; 2];
    file.seek(SeekFrom::Start(footer_end))?;
    file.read_exact(ending.as_flattened_mut())?;
    let [length, magic] = ending;
    let length = u32::from_le_bytes(length);
    let start = footer_end.checked_sub(length.into()).filter(|_| magic == *MAGIC).ok_or_else(not_parquet)?;
    let mut footer = vec![0; length as usize];
    file.seek(SeekFrom::Start(start))?;
    file.read_exact(&mut footer)?;
    Ok(footer)
}
