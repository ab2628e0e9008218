//! Our binary files: a line that names the format, its version (4 bytes), the XXH3 checksum of the
//! rest (8 bytes), both little-endian, and then a value in the `postcard` encoding.

use std::path::Path;

use twox_hash::XxHash3_64;

use crate::base::error::{Error, Result};

const SIZE_LIMIT: u64 = 1 << 30;

pub struct FileFormat {
    pub name: &'static str,
    pub version: u32,
}

/// What lies inside a frame whose checksum is right.
pub(super) struct Contents<'a> {
    pub version: u32,
    pub body: &'a [u8],
}

impl FileFormat {
    pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
        super::text::read_bytes(path, SIZE_LIMIT)
    }

    /// Whether a file is in this format, though it may be damaged or cut within its first line.
    pub fn is_format_of(&self, path: &Path) -> bool {
        let stub = super::text::read_bytes(path, self.name.len() as u64);
        super::mentions(path, self.name) || stub.is_ok_and(|stub| self.name.as_bytes().starts_with(&stub))
    }

    pub fn damaged(path: &Path) -> Error {
        Error::file(path, "is cut short or damaged")
    }

    pub fn frame(&self, body: &[u8]) -> Vec<u8> {
        [
            self.name.as_bytes(),
            b"\n",
            &self.version.to_le_bytes(),
            &XxHash3_64::oneshot(body).to_le_bytes(),
            body,
        ]
        .concat()
    }

    pub(super) fn unframe<'a>(&self, bytes: &'a [u8], path: &Path) -> Result<Contents<'a>> {
        let first_line = format!("{}\n", self.name).into_bytes();
        let damaged = || Self::damaged(path);
        let Some(rest) = bytes.strip_prefix(&first_line[..]) else {
            return Err(if first_line.starts_with(bytes) {
                damaged()
            } else {
                Error::file(path, format_args!("is not a {}", self.name))
            });
        };
        let (version, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
        let version = u32::from_le_bytes(*version);
        super::check_version(path, version.into(), self.version.into())?;
        let (checksum, body) = rest.split_first_chunk().ok_or_else(damaged)?;
        let intact = u64::from_le_bytes(*checksum) == XxHash3_64::oneshot(body);
        if intact { Ok(Contents { version, body }) } else { Err(damaged()) }
    }
}
