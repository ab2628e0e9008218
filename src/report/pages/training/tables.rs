//! The tables of a training report.

use std::iter;

use super::TrainingReport;
use super::verdicts::grouped;
use crate::learn::spec::kinds::ModelKind;
use crate::learn::train::results::{ModelOutcome, TurnResults};
use crate::learn::train::test_table::{PairedDifference, Slice, SliceBy};
use crate::report::draw::TextTable;
use crate::report::draw::text::{decimal, interval, listed, percent, signed_interval, thousands};

/// A table with a column for each featured turn, built row by row.
struct TurnTable<'a> {
    turns: Vec<&'a TurnResults>,
    /// The header of the rows' labels.
    corner: &'static str,
    rows: Vec<Vec<String>>,
}

impl<'a> TurnTable<'a> {
    fn new(report: &'a TrainingReport, corner: &'static str) -> Self {
        Self { turns: report.featured_turns().collect(), corner, rows: Vec::new() }
    }

    /// With no column for full boards.
    fn of_telling_turns(report: &'a TrainingReport, corner: &'static str) -> Self {
        Self { turns: report.telling_turns().collect(), corner, rows: Vec::new() }
    }

    /// A row that would be empty is left out.
    fn add_row(&mut self, label: impl ToString, cell: impl Fn(&TurnResults) -> Option<String>) {
        let cells: Vec<String> = self.turns.iter().map(|turn| cell(turn).unwrap_or_default()).collect();
        if cells.iter().any(|cell| !cell.is_empty()) {
            self.rows.push(iter::once(label.to_string()).chain(cells).collect());
        }
    }

    fn finish(self) -> TextTable {
        let turns = self.turns.iter().map(|turn| heading(turn));
        TextTable::new(iter::once(self.corner.to_owned()).chain(turns), self.rows)
    }
}

fn heading(turn: &TurnResults) -> String {
    turn.turns.in_words().replacen('t', "T", 1)
}

/// A row for each model, the baseline first.
pub fn by_model(report: &TrainingReport, cell: impl Fn(&ModelOutcome) -> Option<String>) -> TextTable {
    let mut table = TurnTable::new(report, "Model");
    for model in report.baseline_and_models() {
        table.add_row(model, |turn| cell(turn.outcome(model)?));
    }
    table.finish()
}

/// The test MAE without its intervals, to fit a terminal.
pub fn mae_table(report: &TrainingReport) -> TextTable {
    by_model(report, |outcome| outcome.test.mae.map(|mae| decimal(mae.value, 2)))
}

pub fn rows_seen(report: &TrainingReport, rows: impl Fn(&ModelOutcome) -> u64) -> TextTable {
    by_model(report, |outcome| match rows(outcome) {
        0 => None,
        count => Some(thousands(count)),
    })
}

pub fn best_models<'a>(report: &TrainingReport, turns: impl Iterator<Item = &'a TurnResults>) -> TextTable {
    let mut headers = vec!["Turn", "Best, or level with it", "Lowest MAE", "Beats mean by"];
    if report.has_floor() {
        headers.extend(["Noise floor", "Above the floor"]);
    }
    let row = |turn: &TurnResults| {
        let best = turn.best().map(|(outcome, _)| outcome);
        let names = if best.is_some() { listed(&turn.leaders()) } else { "not tested".into() };
        let mae = best.and_then(|best| best.test.mae);
        let gain = best.filter(|best| best.model.kind != ModelKind::Mean).and_then(|best| best.test.gain);
        let mut cells = vec![turn.turns.to_string(), names, interval(mae), interval(gain)];
        if report.has_floor() {
            cells.extend([interval(turn.floor()), interval(turn.above_floor())]);
        }
        cells
    };
    TextTable::new(headers, turns.map(row))
}

/// Each model's MAE minus the lowest, on the same rows.
pub fn differences(report: &TrainingReport) -> TextTable {
    let mut table = TurnTable::of_telling_turns(report, "Model");
    for model in report.baseline_and_models() {
        table.add_row(model, |turn| {
            let is_lowest = turn.best()?.0.model.name() == model.name();
            let paired = turn.answers.differences.iter().find(|paired| paired.model == model.name());
            let cell = |paired: &PairedDifference| {
                signed_interval(Some(paired.difference)) + if paired.is_worse() { "" } else { " =" }
            };
            paired.map(cell).or(is_lowest.then(|| "0".into()))
        });
    }
    table.finish()
}

/// How often each model's own interval held the final score, and its mean width.
pub fn intervals(report: &TrainingReport) -> TextTable {
    let mut table = TurnTable::of_telling_turns(report, "Model");
    for model in report.baseline_and_models() {
        table.add_row(model, |turn| {
            let test = turn.outcome(model)?.test;
            Some(format!("{}% ({})", decimal(100.0 * test.coverage?, 0), decimal(test.width?, 1)))
        });
    }
    table.finish()
}

pub fn repeats(report: &TrainingReport) -> TextTable {
    let mut table = TurnTable::new(report, "Test rows");
    table.add_row("repeated", |turn| turn.repeats.map(percent));
    table.finish()
}

pub fn win(report: &TrainingReport) -> TextTable {
    let mut table = TurnTable::new(report, "Test rows");
    table.add_row("accuracy", |turn| Some(decimal(turn.of_kind(ModelKind::Win)?.test.score?, 3)));
    table.add_row("log-loss", |turn| Some(decimal(turn.of_kind(ModelKind::Win)?.test.log_loss?, 3)));
    table.finish()
}

/// The MAE of each turn's best model in each group, with the most test games that it has at any turn.
pub fn slices(report: &TrainingReport, by: SliceBy, corner: &str) -> TextTable {
    let of_best = |turn: &'_ TurnResults| -> Vec<Slice> {
        let best = turn.best().map(|(best, _)| best.model.name());
        let is_shown = |slice: &&Slice| slice.by == by && Some(slice.model.as_str()) == best;
        turn.answers.slices.iter().filter(is_shown).cloned().collect()
    };
    let columns: Vec<Vec<Slice>> = report.telling_turns().map(of_best).collect();
    let row = |(group, slices): (&String, Vec<&Slice>)| {
        let games = slices.iter().map(|slice| slice.games).max().unwrap_or(0);
        let cell = |column: &Vec<Slice>| {
            interval(column.iter().find(|slice| slice.group == *group).map(|slice| slice.mae))
        };
        [group.clone(), thousands(games)].into_iter().chain(columns.iter().map(cell)).collect()
    };
    let groups = grouped(columns.iter().flatten().map(|slice| (&slice.group, slice)));
    let headers = [corner.into(), "Test games".into()].into_iter().chain(report.telling_turns().map(heading));
    TextTable::new(headers, groups.into_iter().map(row))
}
