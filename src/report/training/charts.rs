//! The charts of a training report.

use super::Report;
use crate::learn::options::Kind;
use crate::learn::results::{Estimate, Measure, Outcome, Turn};
use crate::report::board;
use crate::report::chart::{self, Axis, Chart, Figure, Series};

const FLOOR: &str = "noise floor";

/// The two things that are measured of every model.
#[derive(Clone, Copy, PartialEq)]
pub enum Metric {
    Mae,
    Score,
}

impl Metric {
    fn of(self, measure: &Measure) -> Option<Estimate> {
        if self == Self::Mae { measure.mae } else { measure.score.map(Estimate::exact) }
    }

    fn applies_to(self, model: Kind) -> bool {
        model != Kind::Floor && (self == Self::Score || model != Kind::Win)
    }

    /// A chart of this metric for one model, or for several. `suffix` follows the metric in its name.
    fn chart(self, suffix: &str, subject: &str, model: Option<Kind>) -> Chart {
        let score = model.map_or("Score (R² or accuracy)", |model| {
            if model.classifies() { "Score (accuracy)" } else { "Score (R²)" }
        });
        match self {
            Self::Mae => {
                Chart::new(format!("mae{suffix}"), format!("Mean absolute error {subject}"), Axis::Mae)
            }
            Self::Score => {
                Chart::new(format!("score{suffix}"), format!("Score {subject}"), Axis::Score(score))
            }
        }
    }

    /// Where scores of both kinds are shown, each says which it is.
    fn label(self, model: Kind) -> String {
        match self {
            Self::Mae => model.to_string(),
            Self::Score => format!("{model} ({})", if model.classifies() { "accuracy" } else { "R²" }),
        }
    }
}

fn series(model: Kind, name: String, points: impl IntoIterator<Item = (f64, Estimate)>) -> Series {
    use chart::*;
    let colour = [GREY, SKY, BLUE, PINK, OLIVE, ORANGE, WINE, GREEN, INDIGO, RED, BLACK][model as usize];
    // Were `ridge` solid, it would hide `linear`.
    Series {
        dashed: matches!(model, Kind::Mean | Kind::Ridge | Kind::Floor),
        ..Series::new(name, colour, points)
    }
}

fn over_turns(
    report: &Report,
    model: Kind,
    value: impl Fn(&Outcome) -> Option<Estimate>,
) -> Vec<(f64, Estimate)> {
    report
        .results
        .turns
        .iter()
        .filter_map(|turn| Some((turn.turn.into(), value(turn.outcome(model)?)?)))
        .collect()
}

fn floor_line(report: &Report, metric: Metric) -> Series {
    series(Kind::Floor, FLOOR.into(), over_turns(report, Kind::Floor, |floor| metric.of(&floor.test)))
}

/// Every model's test result, with the baseline.
pub fn overview(report: &Report, metric: Metric) -> Figure {
    let models = [Kind::Mean]
        .into_iter()
        .chain(report.models().filter(|&model| model != Kind::Mean && metric.applies_to(model)));
    let lines = models.map(|model| {
        series(model, metric.label(model), over_turns(report, model, |outcome| metric.of(&outcome.test)))
    });
    metric
        .chart("", "on test games", None)
        .lines(Axis::Turn, lines.chain([floor_line(report, metric)]).collect())
}

pub fn of_turn(turn: &Turn, metric: Metric) -> Figure {
    let shown = |outcome: &&Outcome| {
        metric.applies_to(outcome.model) && outcome.splits().any(|(_, measure)| metric.of(measure).is_some())
    };
    let outcomes: Vec<&Outcome> = turn.outcomes.iter().filter(shown).collect();
    let bars = |name, colour, split: fn(&Outcome) -> &Measure| {
        Series::new(
            name,
            colour,
            (0u8..)
                .zip(&outcomes)
                .filter_map(|(index, outcome)| Some((index.into(), metric.of(split(outcome))?))),
        )
    };
    let labels: Vec<String> = outcomes.iter().map(|outcome| metric.label(outcome.model)).collect();
    let floor =
        turn.outcome(Kind::Floor).and_then(|floor| metric.of(&floor.test)).map(|floor| (FLOOR, floor));
    let series = [
        bars("train", chart::SKY, |outcome| &outcome.train),
        bars("test", chart::RED, |outcome| &outcome.test),
    ];
    metric
        .chart(&format!("-turn-{}", turn.turn), &format!("at turn {}", turn.turn), None)
        .bars(&labels, &series, floor)
}

