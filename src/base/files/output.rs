//! Guards for outputs: nothing different is replaced without `--force`.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::Xxh3Default;

use super::Format;
use super::staged::StagedFile;
use crate::base::error::{Error, IoContext, Result};

/// The error for an output that `--force` would replace.
pub fn occupied(path: &Path, conflict: &str) -> Error {
    Error::file(path, format_args!("{conflict}; choose another output, or replace this one with --force"))
}

/// The error for a file in an output folder that even `--force` leaves alone.
pub fn not_ours(path: &Path) -> Error {
    Error::file(path, "is in the way, and selfplay did not write it; move it, or choose another output")
}

/// Refuses an output folder that is one of the inputs, by whatever path.
pub fn check_not_an_input<'a>(out: &Path, mut inputs: impl Iterator<Item = &'a Path>) -> Result<()> {
    let Ok(out) = out.canonicalize() else { return Ok(()) };
    let same = inputs.find(|input| input.canonicalize().is_ok_and(|input| input == out));
    same.map_or(Ok(()), |input| {
        Err(Error::file(input, "is both an input and the output; choose another --out"))
    })
}

/// Whether `marker` is near either end of a file, which shows that we wrote it even if it is cut.
pub fn mentions(path: &Path, marker: &str) -> bool {
    const WINDOW: u64 = 4096;
    let ends = || -> io::Result<Vec<u8>> {
        let (mut file, mut bytes) = (File::open(path)?, Vec::new());
        (&file).take(WINDOW).read_to_end(&mut bytes)?;
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(WINDOW)))?;
        file.take(WINDOW).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    ends().is_ok_and(|bytes| bytes.windows(marker.len()).any(|window| window == marker.as_bytes()))
}

/// What a stored file holds, if it is there to go on from. `conflict` says why it will not do.
/// With `force`, a file of ours that will not do is given up.
pub fn resume<T: serde::de::DeserializeOwned>(
    path: &Path,
    format: &Format,
    force: bool,
    conflict: impl FnOnce(&T) -> Option<String>,
) -> Result<Option<T>> {
    if !path.exists() {
        return Ok(None);
    }
    let refusal = match format.load(path) {
        Ok((value, _)) => match conflict(&value) {
            Some(conflict) => occupied(path, &conflict),
            None => return Ok(Some(value)),
        },
        Err(cause) if mentions(path, format.name) => cause,
        Err(cause) => return Err(cause),
    };
    if force { Ok(None) } else { Err(refusal) }
}

