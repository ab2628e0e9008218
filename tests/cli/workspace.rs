//! A scratch folder in which to run the binary.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_selfplay");

pub type Record = HashMap<String, String>;

pub struct Workspace(TempDir);

impl Workspace {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A workspace that starts with a copy of a folder of the repository.
    pub fn with_copy_of(folder: &str) -> Self {
        let workspace = Self::new();
        for (name, bytes) in files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)) {
            workspace.write(&name, bytes);
        }
        workspace
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The arguments are split as a shell splits them.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.args(shlex::split(arguments).unwrap()).current_dir(self.0.path());
        command
    }

    /// Runs a command that must succeed, and gives its standard output and standard error.
    #[track_caller]
    pub fn run(&self, arguments: &str) -> (String, String) {
        let output = self.command(arguments).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(output.status.success(), "{arguments}: {stderr}");
        (stdout, stderr)
    }

    /// As [`run`](Self::run), with this standard input. Gives the standard output.
    #[track_caller]
    pub fn feed(&self, arguments: &str, input: impl AsRef<[u8]>) -> String {
        let mut child = self.command(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_ref()).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{arguments}");
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{arguments} --json")).0).unwrap()
    }

    /// A match's JSON without its CPU times, which differ from run to run.
    #[track_caller]
    pub fn match_json(&self, arguments: &str) -> Value {
        fn drop_times(result: &mut Value) {
            let result = result.as_object_mut().unwrap();
            result.remove("cpu_seconds");
            result.get_mut("pairs").and_then(Value::as_array_mut).into_iter().flatten().for_each(drop_times);
        }
        let mut result = self.json(arguments);
        drop_times(&mut result);
        result
    }

    /// Runs a command that must exit with `code`, say `expected`, and change no file.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, code: i32, expected: &str) {
        let before = self.files("");
        let output = self.command(arguments).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(stderr.contains(expected) && !stderr.contains("panicked"), "{arguments}: {stderr}");
        assert_eq!(output.status.code(), Some(code), "{arguments}: {stderr}");
        assert!(self.files("") == before, "{arguments} changed a file");
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn edit(&self, name: &str, change: impl FnOnce(&mut Vec<u8>)) {
        let mut bytes = fs::read(self.path(name)).unwrap();
        change(&mut bytes);
        self.write(name, bytes);
    }

    pub fn csv(&self, name: &str) -> Vec<Record> {
        csv::Reader::from_path(self.path(name)).unwrap().deserialize().map(Result::unwrap).collect()
    }

    /// Every file under a folder, hidden ones too.
    pub fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        files_under(&self.path(folder))
    }

    #[track_caller]
    pub fn assert_same_files(&self, one: &str, other: &str) {
        let (ours, theirs) = (self.files(one), self.files(other));
        assert_eq!(ours.keys().collect::<Vec<_>>(), theirs.keys().collect::<Vec<_>>());
        assert!(!ours.is_empty() && ours == theirs, "{one} and {other} differ");
    }
}

/// Waits for something that another process does.
#[track_caller]
pub fn wait_until(has_happened: impl Fn() -> bool) {
    let started = Instant::now();
    while !has_happened() {
        assert!(started.elapsed() < Duration::from_secs(120), "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn files_under(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            files.extend(
                files_under(&entry.path())
                    .into_iter()
                    .map(|(inner, bytes)| (format!("{name}/{inner}"), bytes)),
            );
        } else {
            files.insert(name, fs::read(entry.path()).unwrap());
        }
    }
    files
}

/// One row of a `metrics.csv`.
#[track_caller]
pub fn metric<'a>(metrics: &'a [Record], model: &str, turn: u8, split: &str) -> &'a Record {
    let found = metrics
        .iter()
        .find(|row| row["model"] == model && row["turn"] == turn.to_string() && row["split"] == split);
    found.unwrap_or_else(|| panic!("no {model} {turn} {split}"))
}

#[track_caller]
pub fn number(record: &Record, column: &str) -> f64 {
    record[column].parse().unwrap()
}

/// The board in a row of an export made `--with to_move`.
pub fn board_of(row: &Record) -> selfplay::othello::Board {
    use selfplay::game::Side;
    let discs = |colour| {
        (0..64).filter(|square| row[&format!("{colour}{square}")] == "1").map(|square| 1 << square).sum()
    };
    let side = if row["to_move"] == "white" { Side::White } else { Side::Black };
    selfplay::othello::Board::new(discs('b'), discs('w'), side).unwrap()
}

/// A table file in which only the corners count.
pub fn corner_table(corner: i32) -> String {
    let edge = format!("{corner},0,0,0,0,0,0,{corner}\n");
    format!("{edge}{}{edge}", "0,0,0,0,0,0,0,0\n".repeat(6))
}

/// Says that a test was skipped. The test harness would hide what `eprintln!` prints in one that passes.
pub fn skip(reason: &str) {
    let _ = writeln!(std::io::stderr(), "skipped: {reason}");
}

/// A file of the public data that lies beside the repository. Where it is absent, the test is skipped.
pub fn public_data(name: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data").join(name);
    if !path.exists() {
        skip(&format!("{} is absent", path.display()));
        return None;
    }
    Some(path)
}
