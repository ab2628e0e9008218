//! The record of a finished step, by which a later run skips it. Losing one only repeats the step.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Step;
use crate::base::error::{IoContext, Result};
use crate::base::files;

const FOLDER: &str = ".selfplay-stages";

#[derive(Serialize, Deserialize)]
pub struct Stamp {
    /// Of the step's inputs and outputs as it left them, and of this release.
    state: String,
    /// What it printed.
    pub json: serde_json::Value,
    pub text: String,
}

impl Stamp {
    /// The stamp of a step that is done: nothing that it reads or writes has changed since.
    pub fn find(step: &Step) -> Option<Self> {
        let stamp: Self = serde_json::from_slice(&std::fs::read(path(step)).ok()?).ok()?;
        (stamp.state == state(step)).then_some(stamp)
    }

    pub fn write(step: &Step, json: serde_json::Value, text: String) -> Result<Self> {
        let stamp = Self { state: state(step), json, text };
        std::fs::create_dir_all(FOLDER).writing(FOLDER.as_ref())?;
        files::write_whole(&path(step), &files::to_json(&stamp)).map(|()| stamp)
    }
}

fn path(step: &Step) -> PathBuf {
    // These change no result.
    let is_neutral =
        |at: usize| step.words.get(at).is_some_and(|word| word == "--threads" || word == "--simd");
    let words =
        step.words.iter().enumerate().filter(|(at, _)| !is_neutral(*at) && !is_neutral(at.wrapping_sub(1)));
    Path::new(FOLDER).join(files::checksum(&files::to_json(&words.map(|(_, word)| word).collect::<Vec<_>>())))
}

/// Sizes and times stand for the content, which may be terabytes.
fn state(step: &Step) -> String {
    fn describe(path: &Path, text: &mut String) {
        if path.is_dir() {
            let inner = files::list(path).unwrap_or_default().into_iter().map(|name| path.join(name));
            return inner
                .filter(|inner| !(inner.is_dir() && inner.is_symlink()))
                .for_each(|inner| describe(&inner, text));
        }
        let found = path.metadata().ok().map(|metadata| (metadata.len(), metadata.modified().ok()));
        let _ = writeln!(text, "{path:?} {found:?}");
    }
    let mut text = env!("CARGO_PKG_VERSION").to_owned();
    step.inputs
        .iter()
        .map(|(input, _)| input)
        .chain(&step.outputs)
        .for_each(|path| describe(path, &mut text));
    files::checksum(text.as_bytes())
}
