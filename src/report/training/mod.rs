//! The report of a training run.

mod charts;
mod page;
mod tables;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
pub use tables::mae_table;

use super::{Output, output};
use crate::base::error::Result;
use crate::learn::options::{Experiment, Kind};
use crate::learn::results::{Results, Turn, is_featured};
use crate::play::eval::Model;

/// What a report's index holds.
#[derive(Serialize, Deserialize)]
pub struct Report {
    pub experiment: Experiment,
    pub results: Results,
}

fn model_file(name: &str) -> String {
    format!("models/{name}.model")
}

impl Report {
    /// Takes a folder that is empty of reports, or holds one of the same run.
    pub fn claim(folder: &Path, experiment: &Experiment, force: bool) -> Result<Output> {
        Output::claim(folder, force, |earlier: Self| earlier.experiment.differences(experiment))
    }

    /// Reads a report, and gives the file of each model that it stored.
    pub fn read(folder: &Path) -> Result<(Self, Vec<(Kind, PathBuf)>)> {
        let (report, files) = output::read::<Self>(folder)?;
        let models = Kind::ALL.into_iter().map(|kind| (kind, model_file(kind.name())));
        Ok((
            report,
            models
                .filter(|(_, file)| files.contains(file))
                .map(|(kind, file)| (kind, folder.join(file)))
                .collect(),
        ))
    }

    /// `commands` are those that reproduce the run.
    pub fn publish(&self, output: Output, models: &[Model], commands: Vec<String>, png: bool) -> Result<()> {
        let mut files = page::document(self, commands).files(png)?;
        files.push(("metrics.csv".into(), tables::metrics_csv(self).into()));
        files.extend(tables::curve_csv(self).map(|csv| ("curve.csv".into(), csv.into())));
        files.extend(models.iter().map(|model| (model_file(model.name()), model.to_bytes())));
        output.publish(self, &files)
    }

    fn models(&self) -> impl Iterator<Item = Kind> + '_ {
        self.experiment.options.models.iter().copied()
    }

    fn is_featured(&self, turn: &Turn) -> bool {
        is_featured(turn.turn, self.experiment.options.every)
    }

    fn featured_turns(&self) -> impl Iterator<Item = &Turn> {
        self.results.turns.iter().filter(|turn| self.is_featured(turn))
    }

    /// One line for each thing that the reader should know about a fit.
    pub fn notes(&self) -> Vec<String> {
        // Notes that differ only in their model or their turn are told together.
        let mut by_model: Vec<(&str, Vec<String>, Vec<&str>)> = Vec::new();
        for model in self.models() {
            let mut by_note: Vec<(&str, Vec<String>)> = Vec::new();
            for turn in &self.results.turns {
                let Some(note) = turn.outcome(model).and_then(|outcome| outcome.note.as_deref()) else {
                    continue;
                };
                match by_note.iter_mut().find(|(known, _)| *known == note) {
                    Some((_, turns)) => turns.push(turn.turn.to_string()),
                    None => by_note.push((note, vec![turn.turn.to_string()])),
                }
            }
            for (note, turns) in by_note {
                match by_model.iter_mut().find(|known| known.0 == note && known.1 == turns) {
                    Some((_, _, models)) => models.push(model.name()),
                    None => by_model.push((note, turns, vec![model.name()])),
                }
            }
        }
        by_model
            .into_iter()
            .map(|(note, turns, models)| format!("{} at {}: {note}.", listed(&models), turns_listed(&turns)))
            .collect()
    }
}

/// "a, b and c".
fn listed(items: &[impl AsRef<str>]) -> String {
    match &items.iter().map(AsRef::as_ref).collect::<Vec<_>>()[..] {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        one => one.concat(),
    }
}

fn turns_listed(turns: &[String]) -> String {
    format!("turn{} {}", if turns.len() == 1 { "" } else { "s" }, listed(turns))
}
