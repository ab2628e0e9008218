//! The answer with which a training report opens.

use super::TrainingReport;
use super::verdicts::{grouped, turns_listed};
use crate::learn::spec::kinds::ModelKind;
use crate::learn::spec::model::ModelSpec;
use crate::learn::spec::turns::TurnRange;
use crate::learn::train::results::TurnResults;
use crate::report::draw::text::{decimal, listed, percent};

/// More models than this that are level are counted, and not named.
const MOST_NAMED: usize = 3;

/// Who leads at one turn.
#[derive(PartialEq)]
enum Lead<'a> {
    /// No model is clearly ahead of the baseline.
    Baseline,
    Models(Vec<&'a ModelSpec>),
    Crowd,
}

pub fn headline(report: &TrainingReport) -> String {
    let turns: Vec<&TurnResults> = report.telling_turns().filter(|turn| turn.best().is_some()).collect();
    if turns.is_empty() {
        return "There are too few games to both train and test a model.".into();
    } else if turns.iter().all(|turn| turn.contenders().next().is_none()) {
        return without_contenders(&turns);
    } else if let [only] = turns[..]
        && only.is_over()
    {
        return of_full_boards(only);
    }
    let by_lead = grouped(turns.into_iter().map(|turn| (lead(turn), turn)));
    by_lead.iter().map(|(lead, turns)| describe(lead, turns)).collect::<Vec<_>>().join(" ")
}

fn lead(turn: &TurnResults) -> Lead<'_> {
    let leaders = turn.leaders();
    if leaders.iter().any(|model| model.kind == ModelKind::Mean) {
        Lead::Baseline
    } else if leaders.len() > MOST_NAMED {
        Lead::Crowd
    } else {
        Lead::Models(leaders)
    }
}

fn ranges(turns: &[&TurnResults]) -> String {
    turns_listed(&turns.iter().map(|turn| turn.turns).collect::<Vec<TurnRange>>())
}

fn describe(lead: &Lead, turns: &[&TurnResults]) -> String {
    let at = ranges(turns);
    let gain = |turn: &&TurnResults| Some(decimal(turn.best()?.0.test.gain?.value, 1));
    let gains = listed(&turns.iter().filter_map(gain).collect::<Vec<_>>());
    match lead {
        Lead::Baseline => format!("No model clearly beats mean at {at}."),
        Lead::Models(models) if models.len() == 1 => {
            format!("At {at} the best model is {}: it beats mean by {gains} discs.", models[0])
        }
        Lead::Models(models) => {
            format!("At {at}, {} are level at the top, and beat mean by up to {gains} discs.", listed(models))
        }
        Lead::Crowd => {
            format!("At {at} several models are level at the top, and beat mean by up to {gains} discs.")
        }
    }
}

/// No model but the baseline has an MAE.
fn without_contenders(turns: &[&TurnResults]) -> String {
    let at = ranges(turns);
    let figures = |figure: &dyn Fn(&TurnResults) -> Option<String>| -> Vec<String> {
        turns.iter().filter_map(|turn| figure(turn)).collect()
    };
    let shares = figures(&|turn| turn.of_kind(ModelKind::Win)?.test.score.map(percent));
    if let Some(win) = turns[0].of_kind(ModelKind::Win).filter(|_| shares.len() == turns.len()) {
        return format!(
            "At {at}, {} tells whether Black wins in {} of the test games.",
            win.model,
            listed(&shares)
        );
    }
    let errors = listed(&figures(&|turn| Some(decimal(turn.baseline.test.mae?.value, 1))));
    format!("Only the baseline, mean, predicted a score here. At {at} it is off by {errors} discs.")
}

fn of_full_boards(turn: &TurnResults) -> String {
    const INVISIBLE: f64 = 0.005;
    let exact = turn.contenders().filter(|(_, mae)| mae.value < INVISIBLE).map(|(outcome, _)| &outcome.model);
    let readers = match exact.collect::<Vec<_>>()[..] {
        [] => "No model here reads it exactly.".into(),
        ref models => format!("It is read exactly by {}.", listed(models)),
    };
    format!("At turn 60 the board is full and shows the final score, so no model is called best. {readers}")
}