/// The settings of a run, each as its flag and value. One that is not set is left out.
pub type Flags = Vec<(&'static str, String)>;

/// The settings that differ, as in "--seed 1, not 2", unless there are none.
pub fn differences<N: PartialEq + Display>(ours: &[(N, String)], theirs: &[(N, String)]) -> Option<String> {
    let value = |flags: &[(N, String)], name: &N| {
        flags.iter().find(|flag| flag.0 == *name).map(|flag| flag.1.clone())
    };
    let names = ours.iter().chain(theirs.iter().filter(|(name, _)| value(ours, name).is_none()));
    let describe = |(name, _): &(N, String)| {
        let [ours, theirs] = [ours, theirs].map(|flags| value(flags, name).unwrap_or("unset".into()));
        (ours != theirs).then(|| format!("{name} {ours}, not {theirs}"))
    };
    let each: Vec<String> = names.filter_map(describe).collect();
    (!each.is_empty()).then(|| each.join("; "))
}

/// The path of something that goes with an output: its name, and then `suffix`.
pub fn beside(output: &Path, suffix: &str) -> PathBuf {
    let mut name = output.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// A single output file. If one is already there, the new bytes are only compared with it.
pub struct OutputFile {
    path: PathBuf,
    target: Target,
}

enum Target {
    New(StagedFile),
    SameSoFar(BufReader<File>),
    Different,
    Failed,
}

impl OutputFile {
    pub fn create(path: &Path, force: bool) -> Result<Self> {
        let target = if path.exists() && !path.is_file() {
            return Err(Error::file(path, "is not a plain file"));
        } else if path.exists() && !force {
            Target::SameSoFar(BufReader::new(File::open(path).reading(path)?))
        } else {
            path.parent().map_or(Ok(()), fs::create_dir_all).writing(path)?;
            Target::New(StagedFile::create(path)?)
        };
        Ok(Self { path: path.to_owned(), target })
    }

    /// Writes the whole file, and puts it in place.
    pub fn finish_with(mut self, bytes: &[u8]) -> Result<()> {
        let written = self.write_all(bytes).writing(&self.path);
        self.finish(written)
    }

    /// Puts the file in place, if writing it went well.
    pub fn finish(self, written: Result<()>) -> Result<()> {
        let same = match self.target {
            Target::New(staged) => return written.and_then(|()| staged.commit_durably()),
            Target::SameSoFar(rest) => written.map(|()| rest.bytes().next().is_none())?,
            Target::Different => false,
            Target::Failed => return written.and(Err(Error::file(&self.path, "cannot write"))),
        };
        if same { Ok(()) } else { Err(occupied(&self.path, "already holds something else")) }
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.target {
            Target::New(staged) => {
                return staged
                    .write_all(bytes)
                    .map(|()| bytes.len())
                    .inspect_err(|_| self.target = Target::Failed);
            }
            Target::SameSoFar(old) => {
                let mut expected = vec![0; bytes.len()];
                if old.read_exact(&mut expected).is_ok() && expected == bytes {
                    return Ok(bytes.len());
                }
            }
            // Writers flush as they are dropped, and some print an error if that fails.
            Target::Different | Target::Failed => return Ok(bytes.len()),
        }
        self.target = Target::Different;
        Err(io::ErrorKind::AlreadyExists.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Passes bytes on, and keeps their count and [checksum](super::checksum).
pub struct Checksummed<W> {
    inner: W,
    bytes: u64,
    hasher: Xxh3Default,
}

impl<W> Checksummed<W> {
    pub fn new(inner: W) -> Self {
        Self { inner, bytes: 0, hasher: Xxh3Default::new() }
    }

    pub fn finish(self) -> (W, u64, String) {
        (self.inner, self.bytes, super::hexadecimal(self.hasher.digest()))
    }
}

impl<W: Write> Write for Checksummed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.inner.write(bytes)?;
        self.hasher.update(&bytes[..written]);
        self.bytes += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

/// A path as an argument. One that starts with a dash would read as an option.
pub fn argument(path: &Path) -> String {
    let text = path.to_string_lossy();
    if text.starts_with('-') && text != "-" { format!("./{text}") } else { text.into_owned() }
}

/// Text as a CSV cell: quoted if need be, and never a formula to a spreadsheet.
pub fn csv_cell(text: &str) -> String {
    let guard =
        if text.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
    if text.contains([',', ';', '"', '\n', '\r', '\t']) {
        format!("\"{guard}{}\"", text.replace('"', "\"\""))
    } else {
        format!("{guard}{text}")
    }
}

pub fn to_json(value: &impl serde::Serialize) -> Vec<u8> {
    let mut json = serde_json::to_vec_pretty(value).expect("our types have text keys");
    json.push(b'\n');
    json
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_existing_file_is_kept_unless_it_is_the_same_or_forced() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/out.txt");
        let write = |text: &str, force| {
            let mut file = OutputFile::create(&path, force).unwrap();
            let written = file.write_all(text.as_bytes()).writing(&path);
            (file.finish(written).is_ok(), fs::read_to_string(&path).unwrap())
        };
        for (text, force, succeeds, left) in [
            ("abc", false, true, "abc"),
            ("abc", false, true, "abc"),
            ("ab", false, false, "abc"),
            ("abcd", false, false, "abc"),
            ("abx", false, false, "abc"),
            ("abx", true, true, "abx"),
        ] {
            assert_eq!(write(text, force), (succeeds, left.to_owned()));
        }
    }

    #[test]
    fn a_csv_cell_stays_one_cell_of_text() {
        assert_eq!(["table", "=1+1", "a,\"b\""].map(csv_cell), ["table", "'=1+1", "\"a,\"\"b\"\"\""]);
    }
}
