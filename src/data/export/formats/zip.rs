//! The entries of a zip archive, from blocks that were deflated apart and so on many threads.

use std::io::{self, Write};

use flate2::write::DeflateEncoder;
use flate2::{Compression, Crc};
use rawzip::time::UtcDateTime;
use rawzip::{CompressionMethod, DataDescriptorOutput, ZipArchiveWriter, ZipEntryWriter};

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

/// An entry while it is written.
pub struct ZipEntry<'a, W> {
    writer: ZipEntryWriter<'a, W>,
    crc: Crc,
    size: u64,
}

impl<'a, W: Write> ZipEntry<'a, W> {
    pub fn start(archive: &'a mut ZipArchiveWriter<W>, name: &str) -> io::Result<Self> {
        // The earliest date that zip has, so that the bytes do not depend on the clock.
        const START_OF_1980: i64 = 315_532_800;
        let entry = archive.new_file(name).last_modified(UtcDateTime::from_unix(START_OF_1980));
        let (writer, _) =
            entry.compression_method(CompressionMethod::DEFLATE).start().map_err(io::Error::other)?;
        Ok(Self { writer, crc: Crc::new(), size: 0 })
    }

    pub fn append(&mut self, block: &Deflated) -> io::Result<()> {
        self.crc.combine(&block.crc);
        self.size += block.size;
        self.writer.write_all(&block.bytes)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.writer.write_all(&LAST_BLOCK)?;
        let content = DataDescriptorOutput::new(self.crc.sum(), self.size);
        self.writer.finish(content).map(drop).map_err(io::Error::other)
    }
}

pub fn finish_archive(archive: ZipArchiveWriter<impl Write>) -> io::Result<()> {
    archive.finish().map(drop).map_err(io::Error::other)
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
        let mut writer = ZipArchiveWriter::new(&mut bytes);
        let mut large = ZipEntry::start(&mut writer, "large").unwrap();
        for _ in 0..4097 {
            large.append(&zeros).unwrap();
        }
        large.finish().unwrap();
        let mut small = ZipEntry::start(&mut writer, "small").unwrap();
        for text in ["one, ", "", "two"] {
            small.append(&Deflated::new([text.into()])).unwrap();
        }
        small.finish().unwrap();
        finish_archive(writer).unwrap();

        let mut archive = ::zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
        assert_eq!(archive.by_name("large").unwrap().size(), 4097 * MEBIBYTE as u64);
        let mut text = String::new();
        archive.by_name("small").unwrap().read_to_string(&mut text).unwrap();
        assert_eq!(text, "one, two");
    }
}
