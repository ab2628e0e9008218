//! Reads whole files up to a size limit, and decodes them.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, Read};
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use crate::base::error::{Error, IoContext, Result};

/// The longest line of a list or a table, and the longest record of any format.
pub const LINE_LIMIT: usize = 1 << 20;

/// The hint that makes chardetng prefer Latin-1 where a few accents fit several encodings.
const WESTERN_DOMAIN: &[u8] = b"fr";

/// Reads a file of at most `limit` bytes. A larger one, or an endless one, is refused.
pub fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let mut file = File::open(path).reading(path)?;
    let size = file.metadata().reading(path)?.len();
    read_limited(&mut file, path, size, limit)
}

/// Reads a source that is expected to hold `size` bytes.
pub fn read_limited(source: &mut dyn Read, path: &Path, size: u64, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut source = source.take(limit.saturating_add(1));
    let mut is_held = size <= limit;
    // Memory is asked for with care, and without it the source is still measured against the limit.
    while is_held {
        let room = (bytes.len() as u64).max(size + 1).max(4096).min(source.limit());
        is_held = bytes.try_reserve_exact(room as usize).is_ok();
        if is_held && (&mut source).take(room).read_to_end(&mut bytes).reading(path)? < room as usize {
            return Ok(bytes);
        }
        is_held &= source.limit() > 0;
    }
    drop(bytes);
    if size <= limit && io::copy(&mut source, &mut io::sink()).map(|_| source.limit()).reading(path)? > 0 {
        return Err(Error::io(path, io::ErrorKind::OutOfMemory, "does not fit in memory"));
    }
    Err(Error::file(path, format_args!("is larger than the limit of {limit} bytes")))
}

pub fn read_text(path: &Path, limit: u64) -> Result<String> {
    let text = decode(&read_bytes(path, limit)?, path)?.into_owned();
    check_lines(&text, path).map(|()| text)
}

/// Decodes text in the encoding that chardetng finds. Every line ending becomes `\n`.
pub fn decode<'a>(bytes: &'a [u8], path: &Path) -> Result<Cow<'a, str>> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let (mut text, ..) = detector.guess(Some(WESTERN_DOMAIN), Utf8Detection::Allow).decode(bytes);
    // DOS programs end a file with Ctrl-Z, and some copies pad it with zeros.
    if text.ends_with(['\x1a', '\0']) {
        text = text.trim_end_matches(['\x1a', '\0']).to_owned().into();
    }
    if text.contains('\0') {
        return Err(Error::file(path, "is not text, or is UTF-16 with no byte-order mark; save it as UTF-8"));
    }
    // Files that were joined have a byte-order mark at each seam.
    for (from, to) in [("\r\n", "\n"), ("\r", "\n"), ("\u{feff}", "")] {
        if text.contains(from) {
            text = text.replace(from, to).into();
        }
    }
    Ok(text)
}

/// Refuses a text that has a line longer than [`LINE_LIMIT`].
pub fn check_lines(text: &str, path: &Path) -> Result<()> {
    match text.lines().position(|line| line.len() > LINE_LIMIT) {
        Some(index) => {
            Err(Error::line(path, index + 1, format_args!("is longer than the limit of {LINE_LIMIT} bytes")))
        }
        None => Ok(()),
    }
}

/// The next line of a conversation, or `None` at its end. What is past `limit` bytes is dropped.
pub fn read_line(input: &mut impl BufRead, limit: usize) -> io::Result<Option<String>> {
    let mut bytes = Vec::new();
    input.take(limit as u64).read_until(b'\n', &mut bytes)?;
    if bytes.len() == limit && !bytes.ends_with(b"\n") {
        input.skip_until(b'\n')?;
    }
    let line = || String::from_utf8_lossy(&bytes).trim_end_matches(['\n', '\r']).replace('\u{feff}', "");
    Ok((!bytes.is_empty()).then(line))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_is_read_whole_up_to_the_limit_and_no_further() {
        const SIZE: u64 = 9 << 20;
        let read = |limit| read_limited(&mut io::repeat(b'\n').take(SIZE), Path::new("in"), 0, limit);
        assert_eq!(read(SIZE).unwrap().len() as u64, SIZE);
        assert!(read(SIZE - 1).unwrap_err().to_string().contains("larger than the limit"));
    }
}
