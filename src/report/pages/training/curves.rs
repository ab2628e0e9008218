//! Learning curves: their charts, and `curve.csv`.

use serde::Serialize;

use super::TrainingReport;
use super::charts::{floor_line, story};
use crate::learn::spec::model::ModelSpec;
use crate::learn::spec::turns::TurnRange;
use crate::learn::stats::estimate::Estimate;
use crate::learn::train::results::{ModelOutcome, TurnResults};
use crate::report::draw::ReportFile;
use crate::report::draw::chart::{Axis, Chart, Figure, Series, Style};

fn points(outcome: &ModelOutcome) -> Vec<(f64, Estimate)> {
    outcome.detail.curve.iter().map(|&(games, mae)| (games as f64, mae)).collect()
}

pub fn of_turn(report: &TrainingReport, turn: &TurnResults) -> Option<Figure> {
    let mut lines =
        story(report, turn.outcomes.iter().map(|outcome| (&outcome.model, points(outcome))).collect());
    let sizes = lines.iter().flat_map(|line| &line.points).map(|&(games, _)| games);
    let ends = [sizes.clone().reduce(f64::min)?, sizes.reduce(f64::max)?];
    lines.splice(..0, turn.floor().map(|floor| floor_line(ends.map(|games| (games, floor))).labelled()));
    let title = format!("Test MAE by training games at {}", turn.turns.in_words());
    Some(Chart::new(format!("curve-turn-{}", turn.turns), title, Axis::Mae).lines(Axis::Games, lines))
}

/// Small multiples: a chart for each model, with a line for each turn, all on one scale.
pub fn of_models(report: &TrainingReport) -> Vec<Figure> {
    let all =
        report.telling_turns().flat_map(|turn| &turn.outcomes).flat_map(|outcome| &outcome.detail.curve);
    let all: Vec<Estimate> = all.map(|&(_, mae)| mae).collect();
    let of_model = |model: &ModelSpec| {
        let style = Style::new(report.style_of(model).colour, 0);
        let line = |turn: &TurnResults| {
            let points = Some(points(turn.outcome(model)?)).filter(|points| !points.is_empty())?;
            Some(Series::new(turn.turns.in_words(), style, points).labelled())
        };
        let lines: Vec<Series> = report.telling_turns().filter_map(line).collect();
        let chart = Chart::new(
            format!("curve-model-{}", model.file_stem()),
            format!("Test MAE of {model}"),
            Axis::Mae,
        );
        (!lines.is_empty()).then(|| chart.reaching(all.clone()).lines(Axis::Games, lines))
    };
    report.models().filter_map(of_model).collect()
}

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
pub fn csv(report: &TrainingReport) -> Option<ReportFile> {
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
