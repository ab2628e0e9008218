//! The tables of a comparison.

use std::collections::BTreeSet;
use std::iter;

use super::Comparison;
use crate::learn::compare::ComparedError;
use crate::learn::spec::experiment::Experiment;
use crate::learn::stats::estimate::Estimate;
use crate::learn::stats::verdict::Verdict;
use crate::report::draw::TextTable;
use crate::report::draw::document::Block;
use crate::report::draw::sources::described;
use crate::report::draw::text::{interval, signed_interval};

fn word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Better => "better",
        Verdict::Worse => "worse",
        Verdict::Unclear | Verdict::Withheld => "unclear",
    }
}

impl Comparison {
    pub(super) fn model_verdicts_table(&self) -> TextTable {
        let mut rows = Vec::new();
        for overall in &self.findings.overall {
            for judged in &overall.models {
                let report = self.labels[overall.report].clone();
                let verdict = word(Verdict::of(judged.difference)).into();
                rows.push(vec![judged.label(), report, signed_interval(Some(judged.difference)), verdict]);
            }
        }
        TextTable::new(["Model", "Report", "Difference", "Verdict"], rows)
    }

    /// Each model's MAE in every report, at every turn that any report has.
    pub(super) fn mae_table(&self) -> TextTable {
        let mut headers = vec!["Model", "Turn", &self.labels[0]];
        for label in &self.labels[1..] {
            headers.extend([label, "Difference", "Clear"]);
        }
        let by_subject = self.findings.lines.chunk_by(|a, b| a.subject() == b.subject());
        TextTable::new(headers, by_subject.map(|alike| self.mae_row(alike)))
    }

    /// `alike` are the lines of one model and turn.
    fn mae_row(&self, alike: &[ComparedError]) -> Vec<String> {
        let model = &self.findings.models[alike[0].model_index];
        let mut cells = vec![model.to_string(), alike[0].error.turns.range.to_string()];
        for report in 0..self.labels.len() {
            let line = alike.iter().find(|line| line.error.report == report);
            cells.push(interval(line.map(|line| line.error.mae)));
            if report > 0 {
                let contrast = line.and_then(|line| line.contrast.as_ref());
                let shown = contrast.map(|one| one.judged.unwrap_or(Estimate::exact(one.difference.value)));
                let clear = shown.map(Verdict::of).filter(|&verdict| verdict != Verdict::Unclear);
                cells.extend([signed_interval(shown), clear.map_or("", word).into()]);
            }
        }
        cells
    }

    /// The games of the reports, and the settings in which they differ.
    pub(super) fn settings(&self) -> Block {
        let experiments = &self.subjects.experiments;
        let games_of = |experiment: &Experiment| {
            experiment.datasets.iter().map(described).collect::<Vec<_>>().join("; ")
        };
        if let [only] = &experiments[..] {
            return Block::Text(format!("Its models learned from the training side of {}.", games_of(only)));
        }
        let of_reports: Vec<_> = experiments.iter().map(Experiment::settings).collect();
        let mut seen = BTreeSet::new();
        let mut rows = Vec::new();
        let mut have_other_games = false;
        for (name, _) in of_reports.iter().flatten().filter(|setting| seen.insert(setting.0.clone())) {
            let values: Vec<String> = of_reports.iter().map(|settings| value_of(name, settings)).collect();
            if values.iter().all(|value| *value == values[0]) {
                continue;
            }
            // What is no flag is a hash, which would tell a reader nothing.
            if name.contains("--") {
                rows.push(iter::once(name.clone()).chain(values).collect());
            } else {
                have_other_games = true;
            }
        }
        if have_other_games {
            rows.insert(0, iter::once("games".into()).chain(experiments.iter().map(games_of)).collect());
        }
        if rows.is_empty() {
            return Block::Text("The reports have the same settings.".into());
        }
        Block::Table(TextTable::new(
            iter::once("Setting").chain(self.labels.iter().map(String::as_str)),
            rows,
        ))
    }
}

/// A setting's value, with spaces at which a long list can wrap.
fn value_of(name: &str, settings: &[(String, String)]) -> String {
    let setting = settings.iter().find(|(known, _)| known == name);
    setting.map(|(_, value)| value.replace(',', ", ")).unwrap_or_default()
}
