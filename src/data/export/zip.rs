//! A Zip64 archive, written in one pass from blocks that were deflated apart.
//!
//! The `zip` crate deflates on one thread, and when it cannot seek it leaves the Zip64 sizes at zero,
//! which spoils any entry past 4 GiB.

use std::io::{self, Write};

use flate2::write::DeflateEncoder;
use flate2::{Compression, Crc};

const LOCAL_HEADER: u32 = 0x0403_4b50;
const DATA_DESCRIPTOR: u32 = 0x0807_4b50;
const CENTRAL_HEADER: u32 = 0x0201_4b50;
const ZIP64_END: u32 = 0x0606_4b50;
const ZIP64_LOCATOR: u32 = 0x0706_4b50;
const END: u32 = 0x0605_4b50;

const ZIP64_VERSION: u16 = 45;
const ZIP64_FIELD: u16 = 1;
/// In place of a size or an offset that a Zip64 field holds.
const SEE_ZIP64: u32 = u32::MAX;
const SIZES_FOLLOW_DATA: u16 = 1 << 3;
const DEFLATE: u16 = 8;
/// The earliest that there is, so that the bytes do not depend on the clock.
const FIRST_OF_JANUARY_1980: u16 = 1 << 5 | 1;
/// A deflate block that is empty and marked as the last.
const LAST_BLOCK: [u8; 2] = [0x03, 0x00];

/// Deflate blocks that end on a byte and refer to nothing before them, so any can follow another.
#[derive(Default)]
pub struct Deflated {
    bytes: Vec<u8>,
    /// Of the original bytes, as is `size`.
    crc: Crc,
    size: u64,
}

impl Deflated {
    pub fn new(pieces: impl IntoIterator<Item = Vec<u8>>) -> Self {
        const IN_MEMORY: &str = "writing to memory cannot fail";
        let mut deflated = Self::default();
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::fast());
        for piece in pieces {
            encoder.write_all(&piece).expect(IN_MEMORY);
            deflated.crc.update(&piece);
            deflated.size += piece.len() as u64;
        }
        encoder.flush().expect(IN_MEMORY);
        // They are taken before the encoder is dropped, which would end the stream.
        deflated.bytes = std::mem::take(encoder.get_mut());
        deflated
    }
}

pub struct ZipWriter<W> {
    sink: W,
    length: u64,
    /// The central directory so far.
    directory: ZipRecord,
    entries: u16,
}

/// An entry while it is written.
pub struct ZipEntry<'a, W> {
    zip: &'a mut ZipWriter<W>,
    name: String,
    offset: u64,
    crc: Crc,
    size: u64,
    deflated_size: u64,
}

impl<W: Write> ZipWriter<W> {
    pub fn new(sink: W) -> Self {
        Self { sink, length: 0, directory: ZipRecord::default(), entries: 0 }
    }

    pub fn start_entry(&mut self, name: String) -> io::Result<ZipEntry<'_, W>> {
        let offset = self.length;
        let mut header = ZipRecord::default();
        header.u32(LOCAL_HEADER).entry_fields(0, &name, 2);
        header.bytes(name.as_bytes()).zip64_field(&[0, 0]);
        self.put(&header.0)?;
        Ok(ZipEntry { zip: self, name, offset, crc: Crc::new(), size: 0, deflated_size: 0 })
    }

    pub fn finish(mut self) -> io::Result<()> {
        const REST_OF_ZIP64_END: u64 = 44;
        const DISK: u32 = 0;
        const DISKS: u32 = 1;
        let mut ending = std::mem::take(&mut self.directory);
        let entries = self.entries;
        let size = ending.0.len() as u64;
        let start = self.length;
        ending.u32(ZIP64_END).u64(REST_OF_ZIP64_END).u16(ZIP64_VERSION).u16(ZIP64_VERSION);
        ending.u32(DISK).u32(DISK).u64(entries.into()).u64(entries.into()).u64(size).u64(start);
        ending.u32(ZIP64_LOCATOR).u32(DISK).u64(start + size).u32(DISKS);
        ending.u32(END).u16(DISK as u16).u16(DISK as u16).u16(entries).u16(entries);
        ending.u32(size as u32).u32(SEE_ZIP64);
        ending.u16(0); // No comment.
        self.put(&ending.0)
    }

    fn put(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.length += bytes.len() as u64;
        self.sink.write_all(bytes)
    }
}

