//! Encodes the columns of a row group.

use std::io::{self, Write};

use polars_parquet_format::thrift::protocol::TCompactOutputProtocol;
use polars_parquet_format::{DataPageHeader, DictionaryPageHeader, Encoding, PageHeader, PageType};

use super::bits::{pack, put_packed_run_header, put_run, put_varint, put_zigzag, width_of};
use crate::base::simd::{Simd, with_lanes};

/// The differences that share a width in the delta encoding.
const DELTA_BLOCK: usize = 256;

/// The most entries in a dictionary, so that an index is a byte.
const MOST_ENTRIES: usize = 256;

/// What the footer says of one column of a row group. Offsets are from the start of the group.
#[derive(Clone, Copy)]
pub(super) struct Chunk {
    pub start: usize,
    /// After the dictionary, if there is one.
    pub data_start: usize,
    pub end: usize,
    pub encoding: Encoding,
    /// `None` if the column cannot hold nulls.
    pub nulls: Option<usize>,
}

/// A page that is already in its plain encoding, and is written from where it is.
struct BorrowedPage<'a> {
    /// How many of the encoder's own bytes come before it.
    after: usize,
    bytes: &'a [u8],
}

/// A row group. Each method after [`start`](Self::start) adds the next column, as one page.
#[derive(Default)]
pub struct RowGroupEncoder<'a> {
    simd: Simd,
    pub(super) rows: usize,
    /// All but the borrowed pages.
    bytes: Vec<u8>,
    borrowed: Vec<BorrowedPage<'a>>,
    pub(super) chunks: Vec<Chunk>,
    /// The page being made, whose header must give its size.
    page: Vec<u8>,
    /// Of the values that are not null.
    indexes: Vec<u8>,
    /// For each row of a nullable column, 1 unless it is null.
    present: Vec<u8>,
    /// Of the column being made, if it is nullable.
    nulls: Option<usize>,
}

impl<'a> RowGroupEncoder<'a> {
    pub fn new(simd: Simd) -> Self {
        Self { simd, ..Self::default() }
    }

    /// The size of the columns so far.
    pub fn byte_count(&self) -> usize {
        self.bytes.len() + self.borrowed.iter().map(|page| page.bytes.len()).sum::<usize>()
    }

    pub(super) fn write_to(&self, sink: &mut impl Write) -> io::Result<()> {
        let mut written = 0;
        for page in &self.borrowed {
            sink.write_all(&self.bytes[written..page.after])?;
            sink.write_all(page.bytes)?;
            written = page.after;
        }
        sink.write_all(&self.bytes[written..])
    }

    /// Begins a new group in the memory of the last.
    pub fn start(&mut self, rows: usize) {
        self.rows = rows;
        self.bytes.clear();
        self.borrowed.clear();
        self.chunks.clear();
    }

    /// `Int64`s that never fall, given as offsets from `base`. They take the delta encoding.
    pub fn rising(&mut self, base: u64, offsets: &[u32]) {
        debug_assert!(offsets.len() == self.rows && offsets.is_sorted());
        let page = &mut self.page;
        put_varint(DELTA_BLOCK as u64, page);
        put_varint(1, page); // One miniblock in a block.
        put_varint(offsets.len() as u64, page);
        put_zigzag(base + u64::from(offsets[0]), page);
        let blocks = offsets[1..].chunks(DELTA_BLOCK).zip(offsets.chunks(DELTA_BLOCK));
        with_lanes!(self.simd, |_| for (after, before) in blocks {
            put_delta_block(before, after, page);
        });
        self.finish_column(self.byte_count(), Encoding::DELTA_BINARY_PACKED);
    }

    /// `UInt64`s, or `Int64`s that are not negative, which are stored as they are.
    pub fn words(&mut self, words: &[u64]) {
        debug_assert_eq!(words.len(), self.rows);
        self.plain(size_of_val(words), |out| out.extend(words.iter().flat_map(|word| word.to_le_bytes())));
    }

    /// As [`words`](Self::words), with no copy.
    pub fn borrowed_words(&mut self, words: &'a [u64]) {
        if cfg!(target_endian = "little") {
            self.borrow(bytemuck::cast_slice(words))
        } else {
            self.words(words)
        }
    }

    /// `Float32`s, which are stored as they are.
    pub fn floats(&mut self, values: impl ExactSizeIterator<Item = f32>) {
        debug_assert_eq!(values.len(), self.rows);
        self.plain(values.len() * size_of::<f32>(), |out| out.extend(values.flat_map(f32::to_le_bytes)));
    }

    /// Nullable `Float32`s, given as whether each row has one, and the values of those that do.
    pub fn optional_floats(&mut self, present: impl Iterator<Item = bool>, values: &[f32]) {
        self.optional_plain(present, values.iter().map(|value| value.to_le_bytes()));
    }

    /// Nullable `Int32`s of any size.
    pub fn optional_integers(&mut self, values: impl Iterator<Item = Option<i32>> + Clone) {
        self.optional_plain(
            values.clone().map(|value| value.is_some()),
            values.flatten().map(i32::to_le_bytes),
        );
    }

