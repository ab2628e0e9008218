//! The charts that set a report's models side by side.

use super::TrainingReport;
use super::metric::Metric;
use crate::learn::spec::kinds::ModelKind;
use crate::learn::spec::model::ModelSpec;
use crate::learn::stats::estimate::Estimate;
use crate::learn::stats::measure::Measure;
use crate::learn::train::results::{ModelOutcome, TurnResults};
use crate::report::draw::chart::{self, Axis, Chart, DotRow, Figure, ReferenceLine, Series, Style};

const FLOOR: &str = "noise floor";

/// With more models than this, a chart shows the story and leaves the others faint.
const MOST_LABELLED: usize = 4;

fn floor_style() -> Style {
    Style::new(ModelKind::Floor.colour(), 0).dashed()
}

pub fn floor_line(points: impl IntoIterator<Item = (f64, Estimate)>) -> Series {
    Series::new(FLOOR, floor_style(), points)
}

/// A point in the middle of each range of turns that has the value. Full boards would flatten the rest.
fn over_turns(
    report: &TrainingReport,
    value: impl Fn(&TurnResults) -> Option<Estimate>,
) -> Vec<(f64, Estimate)> {
    report.open_turns().filter_map(|turn| Some((turn.turns.middle(), value(turn)?))).collect()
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

/// A line for each model. The best and the baseline are labelled, and so are all of a few.
pub fn story(report: &TrainingReport, mut lines: Vec<(&ModelSpec, Vec<(f64, Estimate)>)>) -> Vec<Series> {
    lines.retain(|(_, points)| !points.is_empty());
    let are_few = lines.len() <= MOST_LABELLED;
    let best = report.best_of(lines.iter().map(|&(model, _)| model));
    // The best is drawn last, on top.
    lines.sort_by_key(|&(model, _)| Some(model) == best);
    let line = |(model, points): (&ModelSpec, Vec<_>)| {
        let series = Series::new(model, report.style_of(model), points);
        if are_few || Some(model) == best || model.kind == ModelKind::Mean {
            series.labelled()
        } else {
            series.faint()
        }
    };
    lines.into_iter().map(line).collect()
}

/// Every model's test result, with the baseline. `None` if no model has the metric.
pub fn overview(report: &TrainingReport, metric: Metric) -> Option<Figure> {
    let name = metric.file_prefix();
    if let [only] = report.open_turns().collect::<Vec<_>>()[..] {
        let chart = metric.chart(name.into(), &format!("on test games at {}", only.turns.in_words()));
        return dots(report, chart, only, metric, false);
    }
    let models = report.baseline_and_models().filter(|model| metric.applies_to(model));
    let line = |model| (model, measured_over_turns(report, model, metric, |outcome| &outcome.test));
    let mut lines = story(report, models.map(line).collect());
    if lines.is_empty() {
        return None;
    }
    lines.insert(0, floor_line(over_turns(report, |turn| floor_of(turn, metric))).labelled());
    Some(metric.chart(name.into(), "on test games").lines(Axis::Turn, lines))
}

/// How far each regressor is above the floor, on a scale that tells the best ones apart.
pub fn above_floor(report: &TrainingReport) -> Option<Figure> {
    let line = |model| {
        let gap = |turn: &TurnResults| {
            let mae = turn.outcome(model)?.test.mae.filter(|_| !turn.is_over())?;
            Some(Estimate::exact(mae.value - turn.floor()?.value))
        };
        (model, over_turns(report, gap))
    };
    let contends = |model: &&ModelSpec| Metric::R_SQUARED.applies_to(model) && model.kind != ModelKind::Mean;
    let lines = story(report, report.models().filter(contends).map(line).collect());
    if lines.iter().all(|line| line.points.len() < 2) {
        return None;
    }
    let axis = Axis::Difference("MAE minus the floor (discs)");
    Some(Chart::new("above-floor", "Regressors above the noise floor", axis).lines(Axis::Turn, lines))
}

/// Each model's training and test result at one turn. `None` if no model has the metric.
pub fn of_turn(report: &TrainingReport, turn: &TurnResults, metric: Metric) -> Option<Figure> {
    let name = format!("{}-turn-{}", metric.file_prefix(), turn.turns);
    let chart = metric.chart(name, &format!("at {}: ○ training, ● test", turn.turns.in_words()));
    dots(report, chart.reaching(metric.all_values(report)), turn, metric, true)
}

fn dots(
    report: &TrainingReport,
    chart: Chart,
    turn: &TurnResults,
    metric: Metric,
    shows_training: bool,
) -> Option<Figure> {
    let row = |outcome: &ModelOutcome| DotRow {
        name: outcome.model.to_string(),
        style: report.style_of(&outcome.model),
        value: metric.of(outcome, &outcome.test),
        training_value: metric
            .of(outcome, &outcome.train)
            .filter(|_| shows_training)
            .map(|train| train.value),
    };
    let measured = turn.baseline_and_outcomes().filter(|outcome| metric.applies_to(&outcome.model));
    let rows: Vec<DotRow> =
        measured.map(row).filter(|row| row.value.is_some() || row.training_value.is_some()).collect();
    let floor =
        floor_of(turn, metric).map(|value| ReferenceLine { name: FLOOR.into(), style: floor_style(), value });
    (!rows.is_empty()).then(|| chart.dots(&rows, floor))
}

/// Each model's paired difference from the best at one turn, the nearest first.
pub fn differences(report: &TrainingReport, turn: &TurnResults) -> Option<Figure> {
    let (best, _) = turn.best()?;
    let mut differences: Vec<_> = turn.answers.differences.iter().collect();
    differences.sort_by(|a, b| a.difference.value.total_cmp(&b.difference.value));
    let mut rows = Vec::new();
    for paired in differences {
        let model = report.baseline_and_models().find(|model| model.name() == paired.model)?;
        let style = report.style_of(model);
        rows.push(DotRow {
            name: model.to_string(),
            style,
            value: Some(paired.difference),
            training_value: None,
        });
    }
    let title = format!("Behind {} at {}", best.model, turn.turns.in_words());
    let chart = Chart::new(
        format!("differences-turn-{}", turn.turns),
        title,
        Axis::Difference("MAE above it (discs)"),
    );
    (!rows.is_empty()).then(|| chart.dots(&rows, None))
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
    let points = |split| measured_over_turns(report, model, metric, split);
    let bare = |points: Vec<(f64, Estimate)>| points.into_iter().map(|(x, y)| (x, Estimate::exact(y.value)));
    let style = Style::new(report.style_of(model).colour, 0);
    let mut lines = vec![
        Series::new("train", style.dotted(), bare(points(|outcome| &outcome.train))),
        Series::new("test", style, points(|outcome| &outcome.test)),
        Series::new("unseen", style.dashed(), bare(points(|outcome| &outcome.unseen))),
    ];
    if !metric.applies_to(model) || lines.iter().all(|line| line.points.is_empty()) {
        return None;
    }
    lines.push(floor_line(over_turns(report, |turn| floor_of(turn, metric))));
    let chart = metric.chart(format!("{prefix}-model-{}", model.file_stem()), &format!("of {model}"));
    Some(chart.reaching(metric.all_values(report)).lines(Axis::Turn, lines))
}

/// For the best model other than the baseline.
pub fn predicted_against_actual(report: &TrainingReport, turn: &TurnResults) -> Option<Figure> {
    let (best, _) = turn.contenders().min_by(|(_, a), (_, b)| a.value.total_cmp(&b.value))?;
    let title = format!("{} at {}", best.model, turn.turns.in_words());
    let chart = Chart::new(
        format!("predicted-turn-{}", turn.turns),
        title,
        Axis::Discs("Actual final score (discs)"),
    );
    let predicted = Axis::Discs("Predicted final score (discs)");
    Some(chart.scatter(predicted, best.model.name(), report.style_of(&best.model), &best.detail.points))
}

/// The reliability diagram of `win`, with a line for each turn that the page shows.
pub fn calibration(report: &TrainingReport) -> Option<Figure> {
    let mut lines = Vec::new();
    for (index, turn) in report.telling_turns().enumerate() {
        let tenths = &turn.of_kind(ModelKind::Win)?.detail.reliability;
        let points = tenths.iter().map(|&(chance, won)| (chance, Estimate::exact(won.value)));
        lines.push(Series::new(turn.turns.in_words(), Style::nth(index), points));
    }
    if lines.iter().all(|line| line.points.is_empty()) {
        return None;
    }
    let diagonal = [0.0, 1.0].map(|chance| (chance, Estimate::exact(chance)));
    lines.insert(0, Series::new("ideal", Style::new(chart::GREY, 0).dashed(), diagonal));
    let chart =
        Chart::new("calibration", "Calibration of win on test games", Axis::Chance("Share that Black won"));
    Some(chart.lines(Axis::Chance("Predicted chance that Black wins"), lines))
}