impl<W: Write> ZipEntry<'_, W> {
    pub fn append(&mut self, block: &Deflated) -> io::Result<()> {
        self.crc.combine(&block.crc);
        self.size += block.size;
        self.deflated_size += block.bytes.len() as u64;
        self.zip.put(&block.bytes)
    }

    pub fn finish(self) -> io::Result<()> {
        let Self { zip, name, offset, size, .. } = self;
        let crc = self.crc.sum();
        let deflated_size = self.deflated_size + LAST_BLOCK.len() as u64;
        let mut ending = ZipRecord(LAST_BLOCK.into());
        ending.u32(DATA_DESCRIPTOR).u32(crc).u64(deflated_size).u64(size);

        zip.entries += 1;
        zip.directory.u32(CENTRAL_HEADER).u16(ZIP64_VERSION).entry_fields(crc, &name, 3);
        zip.directory.bytes(&[0; 10]); // No comment, the first disk, and no attributes.
        zip.directory.u32(SEE_ZIP64).bytes(name.as_bytes()).zip64_field(&[size, deflated_size, offset]);
        zip.put(&ending.0)
    }
}

/// Fields in little-endian order.
#[derive(Default)]
struct ZipRecord(Vec<u8>);

impl ZipRecord {
    fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend(bytes);
        self
    }

    fn u16(&mut self, value: u16) -> &mut Self {
        self.bytes(&value.to_le_bytes())
    }

    fn u32(&mut self, value: u32) -> &mut Self {
        self.bytes(&value.to_le_bytes())
    }

    fn u64(&mut self, value: u64) -> &mut Self {
        self.bytes(&value.to_le_bytes())
    }

    /// What the local and the central header of an entry have in common.
    fn entry_fields(&mut self, crc: u32, name: &str, zip64_values: u16) {
        const MIDNIGHT: u16 = 0;
        self.u16(ZIP64_VERSION).u16(SIZES_FOLLOW_DATA).u16(DEFLATE).u16(MIDNIGHT).u16(FIRST_OF_JANUARY_1980);
        self.u32(crc).u32(SEE_ZIP64).u32(SEE_ZIP64).u16(name.len() as u16).u16(4 + 8 * zip64_values);
    }

    fn zip64_field(&mut self, values: &[u64]) {
        self.u16(ZIP64_FIELD).u16(8 * values.len() as u16);
        for &value in values {
            self.u64(value);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Cursor, Read};

    use super::*;

    #[test]
    fn another_reader_finds_the_size_of_an_entry_past_four_gibibytes() {
        const MEBIBYTE: usize = 1 << 20;
        let zeros = Deflated::new([vec![0; MEBIBYTE]]);
        let mut bytes = Vec::new();
        let mut writer = ZipWriter::new(&mut bytes);
        let mut large = writer.start_entry("large".into()).unwrap();
        for _ in 0..4097 {
            large.append(&zeros).unwrap();
        }
        large.finish().unwrap();
        let mut small = writer.start_entry("small".into()).unwrap();
        for text in ["one, ", "", "two"] {
            small.append(&Deflated::new([text.into()])).unwrap();
        }
        small.finish().unwrap();
        writer.finish().unwrap();

        let mut archive = ::zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
        assert_eq!(archive.by_name("large").unwrap().size(), 4097 * MEBIBYTE as u64);
        let mut text = String::new();
        archive.by_name("small").unwrap().read_to_string(&mut text).unwrap();
        assert_eq!(text, "one, two");
    }
}
