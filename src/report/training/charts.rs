//! The charts of a training report.

use super::TrainingReport;
use crate::learn::kinds::ModelKind;
use crate::learn::results::{Estimate, Measure, ModelOutcome, TurnResults};
use crate::report::board;
use crate::report::chart::{self, Axis, Chart, Figure, ReferenceLine, Series};

const FLOOR: &str = "noise floor";

/// The two things that are measured of every model.
#[derive(Clone, Copy, PartialEq)]
pub enum Metric {
    Mae,
    Score,
}

impl Metric {
    fn of(self, measure: &Measure) -> Option<Estimate> {
        match self {
            Self::Mae => measure.mae,
            Self::Score => measure.score.map(Estimate::exact),
        }
    }

    fn applies_to(self, model: ModelKind) -> bool {
        model.is_fitted() && (model.has_mae() || self == Self::Score)
    }

    /// A chart of this metric for one model, or for several. `suffix` follows the metric in its name.
    fn chart(self, suffix: &str, subject: &str, model: Option<ModelKind>) -> Chart {
        if self == Self::Mae {
            return Chart::new(format!("mae{suffix}"), format!("Mean absolute error {subject}"), Axis::Mae);
        }
        let axis = match model {
            None => "Score (R² or accuracy)",
            Some(model) if model.classifies() => "Score (accuracy)",
            Some(_) => "Score (R²)",
        };
        Chart::new(format!("score{suffix}"), format!("Score {subject}"), Axis::Score(axis))
    }

    /// Where scores of both kinds are shown, each says which it is.
    fn label(self, model: ModelKind) -> String {
        match self {
            Self::Mae => model.to_string(),
            Self::Score if model.classifies() => format!("{model} (accuracy)"),
            Self::Score => format!("{model} (R²)"),
        }
    }
}

/// A line in a model's own colour and style.
fn model_line(
    model: ModelKind,
    name: impl ToString,
    points: impl IntoIterator<Item = (f64, Estimate)>,
) -> Series {
    Series { dashed: model.is_dashed(), ..Series::new(name, model.colour(), points) }
}

/// A point for each turn at which a model has the value.
fn over_turns(
    report: &TrainingReport,
    model: ModelKind,
    value: impl Fn(&ModelOutcome) -> Option<Estimate>,
) -> Vec<(f64, Estimate)> {
    let point = |turn: &TurnResults| Some((f64::from(turn.turn), value(turn.outcome(model)?)?));
    report.results.turns.iter().filter_map(point).collect()
}

fn floor_line(report: &TrainingReport, metric: Metric) -> Series {
    model_line(ModelKind::Floor, FLOOR, over_turns(report, ModelKind::Floor, |floor| metric.of(&floor.test)))
}

/// Every model's test result, with the baseline.
pub fn overview(report: &TrainingReport, metric: Metric) -> Figure {
    let mut lines = Vec::new();
    for model in report.baseline_and_models().filter(|&model| metric.applies_to(model)) {
        let points = over_turns(report, model, |outcome| metric.of(&outcome.test));
        lines.push(model_line(model, metric.label(model), points));
    }
    lines.push(floor_line(report, metric));
    metric.chart("", "on test games", None).lines(Axis::Turn, lines)
}

/// Each model's training and test result at one turn, as bars.
pub fn of_turn(turn: &TurnResults, metric: Metric) -> Figure {
    let mut labels = Vec::new();
    let mut train = Series::new("train", chart::SKY, []);
    let mut test = Series::new("test", chart::RED, []);
    for outcome in &turn.outcomes {
        let is_measured = outcome.splits().any(|(_, measure)| metric.of(measure).is_some());
        if is_measured && metric.applies_to(outcome.model) {
            let group = labels.len() as f64;
            train.points.extend(metric.of(&outcome.train).map(|height| (group, height)));
            test.points.extend(metric.of(&outcome.test).map(|height| (group, height)));
            labels.push(metric.label(outcome.model));
        }
    }
    let floor = turn.outcome(ModelKind::Floor).and_then(|floor| metric.of(&floor.test));
    let chart = metric.chart(&format!("-turn-{}", turn.turn), &format!("at turn {}", turn.turn), None);
    chart.bars(&labels, &[train, test], floor.map(|height| ReferenceLine { name: FLOOR, height }))
}

