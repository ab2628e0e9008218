//! The page of a comparison, with its tables and charts.

use std::collections::BTreeSet;
use std::iter;

use super::Comparison;
use super::words::TABLE_KEY;
use crate::learn::compare::{ComparedError, Verdict};
use crate::learn::spec::experiment::Experiment;
use crate::report::draw::chart::{self, Axis, Chart, Figure, Series};
use crate::report::draw::document::{Block, Document};
use crate::report::draw::text::{interval, signed_interval};
use crate::report::draw::{CommandLine, TextTable};

const COLOURS: [&str; 9] = {
    use chart::*;
    [BLUE, RED, GREEN, ORANGE, PINK, INDIGO, SKY, OLIVE, WINE]
};

/// The characters of a name that fit across a chart.
const LEGEND_WIDTH: usize = 50;

const METHOD: &str = "The error is the mean absolute error (MAE) of a predicted final score. A verdict takes its mean \
                      over the models and turns that both reports have. Its 95% interval allows for the luck of the \
                      test games and of the training games, so unclear means that another seed could have done as \
                      much.";

impl Comparison {
    pub(super) fn document(&self, command: CommandLine) -> Document {
        let mut blocks: Vec<Block> = self.verdict_sentences().into_iter().map(Block::Lead).collect();
        blocks.extend(self.warnings().into_iter().map(Block::Warning));
        blocks.extend([
            Block::Text(METHOD.into()),
            Block::Text(self.notes().join(" ")),
            Block::Heading("What differed"),
            self.differing_settings(),
            Block::Heading("MAE by turn"),
            Block::Figures(self.mae_charts()),
            Block::Heading("Differences in MAE"),
            Block::Text(format!("In discs. {TABLE_KEY}")),
            Block::Table(self.mae_table()),
            Block::Heading("Reproduce this page"),
            Block::Commands(vec![command]),
        ]);
        Document { title: "Training runs compared".into(), blocks, loose_figures: Vec::new() }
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
                let difference = line.and_then(|line| Some(line.contrast.as_ref()?.judged));
                let mark = match difference.map(Verdict::of) {
                    Some(Verdict::Better) => "better",
                    Some(Verdict::Worse) => "worse",
                    Some(Verdict::Unclear) | None => "",
                };
                cells.extend([signed_interval(difference), mark.into()]);
            }
        }
        cells
    }

    fn differing_settings(&self) -> Block {
        let of_reports: Vec<_> = self.subjects.experiments.iter().map(Experiment::settings).collect();
        let mut seen = BTreeSet::new();
        let mut rows = Vec::new();
        for (name, _) in of_reports.iter().flatten().filter(|setting| seen.insert(setting.0.clone())) {
            let values: Vec<String> = of_reports.iter().map(|settings| value_of(name, settings)).collect();
            if values.iter().any(|value| *value != values[0]) {
                rows.push(iter::once(name.clone()).chain(values).collect());
            }
        }
        if rows.is_empty() {
            return Block::Text("The reports have the same settings.".into());
        }
        Block::Table(TextTable::new(
            iter::once("Setting").chain(self.labels.iter().map(String::as_str)),
            rows,
        ))
    }

    /// One for each model, all on one scale.
    fn mae_charts(&self) -> Vec<Figure> {
        let lines = &self.findings.lines;
        let mut names = BTreeSet::new();
        let mut figures = Vec::new();
        for of_model in lines.chunk_by(|a, b| a.model_index == b.model_index) {
            let model = &self.findings.models[of_model[0].model_index];
            // Two reports' models may have names that differ only where a file's name cannot.
            let mut name = format!("mae-model-{}", model.file_stem());
            while !names.insert(name.to_lowercase()) {
                name.push('_');
            }
            let chart = Chart::new(name, format!("Mean absolute error of {model}"), Axis::Mae);
            let curves = (0..self.labels.len()).filter_map(|report| self.curve(of_model, report)).collect();
            figures.push(chart.reaching(lines.iter().map(|line| line.error.mae)).lines(Axis::Turn, curves));
        }
        figures
    }

    fn curve(&self, of_model: &[ComparedError], report: usize) -> Option<Series> {
        let lines = || of_model.iter().filter(|line| line.error.report == report);
        let first = lines().next()?;
        let own = &first.error.model;
        let mut name = self.labels[report].clone();
        if own.name() != self.findings.models[first.model_index].name() {
            name = format!("{name}: {own}");
        }
        let mut points: Vec<_> =
            lines().map(|line| (line.error.turns.range.middle(), line.error.mae)).collect();
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        // kuva would read what lies between two bare dollars as mathematics.
        let legend = end_that_fits(&name).replace('$', "\\$");
        let curve = Series::new(legend, COLOURS[report % COLOURS.len()], points);
        Some(if report / COLOURS.len() % 2 == 1 { curve.dashed() } else { curve })
    }
}

fn end_that_fits(name: &str) -> String {
    match name.chars().count().saturating_sub(LEGEND_WIDTH) {
        0 => name.to_owned(),
        excess => iter::once('…').chain(name.chars().skip(excess + 1)).collect(),
    }
}

/// A setting's value, with spaces at which a long list can wrap.
fn value_of(name: &str, settings: &[(String, String)]) -> String {
    let setting = settings.iter().find(|(known, _)| known == name);
    setting.map(|(_, value)| value.replace(',', ", ")).unwrap_or_default()
}
