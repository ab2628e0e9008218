//! A match between every two of some players.

use super::ratings::{PairTally, Rating, ratings};
use super::{Match, Outcome};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::workload::Workload;
use crate::play::player::Player;
use crate::rules::game::Rules;

/// A sequential test may stop at any time, so it is refused only if even this many games are too many.
const FEWEST_SPRT_GAMES: u64 = 100;

pub struct RoundRobin<'a> {
    /// Of each pair's match.
    pub terms: &'a Match,
    pub players: &'a [Player],
}

/// Two players' indexes, and how their match ended.
pub struct PlayedPair {
    pub first: usize,
    pub second: usize,
    pub outcome: Outcome,
}

impl RoundRobin<'_> {
    /// Whether every player can play the game, and the games would end within a year.
    pub fn check<G: Rules>(&self, start: &G) -> Result<()> {
        self.players.iter().try_for_each(|player| player.check(start))?;
        let games = self.terms.games;
        let certain_games = if self.terms.sprt.is_some() { games.min(FEWEST_SPRT_GAMES) } else { games };
        self.workload(start, certain_games).refuse_years()
    }

    fn workload<G: Rules>(&self, start: &G, games_a_pair: u64) -> Workload {
        let games_each = games_a_pair as f64 * (self.players.len() - 1) as f64;
        Workload {
            subject: "these games",
            cpu_seconds: self.players.iter().map(|player| games_each * player.seconds_per_game(start)).sum(),
            advice: "lower --games, or choose quicker players",
        }
    }

    /// It must pass [`check`](Self::check).
    pub fn play<G: Rules>(&self, start: G, control: &Control) -> Result<Vec<PlayedPair>> {
        self.workload(&start, self.terms.games).announce_hours(control);
        let count = self.players.len();
        control.start("Playing", self.terms.games * (count * (count - 1) / 2) as u64);
        let mut pairs = Vec::new();
        for first in 0..count {
            for second in first + 1..count {
                let players = [&self.players[first], &self.players[second]];
                let outcome = self.terms.play_from(start, players, control)?;
                warn_of_weaknesses(players, &outcome, control);
                pairs.push(PlayedPair { first, second, outcome });
            }
        }
        Ok(pairs)
    }
}

fn warn_of_weaknesses([first, second]: [&Player; 2], outcome: &Outcome, control: &Control) {
    let games = outcome.tally.games();
    let distinct = outcome.distinct_games;
    if 2 * distinct < games {
        control.note(&format!(
            "warning: only {distinct} of the {games} games of {first} against {second} are distinct, so the \
             result says little beyond them; raise --opening-moves, or give more --openings"
        ));
    }
    for forfeits in &outcome.forfeits {
        if let Some(reason) = &forfeits.first_reason {
            let lost = forfeits.games;
            control.note(&format!(
                "warning: {lost} of {games} games were lost by forfeit; in the first, {reason}"
            ));
        }
    }
}

/// Each player's rating, in the players' order.
pub fn rate_pairs(players: usize, pairs: &[PlayedPair]) -> Vec<Rating> {
    let tallies = pairs.iter().map(|pair| PairTally {
        first: pair.first,
        second: pair.second,
        tally: &pair.outcome.tally,
    });
    ratings(players, &tallies.collect::<Vec<_>>())
}
