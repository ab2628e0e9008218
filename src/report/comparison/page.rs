//! The tables, charts and text of a comparison.

use std::iter;

use super::{Comparison, letter};
use crate::learn::compare::ComparedError;
use crate::learn::options::Experiment;
use crate::learn::results::Estimate;
use crate::learn::turns::TurnRange;
use crate::report::chart::{self, Axis, Chart, Figure, Series};
use crate::report::document::{Block, Document};
use crate::report::text::{counted, interval, signed_interval};
use crate::report::{CommandLine, TextTable};

/// In discs. A difference in the last digits of two exact fits is no finding.
const SMALLEST_FINDING: f64 = 0.005;

const COLOURS: [&str; 9] = {
    use chart::*;
    [BLUE, RED, GREEN, ORANGE, PINK, INDIGO, SKY, OLIVE, WINE]
};

fn difference_from_first_report(line: &ComparedError) -> Option<Estimate> {
    match line.difference {
        Some((0, difference)) => Some(difference),
        _ => None,
    }
}

impl Comparison {
    pub(super) fn document(&self, command: CommandLine) -> Document {
        let verdicts: Vec<String> = (1..self.names.len()).map(|report| self.verdict(report)).collect();
        let by_model = self.lines.chunk_by(|a, b| a.model.name() == b.model.name());
        let reading = "In discs, with 95% intervals. Below zero, the later report has the lower error.";

        let mut blocks = vec![Block::Lead(verdicts.join(" "))];
        blocks.extend(self.warnings().into_iter().map(Block::Warning));
        blocks.extend([
            Block::Table(self.letters_table()),
            Block::Text(self.method()),
            Block::Heading("What differed"),
            self.differing_settings(),
            Block::Heading("MAE by turn"),
            Block::Figures(by_model.map(|lines| self.mae_chart(lines)).collect()),
            Block::Heading("Differences in MAE"),
            Block::Text(reading.into()),
            Block::Table(self.mae_table()),
            Block::Heading("Reproduce this page"),
            Block::Commands(vec![command]),
        ]);
        Document { title: "Training runs compared".into(), blocks, loose_figures: Vec::new() }
    }

    fn verdict(&self, report: usize) -> String {
        let letter = letter(report);
        let lines = self.lines.iter().filter(|line| line.report == report && line.model.kind.is_fitted());
        let differences: Vec<Estimate> = lines.filter_map(difference_from_first_report).collect();
        if differences.is_empty() {
            return format!("{letter} shares no tested model and turn with A.");
        }
        let clear = || differences.iter().filter(|difference| difference.is_clear());
        let lower = clear().filter(|difference| difference.value < -SMALLEST_FINDING).count();
        let higher = clear().filter(|difference| difference.value > SMALLEST_FINDING).count();
        let total = differences.len();
        format!(
            "Against A, {letter} has a clearly lower MAE in {lower} of {total} comparisons, and a clearly \
             higher one in {higher}."
        )
    }

    fn method(&self) -> String {
        let clear =
            "A comparison is one model at one turn, and is clear when its 95% interval leaves out zero.";
        match &self.subjects.on {
            Some(run) => format!(
                "{clear} Every model is scored on the same rows, from {}, and the differences are taken row \
                 by row.",
                counted(run.game_count(), "game")
            ),
            None => format!(
                "{clear} Each report was measured on its own test games, so a difference may come from the \
                 games as well as from the model, and its interval treats them as independent. To score \
                 all the models on the same games, use --on."
            ),
        }
    }

    fn letters(&self) -> impl Iterator<Item = String> {
        (0..self.names.len()).map(|report| letter(report).to_string())
    }

    /// Which folder each letter stands for.
    pub fn letters_table(&self) -> TextTable {
        let rows = self.letters().zip(&self.names).map(|(letter, name)| vec![letter, name.clone()]);
        TextTable::new(["Report", "Folder"], rows)
    }

    /// Each model's MAE in every report and its differences, at the featured turns.
    pub fn mae_table(&self) -> TextTable {
        let mut headers = vec!["Model".to_owned(), "Turn".to_owned()];
        headers.extend(self.letters());
        headers.extend(self.letters().skip(1).map(|letter| format!("{letter} - A")));

        let experiments = &self.subjects.experiments;
        let is_shown = |turn: u8| {
            let mut options = experiments.iter().map(|experiment| &experiment.options);
            options.any(|options| !options.turns.is_empty() || options.is_featured(TurnRange::single(turn)))
        };
        let groups = self.lines.chunk_by(|a, b| a.model.name() == b.model.name() && a.turn == b.turn);
        let rows = groups.filter(|group| is_shown(group[0].turn)).map(|group| self.mae_row(group));
        TextTable::new(headers, rows)
    }

    /// `group` is the lines of one model and turn.
    fn mae_row(&self, group: &[ComparedError]) -> Vec<String> {
        let line_of = |report: usize| group.iter().find(|line| line.report == report);
        let mut cells = vec![group[0].model.to_string(), group[0].turn.to_string()];
        for report in 0..self.names.len() {
            cells.push(interval(line_of(report).map(|line| line.mae)));
        }
        for report in 1..self.names.len() {
            cells.push(signed_interval(line_of(report).and_then(difference_from_first_report)));
        }
        cells
    }

    fn differing_settings(&self) -> Block {
        let of_reports: Vec<_> = self.subjects.experiments.iter().map(Experiment::settings).collect();
        let fullest = of_reports.iter().max_by_key(|settings| settings.len());
        let mut rows = Vec::new();
        for (name, _) in fullest.into_iter().flatten() {
            let values: Vec<String> = of_reports.iter().map(|settings| value_of(name, settings)).collect();
            if values.iter().any(|value| *value != values[0]) {
                rows.push(iter::once(name.clone()).chain(values).collect());
            }
        }
        if rows.is_empty() {
            return Block::Text("The reports have the same settings.".into());
        }
        Block::Table(TextTable::new(iter::once("Setting".to_owned()).chain(self.letters()), rows))
    }

    /// `lines` are those of one model.
    fn mae_chart(&self, lines: &[ComparedError]) -> Figure {
        let curve = |report: usize| {
            let of_report = lines.iter().filter(|line| line.report == report);
            let points = of_report.map(|line| (f64::from(line.turn), line.mae));
            Series::new(letter(report), COLOURS[report % COLOURS.len()], points)
        };
        let model = &lines[0].model;
        let title = format!("Mean absolute error of {model}");
        let chart = Chart::new(format!("mae-model-{}", model.file_stem()), title, Axis::Mae);
        chart.lines(Axis::Turn, (0..self.names.len()).map(curve).collect())
    }
}

/// A setting's value, with spaces at which a long list can wrap.
fn value_of(name: &str, settings: &[(String, String)]) -> String {
    let setting = settings.iter().find(|(known, _)| known == name);
    setting.map(|(_, value)| value.replace(',', ", ")).unwrap_or_default()
}
