//! The tables of a training report.

use std::iter;

use serde::Serialize;

use super::TrainingReport;
use crate::learn::spec::kinds::ModelKind;
use crate::learn::spec::turns::TurnRange;
use crate::learn::stats::estimate::Estimate;
use crate::learn::train::results::{ModelOutcome, TurnResults};
use crate::report::draw::text::{decimal, interval, percent, thousands};
use crate::report::draw::{ReportFile, TextTable};

/// A row of `curve.csv`.
#[derive(Default, Serialize)]
struct CurveRow {
    model: String,
    turn: u8,
    games: u64,
    mae: Option<f64>,
    mae_low: Option<f64>,
    mae_high: Option<f64>,
    first_turn: u8,
}

/// `None` unless learning curves were drawn.
pub fn curve_csv(report: &TrainingReport) -> Option<ReportFile> {
    let mut rows = Vec::new();
    for model in report.models() {
        for turn in &report.results.turns {
            let Some(outcome) = turn.outcome(model) else { continue };
            for &(games, mae) in &outcome.detail.curve {
                let [mae, mae_low, mae_high] = Estimate::error_bounds(Some(mae));
                let TurnRange { first: first_turn, last: turn } = turn.turns;
                let model = model.to_string();
                rows.push(CurveRow { model, turn, games, mae, mae_low, mae_high, first_turn });
            }
        }
    }
    (!rows.is_empty()).then(|| ReportFile::csv("curve.csv", &rows))
}

/// A table with a column for each featured turn, built row by row.
struct TurnTable<'a> {
    report: &'a TrainingReport,
    /// The header of the rows' labels.
    corner: &'static str,
    rows: Vec<Vec<String>>,
}

impl<'a> TurnTable<'a> {
    fn new(report: &'a TrainingReport, corner: &'static str) -> Self {
        Self { report, corner, rows: Vec::new() }
    }

    /// A row that would be empty is left out.
    fn add_row(&mut self, label: impl ToString, cell: impl Fn(&TurnResults) -> Option<String>) {
        let turns = self.report.featured_turns();
        let cells: Vec<String> = turns.map(|turn| cell(turn).unwrap_or_default()).collect();
        if cells.iter().any(|cell| !cell.is_empty()) {
            self.rows.push(iter::once(label.to_string()).chain(cells).collect());
        }
    }

    fn finish(self) -> TextTable {
        let turns = self.report.featured_turns().map(|turn| turn.turns.in_words().replacen('t', "T", 1));
        TextTable::new(iter::once(self.corner.to_owned()).chain(turns), self.rows)
    }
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
    let has_floor = report.results.turns.iter().any(|turn| turn.floor().is_some());
    let mut headers = vec!["Turn", "Best model", "Its MAE", "Beats mean by"];
    if has_floor {
        headers.extend(["Noise floor", "Above the floor"]);
    }
    let row = |turn: &TurnResults| {
        let best = turn.best().map(|(outcome, _)| outcome);
        let name = best.map_or("not tested".into(), |best| best.model.to_string());
        let mae = best.and_then(|best| best.test.mae);
        let gain = best.filter(|best| best.model.kind != ModelKind::Mean).and_then(|best| best.test.gain);
        let mut cells = vec![turn.turns.to_string(), name, interval(mae), interval(gain)];
        if has_floor {
            cells.extend([interval(turn.floor()), interval(turn.above_floor())]);
        }
        cells
    };
    TextTable::new(headers, turns.map(row))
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

pub fn mae_by_pairing(report: &TrainingReport) -> TextTable {
    let mut table = TurnTable::new(report, "Black v White");
    for (index, pairing) in report.results.pairings.iter().enumerate() {
        table.add_row(format!("{} v {}", pairing.black, pairing.white), |turn| {
            let (best, _) = turn.best()?;
            best.detail.by_pairing.get(index)?.map(|mae| decimal(mae, 1))
        });
    }
    table.finish()
}
