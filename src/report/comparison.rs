//! The page and the CSV that set training runs side by side.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::chart::{self, Axis, Chart, Figure, Series};
use super::document::{Block, Document};
use super::{Output, Table, counted, csv_number, interval, signed, with_margin};
use crate::base::error::Result;
use crate::base::files::csv_cell;
use crate::data::dataset::Run;
use crate::learn::compare::Line;
use crate::learn::options::{Experiment, Kind};
use crate::learn::results::{Estimate, is_featured};

/// Reports go by the letters A to Z.
pub const MAX_REPORTS: usize = 26;

/// What is compared, as the index holds it.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Subjects {
    pub experiments: Vec<Experiment>,
    /// The games on which the models are scored again, if they are.
    pub on: Option<Run>,
}

impl Subjects {
    pub fn claim(&self, folder: &Path, force: bool) -> Result<Output> {
        Output::claim(folder, force, |earlier: Self| {
            (earlier != *self).then(|| "other reports or other games compared".into())
        })
    }
}

pub struct Comparison {
    pub subjects: Subjects,
    /// Each report's folder, as the user named it.
    pub names: Vec<String>,
    pub lines: Vec<Line>,
    /// How many of the games each report trained on.
    pub trained_on: Vec<usize>,
}

fn letter(report: usize) -> char {
    char::from(b'A' + report as u8)
}

impl Comparison {
    pub fn publish(&self, output: Output, command: String, png: bool) -> Result<()> {
        let mut files = self.document(command).files(png)?;
        files.push(("comparison.csv".into(), self.csv().into()));
        output.publish(&self.subjects, &files)
    }

    pub fn warnings(&self) -> Vec<String> {
        let total = self.subjects.on.as_ref().map_or(0, Run::game_count);
        let warning = |(report, &games): (usize, &usize)| {
            let (letter, name, games) = (letter(report), &self.names[report], super::thousands(games as u64));
            format!(
                "{letter} ({name}) was trained on {games} of these {}, so its errors read too low. Generate the games with another --seed.",
                counted(total, "game")
            )
        };
        self.trained_on.iter().enumerate().filter(|(_, games)| **games > 0).map(warning).collect()
    }

    pub fn key(&self) -> Table {
        Table::new(
            ["Report", "Folder"],
            self.names.iter().enumerate().map(|(report, name)| vec![letter(report).into(), name.clone()]),
        )
    }

    /// Each model's MAE in every report and its differences, at the featured turns.
    pub fn table(&self) -> Table {
        let reports = self.names.len();
        let headers = ["Model".to_owned(), "Turn".to_owned()]
            .into_iter()
            .chain((0..reports).map(|report| letter(report).into()));
        let headers = headers.chain((1..reports).map(|report| format!("{} - A", letter(report))));
        let every =
            self.subjects.experiments.iter().map(|experiment| experiment.options.every).max().unwrap_or(1);
        let row = |group: &[Line]| {
            let of = |report| group.iter().find(|line| line.report == report);
            let difference = |report| {
                of(report)?
                    .difference
                    .filter(|(first, _)| *first == 0)
                    .map(|(_, by)| with_margin(signed(by.value, 2), by))
            };
            let cells = (0..reports)
                .map(|report| interval(of(report).map(|line| line.mae)))
                .chain((1..reports).map(|report| difference(report).unwrap_or_default()));
            [group[0].model.to_string(), group[0].turn.to_string()].into_iter().chain(cells).collect()
        };
        let shown =
            |group: &&[Line]| group[0].turn.is_multiple_of(every) && is_featured(group[0].turn, every);
        Table::new(
            headers,
            self.lines.chunk_by(|a, b| (a.model, a.turn) == (b.model, b.turn)).filter(shown).map(row),
        )
    }

    fn csv(&self) -> String {
        let mut csv = "model,turn,report,rows,mae,mae_low,mae_high,against,difference,difference_low,difference_high,paired\n".to_owned();
        let cells = |bounds: [Option<f64>; 3]| bounds.map(csv_number).join(",");
        for Line { model, turn, report, rows, mae, difference } in &self.lines {
            let (name, against) = (
                csv_cell(&self.names[*report]),
                difference.map(|(first, _)| csv_cell(&self.names[first])).unwrap_or_default(),
            );
            let (mae, difference, paired) = (
                cells(Estimate::error_bounds(Some(*mae))),
                cells(Estimate::bounds(difference.map(|(_, by)| by))),
                self.subjects.on.is_some(),
            );
            csv += &format!("{model},{turn},{name},{rows},{mae},{against},{difference},{paired}\n");
        }
        csv
    }

