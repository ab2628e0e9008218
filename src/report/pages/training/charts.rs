//! The charts of a training report.

use super::TrainingReport;
use crate::learn::spec::kinds::ModelKind;
use crate::learn::spec::model::ModelSpec;
use crate::learn::stats::estimate::Estimate;
use crate::learn::stats::measure::{Measure, ModelScoring};
use crate::learn::train::results::{ModelOutcome, TurnResults};
use crate::report::draw::chart::{self, Axis, Chart, Figure, ReferenceLine, Series};

const FLOOR: &str = "noise floor";

/// For a model whose kind's colour is taken.
const SPARE_COLOURS: [&str; 10] = [
    "#e6194b", "#3cb44b", "#4363d8", "#911eb4", "#9a6324", "#00a3b4", "#f032e6", "#556b2f", "#000075",
    "#c9a800",
];

/// What is measured of the models. One chart has one of them.
#[derive(Clone, Copy, PartialEq)]
pub enum Metric {
    Mae,
    /// R², or the accuracy of one kind of class.
    Score(ModelScoring),
}

impl Metric {
    pub const R_SQUARED: Self = Self::Score(ModelScoring::Regression);
    pub const ACCURACY: Self = Self::Score(ModelScoring::Classification);

    /// `None` if the model does not have this metric.
    fn of(self, outcome: &ModelOutcome, measure: &Measure) -> Option<Estimate> {
        match self {
            Self::Mae => measure.mae,
            Self::Score(scoring) => {
                measure.score.filter(|_| outcome.model.scoring() == scoring).map(Estimate::exact)
            }
        }
    }

    fn applies_to(self, model: &ModelSpec) -> bool {
        let has_it = if self == Self::Mae { model.has_mae() } else { self == Self::Score(model.scoring()) };
        has_it && model.kind.is_fitted()
    }

    /// Starts the names of the charts that set models side by side.
    fn file_prefix(self) -> &'static str {
        match self {
            Self::Mae => "mae",
            Self::R_SQUARED => "score",
            Self::Score(_) => "accuracy",
        }
    }

    /// An empty chart, on the scale that all of this metric's have.
    fn chart(self, report: &TrainingReport, name: String, subject: &str) -> Chart {
        let (title, axis) = match self {
            Self::Mae => ("MAE", Axis::Mae),
            Self::Score(ModelScoring::Regression) => ("R²", Axis::Score("R²")),
            Self::Score(ModelScoring::Classification) => {
                ("Accuracy", Axis::Score("Share of scores exactly right"))
            }
            Self::Score(ModelScoring::WinChance) => ("Accuracy", Axis::Score("Share of winners right")),
        };
        let outcomes =
            report.results.turns.iter().flat_map(|turn| turn.outcomes.iter().chain([&turn.baseline]));
        let values =
            outcomes.flat_map(|outcome| [&outcome.train, &outcome.test].map(|side| self.of(outcome, side)));
        Chart::new(name, format!("{title} {subject}"), axis).reaching(values.flatten())
    }
}

/// A line in a model's own colour and style.
fn model_line(report: &TrainingReport, model: &ModelSpec, points: Vec<(f64, Estimate)>) -> Series {
    let is_first_of_kind = |model: &ModelSpec| {
        report.baseline_and_models().find(|first| first.kind == model.kind) == Some(model)
    };
    let mut later_ones = report.models().filter(|model| !is_first_of_kind(model));
    let colour = match later_ones.position(|later| later == model) {
        Some(index) => SPARE_COLOURS[index % SPARE_COLOURS.len()],
        None => model.kind.colour(),
    };
    Series { dashed: model.kind.is_dashed(), ..Series::new(model, colour, points) }
}

fn floor_line(points: impl IntoIterator<Item = (f64, Estimate)>) -> Series {
    Series::new(FLOOR, ModelKind::Floor.colour(), points).dashed()
}

/// A point in the middle of each range of turns that has the value.
fn over_turns(
    report: &TrainingReport,
    value: impl Fn(&TurnResults) -> Option<Estimate>,
) -> Vec<(f64, Estimate)> {
    report.results.turns.iter().filter_map(|turn| Some((turn.turns.middle(), value(turn)?))).collect()
}

fn measured_over_turns(
    report: &TrainingReport,
    model: &ModelSpec,
    metric: Metric,
    split: fn(&ModelOutcome) -> &Measure,
) -> Vec<(f64, Estimate)> {
    over_turns(report, |turn| turn.outcome(model).and_then(|outcome| metric.of(outcome, split(outcome))))
}

fn floor_of(turn: &TurnResults, metric: Metric) -> Option<Estimate> {
    turn.floor().filter(|_| metric == Metric::Mae)
}

/// Every model's test result, with the baseline. `None` if no model has the metric.
pub fn overview(report: &TrainingReport, metric: Metric) -> Option<Figure> {
    let models = report.baseline_and_models().filter(|model| metric.applies_to(model));
    let line = |model| {
        model_line(report, model, measured_over_turns(report, model, metric, |outcome| &outcome.test))
    };
    let mut lines: Vec<Series> = models.map(line).collect();
    if lines.is_empty() {
        return None;
    }
    lines.push(floor_line(over_turns(report, |turn| floor_of(turn, metric))));
    Some(metric.chart(report, metric.file_prefix().into(), "on test games").lines(Axis::Turn, lines))
}