    fn optional_plain(&mut self, present: impl Iterator<Item = bool>, values: impl Iterator<Item = [u8; 4]>) {
        self.present.clear();
        self.present.extend(present.map(u8::from));
        debug_assert_eq!(self.present.len(), self.rows);
        self.nulls = Some(self.present.iter().filter(|&&present| present == 0).count());
        self.put_levels();
        self.page.extend(values.flatten());
        self.finish_column(self.byte_count(), Encoding::PLAIN);
    }

    /// `Boolean`s, at a bit each.
    pub fn booleans(&mut self, values: impl Iterator<Item = bool>) {
        self.indexes.clear();
        self.indexes.extend(values.map(u8::from));
        debug_assert_eq!(self.indexes.len(), self.rows);
        pack(&self.indexes, 1, &mut self.page);
        self.finish_column(self.byte_count(), Encoding::PLAIN);
    }

    /// `Binary` values, each after its length in four bytes.
    pub fn byte_strings(&mut self, encoded: &'a [u8]) {
        self.borrow(encoded);
    }

    /// Small `Int32`s. Their dictionary is the whole range that they span, so nothing is hashed.
    pub fn small(&mut self, values: impl Iterator<Item = i8>) {
        self.indexes.clear();
        self.indexes.extend(values.map(i8::cast_unsigned));
        debug_assert_eq!(self.indexes.len(), self.rows);
        self.finish_small();
    }

    pub fn optional_small(&mut self, values: impl Iterator<Item = Option<i8>>) {
        self.split_off_nulls(values.map(|value| value.map(i8::cast_unsigned)));
        self.finish_small();
    }

    /// `Int8`s that are 0 or 1, given as the bits of `words`, lowest first.
    pub fn flags(&mut self, words: &[u64]) {
        debug_assert_eq!(words.len(), self.rows.div_ceil(64));
        let start = self.byte_count();
        self.put_range_dictionary(0, 1);
        self.page.push(1);
        put_packed_run_header(self.rows, &mut self.page);
        let end = self.page.len() + self.rows.div_ceil(8);
        self.page.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        self.page.truncate(end);
        self.finish_column(start, Encoding::RLE_DICTIONARY);
    }

    /// Nullable `Text`, given as indexes into `labels`. Only a short list becomes a dictionary.
    pub fn labels(&mut self, labels: &[impl AsRef<str>], rows: impl Iterator<Item = Option<u32>> + Clone) {
        let start = self.byte_count();
        self.split_off_nulls(rows.clone().map(|index| index.map(|index| index as u8)));
        if labels.len() > MOST_ENTRIES || self.indexes.is_empty() {
            self.put_levels();
            for index in rows.flatten() {
                put_text(labels[index as usize].as_ref(), &mut self.page);
            }
            return self.finish_column(start, Encoding::PLAIN);
        }
        for label in labels {
            put_text(label.as_ref(), &mut self.page);
        }
        self.finish_dictionary(labels.len());
        self.finish_indexes(start, labels.len());
    }

    /// A column of any type that is null throughout.
    pub fn nulls(&mut self) {
        self.optional_small(std::iter::empty());
    }

    /// Fills `present` and `indexes`. The rows past the end of `values` are null.
    fn split_off_nulls(&mut self, values: impl Iterator<Item = Option<u8>>) {
        self.present.clear();
        self.present.resize(self.rows, 0);
        self.indexes.resize(self.rows, 0);
        with_lanes!(self.simd, |_| {
            for ((present, index), value) in self.present.iter_mut().zip(&mut self.indexes).zip(values) {
                *index = value.unwrap_or(0);
                *present = u8::from(value.is_some());
            }
        });
        let count = close_gaps(&mut self.indexes, &self.present);
        self.indexes.truncate(count);
        self.nulls = Some(self.rows - count);
    }

    fn finish_small(&mut self) {
        let start = self.byte_count();
        if self.indexes.is_empty() {
            self.put_levels();
            return self.finish_column(start, Encoding::PLAIN);
        }
        let (lowest, highest) = with_lanes!(self.simd, |_| count_from_lowest(&mut self.indexes));
        self.put_range_dictionary(lowest, highest);
        self.finish_indexes(start, (lowest..=highest).len());
    }

    fn put_range_dictionary(&mut self, lowest: i8, highest: i8) {
        self.page.extend((lowest..=highest).flat_map(|value| i32::from(value).to_le_bytes()));
        self.finish_dictionary((lowest..=highest).len());
    }

    fn finish_dictionary(&mut self, entries: usize) {
        let dictionary = DictionaryPageHeader::new(entries as i32, Encoding::PLAIN, None);
        let header = page_header(PageType::DICTIONARY_PAGE, self.page.len());
        self.put_header(&PageHeader { dictionary_page_header: Some(dictionary), ..header });
        self.bytes.append(&mut self.page);
    }

    fn finish_indexes(&mut self, start: usize, entries: usize) {
        let width = width_of(entries as u32 - 1).max(1);
        self.put_levels();
        self.page.push(width as u8);
        with_lanes!(self.simd, |_| put_run(&self.indexes, width, &mut self.page));
        self.finish_column(start, Encoding::RLE_DICTIONARY);
    }

