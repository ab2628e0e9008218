//! Places a player on a fixed scale, by short matches against the rungs that seem nearest.

mod estimate;
mod rungs;

use std::time::Instant;

pub use estimate::LadderRating;
pub use rungs::RUNGS;

use self::estimate::{Evidence, estimate};
use super::lockstep::{self, Fixture};
use super::{Match, Scoresheet, Tally, record};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::random::{Purpose, hash};
use crate::play::player::Player;
use crate::rules::othello::Board;

/// Those with which the rungs were measured. Leads change with the length of the openings.
pub const OPENING_MOVES: u8 = 6;

/// Each match has this many games, and this share of those before it, so the first ones find the level.
pub const FEWEST_IN_A_MATCH: u64 = 4;
const GROWTH: f64 = 0.25;

/// A player who chooses for many games at once finds its level in one round, against all these rungs. That round
/// has at most a fifth of the games, and the later ones are as large as they can be.
const SPREAD: [usize; 5] = [5, 3, 7, 1, 9];
const MOST_IN_SPREAD: u64 = 100;
const MOST_AT_ONCE: usize = 1024;

/// With no number of games given: how long to play, on how many cores, and the most games.
const USUAL_SECONDS: f64 = 55.0;
const USUAL_CORES: f64 = 2.0;
const USUAL_MOST_GAMES: u64 = 10_000;

/// Progress is counted in these parts of the whole.
const PROGRESS_STEPS: f64 = 1000.0;

/// How a player did on the ladder.
pub struct Placement {
    pub rating: LadderRating,
    /// For each rung.
    pub tallies: [Tally; RUNGS.len()],
    /// The games that it gave up, and why it gave up the first.
    pub forfeits: u64,
    pub first_forfeit: Option<String>,
}

/// Plays `games` games, or else as many as take about a minute.
pub fn place(player: &Player, games: Option<u64>, seed: u64, control: &Control) -> Result<Placement> {
    let games_at_once = player.games_at_once().map(|games| games.min(MOST_AT_ONCE) as u64);
    let mut budget = Budget { games, games_at_once, played: 0, seconds: 0.0, latest_seconds_per_game: 0.0 };
    let middle = RUNGS[RUNGS.len() / 2].elo;
    let mut placement = Placement {
        rating: LadderRating { elo: middle, low: middle, high: middle },
        tallies: Default::default(),
        forfeits: 0,
        first_forfeit: None,
    };
    let mut sheets: [Scoresheet; RUNGS.len()] = Default::default();
    control.start("Rating", PROGRESS_STEPS as u64);
    let quiet = control.without_progress();
    let mut seeds = (0..).map(|number| hash(Purpose::Ladder, seed, number));
    while let Some(games) = budget.next_round() {
        let rungs = match games_at_once {
            None => placement.neighbours()[..1].to_vec(),
            Some(_) if budget.played == 0 => SPREAD.to_vec(),
            // Such a round may be the last, so it has two rungs even at an end of the ladder.
            Some(_) => {
                let lower = placement.neighbours().into_iter().fold(RUNGS.len() - 2, usize::min);
                vec![lower, lower + 1]
            }
        };
        let bouts = Bout::share(games, &rungs, &mut seeds)?;
        let started = Instant::now();
        if games_at_once.is_some() {
            play_together(player, &bouts, &mut sheets, &quiet)?;
        } else {
            placement.play(player, &bouts[0], &mut sheets, &quiet)?;
        }

        // Going by an estimate, where there is one, lets a seed name the same games on any machine.
        let seconds = if player.is_predictable() {
            bouts.iter().map(|bout| bout.cpu_seconds(player)).sum::<f64>() / USUAL_CORES
        } else {
            started.elapsed().as_secs_f64()
        };
        let steps_before = budget.steps_done();
        budget.spend(games, seconds);
        control.advance(budget.steps_done() - steps_before);
        placement.tallies = sheets.each_ref().map(|sheet| sheet.tally().clone());
        placement.rating = estimate(&placement.evidence());
    }
    Ok(placement)
}

/// A match against one rung.
struct Bout {
    rung: usize,
    opponent: Player,
    terms: Match,
}

impl Bout {
    /// Deals the games among the rungs, in pairs.
    fn share(mut games: u64, rungs: &[usize], seeds: &mut impl Iterator<Item = u64>) -> Result<Vec<Self>> {
        let each = games.div_ceil(rungs.len() as u64).next_multiple_of(2);
        let mut bouts = Vec::new();
        for (&rung, seed) in rungs.iter().take(games.div_ceil(each) as usize).zip(seeds) {
            let terms = Match { seed, opening_moves: Some(OPENING_MOVES), ..Match::new(each.min(games)) };
            games -= terms.games;
            bouts.push(Self { rung, opponent: RUNGS[rung].player.parse()?, terms });
        }
        Ok(bouts)
    }

    fn cpu_seconds(&self, player: &Player) -> f64 {
        self.terms.games as f64
            * (player.seconds_per_game(&Board::START) + self.opponent.seconds_per_game(&Board::START))
    }
}