/// How far each regressor is above the floor, on a scale that tells the best ones apart.
pub fn above_floor(report: &TrainingReport) -> Option<Figure> {
    let line = |model: &ModelSpec| {
        let gap = |turn: &TurnResults| {
            let mae = turn.outcome(model)?.test.mae.filter(|_| !turn.is_over())?;
            Some(Estimate::exact(mae.value - turn.floor()?.value))
        };
        model_line(report, model, over_turns(report, gap))
    };
    let contends = |model: &&ModelSpec| Metric::R_SQUARED.applies_to(model) && model.kind != ModelKind::Mean;
    let lines: Vec<Series> = report.models().filter(contends).map(line).collect();
    if lines.iter().all(|line| line.points.is_empty()) {
        return None;
    }
    Some(
        Chart::new("above-floor", "Regressors' MAE above the noise floor", Axis::Mae)
            .lines(Axis::Turn, lines),
    )
}

/// Each model's training and test result at one turn, as bars. `None` if no model has the metric.
pub fn of_turn(report: &TrainingReport, turn: &TurnResults, metric: Metric) -> Option<Figure> {
    let mut models = report.baseline_and_models().filter(|model| metric.applies_to(model)).peekable();
    models.peek()?;
    let mut labels = Vec::new();
    let mut train = Series::new("train", chart::SKY, []);
    let mut test = Series::new("test", chart::RED, []);
    for outcome in models.filter_map(|model| turn.outcome(model)) {
        if outcome.splits().any(|(_, measure)| metric.of(outcome, measure).is_some()) {
            let group = labels.len() as f64;
            train.points.extend(metric.of(outcome, &outcome.train).map(|height| (group, height)));
            test.points.extend(metric.of(outcome, &outcome.test).map(|height| (group, height)));
            labels.push(outcome.model.to_string());
        }
    }
    let name = format!("{}-turn-{}", metric.file_prefix(), turn.turns);
    let chart = metric.chart(report, name, &format!("at {}", turn.turns.in_words()));
    let floor = floor_of(turn, metric).map(|height| ReferenceLine { name: FLOOR, height });
    Some(chart.bars(&labels, &[train, test], floor))
}

/// For each model, its MAE on the three splits by turn.
pub fn errors_of_models(report: &TrainingReport) -> Vec<Figure> {
    report.models().filter_map(|model| of_model(report, model, Metric::Mae, "mae")).collect()
}

/// For each model, its own kind of score on the three splits by turn.
pub fn scores_of_models(report: &TrainingReport) -> Vec<Figure> {
    report
        .models()
        .filter_map(|model| of_model(report, model, Metric::Score(model.scoring()), "score"))
        .collect()
}

fn of_model(report: &TrainingReport, model: &ModelSpec, metric: Metric, prefix: &str) -> Option<Figure> {
    if !metric.applies_to(model) {
        return None;
    }
    let points = |split| measured_over_turns(report, model, metric, split);
    let lines = vec![
        Series::new("train", chart::SKY, points(|outcome| &outcome.train)),
        Series::new("test", chart::RED, points(|outcome| &outcome.test)),
        Series::new("unseen", chart::INDIGO, points(|outcome| &outcome.unseen)).dashed(),
        floor_line(over_turns(report, |turn| floor_of(turn, metric))),
    ];
    let name = format!("{prefix}-model-{}", model.file_stem());
    Some(metric.chart(report, name, &format!("of {model}")).lines(Axis::Turn, lines))
}

/// For the best model other than the baseline.
pub fn predicted_against_actual(turn: &TurnResults) -> Option<Figure> {
    let (best, _) = turn.contenders().min_by(|(_, a), (_, b)| a.value.total_cmp(&b.value))?;
    let name = format!("predicted-turn-{}", turn.turns);
    let title = format!("{} at {}", best.model, turn.turns.in_words());
    let chart = Chart::new(name, title, Axis::Discs("Actual final score (discs)"));
    Some(chart.scatter(Axis::Discs("Predicted final score (discs)"), best.detail.points.iter().copied()))
}

/// The reliability diagram of `win`, with a line for each turn that the page shows.
pub fn calibration(report: &TrainingReport) -> Option<Figure> {
    const COLOURS: [&str; 6] =
        [chart::SKY, chart::BLUE, chart::GREEN, chart::ORANGE, chart::RED, chart::WINE];
    let mut lines = Vec::new();
    for (turn, colour) in report.telling_turns().zip(COLOURS.into_iter().cycle()) {
        let tenths = &turn.of_kind(ModelKind::Win)?.detail.reliability;
        let points = tenths.iter().map(|&(chance, won)| (chance, Estimate::exact(won.value)));
        lines.push(Series::new(turn.turns.in_words(), colour, points));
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

pub fn learning_curve(report: &TrainingReport, turn: &TurnResults) -> Option<Figure> {
    let mut lines = Vec::new();
    for outcome in &turn.outcomes {
        let points = outcome.detail.curve.iter().map(|&(games, mae)| (games as f64, mae));
        lines.push(model_line(report, &outcome.model, points.collect()));
    }
    let sizes = lines.iter().flat_map(|line| &line.points).map(|&(games, _)| games);
    let fewest = sizes.clone().reduce(f64::min)?;
    let most = sizes.reduce(f64::max)?;
    lines.extend(turn.floor().map(|floor| floor_line([(fewest, floor), (most, floor)])));

    let curves =
        report.telling_turns().flat_map(|turn| &turn.outcomes).flat_map(|outcome| &outcome.detail.curve);
    let name = format!("curve-turn-{}", turn.turns);
    let title = format!("Test MAE by training games at {}", turn.turns.in_words());
    Some(Chart::new(name, title, Axis::Mae).reaching(curves.map(|&(_, mae)| mae)).lines(Axis::Games, lines))
}
