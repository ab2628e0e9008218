//! The page of a comparison, with its charts.

use std::collections::BTreeSet;

use super::Comparison;
use super::words::TABLE_KEY;
use crate::learn::compare::{ComparedError, Overall};
use crate::report::draw::CommandLine;
use crate::report::draw::chart::{Axis, Chart, DotRow, Figure, Series, Style};
use crate::report::draw::document::{Block, Document};

const METHOD: &str = "The error is the mean absolute error (MAE) of a predicted final score. A verdict sets each report's \
                      best model against the first's, over the turns that both have, and leaves out finished boards. \
                      Its 95% interval allows for the luck of the test games, of the training games, and of picking a \
                      best, so unclear means that another seed could have done as much.";

impl Comparison {
    pub(super) fn document(&self, command: CommandLine) -> Document {
        let is_alone = self.labels.len() == 1;
        let mut blocks: Vec<Block> = self.verdict_sentences().into_iter().map(Block::Lead).collect();
        blocks.extend(self.warnings().into_iter().map(Block::Warning));
        blocks.push(Block::Text(self.notes().join(" ")));
        if !is_alone {
            blocks.push(Block::Text(METHOD.into()));
        }
        let differences: Vec<Figure> =
            self.findings.overall.iter().filter_map(|one| self.differences(one)).collect();
        if !differences.is_empty() {
            let verdicts = Block::Table(self.model_verdicts_table());
            blocks.extend([Block::Heading("Model by model"), Block::Figures(differences), verdicts]);
        }
        blocks.extend([
            Block::Heading(if is_alone { "The report's games" } else { "What differed" }),
            self.settings(),
        ]);
        blocks.extend([Block::Heading("MAE by turn"), Block::Figures(self.mae_charts())]);
        blocks.push(Block::Text(if is_alone {
            "In discs.".into()
        } else {
            format!("In discs. {TABLE_KEY}")
        }));
        blocks.push(Block::Table(self.mae_table()));
        blocks.extend([Block::Heading("Reproduce this page"), Block::Commands(vec![command])]);
        let title = if is_alone { "A training run on other games" } else { "Training runs compared" };
        Document { title: title.into(), blocks, loose_figures: Vec::new() }
    }

    /// The difference of each of a later report's models, if any has one.
    fn differences(&self, overall: &Overall) -> Option<Figure> {
        let rows = overall.models.iter().map(|judged| DotRow {
            name: judged.label(),
            style: Style::nth(overall.report),
            value: Some(judged.difference),
            training_value: None,
        });
        let rows: Vec<DotRow> = rows.collect();
        let title = format!("{} minus {}", self.labels[overall.report], self.labels[0]);
        let axis = Axis::Difference("Difference in MAE (discs); left is better");
        (!rows.is_empty())
            .then(|| Chart::new(format!("differences-{}", overall.report), title, axis).dots(&rows, None))
    }

    /// One for each model, all on one scale. Full boards would flatten the rest.
    fn mae_charts(&self) -> Vec<Figure> {
        let all = &self.findings.lines;
        let has_open_turn = all.iter().any(|line| !line.error.turns.range.is_last_turn());
        let lines: Vec<&ComparedError> =
            all.iter().filter(|line| !has_open_turn || !line.error.turns.range.is_last_turn()).collect();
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

    fn curve(&self, of_model: &[&ComparedError], report: usize) -> Option<Series> {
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
        Some(Series::new(name, Style::nth(report), points))
    }
}
