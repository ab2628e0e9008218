//! The results of each pairing.

use serde::{Deserialize, Serialize};

use super::Settings;

/// How a run's games ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Summary {
    /// One entry for each pairing, black-major.
    pub pairings: Vec<PairingSummary>,
}

/// How one pairing's games ended.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "PairingV1", into = "PairingV1")]
#[non_exhaustive]
pub struct PairingSummary {
    /// The name of Black's player.
    pub black: String,
    /// The name of White's player.
    pub white: String,
    /// The number of games.
    pub games: u64,
    /// The games that Black won.
    pub black_wins: u64,
    /// The games that were drawn.
    pub draws: u64,
    score_sum: i64,
}

/// How reports and sums store a pairing. It is frozen: a change needs a new version of those formats.
#[derive(Serialize, Deserialize)]
struct PairingV1 {
    black: String,
    white: String,
    games: u64,
    black_wins: u64,
    draws: u64,
    score_sum: i64,
}

impl From<PairingSummary> for PairingV1 {
    fn from(PairingSummary { black, white, games, black_wins, draws, score_sum }: PairingSummary) -> Self {
        Self { black, white, games, black_wins, draws, score_sum }
    }
}

impl From<PairingV1> for PairingSummary {
    fn from(PairingV1 { black, white, games, black_wins, draws, score_sum }: PairingV1) -> Self {
        Self { black, white, games, black_wins, draws, score_sum }
    }
}

impl PairingSummary {
    /// The mean of Black's discs minus White's, if there were any games.
    pub fn mean_score(&self) -> Option<f64> {
        (self.games > 0).then(|| self.score_sum as f64 / self.games as f64)
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, last_score: i32) {
        self.games += 1;
        self.black_wins += u64::from(last_score > 0);
        self.draws += u64::from(last_score == 0);
        self.score_sum += i64::from(last_score);
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        self.games += other.games;
        self.black_wins += other.black_wins;
        self.draws += other.draws;
        self.score_sum += other.score_sum;
    }
}

impl Summary {
    pub(crate) fn new(settings: &Settings) -> Self {
        Self::of_pairings(
            settings.pairings().map(|pairing| [pairing.black.to_string(), pairing.white.to_string()]),
        )
    }

    pub(crate) fn of_pairings(names: impl IntoIterator<Item = [String; 2]>) -> Self {
        Self {
            pairings: names
                .into_iter()
                .map(|[black, white]| PairingSummary { black, white, ..Default::default() })
                .collect(),
        }
    }

    /// The number of games in all.
    pub fn games(&self) -> u64 {
        self.pairings.iter().map(|pairing| pairing.games).sum()
    }

    /// Adds the final scores of consecutive games.
    pub(crate) fn add_all(&mut self, first_game: u64, last_scores: impl IntoIterator<Item = i32>) {
        let last_scores: Vec<i32> = last_scores.into_iter().collect();
        // Taking one pairing at a time keeps its counts in registers.
        let count = self.pairings.len();
        for offset in 0..count.min(last_scores.len()) {
            let mut added = PairingSummary::default();
            for &last_score in last_scores[offset..].iter().step_by(count) {
                added.add(last_score);
            }
            self.pairings[((first_game + offset as u64) % count as u64) as usize].merge(&added);
        }
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        for (ours, theirs) in self.pairings.iter_mut().zip(&other.pairings) {
            ours.merge(theirs);
        }
    }

    pub(crate) fn merged(mut self, other: Self) -> Self {
        self.merge(&other);
        self
    }
}
