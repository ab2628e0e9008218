//! Guards for outputs: nothing different is replaced without `--force`.

use std::fs::File;
use std::hash::Hasher;
use std::io::{self, BufReader, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::path::PathBuf;

use twox_hash::XxHash3_64;

use super::lock::OutputLock;
use super::staged::StagedFile;
use crate::base::error::{Error, IoContext, Message, Result, Setting, message};

/// The error for an output that `--force` would replace.
pub fn occupied(path: &Path, conflict: impl Into<Message>) -> Error {
    let advice = message!("; choose another output, or replace this one with {}", "force");
    Error::io(path, ErrorKind::AlreadyExists, "").saying(conflict.into().then(advice))
}

/// The error for a file in an output folder that even `--force` leaves alone.
pub fn not_ours(path: &Path) -> Error {
    let cause = "is in the way, and selfplay did not write it; move it, or choose another output";
    Error::io(path, ErrorKind::AlreadyExists, cause)
}

/// Refuses an output folder that is one of the inputs, by whatever path.
pub fn check_not_an_input<'a>(out: &Path, inputs: impl Iterator<Item = &'a Path>) -> Result<()> {
    let Ok(out) = out.canonicalize() else { return Ok(()) };
    for input in inputs {
        if input.canonicalize().is_ok_and(|input| input == out) {
            let error = Error::io(input, ErrorKind::InvalidInput, "is both an input and the output");
            return Err(error.saying(message!("; choose another {}", "out")));
        }
    }
    Ok(())
}

/// Whether `marker` is near either end of a file, which shows that we wrote it even if it is cut.
pub fn mentions(path: &Path, marker: &str) -> bool {
    let Ok(ends) = read_ends(path) else { return false };
    ends.windows(marker.len()).any(|window| window == marker.as_bytes())
}

fn read_ends(path: &Path) -> io::Result<Vec<u8>> {
    const WINDOW: u64 = 4096;
    let mut file = File::open(path)?;
    let mut bytes = Vec::new();
    (&file).take(WINDOW).read_to_end(&mut bytes)?;
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(WINDOW)))?;
    file.take(WINDOW).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The settings of a run, each as its flag and value. One that is not set is left out.
pub type Flags = Vec<(&'static str, String)>;

/// The settings that differ, as in "--seed 1, not 2", unless there are none.
pub fn differences<N: AsRef<str> + PartialEq>(
    ours: &[(N, String)],
    theirs: &[(N, String)],
) -> Option<Message> {
    let only_theirs = theirs.iter().filter(|(name, _)| value_of(ours, name).is_none());
    let mut found = Vec::new();
    for (name, _) in ours.iter().chain(only_theirs) {
        let our_value = value_of(ours, name).unwrap_or("unset");
        let their_value = value_of(theirs, name).unwrap_or("unset");
        if our_value != their_value {
            found.push(named(name.as_ref()).then(format!(" {our_value}, not {their_value}")));
        }
    }
    found.into_iter().reduce(|all, next| all.then("; ").then(next))
}

/// A name of [`Flags`], which may have its command before it, as in `train --seed`.
fn named(name: &str) -> Message {
    match name.split_once("--") {
        Some((command, flag)) => Message::from(command).then(Setting::new(flag.replace('-', "_"))),
        None => name.into(),
    }
}

/// What an output holds, if its run has these [`differences`] from the one that is asked for.
pub fn another_run(differences: Message) -> Message {
    Message::from("holds another run, with ").then(differences)
}

fn value_of<'a, N: PartialEq>(flags: &'a [(N, String)], wanted: &N) -> Option<&'a str> {
    flags.iter().find(|(name, _)| name == wanted).map(|(_, value)| value.as_str())
}

