//! A `playout` model in a model's file. The `V3` types are its layout, and must never change.

use serde::{Deserialize, Serialize};

use super::belief::Belief;
use super::features::{Feature, Term};
use super::lines::Matchup;
use super::policy::{Policy, Rule};
use super::{Blend, Playout};
use crate::play::eval::network::stored::NetworkV1;

#[derive(Serialize, Deserialize)]
pub struct PlayoutV3 {
    network: NetworkV1,
    policies: Vec<PolicyV3>,
    /// Black's policy, White's, and their share of the games.
    matchups: Vec<(u8, u8, f64)>,
    /// A turn, and the weight of the playouts there.
    blends: Vec<(u8, f64)>,
    rollouts: u16,
}

impl PlayoutV3 {
    pub fn new(playout: &Playout) -> Self {
        let matchups = playout.prior.chances().iter();
        Self {
            network: NetworkV1::new(&playout.network),
            policies: playout.policies.iter().map(PolicyV3::new).collect(),
            matchups: matchups.map(|&(Matchup { black, white }, share)| (black, white, share)).collect(),
            blends: playout.blends.iter().map(|blend| (blend.turn, blend.weight)).collect(),
            rollouts: playout.rollouts,
        }
    }

    pub fn read(self) -> Option<Playout> {
        let matchups =
            self.matchups.into_iter().map(|(black, white, share)| (Matchup { black, white }, share));
        Some(Playout {
            network: self.network.read()?,
            prior: Belief::restore(matchups.collect(), self.policies.len())?,
            policies: self.policies.into_iter().map(PolicyV3::read).collect::<Option<_>>()?,
            blends: self.blends.into_iter().map(|(turn, weight)| Blend { turn, weight }).collect(),
            rollouts: self.rollouts,
        })
    }
}

#[derive(Serialize, Deserialize)]
struct PolicyV3 {
    name: Option<String>,
    rules: Vec<RuleV3>,
}

impl PolicyV3 {
    fn new(policy: &Policy) -> Self {
        Self { name: policy.name.clone(), rules: policy.rules.iter().map(RuleV3::new).collect() }
    }

    fn read(self) -> Option<Policy> {
        let rules: Vec<Rule> = self.rules.into_iter().map(RuleV3::read).collect::<Option<_>>()?;
        Some(Policy { name: self.name, rules: rules.try_into().ok()? })
    }
}

#[derive(Serialize, Deserialize)]
struct RuleV3 {
    /// The index of a feature, and its weights.
    terms: Vec<(usize, Vec<f32>)>,
    random_share: f32,
}

impl RuleV3 {
    fn new(rule: &Rule) -> Self {
        let terms = rule.terms.iter().map(|term| (term.feature as usize, term.weights.clone())).collect();
        Self { terms, random_share: rule.random_share }
    }

    fn read(self) -> Option<Rule> {
        let term =
            |(index, weights): (usize, Vec<f32>)| Some(Term { feature: *Feature::ALL.get(index)?, weights });
        let terms = self.terms.into_iter().map(term).collect::<Option<_>>()?;
        Some(Rule { terms, random_share: self.random_share })
    }
}
