//! A match between every two of some players.

use super::ratings::{PairTally, Rating, ratings};
use super::statistics::Scoresheet;
use super::{GameResult, Match, Outcome};
use crate::base::control::Control;
use crate::base::error::{Result, message};
use crate::base::random::{Purpose, hash};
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
            advice: message!("lower {}, or choose quicker players", "games"),
        }
    }

    /// It must pass [`check`](Self::check). `show` is given each game in order, with its pair.
    pub fn play<G: Rules>(
        &self,
        start: G,
        control: &Control,
        show: &mut dyn FnMut([&Player; 2], &GameResult) -> Result<()>,
    ) -> Result<Vec<PlayedPair>> {
        self.workload(&start, self.terms.games).announce_hours(control);
        let count = self.players.len();
        control.start("Playing", self.terms.games * (count * (count - 1) / 2) as u64);
        let mut pairs = Vec::new();
        for first in 0..count {
            for second in first + 1..count {
                let players = [&self.players[first], &self.players[second]];
                let terms = self.terms_of_pair(first, second);
                let sheet = &mut Scoresheet::default();
                let outcome =
                    terms.play_onto(sheet, start, players, control, &mut |game| show(players, game))?;
                warn_of_forfeits(&outcome, control);
                pairs.push(PlayedPair { first, second, outcome });
            }
        }
        Ok(pairs)
    }

    /// The ratings' intervals take the pairs to be independent, so each has a seed of its own. The
    /// first pair's is the match's, and a player added at the end changes no earlier pair's games.
    fn terms_of_pair(&self, first: usize, second: usize) -> Match {
        let mut terms = self.terms.clone();
        if second > 1 {
            // No game has such a number, so this is no game's stream.
            terms.seed = hash(Purpose::Match, terms.seed, (second as u64) << 32 | first as u64);
        }
        terms
    }
}

fn warn_of_forfeits(outcome: &Outcome, control: &Control) {
    let games = outcome.tally.games();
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::small::rulebook::{AnyGame, with_start};

    /// Equal players' true ratings are all zero.
    #[test]
    fn the_intervals_of_eight_equal_players_miss_once_in_twenty() {
        let players = vec!["random".parse::<Player>().unwrap(); 8];
        let game: AnyGame = "tictactoe".parse().unwrap();
        let mut missed = 0;
        for seed in 0..400 {
            let terms = Match { seed, ..Match::new(100) };
            let round_robin = RoundRobin { terms: &terms, players: &players };
            let pairs =
                with_start!(game, |start| round_robin.play(start, &Control::default(), &mut |_, _| Ok(())))
                    .unwrap();
            missed += rate_pairs(8, &pairs).iter().filter(|rating| rating.elo.abs() > rating.margin).count();
        }
        println!("{missed} of 3,200 miss");
        // 5% is 160, with a standard deviation of 12.
        assert!((120..200).contains(&missed));
    }
}
