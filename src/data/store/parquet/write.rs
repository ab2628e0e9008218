//! Writes a whole file: its row groups, and the footer that lists them.

use std::io::{self, Write};

use polars_parquet_format::{
    ColumnChunk, ColumnMetaData, CompressionCodec, ConvertedType, Encoding, FieldRepetitionType, IntType,
    LogicalType, RowGroup, SchemaElement, Statistics, StringType, Type,
};

use super::encode::{Chunk, RowGroupEncoder};
use super::footer::encode_footer;
use super::format::{Field, MAGIC, ValueType, invalid};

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

    pub fn sink(&self) -> &W {
        &self.sink
    }

    pub fn rows(&self) -> u64 {
        self.groups.iter().map(|group| group.rows as u64).sum()
    }

    pub fn write(&mut self, group: &RowGroupEncoder) -> io::Result<()> {
        let nullable = group.chunks.iter().map(|chunk| chunk.nulls.is_some());
        debug_assert!(nullable.eq(self.fields.iter().map(|field| field.nullable)));
        group.write_to(&mut self.sink)?;
        self.groups.push(WrittenGroup {
            offset: self.length,
            rows: group.rows,
            chunks: group.chunks.clone(),
        });
        self.length += group.byte_count() as u64;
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
