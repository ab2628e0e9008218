//! The record of a finished step, by which a later run skips it. Losing one only repeats the step.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Step;
use crate::base::error::{IoContext, Result};
use crate::base::files;

const FOLDER: &str = ".selfplay-stages";

/// These change no result, so a step is the same without them.
const NEUTRAL_FLAGS: &[&str] = &["--threads", "--simd"];

/// The keys under which a result names outputs that had a default place.
const OUTPUT_KEYS: &[&str] = &["chart", "report"];

#[derive(Serialize, Deserialize)]
pub struct Stamp {
    /// A checksum of the step's inputs and outputs as it left them, and of this release.
    state: String,
    /// What it printed.
    pub json: Value,
    pub text: String,
}

impl Stamp {
    /// The stamp of a step that is done: nothing that it reads or writes has changed since.
    pub fn find(step: &Step) -> Option<Self> {
        let bytes = fs::read(path(step)).ok()?;
        let stamp: Self = serde_json::from_slice(&bytes).ok()?;
        (stamp.state == state(step, &stamp.json)).then_some(stamp)
    }

    pub fn write(step: &Step, json: Value, text: String) -> Result<Self> {
        let stamp = Self { state: state(step, &json), json, text };
        fs::create_dir_all(FOLDER).writing(FOLDER.as_ref())?;
        files::write_whole(&path(step), &files::to_json(&stamp))?;
        Ok(stamp)
    }
}

fn path(step: &Step) -> PathBuf {
    let mut deciding = Vec::new();
    let mut words = step.words.iter();
    while let Some(word) = words.next() {
        if NEUTRAL_FLAGS.contains(&word.as_str()) {
            words.next();
        } else {
            deciding.push(word);
        }
    }
    Path::new(FOLDER).join(files::checksum(&files::to_json(&deciding)))
}

fn state(step: &Step, result: &Value) -> String {
    let inputs = step.inputs.iter().map(|input| input.path.as_path());
    let outputs = step.outputs.iter().map(PathBuf::as_path);
    let reported = OUTPUT_KEYS.iter().filter_map(|key| result[key].as_str()).map(Path::new);
    let unlisted = reported.filter(|path| !step.writes(path));
    let mut description = env!("CARGO_PKG_VERSION").to_owned();
    for path in inputs.chain(outputs).chain(unlisted) {
        describe(path, &mut description);
    }
    files::checksum(description.as_bytes())
}

/// Sizes and times stand for the content, which may be terabytes.
fn describe(path: &Path, description: &mut String) {
    if !path.is_dir() {
        let found = path.metadata().ok().map(|metadata| (metadata.len(), metadata.modified().ok()));
        description.push_str(&format!("{path:?} {found:?}\n"));
        return;
    }
    for name in files::list(path).unwrap_or_default() {
        let inner = path.join(name);
        let may_loop = inner.is_dir() && inner.is_symlink();
        if !may_loop {
            describe(&inner, description);
        }
    }
}