    /// A nullable column's page starts with its definition levels, after their length.
    fn put_levels(&mut self) {
        if self.nulls.is_some() {
            debug_assert!(self.page.is_empty());
            self.page.extend([0; 4]);
            with_lanes!(self.simd, |_| put_run(&self.present, 1, &mut self.page));
            let length = self.page.len() as u32 - 4;
            self.page[..4].copy_from_slice(&length.to_le_bytes());
        }
    }

    /// The size is known beforehand, so these large pages skip the copy through `page`.
    fn plain(&mut self, size: usize, append: impl FnOnce(&mut Vec<u8>)) {
        self.put_data_header(self.byte_count(), Encoding::PLAIN, size);
        append(&mut self.bytes);
    }

    fn borrow(&mut self, bytes: &'a [u8]) {
        self.put_data_header(self.byte_count(), Encoding::PLAIN, bytes.len());
        self.borrowed.push(BorrowedPage { after: self.bytes.len(), bytes });
    }

    fn finish_column(&mut self, start: usize, encoding: Encoding) {
        self.put_data_header(start, encoding, self.page.len());
        self.bytes.append(&mut self.page);
    }

    fn put_data_header(&mut self, start: usize, encoding: Encoding, size: usize) {
        let data_start = self.byte_count();
        let data = DataPageHeader::new(self.rows as i32, encoding, Encoding::RLE, Encoding::RLE, None);
        self.put_header(&PageHeader {
            data_page_header: Some(data),
            ..page_header(PageType::DATA_PAGE, size)
        });
        let end = self.byte_count() + size;
        self.chunks.push(Chunk { start, data_start, end, encoding, nulls: self.nulls.take() });
    }

    fn put_header(&mut self, header: &PageHeader) {
        let mut protocol = TCompactOutputProtocol::new(&mut self.bytes);
        header.write_to_out_protocol(&mut protocol).expect("writing to memory cannot fail");
    }
}

/// Makes signed bytes their excess over the lowest. It gives the lowest and the highest.
#[inline(always)]
fn count_from_lowest(values: &mut [u8]) -> (i8, i8) {
    let mut lowest = i8::MAX;
    let mut highest = i8::MIN;
    for value in &*values {
        lowest = lowest.min(value.cast_signed());
        highest = highest.max(value.cast_signed());
    }
    for value in values {
        *value = value.wrapping_sub(lowest.cast_unsigned());
    }
    (lowest, highest)
}

/// Moves the values that are present to the front, eight at a time, and counts them.
fn close_gaps(values: &mut [u8], present: &[u8]) -> usize {
    let mut count = 0;
    let (eights, rest) = present.as_chunks::<8>();
    for (first, &eight) in (0..).step_by(8).zip(eights) {
        let mut word = u64::from_le_bytes(*values[first..].first_chunk().expect("each row has a value"));
        let mut gaps = u64::from_le_bytes(eight) ^ 0x0101_0101_0101_0101;
        let mut kept = 8;
        while gaps != 0 {
            let below = (1 << gaps.ilog2()) - 1;
            word = word & below | word >> 8 & !below;
            gaps &= below;
            kept -= 1;
        }
        values[count..count + 8].copy_from_slice(&word.to_le_bytes());
        count += kept;
    }
    for (row, &present) in (8 * eights.len()..).zip(rest) {
        values[count] = values[row];
        count += usize::from(present);
    }
    count
}

fn page_header(page_type: PageType, size: usize) -> PageHeader {
    PageHeader::new(page_type, size as i32, size as i32, None, None, None, None, None)
}

fn put_text(text: &str, out: &mut Vec<u8>) {
    out.extend((text.len() as u32).to_le_bytes());
    out.extend(text.as_bytes());
}

/// The least difference, and then each one's excess over it, padded to a whole block.
#[inline(always)]
fn put_delta_block(before: &[u32], after: &[u32], out: &mut Vec<u8>) {
    let deltas = after.iter().zip(before).map(|(after, before)| after.wrapping_sub(*before));
    let least = deltas.clone().fold(u32::MAX, u32::min);
    let mut excesses = [0; DELTA_BLOCK];
    for (excess, delta) in excesses.iter_mut().zip(deltas) {
        *excess = delta.wrapping_sub(least);
    }
    let width = width_of(excesses.iter().fold(0, |all, excess| all | excess));
    put_zigzag(least.into(), out);
    if width <= 8 {
        out.push(width as u8);
        let mut narrow = [0; DELTA_BLOCK];
        for (narrow, &excess) in narrow.iter_mut().zip(&excesses) {
            *narrow = excess as u8;
        }
        pack(&narrow, width, out);
        return;
    }
    // Hundreds of games in a row with no sample are rare, so whole bytes will do.
    let bytes = width.div_ceil(8) as usize;
    out.push(8 * bytes as u8);
    for excess in excesses {
        out.extend(&excess.to_le_bytes()[..bytes]);
    }
}
