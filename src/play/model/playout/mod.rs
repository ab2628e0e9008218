//! `playout`: plays a position out as its players would, and blends the result with a network's.

pub mod belief;
pub mod candidates;
pub mod endings;
pub mod features;
pub mod lines;
pub mod policy;
pub mod scorer;
pub(super) mod stored;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;

use self::belief::Belief;
use self::endings::Endings;
use self::lines::{Lines, Matchup};
use self::policy::{Choice, Policy};
use super::outlook::{INTERVAL_LEVEL, Outlook, Question};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::play::eval::Players;
use crate::play::eval::network::Network;
use crate::rules::game::{Rules, Side, Squares};
use crate::rules::othello::Board;

pub const ROLLOUTS: RangeInclusive<u16> = 1..=10_000;

/// About how many discs of predicted lead are worth one unit of the log odds of a win.
const DISCS_PER_LOGIT: f64 = 8.0;

/// An end of the playouts' own interval is their mean within this share of its quantile.
const QUANTILE_REACH: f64 = 0.05;

/// Sums of such steps are exact, so the interval of a settled game holds its score, and does not just miss it.
const STEPS_PER_DISC: f64 = 1024.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Playout {
    pub network: Network,
    pub policies: Vec<Policy>,
    /// The matchups of the training data.
    pub prior: Belief,
    /// In turn order. A turn between two takes a weight between theirs.
    pub blends: Vec<Blend>,
    /// The playouts of one position.
    pub rollouts: u16,
}

/// The weight of the playouts at one turn. The rest is the network's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Blend {
    pub turn: u8,
    pub weight: f64,
}

impl Playout {
    pub fn weight_at(&self, turn: u8) -> f64 {
        let before = self.blends.iter().rfind(|blend| blend.turn <= turn);
        let after = self.blends.iter().find(|blend| blend.turn > turn);
        let (Some(before), Some(after)) = (before, after) else {
            return before.or(after).map_or(0.0, |blend| blend.weight);
        };
        let along = f64::from(turn - before.turn) / f64::from(after.turn - before.turn);
        before.weight + along * (after.weight - before.weight)
    }

    /// One for each question, on this thread.
    pub fn outlooks(&self, questions: &[Question], control: &Control) -> Result<Vec<Outlook>> {
        let outlook = |(question, endings): (&Question, Option<Endings>)| {
            let by_network = self.network.predict(&question.board, self.players(question), control.simd());
            let weight = self.weight_at(question.board.turn());
            endings.map_or(by_network.into(), |endings| blend(by_network, &endings, weight))
        };
        Ok(questions.iter().zip(self.endings(questions, control)?).map(outlook).collect())
    }

    /// `None` for a position at whose turn playouts have no weight.
    pub fn endings(&self, questions: &[Question], control: &Control) -> Result<Vec<Option<Endings>>> {
        let is_played = |question: &Question| self.weight_at(question.board.turn()) > 0.0;
        let mut lines = Lines::new(&self.policies, questions.len());
        for (tally, question) in questions.iter().enumerate().filter(|(_, question)| is_played(question)) {
            if let Some(matchup) = question.players.and_then(|players| self.matchup(players)) {
                lines.start(tally, question.board, matchup, self.rollouts);
                continue;
            }
            for (matchup, playouts) in question.belief.unwrap_or(&self.prior).deal(self.rollouts) {
                lines.start(tally, question.board, matchup, playouts);
            }
        }
        let played = questions.iter().zip(lines.play_out(control)?);
        Ok(played.map(|(question, endings)| is_played(question).then_some(endings)).collect())
    }

    /// Who is playing, from the consecutive positions of a game.
    pub fn infer(&self, history: &[Board], control: &Control) -> Result<Belief> {
        let choice = |pair: &[Board]| {
            let placed = Squares(pair[0].empties().0 & !pair[1].empties().0).min()?;
            Choice::new(pair[0].after_forced_pass(), placed)
        };
        self.prior.after(&Vec::from_iter(history.windows(2).filter_map(choice)), &self.policies, control)
    }

    /// `None` unless the network knows both players.
    fn matchup(&self, players: Players) -> Option<Matchup> {
        let policy = |name: &str| {
            self.network
                .players()
                .iter()
                .any(|known| known == name)
                .then(|| policy_of(&self.policies, name))?
        };
        Some(Matchup { black: policy(players.black)?, white: policy(players.white)? })
    }

    /// Those that the network is told of.
    fn players<'a>(&'a self, question: &Question<'a>) -> Option<Players<'a>> {
        question.players.or_else(|| {
            let matchup = question.belief?.favourite()?;
            let name = |side| self.policies[matchup.of(side)].name.as_deref();
            Some(Players { black: name(Side::Black)?, white: name(Side::White)? })
        })
    }

    pub fn is_sound(&self) -> bool {
        ROLLOUTS.contains(&self.rollouts)
            && self.policies.len() <= u8::MAX.into()
            && self.policies.iter().all(Policy::is_sound)
            && self.blends.is_sorted_by(|a, b| a.turn < b.turn)
            && self.blends.iter().all(|blend| (0.0..=1.0).contains(&blend.weight))
    }
}

/// The index of a player's own policy, or else of the shared one.
fn policy_of(policies: &[Policy], name: &str) -> Option<u8> {
    let named = |name: Option<&str>| policies.iter().position(|policy| policy.name.as_deref() == name);
    named(Some(name)).or(named(None)).map(|index| index as u8)
}

fn blend(by_network: f64, endings: &Endings, weight: f64) -> Outlook {
    let middle = endings.middle();
    let quantile = |share: f64| endings.mean_between(share - QUANTILE_REACH, share + QUANTILE_REACH);
    let tail = (1.0 - INTERVAL_LEVEL) / 2.0;
    let rounded = |discs: f64| (discs * STEPS_PER_DISC).round() / STEPS_PER_DISC;
    Outlook {
        score: rounded(weight * middle + (1.0 - weight) * by_network),
        below: rounded(weight * (middle - quantile(tail))) as f32,
        above: rounded(weight * (quantile(1.0 - tail) - middle)) as f32,
        lean: (weight * (DISCS_PER_LOGIT * endings.win_logit() - middle)) as f32,
    }
}