    fn differing_settings(&self) -> Block {
        let all: Vec<_> = self.subjects.experiments.iter().map(Experiment::settings).collect();
        let longest = all.iter().max_by_key(|settings| settings.len()).into_iter().flatten();
        let row = |(name, _): &(String, String)| {
            let value = |settings: &Vec<(String, String)>| {
                settings
                    .iter()
                    .find(|setting| setting.0 == *name)
                    .map(|setting| setting.1.replace(',', ", "))
                    .unwrap_or_default()
            };
            let values: Vec<String> = all.iter().map(value).collect();
            values.iter().any(|value| *value != values[0]).then(|| [vec![name.clone()], values].concat())
        };
        match longest.filter_map(row).collect::<Vec<_>>() {
            rows if rows.is_empty() => Block::Text("The reports have the same settings.".into()),
            rows => Block::Table(Table::new(
                ["Setting".to_owned()].into_iter().chain((0..all.len()).map(|report| letter(report).into())),
                rows,
            )),
        }
    }

    fn curves(&self, lines: &[Line]) -> Figure {
        use chart::{BLUE, GREEN, INDIGO, OLIVE, ORANGE, PINK, RED, SKY, WINE};
        let colours = [BLUE, RED, GREEN, ORANGE, PINK, INDIGO, SKY, OLIVE, WINE].into_iter().cycle();
        let curve = |(report, colour)| {
            Series::new(
                letter(report),
                colour,
                lines.iter().filter(|line| line.report == report).map(|line| (line.turn.into(), line.mae)),
            )
        };
        let model = lines[0].model;
        let chart =
            Chart::new(format!("mae-model-{model}"), format!("Mean absolute error of {model}"), Axis::Mae);
        chart.lines(Axis::Turn, (0..self.names.len()).zip(colours).map(curve).collect())
    }

    fn verdict(&self, report: usize) -> String {
        let against_first = |line: &Line| {
            line.difference
                .filter(|(first, _)| line.report == report && *first == 0 && line.model != Kind::Floor)
        };
        let differences: Vec<Estimate> =
            self.lines.iter().filter_map(against_first).map(|(_, by)| by).collect();
        // A difference in the last digits of two exact fits is no finding.
        let clear =
            |sign: f64| differences.iter().filter(|by| by.is_clear() && by.value * sign > 0.005).count();
        let (letter, total, lower, higher) = (letter(report), differences.len(), clear(-1.0), clear(1.0));
        match total {
            0 => format!("{letter} shares no tested model and turn with A."),
            _ => format!(
                "Against A, {letter} has a clearly lower MAE in {lower} of {total} comparisons, and a clearly higher one in {higher}."
            ),
        }
    }

    fn document(&self, command: String) -> Document {
        let method = match &self.subjects.on {
            Some(run) => format!("Every model is scored on the same rows, from {}, and the differences are taken row by row.", counted(run.game_count(), "game")),
            None => "Each report was measured on its own test games, so a difference may come from the games as well as from the model, and its interval treats them as independent. To score all the models on the same games, use --on.".into(),
        };
        let mut blocks = vec![Block::Lead(
            (1..self.names.len()).map(|report| self.verdict(report)).collect::<Vec<_>>().join(" "),
        )];
        blocks.extend(self.warnings().into_iter().map(Block::Warning));
        blocks.extend([
            Block::Table(self.key()),
            Block::Text(format!("A comparison is one model at one turn, and is clear when its 95% interval leaves out zero. {method}")),
            Block::Heading("What differed"),
            self.differing_settings(),
            Block::Heading("MAE by turn"),
            Block::Figures(self.lines.chunk_by(|a, b| a.model == b.model).map(|lines| self.curves(lines)).collect()),
            Block::Heading("Differences in MAE"),
            Block::Text("In discs, with 95% intervals. Below zero, the later report has the lower error.".into()),
            Block::Table(self.table()),
            Block::Heading("Reproduce this page"),
            Block::Commands(vec![command]),
        ]);
        Document { title: "Training runs compared".into(), blocks, loose_figures: Vec::new() }
    }
}