/// The path of something that goes with an output: its name, and then `suffix`.
pub fn beside(output: &Path, suffix: &str) -> PathBuf {
    let mut name = output.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// A single output file, locked. If one is already there, the new bytes are only compared with it.
pub struct OutputFile {
    /// Dropped before the lock.
    target: Destination,
    lock: OutputLock,
}

enum Destination {
    New(StagedFile),
    SameSoFar(BufReader<File>),
    Different,
    Failed(io::Error),
}

impl OutputFile {
    pub fn create(path: &Path, force: bool) -> Result<Self> {
        let lock = OutputLock::claim(path)?;
        let target = if path.exists() && !force {
            Destination::SameSoFar(BufReader::new(File::open(path).reading(path)?))
        } else {
            Destination::New(StagedFile::create(lock.target())?)
        };
        Ok(Self { target, lock })
    }

    /// As it was given.
    pub fn path(&self) -> &Path {
        self.lock.path()
    }

    pub fn put(&mut self, bytes: &[u8]) -> Result<()> {
        self.write_all(bytes).writing(self.path())
    }

    /// Writes the whole file, and puts it in place.
    pub fn finish_with(mut self, bytes: &[u8]) -> Result<()> {
        let written = self.put(bytes);
        self.finish(written)
    }

    /// Puts the file in place, if writing it went well. A failed write is reported in the system's
    /// words, whatever an encoder made of them.
    pub fn finish(self, written: Result<()>) -> Result<()> {
        let path = self.lock.path();
        let is_same = match self.target {
            Destination::New(staged) => return written.and_then(|()| self.lock.commit(staged)),
            Destination::SameSoFar(rest) => written.map(|()| rest.bytes().next().is_none())?,
            Destination::Different => false,
            Destination::Failed(cause) => return Err(cause).writing(path),
        };
        if is_same { Ok(()) } else { Err(occupied(path, "already holds something else")) }
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.target {
            Destination::New(staged) => {
                if let Err(cause) = staged.write_all(bytes) {
                    let kind = cause.kind();
                    self.target = Destination::Failed(cause);
                    return Err(kind.into());
                }
            }
            Destination::SameSoFar(old) => {
                let mut expected = vec![0; bytes.len()];
                if old.read_exact(&mut expected).is_err() || expected != bytes {
                    self.target = Destination::Different;
                    return Err(ErrorKind::AlreadyExists.into());
                }
            }
            // Writers flush as they are dropped, and some print an error if that fails.
            Destination::Different | Destination::Failed(_) => {}
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Passes bytes on, and keeps their count and [checksum](super::checksum).
pub struct Checksummed<W> {
    inner: W,
    bytes: u64,
    hasher: XxHash3_64,
}

impl<W> Checksummed<W> {
    pub fn new(inner: W) -> Self {
        Self { inner, bytes: 0, hasher: XxHash3_64::new() }
    }

    pub fn inner(&self) -> &W {
        &self.inner
    }

    pub fn finish(self) -> (W, u64, String) {
        (self.inner, self.bytes, super::hexadecimal(self.hasher.finish()))
    }
}

impl<W: Write> Write for Checksummed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.inner.write(bytes)?;
        self.hasher.write(&bytes[..written]);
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
    let is_formula = text.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r']);
    let guard = if is_formula { "'" } else { "" };
    if text.contains([',', ';', '"', '\n', '\r', '\t']) {
        format!("\"{guard}{}\"", text.replace('"', "\"\""))
    } else {
        format!("{guard}{text}")
    }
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
            (file.finish(written).is_ok(), std::fs::read_to_string(&path).unwrap())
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

    #[cfg(unix)]
    #[test]
    fn a_link_is_written_through_whether_or_not_its_target_exists() {
        let folder = tempfile::tempdir().unwrap();
        let [link, middle, target] =
            ["link", "store/middle", "store/target"].map(|name| folder.path().join(name));
        std::fs::create_dir(folder.path().join("store")).unwrap();
        std::os::unix::fs::symlink("store/middle", &link).unwrap();
        std::os::unix::fs::symlink("target", &middle).unwrap();
        for (text, force) in [("first", false), ("second", true)] {
            OutputFile::create(&link, force).unwrap().finish_with(text.as_bytes()).unwrap();
            assert_eq!(std::fs::read_to_string(&target).unwrap(), text);
        }
        crate::base::files::write_whole(&link, b"third").unwrap();
        assert!(link.is_symlink() && middle.is_symlink() && std::fs::read(&target).unwrap() == b"third");

        let _writer = OutputFile::create(&link, true).unwrap();
        assert!(OutputFile::create(&target, true).is_err());
        let circle = folder.path().join("circle");
        std::os::unix::fs::symlink("circle", &circle).unwrap();
        assert!(OutputFile::create(&circle, true).is_err());
    }

    #[test]
    fn a_csv_cell_stays_one_cell_of_text() {
        assert_eq!(["table", "=1+1", "a,\"b\""].map(csv_cell), ["table", "'=1+1", "\"a,\"\"b\"\"\""]);
    }
}
