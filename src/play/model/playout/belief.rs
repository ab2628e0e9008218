//! Who is playing, where nobody says.

use serde::Serialize;

use super::lines::Matchup;
use super::policy::{Choice, Policy};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::rules::game::{Game, Side};

/// The chance of each matchup.
#[derive(Clone, Debug, PartialEq)]
pub struct Belief(Vec<(Matchup, f64)>);

/// Who a model thinks is playing one side.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Guess {
    /// The likeliest player. `None` for one of those that had too few games to be told apart.
    pub name: Option<String>,
    /// The chance of that, if the player is one of those that the model has seen.
    pub chance: f64,
}

/// Who a model thinks is playing, from the moves so far.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct InferredPlayers {
    /// Black's player.
    pub black: Guess,
    /// White's player.
    pub white: Guess,
}

impl Belief {
    /// In proportion to some weights.
    pub fn new(weights: impl IntoIterator<Item = (Matchup, f64)>) -> Self {
        let weights = Vec::from_iter(weights);
        let total: f64 = weights.iter().map(|(_, weight)| weight).sum();
        Self(weights.into_iter().map(|(matchup, weight)| (matchup, weight / total)).collect())
    }

    /// `None` unless they are the chances of matchups among this many policies.
    pub fn restore(chances: Vec<(Matchup, f64)>, policies: usize) -> Option<Self> {
        let is_sound = |(matchup, chance): &(Matchup, f64)| {
            usize::from(matchup.black.max(matchup.white)) < policies && *chance >= 0.0
        };
        let total: f64 = chances.iter().map(|(_, chance)| chance).sum();
        (chances.iter().all(is_sound) && (total - 1.0).abs() < 1e-9).then_some(Self(chances))
    }

    pub fn chances(&self) -> &[(Matchup, f64)] {
        &self.0
    }

    /// By Bayes's rule.
    pub fn after(&self, choices: &[Choice], policies: &[Policy], control: &Control) -> Result<Self> {
        let likelihoods = |side: Side| -> Result<Vec<f64>> {
            let own = Vec::from_iter(choices.iter().filter(|choice| choice.board.to_move() == side).copied());
            let likelihood = |policy: &Policy| {
                Ok(policy.judge(&own, control)?.iter().map(|judged| judged.chance).product::<f64>())
            };
            let all: Vec<f64> = policies.iter().map(likelihood).collect::<Result<_>>()?;
            let highest = all.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
            // So that the product of the two sides' is never zero.
            Ok(all.iter().map(|likelihood| (likelihood / highest).max(1e-100)).collect())
        };
        let (black, white) = (likelihoods(Side::Black)?, likelihoods(Side::White)?);
        Ok(Self::new(self.0.iter().map(|&(matchup, chance)| {
            (matchup, chance * black[matchup.of(Side::Black)] * white[matchup.of(Side::White)])
        })))
    }

    /// The matchup that is likelier than all the others together.
    pub fn favourite(&self) -> Option<Matchup> {
        self.0.iter().find(|(_, chance)| *chance > 0.5).map(|&(matchup, _)| matchup)
    }

    pub fn players(&self, policies: &[Policy]) -> InferredPlayers {
        let guess = |side: Side| {
            let mut chances = vec![0.0; policies.len()];
            for (matchup, chance) in &self.0 {
                chances[matchup.of(side)] += chance;
            }
            let likeliest = policies.iter().zip(chances).max_by(|a, b| a.1.total_cmp(&b.1));
            let (policy, chance) = likeliest.expect("a belief is of some policies");
            Guess { name: policy.name.clone(), chance: chance.min(1.0) }
        };
        InferredPlayers { black: guess(Side::Black), white: guess(Side::White) }
    }

    /// Deals some playouts among the matchups, by their chances.
    pub fn deal(&self, playouts: u16) -> impl Iterator<Item = (Matchup, u16)> {
        let mut reached = 0.0;
        let mut dealt = 0;
        self.0.iter().filter_map(move |&(matchup, chance)| {
            reached += chance;
            let share = (reached * f64::from(playouts)).round() as u16 - dealt;
            dealt += share;
            (share > 0).then_some((matchup, share))
        })
    }
}
