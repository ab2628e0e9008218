//! What the models learned of the squares, drawn on boards.

use super::TrainingReport;
use crate::learn::spec::kinds::ModelKind;
use crate::learn::train::results::TurnResults;
use crate::report::draw::board;
use crate::report::draw::chart::Figure;

/// A figure for each square, at one range of turns.
struct SquareFigures<'a> {
    /// What they are, in the board's title.
    subject: String,
    values: &'a [f64],
}

pub fn ridge_weights(report: &TrainingReport, turn: &TurnResults) -> Option<Figure> {
    draw(report, turn, "weights", |turn| {
        let ridge = turn.of_kind(ModelKind::Ridge)?;
        Some(SquareFigures {
            subject: format!("Weights of {}", ridge.model),
            values: &ridge.detail.square_weights,
        })
    })
}

pub fn best_models_effects(report: &TrainingReport, turn: &TurnResults) -> Option<Figure> {
    draw(report, turn, "squares", |turn| {
        let best = turn.outcomes.iter().find(|outcome| !outcome.detail.square_effects.is_empty())?;
        Some(SquareFigures { subject: best.model.to_string(), values: &best.detail.square_effects })
    })
}

/// The boards that the page shows together have one scale of colour.
fn draw(
    report: &TrainingReport,
    turn: &TurnResults,
    name: &str,
    figures_of: fn(&TurnResults) -> Option<SquareFigures<'_>>,
) -> Option<Figure> {
    let SquareFigures { subject, values } = figures_of(turn)?;
    if values.iter().all(|value| value.is_nan()) {
        return None;
    }
    let together = report.telling_turns().chain([turn]).filter_map(figures_of);
    let largest = together.flat_map(|figures| figures.values).map(|value| value.abs()).fold(1e-9, f64::max);
    let title = format!("{subject} at {} (discs)", turn.turns.in_words());
    Some(board::weights(format!("{name}-turn-{}", turn.turns), title, values, largest))
}
