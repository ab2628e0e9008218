//! Reads whole files up to a size limit, and decodes them.

use std::fs::File;
use std::io::{self, BufRead, Read};
use std::path::Path;

use crate::error::{Error, IoContext, Result};

/// Reads a file of at most `limit` bytes. A larger one, or an endless one, is refused.
pub fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let file = File::open(path).reading(path)?;
    let size = file.metadata().reading(path)?.len();
    let mut bytes = Vec::new();
    if size <= limit {
        bytes.reserve(size as usize + 1);
        file.take(limit + 1).read_to_end(&mut bytes).reading(path)?;
    }
    if size.max(bytes.len() as u64) > limit {
        return Err(Error::file(path, format_args!("is larger than the limit of {limit} bytes")));
    }
    Ok(bytes)
}

/// Reads text in UTF-8 or, after a byte-order mark, UTF-16. Every line ending becomes `\n`.
pub fn read_text(path: &Path, limit: u64) -> Result<String> {
    let bytes = read_bytes(path, limit)?;
    let (text, _, _) = encoding_rs::UTF_8.decode(&bytes);
    // DOS programs end a file with Ctrl-Z, and some copies pad it with zeros.
    let text = text.trim_end_matches(['\x1a', '\0']);
    if text.contains('\0') {
        return Err(Error::file(path, "is not text, or is UTF-16 with no byte-order mark; save it as UTF-8"));
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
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