/// So that the player is asked about the games of all the bouts in one batch.
fn play_together(
    player: &Player,
    bouts: &[Bout],
    sheets: &mut [Scoresheet],
    control: &Control,
) -> Result<()> {
    let fixtures = bouts.iter().map(|Bout { opponent, terms, .. }| {
        let games_of = |opening| terms.games_of(Board::START, OPENING_MOVES, opening);
        Fixture { opponent, openings: (0..terms.games.div_ceil(2)).map(games_of).collect() }
    });
    let mut fixtures: Vec<_> = fixtures.collect();
    lockstep::play(player, &mut fixtures, control)?;
    for (bout, fixture) in bouts.iter().zip(fixtures) {
        for games in fixture.results() {
            record(&mut sheets[bout.rung], &games, [player, &bout.opponent]);
        }
    }
    Ok(())
}

impl Placement {
    fn play(
        &mut self,
        player: &Player,
        bout: &Bout,
        sheets: &mut [Scoresheet],
        control: &Control,
    ) -> Result<()> {
        let players = [player, &bout.opponent];
        let outcome =
            bout.terms.play_onto(&mut sheets[bout.rung], Board::START, players, control, &mut |_| Ok(()))?;
        let [forfeits, _] = outcome.forfeits;
        self.forfeits += forfeits.games;
        self.first_forfeit = self.first_forfeit.take().or(forfeits.first_reason);
        Ok(())
    }

    /// The rungs just below and just above its rating so far. The one that it has played less comes first.
    fn neighbours(&self) -> [usize; 2] {
        let above = RUNGS.partition_point(|rung| rung.elo < self.rating.elo);
        let mut neighbours = [above.min(RUNGS.len() - 1), above.saturating_sub(1)];
        neighbours.sort_by_key(|&rung| self.tallies[rung].games());
        neighbours
    }

    fn evidence(&self) -> Vec<Evidence> {
        let played = RUNGS.iter().zip(&self.tallies).filter(|(_, tally)| tally.games() > 0);
        played.map(|(rung, tally)| Evidence::of(tally, rung.elo)).collect()
    }
}

struct Budget {
    /// With `None`, time decides.
    games: Option<u64>,
    games_at_once: Option<u64>,
    played: u64,
    seconds: f64,
    latest_seconds_per_game: f64,
}

impl Budget {
    /// The games of the next round, unless it is time to stop.
    fn next_round(&self) -> Option<u64> {
        let mut wanted = match self.games_at_once {
            None => FEWEST_IN_A_MATCH + (self.played as f64 * GROWTH) as u64,
            Some(most) if self.played == 0 => {
                (self.most_games() / 5).clamp(FEWEST_IN_A_MATCH, MOST_IN_SPREAD).min(most)
            }
            Some(most) => most,
        };
        if self.games.is_none() && self.played > 0 {
            wanted = wanted.min(((USUAL_SECONDS - self.seconds) / self.latest_seconds_per_game) as u64);
        }
        let in_pairs = wanted - wanted % 2;
        Some(in_pairs.min(self.most_games() - self.played)).filter(|&games| games > 0)
    }

    fn most_games(&self) -> u64 {
        self.games.unwrap_or(USUAL_MOST_GAMES)
    }

    fn spend(&mut self, games: u64, seconds: f64) {
        self.played += games;
        self.seconds += seconds;
        self.latest_seconds_per_game = seconds / games as f64;
    }

    fn steps_done(&self) -> u64 {
        let by_games = self.played as f64 / self.most_games() as f64;
        let by_time = if self.games.is_none() { self.seconds / USUAL_SECONDS } else { 0.0 };
        (by_games.max(by_time).min(1.0) * PROGRESS_STEPS) as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rungs_rise_and_are_those_of_the_pipeline_and_the_manual() {
        assert!(RUNGS[0].elo == 0.0 && RUNGS.is_sorted_by(|lower, higher| lower.elo < higher.elo));
        for pair in RUNGS.windows(2) {
            let players = format!("players = [\"{}\", \"{}\"]", pair[1].player, pair[0].player);
            assert!(include_str!("../../../../pipelines/ladder.toml").contains(&players), "{players}");
        }
        for rung in RUNGS {
            assert_eq!(rung.player.parse::<Player>().unwrap().to_string(), rung.player);
            let row = format!("| `{}` | {} |", rung.player, rung.elo);
            assert!(include_str!("../../../../docs/09-speed.md").contains(&row), "{row}");
        }
    }

    #[test]
    fn a_rung_is_placed_near_its_own_rating() {
        for rung in [&RUNGS[0], &RUNGS[1], &RUNGS[4]] {
            let placement = place(&rung.player.parse().unwrap(), Some(1001), 0, &Control::default()).unwrap();
            assert_eq!(placement.tallies.iter().map(Tally::games).sum::<u64>(), 1001);
            let LadderRating { elo, low, high } = placement.rating;
            assert!(
                (elo - rung.elo).abs() < high - low && high - low < 80.0,
                "{}: {low} to {high}",
                rung.player
            );
        }
    }
}
