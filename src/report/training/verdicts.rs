//! The sentences in which a training report sums up its figures.

use super::TrainingReport;
use crate::learn::kinds::ModelKind;
use crate::learn::results::{Estimate, TurnResults};
use crate::report::text::{decimal, listed};
use crate::rules::othello::MAX_TURNS;

/// The model with the lowest test MAE at one turn.
struct Winner {
    turn: u8,
    model: ModelKind,
    /// Over the baseline.
    gain: Option<Estimate>,
}

/// The best model at each turn, and by how much it beats the baseline.
pub fn headline(report: &TrainingReport) -> String {
    let mut winners: Vec<Winner> = report.featured_turns().filter_map(winner).collect();
    if winners.is_empty() {
        return "There are too few games to both train and test a model.".into();
    }
    // Any model can read a full board, so that turn speaks only if no other can.
    if winners.len() > 1 {
        winners.retain(|winner| usize::from(winner.turn) < MAX_TURNS);
    }
    let by_model = grouped(winners.into_iter().map(|winner| (winner.model, winner)));
    let sentences: Vec<String> = by_model.iter().map(|(model, wins)| describe_wins(*model, wins)).collect();
    sentences.join(" ")
}

fn winner(turn: &TurnResults) -> Option<Winner> {
    let (best, _) = turn.best()?;
    Some(Winner { turn: turn.turn, model: best.model, gain: best.test.gain })
}

fn describe_wins(model: ModelKind, wins: &[Winner]) -> String {
    let turns: Vec<u8> = wins.iter().map(|win| win.turn).collect();
    let turns = turns_listed(&turns);
    if model == ModelKind::Mean {
        return format!("No model beats mean at {turns}.");
    }
    let gains: Vec<String> =
        wins.iter().filter_map(|win| win.gain).map(|gain| decimal(gain.value, 1)).collect();
    let mut text =
        format!("At {turns} the best model is {model}: it beats mean by {} discs.", listed(&gains));

    let is_unclear = |win: &&Winner| !win.gain.is_some_and(Estimate::is_clear);
    let unclear: Vec<u8> = wins.iter().filter(is_unclear).map(|win| win.turn).collect();
    if !unclear.is_empty() {
        text += &format!(" At {} that could be chance.", turns_listed(&unclear));
    }
    text
}

/// The models whose test MAE is above the baseline's, with those of the same turns told together.
pub fn losers(report: &TrainingReport) -> Option<String> {
    let mut losses = Vec::new();
    for model in report.models().filter(|&model| model != ModelKind::Mean) {
        let gain = |turn: &TurnResults| turn.outcome(model)?.test.gain;
        let lost = report.featured_turns().filter(|turn| gain(turn).is_some_and(|gain| gain.value < 0.0));
        let turns: Vec<u8> = lost.map(|turn| turn.turn).collect();
        if !turns.is_empty() {
            losses.push((turns, model));
        }
    }
    if losses.is_empty() {
        return None;
    }
    let clauses: Vec<String> =
        grouped(losses).iter().map(|(turns, models)| models_at(models, turns)).collect();
    Some(format!("These models lose to mean: {}.", clauses.join("; ")))
}

/// Something to say about a fit, and the turns at which it holds.
#[derive(PartialEq)]
struct Remark<'a> {
    note: &'a str,
    turns: Vec<u8>,
}

/// One line for each thing that the reader should know about a fit. Notes that differ only in their
/// model or their turn are told together.
pub fn notes(report: &TrainingReport) -> Vec<String> {
    let mut remarks = Vec::new();
    for model in report.models() {
        let turns = report.results.turns.iter();
        let noted = turns.filter_map(|turn| Some((turn.outcome(model)?.note.as_deref()?, turn.turn)));
        for (note, turns) in grouped(noted) {
            remarks.push((Remark { note, turns }, model));
        }
    }
    let mut lines = Vec::new();
    for (remark, models) in grouped(remarks) {
        lines.push(format!("{}: {}.", models_at(&models, &remark.turns), remark.note));
    }
    lines
}

/// The values of each key. The keys stay in the order of their first appearance.
fn grouped<K: PartialEq, V>(entries: impl IntoIterator<Item = (K, V)>) -> Vec<(K, Vec<V>)> {
    let mut groups: Vec<(K, Vec<V>)> = Vec::new();
    for (key, value) in entries {
        match groups.iter_mut().find(|(known, _)| *known == key) {
            Some((_, values)) => values.push(value),
            None => groups.push((key, vec![value])),
        }
    }
    groups
}

/// "tree and knn at turns 10 and 20".
fn models_at(models: &[ModelKind], turns: &[u8]) -> String {
    format!("{} at {}", listed(models), turns_listed(turns))
}

fn turns_listed(turns: &[u8]) -> String {
    let noun = if turns.len() == 1 { "turn" } else { "turns" };
    format!("{noun} {}", listed(turns))
}
