//! Reads whole files up to a size limit, and decodes them.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, Read};
use std::path::Path;

use crate::error::{Error, IoContext, Result};

/// The longest line of any text file, and the longest record that spans lines.
pub const LINE_LIMIT: usize = 1 << 20;

/// Reads a file of at most `limit` bytes. A larger one, or an endless one, is refused.
pub fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let file = File::open(path).reading(path)?;
    let size = file.metadata().reading(path)?.len();
    read_limited(file, path, size, limit)
}

/// As [`read_bytes`], from a source that is expected to hold `size` bytes.
pub fn read_limited(source: impl Read, path: &Path, size: u64, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if size <= limit {
        bytes.reserve(size as usize + 1);
        source.take(limit + 1).read_to_end(&mut bytes).reading(path)?;
    }
    if size.max(bytes.len() as u64) > limit {
        return Err(Error::file(path, format_args!("is larger than the limit of {limit} bytes")));
    }
    Ok(bytes)
}

pub fn read_text(path: &Path, limit: u64) -> Result<String> {
    decode(&read_bytes(path, limit)?, path).map(Cow::into_owned)
}

/// Decodes UTF-8, UTF-16 after a byte-order mark, or else Latin-1. Every line ending becomes `\n`.
pub fn decode<'a>(bytes: &'a [u8], path: &Path) -> Result<Cow<'a, str>> {
    let encoding = if str::from_utf8(bytes).is_ok() { encoding_rs::UTF_8 } else { encoding_rs::WINDOWS_1252 };
    let mut text = encoding.decode(bytes).0;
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

/// Reads one of our JSON files, once its `format` and `version` keys show that it can be read.
pub fn read_versioned_json<T: serde::de::DeserializeOwned>(
    path: &Path,
    format: &str,
    newest: u64,
) -> Result<T> {
    const LIMIT: u64 = 256 << 20;
    #[derive(serde::Deserialize)]
    struct Header {
        format: Option<String>,
        version: Option<serde_json::Value>,
    }
    let text = read_text(path, LIMIT)?;
    let damaged = |cause| Error::file(path, format_args!("is damaged, or not from a {format}: {cause}"));
    let header: Header = serde_json::from_str(&text).map_err(damaged)?;
    match header.version.and_then(|version| version.as_u64()) {
        Some(version) if header.format.as_deref() == Some(format) => {
            super::check_version(path, version, newest)?
        }
        _ => return Err(Error::file(path, format_args!("is not from a {format}"))),
    }
    serde_json::from_str(&text).map_err(damaged)
}
