//! The sentences in which a training report sums up its figures.

use super::TrainingReport;
use crate::learn::spec::kinds::ModelKind;
use crate::learn::spec::model::ModelSpec;
use crate::learn::spec::turns::TurnRange;
use crate::learn::stats::estimate::Estimate;
use crate::learn::stats::measure::ModelScoring;
use crate::learn::train::results::{Results, TurnResults};
use crate::report::draw::text::{counted, listed, thousands};

/// "2,000 games (1,850 distinct)".
pub fn counted_games(results: &Results) -> String {
    let distinct = match results.distinct_games {
        Some(distinct) if distinct.is_exact => format!("{} distinct", thousands(distinct.count)),
        Some(distinct) => format!("about {} distinct", thousands(distinct.count)),
        None => "it is not known how many are distinct".into(),
    };
    format!("{} ({distinct})", counted(results.games, "game"))
}

/// Which models are told who is playing, and which of the others are best where those win.
pub fn who_knows_the_players(report: &TrainingReport) -> Option<String> {
    let knows = |model: &ModelSpec| model.kind.knows_players();
    let is_tested = |model: &&ModelSpec| {
        report.telling_turns().any(|turn| turn.outcome(model).is_some_and(|one| one.test.rows > 0))
    };
    let informed: Vec<&ModelSpec> = report.models().filter(|model| knows(model)).filter(is_tested).collect();
    if informed.is_empty() {
        return None;
    }
    let verb = if informed.len() == 1 { "is" } else { "are" };
    let floor = if report.has_floor() { ", as the noise floor is" } else { "" };
    let mut text = format!("Only {} {verb} told who is playing{floor}.", listed(&informed));
    let mut runners_up = Vec::new();
    for turn in report.telling_turns().filter(|turn| turn.best().is_some_and(|(best, _)| knows(&best.model)))
    {
        let others =
            turn.contenders().filter(|(outcome, _)| !knows(&outcome.model) && !outcome.model.is_own());
        let best = others.min_by(|(_, a), (_, b)| a.value.total_cmp(&b.value));
        runners_up.extend(best.map(|(outcome, _)| (&outcome.model, turn.turns)));
    }
    let clauses: Vec<String> =
        grouped(runners_up).iter().map(|(model, turns)| models_at(&[model], turns)).collect();
    if !clauses.is_empty() {
        text += &format!(" From the board alone, the lowest error is that of {}.", clauses.join("; "));
    }
    Some(text)
}

/// The models whose test MAE is above the baseline's, with those of the same turns told together.
pub fn losers(report: &TrainingReport) -> Option<String> {
    let mut losses = Vec::new();
    for model in report.models().filter(|model| model.kind != ModelKind::Mean) {
        let gain = |turn: &TurnResults| turn.outcome(model)?.test.gain;
        let lost = report.telling_turns().filter(|turn| gain(turn).is_some_and(|gain| gain.value < 0.0));
        let turns: Vec<TurnRange> = lost.map(|turn| turn.turns).collect();
        if !turns.is_empty() {
            losses.push((turns, model));
        }
    }
    if losses.is_empty() {
        return None;
    }
    let losing = losses.iter().map(|&(_, model)| model);
    let classifiers: Vec<&ModelSpec> =
        losing.filter(|model| model.scoring() == ModelScoring::Classification).collect();
    let clauses: Vec<String> =
        grouped(losses).iter().map(|(turns, models)| models_at(models, turns)).collect();
    Some(format!("These models lose to mean: {}.{}", clauses.join("; "), why_they_lose(&classifiers)))
}

fn why_they_lose(classifiers: &[&ModelSpec]) -> String {
    if classifiers.is_empty() {
        return String::new();
    }
    let verb = if classifiers.len() == 1 { "is a classifier" } else { "are classifiers" };
    format!(
        " That is to be expected where a model picks the likeliest exact score, as if missing by 2 discs \
         were as wrong as missing by 60, and {} {verb} of that sort. To fit a regressor instead, give \
         tree, knn or svm the key task=regress, as in --models knn:k=25:task=regress.",
        listed(classifiers)
    )
}

/// Why the floor is above the best model, where it is.
pub fn floor_above_best(report: &TrainingReport) -> Option<String> {
    // Less than this is not seen in two decimals.
    const VISIBLE: f64 = 0.005;
    let is_above = |turn: &&TurnResults| turn.above_floor().is_some_and(|gap| gap.value < -VISIBLE);
    let turns: Vec<TurnRange> = report.telling_turns().filter(is_above).map(|turn| turn.turns).collect();
    if turns.is_empty() {
        return None;
    }
    let is_clear =
        report.telling_turns().filter(is_above).filter_map(TurnResults::above_floor).any(Estimate::is_clear);
    let reading = if is_clear {
        "This gap is more than their intervals allow, so check that the model has not seen the test games."
    } else {
        "Read it as a model that has reached the floor."
    };
    Some(format!(
        "At {} the floor is above the best model. Both are estimates: the floor comes from new endings of a \
         sample of the test positions, and the best model is the luckiest of several on the endings that \
         happened. {reading}",
        turns_listed(&turns)
    ))
}

/// Something to say about a fit, and the turns at which it holds.
#[derive(PartialEq)]
struct Remark<'a> {
    note: &'a str,
    turns: Vec<TurnRange>,
}

/// One line for each thing that the reader should know about a fit. Notes that differ only in their
/// model or their turn are told together.
pub fn notes(report: &TrainingReport) -> Vec<String> {
    let mut remarks = Vec::new();
    // Recorded games have no floor, and their report does not speak of one.
    let are_all_played = report.experiment.datasets.iter().all(|run| !run.is_imported());
    for model in report.models().filter(|model| are_all_played || model.kind != ModelKind::Floor) {
        let turns = report.results.turns.iter();
        let noted = turns.filter_map(|turn| Some((turn.outcome(model)?.note.as_deref()?, turn.turns)));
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
pub fn grouped<K: PartialEq, V>(entries: impl IntoIterator<Item = (K, V)>) -> Vec<(K, Vec<V>)> {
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
fn models_at(models: &[&ModelSpec], turns: &[TurnRange]) -> String {
    format!("{} at {}", listed(models), turns_listed(turns))
}

pub fn turns_listed(turns: &[TurnRange]) -> String {
    let noun = if matches!(turns, [only] if only.is_single()) { "turn" } else { "turns" };
    format!("{noun} {}", listed(turns))
}
