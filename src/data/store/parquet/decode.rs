//! Decodes one column of a row group.

use std::io;
use std::ops::Range;

use polars_parquet_format::thrift::protocol::TCompactInputProtocol;
use polars_parquet_format::{DataPageHeader, Encoding, PageHeader, Type};

use super::bits::{take, take_length, take_packed, take_runs, take_varint, take_zigzag};
use super::{cut_short, invalid};

/// Stands for a null among [`ColumnValues::integers`]. No nullable column has values this wide.
pub const NULL: i64 = i64::MIN;

/// Far above any header of ours. Thrift counts it in bytes of memory, not of the file.
const HEADER_LIMIT: usize = 1 << 16;

/// What the footer says of a column.
pub(super) struct Shape {
    pub physical_type: Type,
    pub nullable: bool,
    pub rows: usize,
}

/// A decoded column. Decoding another into it reuses its memory.
#[derive(Default)]
pub struct ColumnValues {
    /// The column's pages, as they are stored.
    pub(super) bytes: Vec<u8>,
    decoder: Decoder,
}

#[derive(Default)]
struct Decoder {
    values: Vec<i64>,
    /// Where each byte string lies among the pages.
    entries: Vec<Range<usize>>,
    dictionary: Vec<i64>,
    levels: Vec<i64>,
}

impl ColumnValues {
    /// One for each row. A bitboard or a float is given by its bits, and a byte string by its index
    /// among the [`entries`](Self::entries).
    pub fn integers(&self) -> &[i64] {
        &self.decoder.values
    }

    pub fn floats(&self) -> impl Iterator<Item = f32> {
        self.integers().iter().map(|&bits| f32::from_bits(bits as u32))
    }

    pub fn entries(&self) -> impl Iterator<Item = &[u8]> {
        self.decoder.entries.iter().map(|entry| &self.bytes[entry.clone()])
    }

    pub fn byte_strings(&self) -> impl Iterator<Item = Option<&[u8]>> {
        self.integers().iter().map(|&index| {
            let entry = self.decoder.entries.get(usize::try_from(index).ok()?)?;
            Some(&self.bytes[entry.clone()])
        })
    }

    pub fn texts(&self) -> io::Result<Vec<Option<&str>>> {
        self.byte_strings().map(|bytes| bytes.map(str::from_utf8).transpose().map_err(invalid)).collect()
    }

    pub(super) fn decode(&mut self, shape: &Shape) -> io::Result<()> {
        let decoder = &mut self.decoder;
        decoder.values.clear();
        decoder.entries.clear();
        decoder.dictionary.clear();
        let mut rest = self.bytes.as_slice();
        while decoder.values.len() < shape.rows {
            let mut protocol = TCompactInputProtocol::new(&mut rest, HEADER_LIMIT);
            let header = PageHeader::read_from_in_protocol(&mut protocol).map_err(invalid)?;
            let body = take(&mut rest, usize::try_from(header.compressed_page_size).map_err(invalid)?)?;
            let page = PageBody { rest: body, end: self.bytes.len() - rest.len() };
            match (header.data_page_header, header.dictionary_page_header) {
                (Some(header), _) => decoder.data_page(page, &header, shape)?,
                (None, Some(header)) if decoder.values.is_empty() => {
                    let entries = usize::try_from(header.num_values).map_err(invalid)?;
                    decoder.plain(page, shape.physical_type, entries)?;
                    decoder.dictionary.append(&mut decoder.values);
                }
                _ => return Err(invalid("it has a kind of page that selfplay does not write")),
            }
        }
        Ok(())
    }
}

/// What is left to read of a page.
struct PageBody<'a> {
    rest: &'a [u8],
    /// Its offset among the column's bytes.
    end: usize,
}

impl Decoder {
    fn data_page(&mut self, mut page: PageBody, header: &DataPageHeader, shape: &Shape) -> io::Result<()> {
        let start = self.values.len();
        let rows = usize::try_from(header.num_values).map_err(invalid)?;
        if rows > shape.rows - start {
            return Err(invalid("a page has more rows than its group"));
        }
        let mut count = rows;
        if shape.nullable {
            let length = take_length(&mut page.rest)?;
            self.levels.clear();
            take_runs(take(&mut page.rest, length)?, 1, rows, &mut self.levels)?;
            count = self.levels.iter().filter(|&&level| level != 0).count();
        }
        match header.encoding {
            _ if count == 0 => {}
            Encoding::PLAIN => self.plain(page, shape.physical_type, count)?,
            Encoding::RLE_DICTIONARY => self.look_up(page.rest, count)?,
            Encoding::DELTA_BINARY_PACKED => self.deltas(page.rest, count)?,
            _ => return Err(invalid("it has an encoding that selfplay does not write")),
        }
        if count < rows {
            self.values.resize(start + rows, NULL);
            spread(&mut self.values[start..], count, &self.levels);
        }
        Ok(())
    }

    fn plain(&mut self, mut page: PageBody, physical_type: Type, count: usize) -> io::Result<()> {
        match physical_type {
            Type::BOOLEAN => take_packed(&mut page.rest, 1, count, count, &mut self.values)?,
            Type::INT32 | Type::FLOAT => {
                let values = page.rest.as_chunks().0.get(..count).ok_or_else(cut_short)?;
                self.values.extend(values.iter().map(|&value| i64::from(i32::from_le_bytes(value))));
            }
            Type::INT64 => {
                let values = page.rest.as_chunks().0.get(..count).ok_or_else(cut_short)?;
                self.values.extend(values.iter().map(|&value| i64::from_le_bytes(value)));
            }
            _ => {
                for _ in 0..count {
                    let length = take_length(&mut page.rest)?;
                    let start = page.end - page.rest.len();
                    take(&mut page.rest, length)?;
                    self.values.push(self.entries.len() as i64);
                    self.entries.push(start..start + length);
                }
            }
        }
        Ok(())
    }

    fn look_up(&mut self, mut input: &[u8], count: usize) -> io::Result<()> {
        let start = self.values.len();
        let width = take(&mut input, 1)?[0];
        take_runs(input, width.into(), count, &mut self.values)?;
        for value in &mut self.values[start..] {
            let Some(&entry) = self.dictionary.get(*value as usize) else {
                return Err(invalid("a value is not in its dictionary"));
            };
            *value = entry;
        }
        Ok(())
    }

    fn deltas(&mut self, mut input: &[u8], count: usize) -> io::Result<()> {
        let block = take_varint(&mut input)? as usize;
        let miniblocks = take_varint(&mut input)?;
        let stated_count = take_varint(&mut input)?;
        if block == 0 || miniblocks != 1 || stated_count != count as u64 {
            return Err(invalid("it has deltas that selfplay does not write"));
        }
        let end = self.values.len() + count;
        let mut latest = take_zigzag(&mut input)?;
        self.values.push(latest);
        while self.values.len() < end {
            let start = self.values.len();
            let least = take_zigzag(&mut input)?;
            let width = take(&mut input, 1)?[0];
            take_packed(&mut input, width.into(), block, block.min(end - start), &mut self.values)?;
            for value in &mut self.values[start..] {
                latest = latest.wrapping_add(value.wrapping_add(least));
                *value = latest;
            }
        }
        Ok(())
    }
}

/// Moves the first `count` values to the rows whose level is not 0, and makes the other rows null.
fn spread(values: &mut [i64], mut count: usize, levels: &[i64]) {
    for (row, &level) in levels.iter().enumerate().rev() {
        count -= usize::from(level != 0);
        let value = values[count];
        values[row] = if level != 0 { value } else { NULL };
    }
}
