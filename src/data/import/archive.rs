//! The files within gzip, bzip2 and zip.

use std::io::Read;
use std::path::{Path, PathBuf};

use bzip2::bufread::MultiBzDecoder;
use flate2::bufread::{DeflateDecoder, MultiGzDecoder};
use rawzip::{CompressionMethod, ZipArchive};

use super::input::Input;
use crate::base::error::{Error, Result, printable};
use crate::base::files::read_limited;

/// The files that `bytes` pack, or `None` if they are not packed. Of a zip, only those whose names are
/// `wanted` are unpacked. The `limit` is on all of them together.
pub fn unpack(
    bytes: &[u8],
    path: &Path,
    limit: u64,
    wanted: &dyn Fn(&str) -> bool,
) -> Result<Option<Vec<Input>>> {
    let whole = |source: &mut dyn Read| {
        Ok(Some(vec![Input { path: path.to_owned(), bytes: read_limited(source, path, 0, limit)? }]))
    };
    match bytes {
        [0x1f, 0x8b, ..] => whole(&mut MultiGzDecoder::new(bytes)),
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => whole(&mut MultiBzDecoder::new(bytes)),
        [b'P', b'K', 3, 4, ..] => unzip(bytes, path, limit, wanted).map(Some),
        _ => Ok(None),
    }
}

/// In order of name, as a folder is read.
fn unzip(bytes: &[u8], path: &Path, limit: u64, wanted: &dyn Fn(&str) -> bool) -> Result<Vec<Input>> {
    let damaged = |cause: rawzip::Error| Error::file(path, format_args!("cannot be read as a zip: {cause}"));
    let archive = ZipArchive::from_slice(bytes).map_err(damaged)?;
    let mut entries = archive.entries();
    let mut files = Vec::new();
    let mut unpacked = 0_u64;
    while let Some(header) = entries.next_entry().map_err(damaged)? {
        let name = printable(&String::from_utf8_lossy(header.file_path().as_ref()));
        if header.is_dir() || !wanted(&name) {
            continue;
        }
        let size = header.uncompressed_size_hint();
        unpacked = unpacked.saturating_add(size);
        if unpacked > limit {
            return Err(Error::file(path, format_args!("is larger than the limit of {limit} bytes")));
        }
        // It only names the file in messages, and nothing is opened by it.
        let path = PathBuf::from(format!("{}/{name}", path.display()));
        let entry = archive.get_entry(header.wayfinder()).map_err(damaged)?;
        let source: Box<dyn Read> = match header.compression_method() {
            CompressionMethod::STORE => Box::new(entry.data()),
            CompressionMethod::DEFLATE => Box::new(DeflateDecoder::new(entry.data())),
            _ => return Err(Error::file(&path, "is packed by another method than deflate; unpack it first")),
        };
        let bytes = read_limited(&mut entry.verifying_reader(source), &path, size, size)?;
        files.push(Input { path, bytes });
    }
    files.sort_by(|one, other| one.path.cmp(&other.path));
    Ok(files)
}
