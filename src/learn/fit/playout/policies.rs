//! Learns one policy from some choices, with only the features that explain them.

use std::cmp::Reverse;

use super::design::Design;
use super::softmax::{Softmax, dot};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::play::model::playout::features::{Feature, Term};
use crate::play::model::playout::policy::{Choice, Rule, STAGES, stage_of};

/// The choices on which features are tried.
const TRIAL_CHOICES: usize = 2000;

/// What weights must gain in log likelihood, beyond one each. Chance gives that once in a thousand times.
const LEAST_GAIN: f64 = 5.0;

/// What a costly feature must gain besides, for each choice.
const LEAST_COSTLY_GAIN: f64 = 0.01;

pub struct LearnedRules {
    pub rules: [Rule; STAGES.len()],
    /// Of the one rule that best fits the whole game, those that most tell moves apart coming first.
    pub strongest: Vec<Term>,
    pub random_share: f64,
}

pub fn learn(choices: &[Choice], control: &Control) -> Result<LearnedRules> {
    let spacing = choices.len().div_ceil(TRIAL_CHOICES).max(1);
    let trial: Vec<Choice> = choices.iter().step_by(spacing).copied().collect();
    let all = Design::new(&trial, Feature::ALL.to_vec(), control)?;
    let (features, start) = without_needless(promising(&all, control)?, &all, control)?;

    let whole_game = Design::new(choices, features.clone(), control)?;
    let (fitted, _) = start.fitted(&whole_game);
    let rule = fitted.rule(&whole_game);
    let mut rules = std::array::from_fn(|_| rule.clone());
    for (stage, rule) in rules.iter_mut().enumerate() {
        let own: Vec<Choice> =
            choices.iter().filter(|choice| stage_of(&choice.board) == stage).copied().collect();
        let design = Design::new(&own, features.clone(), control)?;
        let (refitted, loss) = fitted.clone().fitted(&design);
        if fitted.loss(&design) - loss > LEAST_GAIN + design.width as f64 {
            *rule = refitted.rule(&design);
        }
    }

    let random_share = if features.is_empty() { 1.0 } else { rule.random_share.into() };
    let mut strongest = rule.terms;
    strongest.sort_by_cached_key(|term| Reverse(spread(term.feature, &fitted, &whole_game).to_bits()));
    Ok(LearnedRules { rules, strongest, random_share })
}

fn price(feature: Feature, design: &Design) -> f64 {
    let for_time = if feature.is_costly() { LEAST_COSTLY_GAIN * design.choices.len() as f64 } else { 0.0 };
    LEAST_GAIN + feature.width() as f64 + for_time
}

/// Adds the most promising feature, until none is worth its price. Random moves are left out of this, as
/// they would explain away whatever a missing feature does.
fn promising(all: &Design, control: &Control) -> Result<Vec<Feature>> {
    // The lead on each kind of square would always come before this plainer fact.
    let mut chosen = vec![Feature::Discs];
    let mut weights = Vec::new();
    loop {
        control.stop_if_cancelled()?;
        let design = all.only(chosen.clone());
        weights = Softmax::pure(&weights, &design).fitted(&design).0.weights;
        let profit = |feature: Feature| {
            let wider = all.only([&chosen[..], &[feature]].concat());
            (feature, Softmax::pure(&weights, &wider).promise(&wider) - price(feature, all))
        };
        let others = Feature::ALL.into_iter().filter(|feature| !chosen.contains(feature));
        match others.map(profit).max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((feature, profit)) if profit > 0.0 => chosen.push(feature),
            _ => return Ok(chosen),
        }
    }
}

/// Drops each feature that the others make up for, the costliest first. It also gives their fit.
fn without_needless(
    mut chosen: Vec<Feature>,
    all: &Design,
    control: &Control,
) -> Result<(Vec<Feature>, Softmax)> {
    let fit = |features: &[Feature]| {
        let design = all.only(features.to_vec());
        Softmax::mixed(&design).fitted(&design)
    };
    chosen.sort();
    let (mut best, mut loss) = fit(&chosen);
    for feature in chosen.clone().into_iter().rev() {
        control.stop_if_cancelled()?;
        let others: Vec<Feature> = chosen.iter().copied().filter(|&other| other != feature).collect();
        let (simpler, higher) = fit(&others);
        if higher - loss < price(feature, all) {
            (chosen, best, loss) = (others, simpler, higher);
        }
    }
    Ok((chosen, best))
}

/// How far a feature sets the other moves from those that were made.
fn spread(feature: Feature, fitted: &Softmax, design: &Design) -> f64 {
    let columns = design.columns(feature);
    let effect = |row| dot(&design.row(row)[columns.clone()], &fitted.weights[columns.clone()]).abs();
    design.choices.iter().cloned().flatten().map(effect).sum()
}