/// For each model, its results on the three splits by turn.
pub fn of_models(report: &TrainingReport, metric: Metric) -> Vec<Figure> {
    let of_model = |model: ModelKind| {
        let train = over_turns(report, model, |outcome| metric.of(&outcome.train));
        let test = over_turns(report, model, |outcome| metric.of(&outcome.test));
        let unseen = over_turns(report, model, |outcome| metric.of(&outcome.unseen));
        let lines = vec![
            Series::new("train", chart::SKY, train),
            Series::new("test", chart::RED, test),
            Series::new("unseen", chart::INDIGO, unseen).dashed(),
            floor_line(report, metric),
        ];
        let chart = metric.chart(&format!("-model-{model}"), &format!("of {model}"), Some(model));
        chart.lines(Axis::Turn, lines)
    };
    report.models().filter(|&model| metric.applies_to(model)).map(of_model).collect()
}

pub fn ridge_weights(turn: &TurnResults) -> Option<Figure> {
    let weights = &turn.outcome(ModelKind::Ridge)?.detail.square_weights;
    if weights.is_empty() {
        return None;
    }
    let name = format!("weights-turn-{}", turn.turn);
    let title = format!("Ridge's weights at turn {} (discs)", turn.turn);
    Some(board::weights(name, title, weights))
}

/// For the best model other than the baseline.
pub fn predicted_against_actual(turn: &TurnResults) -> Option<Figure> {
    let best_contender = || turn.contenders().min_by(|(_, a), (_, b)| a.value.total_cmp(&b.value));
    let (best, _) = turn.best().filter(|(best, _)| best.model != ModelKind::Mean).or_else(best_contender)?;
    let name = format!("predicted-turn-{}", turn.turn);
    let title = format!("Predictions of {} at turn {}", best.model, turn.turn);
    let chart = Chart::new(name, title, Axis::Discs("Actual final score (discs)"));
    Some(chart.scatter(Axis::Discs("Predicted final score (discs)"), best.detail.points.iter().copied()))
}

/// The reliability diagram of `win`, with a line for each featured turn.
pub fn calibration(report: &TrainingReport) -> Option<Figure> {
    const COLOURS: [&str; 6] =
        [chart::SKY, chart::BLUE, chart::GREEN, chart::ORANGE, chart::RED, chart::WINE];
    let mut lines = Vec::new();
    for (turn, colour) in report.featured_turns().zip(COLOURS.into_iter().cycle()) {
        let tenths = &turn.outcome(ModelKind::Win)?.detail.reliability;
        let points = tenths.iter().map(|&(chance, won)| (chance, Estimate::exact(won.value)));
        lines.push(Series::new(format!("turn {}", turn.turn), colour, points));
    }
    if lines.iter().all(|line| line.points.is_empty()) {
        return None;
    }
    let diagonal = [0.0, 1.0].map(|chance| (chance, Estimate::exact(chance)));
    lines.insert(0, Series::new("ideal", chart::GREY, diagonal).dashed());
    let title = "Calibration of win on test games";
    let chart = Chart::new("calibration", title, Axis::Chance("Share that Black won"));
    Some(chart.lines(Axis::Chance("Predicted chance that Black wins"), lines))
}

pub fn learning_curve(turn: &TurnResults) -> Option<Figure> {
    let mut lines = Vec::new();
    for outcome in &turn.outcomes {
        let points = outcome.detail.curve.iter().map(|&(games, mae)| (games as f64, mae));
        lines.push(model_line(outcome.model, outcome.model, points));
    }
    let sizes = lines.iter().flat_map(|line| &line.points).map(|&(games, _)| games);
    let fewest = sizes.clone().reduce(f64::min)?;
    let most = sizes.reduce(f64::max)?;
    if let Some(floor) = turn.outcome(ModelKind::Floor).and_then(|floor| floor.test.mae) {
        lines.push(model_line(ModelKind::Floor, FLOOR, [(fewest, floor), (most, floor)]));
    }
    let name = format!("curve-turn-{}", turn.turn);
    let title = format!("Test MAE by training games at turn {}", turn.turn);
    Some(Chart::new(name, title, Axis::Mae).lines(Axis::Games, lines))
}
