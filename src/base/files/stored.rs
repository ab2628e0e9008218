//! Values that are kept in our binary files.

use std::path::Path;

use super::FileFormat;
use super::occupied;
use crate::base::error::{Message, Result};

/// A value with a file format of its own.
///
/// `postcard` stores fields by position, so a working struct is never stored as it is. Each version
/// of a format has frozen structs of its own, and [`decode`](Self::decode) converts from them.
pub trait Stored: Sized {
    /// Its name, and the newest version.
    const FORMAT: FileFormat;

    /// The body of its file, in the newest version.
    fn encode(&self) -> Vec<u8>;

    /// Reads a body of any version up to the newest. `None` if it is damaged.
    fn decode(version: u32, body: &[u8]) -> Option<Self>;

    /// The whole file.
    fn to_file_bytes(&self) -> Vec<u8> {
        Self::FORMAT.frame(&self.encode())
    }

    /// `path` only names the file in errors.
    fn from_file_bytes(bytes: &[u8], path: &Path) -> Result<Self> {
        let contents = Self::FORMAT.unframe(bytes, path)?;
        Self::decode(contents.version, contents.body).ok_or_else(|| FileFormat::damaged(path))
    }

    fn read(path: &Path) -> Result<Self> {
        Self::from_file_bytes(&FileFormat::read_bytes(path)?, path)
    }

    fn read_with_checksum(path: &Path) -> Result<Loaded<Self>> {
        let bytes = FileFormat::read_bytes(path)?;
        let value = Self::from_file_bytes(&bytes, path)?;
        Ok(Loaded { value, checksum: super::checksum(&bytes) })
    }

    /// What an output file holds, if it is there to go on from. `conflict` says why a value will not
    /// do. With `force`, a file of ours that will not do is given up.
    fn resume(
        path: &Path,
        force: bool,
        conflict: impl FnOnce(&Self) -> Option<Message>,
    ) -> Result<Option<Self>> {
        if !path.exists() {
            return Ok(None);
        }
        let refusal = match Self::read(path) {
            Ok(value) => match conflict(&value) {
                Some(conflict) => occupied(path, conflict),
                None => return Ok(Some(value)),
            },
            Err(cause) if Self::FORMAT.is_format_of(path) => cause,
            Err(cause) => return Err(cause),
        };
        if force { Ok(None) } else { Err(refusal) }
    }
}

/// A value that was read from a file.
pub struct Loaded<T> {
    pub value: T,
    /// Of the whole file.
    pub checksum: String,
}

/// A frozen struct in the `postcard` encoding.
pub fn to_postcard(value: &impl serde::Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("every length is known")
}
