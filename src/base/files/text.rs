//! Reads whole files up to a size limit, and decodes them.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, Read};
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use crate::base::error::{Error, IoContext, Result};

/// The longest line of any text file, and the longest record that spans lines.
pub const LINE_LIMIT: usize = 1 << 20;

/// The hint that makes chardetng prefer Latin-1 where a few accents fit several encodings.
const WESTERN_DOMAIN: &[u8] = b"fr";

/// Reads a file of at most `limit` bytes. A larger one, or an endless one, is refused.
pub fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>> {
    read_file(path, limit, |_| false)
}

/// Says of the latest block of a file whether reading on would be in vain.
pub type GiveUp = fn(&[u8]) -> bool;

/// Whether a block is all within one line, which [`decode`] will refuse in any encoding.
pub fn is_overlong_line(block: &[u8]) -> bool {
    let is_padding = block.iter().rev().take(2).all(|byte| matches!(byte, 0 | 0x1a));
    !is_padding && !block.contains(&b'\n') && !block.contains(&b'\r')
}

pub fn read_file(path: &Path, limit: u64, give_up: GiveUp) -> Result<Vec<u8>> {
    let file = File::open(path).reading(path)?;
    let size = file.metadata().reading(path)?.len();
    read_limited(file, path, size, limit, give_up)
}

/// Reads a source that is expected to hold `size` bytes.
pub fn read_limited(
    mut source: impl Read,
    path: &Path,
    size: u64,
    limit: u64,
    give_up: GiveUp,
) -> Result<Vec<u8>> {
    const BLOCK: usize = 4 * LINE_LIMIT;
    let mut bytes = Vec::with_capacity(if size <= limit { size as usize + 1 } else { 0 });
    while size.max(bytes.len() as u64) <= limit {
        let read = (&mut source).take(BLOCK as u64).read_to_end(&mut bytes).reading(path)?;
        if (read < BLOCK || give_up(&bytes[bytes.len() - read..])) && bytes.len() as u64 <= limit {
            return Ok(bytes);
        }
    }
    Err(Error::file(path, format_args!("is larger than the limit of {limit} bytes")))
}

pub fn read_text(path: &Path, limit: u64) -> Result<String> {
    decode(&read_file(path, limit, is_overlong_line)?, path).map(Cow::into_owned)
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
    match text.lines().position(|line| line.len() > LINE_LIMIT) {
        Some(index) => {
            Err(Error::line(path, index + 1, format_args!("is longer than the limit of {LINE_LIMIT} bytes")))
        }
        None => Ok(text),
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
    fn an_endless_line_is_refused_without_being_read_to_the_limit() {
        let (path, endless) = (Path::new("in"), b"one\ntwo\n".chain(io::repeat(b'x')));
        let bytes = read_limited(endless, path, 0, u64::MAX, is_overlong_line).unwrap();
        assert!(
            decode(&bytes, path).unwrap_err().to_string().starts_with("in, line 3: is longer than the limit")
        );
    }

    #[test]
    fn a_source_is_read_whole_up_to_the_limit_and_no_further() {
        const SIZE: u64 = 9 << 20;
        let read =
            |limit| read_limited(io::repeat(b'\n').take(SIZE), Path::new("in"), 0, limit, is_overlong_line);
        assert_eq!(read(SIZE).unwrap().len() as u64, SIZE);
        assert!(read(SIZE - 1).is_err());
    }
}