pub fn of_models(report: &Report, metric: Metric) -> Vec<Figure> {
    let of_model = |model: Kind| {
        let line = |name, colour, split: fn(&Outcome) -> &Measure| {
            Series::new(name, colour, over_turns(report, model, |outcome| metric.of(split(outcome))))
        };
        let lines = vec![
            line("train", chart::SKY, |outcome| &outcome.train),
            line("test", chart::RED, |outcome| &outcome.test),
            line("unseen", chart::INDIGO, |outcome| &outcome.unseen).dashed(),
            floor_line(report, metric),
        ];
        metric.chart(&format!("-model-{model}"), &format!("of {model}"), Some(model)).lines(Axis::Turn, lines)
    };
    report.models().filter(|&model| metric.applies_to(model)).map(of_model).collect()
}

pub fn ridge_weights(turn: &Turn) -> Option<Figure> {
    let weights = &turn.outcome(Kind::Ridge)?.detail.square_weights;
    let (name, title) =
        (format!("weights-turn-{}", turn.turn), format!("Ridge's weights at turn {} (discs)", turn.turn));
    (!weights.is_empty()).then(|| board::weights(name, title, weights))
}

/// For the best model other than the baseline.
pub fn predicted_against_actual(turn: &Turn) -> Option<Figure> {
    let (best, _) = turn
        .best()
        .filter(|(best, _)| best.model != Kind::Mean)
        .or_else(|| turn.contenders().min_by(|a, b| a.1.value.total_cmp(&b.1.value)))?;
    let title = format!("Predictions of {} at turn {}", best.model, turn.turn);
    let chart =
        Chart::new(format!("predicted-turn-{}", turn.turn), title, Axis::Discs("Actual final score (discs)"));
    Some(chart.scatter(Axis::Discs("Predicted final score (discs)"), &best.detail.points))
}

pub fn calibration(report: &Report) -> Option<Figure> {
    use chart::*;
    let colours = [SKY, BLUE, GREEN, ORANGE, RED, WINE].into_iter().cycle();
    let line = |(turn, colour): (&Turn, _)| {
        let points = turn
            .outcome(Kind::Win)?
            .detail
            .reliability
            .iter()
            .map(|&(chance, won)| (chance, Estimate::exact(won.value)));
        Some(Series::new(format!("turn {}", turn.turn), colour, points))
            .filter(|line| !line.points.is_empty())
    };
    let mut lines: Vec<Series> = report.featured_turns().zip(colours).filter_map(line).collect();
    lines.first()?;
    lines.insert(
        0,
        Series::new("ideal", GREY, [0.0, 1.0].map(|chance| (chance, Estimate::exact(chance)))).dashed(),
    );
    let chart =
        Chart::new("calibration", "Calibration of win on test games", Axis::Chance("Share that Black won"));
    Some(chart.lines(Axis::Chance("Predicted chance that Black wins"), lines))
}

pub fn learning_curve(turn: &Turn) -> Option<Figure> {
    let line = |outcome: &Outcome| {
        series(
            outcome.model,
            outcome.model.to_string(),
            outcome.detail.curve.iter().map(|&(games, mae)| (games as f64, mae)),
        )
    };
    let mut lines: Vec<Series> = turn.outcomes.iter().map(line).collect();
    let games = || turn.outcomes.iter().flat_map(|outcome| &outcome.detail.curve).map(|point| point.0);
    let ends = [games().min()?, games().max()?];
    let floor = turn.outcome(Kind::Floor).and_then(|floor| floor.test.mae);
    lines.extend(
        floor.map(|floor| series(Kind::Floor, FLOOR.into(), ends.map(|games| (games as f64, floor)))),
    );
    Some(
        Chart::new(
            format!("curve-turn-{}", turn.turn),
            format!("Test MAE by training games at turn {}", turn.turn),
            Axis::Mae,
        )
        .lines(Axis::Games, lines),
    )
}
