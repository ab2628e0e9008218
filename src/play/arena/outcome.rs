//! What a match leaves.

use super::game::GameResult;
use super::statistics::Tally;

/// How a match ended, from the first player's side.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub(crate) tally: Tally,
    /// The random moves of each opening. There are none with a list of openings.
    pub(crate) opening_moves: u8,
    /// The games that differ in their moves, or in who had which colour.
    pub(crate) distinct_games: u64,
    /// The first player's, and the second's.
    pub(crate) forfeits: [Forfeits; 2],
    pub(crate) cpu_seconds: [f64; 2],
}

/// The games that one player gave up.
#[derive(Clone, Debug, Default)]
pub(crate) struct Forfeits {
    pub games: u64,
    pub first_reason: Option<String>,
}

impl Outcome {
    /// The games that the first player won.
    pub fn wins(&self) -> u64 {
        self.tally.wins
    }

    /// The games that were drawn.
    pub fn draws(&self) -> u64 {
        self.tally.draws
    }

    /// The games that the first player lost.
    pub fn losses(&self) -> u64 {
        self.tally.losses
    }

    /// The games that either player lost because its outside engine resigned or went wrong.
    pub fn forfeits(&self) -> u64 {
        self.forfeits.iter().map(|forfeits| forfeits.games).sum()
    }

    /// Its points a game, from 0 to 1. A draw is half a point.
    pub fn score(&self) -> f64 {
        self.tally.score()
    }

    /// Its lead in Elo, unless it won or lost every game.
    pub fn elo(&self) -> Option<f64> {
        self.tally.elo().value
    }

    pub(super) fn add_times_and_forfeits(&mut self, games: Vec<GameResult>) {
        for game in games {
            for (total, thinking) in self.cpu_seconds.iter_mut().zip(game.thinking) {
                *total += thinking.as_secs_f64();
            }
            if let Some(reason) = game.forfeit {
                let of_loser = &mut self.forfeits[usize::from(game.score > 0)];
                of_loser.games += 1;
                of_loser.first_reason.get_or_insert(reason);
            }
        }
    }
}
