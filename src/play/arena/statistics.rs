//! Scores, Elo and the sequential test. The games of one opening depend on each other, so the
//! opening is the unit of every interval.

use std::cmp::Ordering;
use std::str::FromStr;

use serde::Serialize;

use crate::base::error::{Error, Result};

const NORMAL_QUANTILE: f64 = 1.959_964;

/// The chance of each kind of wrong decision in the sequential test.
const ERROR_RATE: f64 = 0.05;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tally {
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
    /// For openings played once and twice, how many gave each number of half points.
    openings: [[u64; 5]; 2],
}

/// A difference in rating and its 95% interval. A value without bound is `None`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Elo {
    pub value: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
}

pub(super) fn expected_score(elo: f64) -> f64 {
    1.0 / (1.0 + 10f64.powf(-elo / 400.0))
}

fn elo_of(score: f64) -> f64 {
    400.0 * (score / (1.0 - score)).log10()
}

/// The 95% interval of a score.
pub struct ScoreInterval {
    pub low: f64,
    pub high: f64,
}

/// The openings that had one result.
struct OpeningResult {
    games_each: f64,
    points_each: f64,
    openings: f64,
}

impl Tally {
    /// Adds the final scores of one opening's one or two games.
    pub fn add(&mut self, scores: impl Iterator<Item = i32>) {
        let mut games = 0;
        let mut half_points = 0;
        for score in scores {
            games += 1;
            match score.cmp(&0) {
                Ordering::Less => self.losses += 1,
                Ordering::Equal => {
                    self.draws += 1;
                    half_points += 1;
                }
                Ordering::Greater => {
                    self.wins += 1;
                    half_points += 2;
                }
            }
        }
        self.openings[games - 1][half_points] += 1;
    }

    pub fn games(&self) -> u64 {
        self.wins + self.draws + self.losses
    }

    /// Points a game, from 0 to 1.
    pub fn score(&self) -> f64 {
        (self.wins as f64 + self.draws as f64 / 2.0) / self.games() as f64
    }

    fn opening_results(&self) -> impl Iterator<Item = OpeningResult> {
        (1u8..).zip(self.openings).flat_map(|(games, counts)| {
            (0u8..).zip(counts).map(move |(half_points, count)| OpeningResult {
                games_each: games.into(),
                points_each: f64::from(half_points) / 2.0,
                openings: count as f64,
            })
        })
    }

    /// The variance of the score, by the pentanomial model.
    fn variance(&self) -> f64 {
        let squared_error = |result: OpeningResult| {
            result.openings * (result.points_each - result.games_each * self.score()).powi(2)
        };
        self.opening_results().map(squared_error).sum::<f64>() / (self.games() as f64).powi(2)
    }

    pub fn score_interval(&self) -> ScoreInterval {
        let score = self.score();
        let margin = NORMAL_QUANTILE * self.variance().sqrt();
        if margin > 0.0 {
            return ScoreInterval { low: score - margin, high: score + margin };
        }
        // Every opening had the same result, so the usual interval has no width. This is the
        // Clopper-Pearson bound on the share of openings that could have another.
        let openings: f64 = self.opening_results().map(|result| result.openings).sum();
        let others = 1.0 - 0.025f64.powf(1.0 / openings);
        ScoreInterval { low: score * (1.0 - others), high: score + others * (1.0 - score) }
    }

    /// The Elo and half the width of its interval, with every score kept half a game from 0 and 1.
    #[cfg(feature = "learn")]
    pub fn bounded_elo(&self) -> (f64, f64) {
        let least = 0.5 / (self.games() + 1) as f64;
        let elo = |score: f64| elo_of(score.clamp(least, 1.0 - least));
        let ScoreInterval { low, high } = self.score_interval();
        (elo(self.score()), (elo(high) - elo(low)) / 2.0)
    }

    pub fn elo(&self) -> Elo {
        let elo = |score: f64| (score > 0.0 && score < 1.0).then(|| elo_of(score));
        let ScoreInterval { low, high } = self.score_interval();
        Elo { value: elo(self.score()), low: elo(low), high: elo(high) }
    }
}

/// A sequential probability ratio test of whether the first player's lead in Elo is `elo0` or
/// `elo1`. It accepts the wrong one about once in twenty.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sprt {
    /// The lower lead, from -1,000.
    pub elo0: f64,
    /// The higher lead, up to 1,000.
    pub elo1: f64,
}

/// One of the two leads that an [`Sprt`] chooses between.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Hypothesis {
    /// The lower lead.
    Elo0,
    /// The higher lead.
    Elo1,
}

impl Sprt {
    /// A test between two leads. The match that it is given to checks them.
    pub fn new(elo0: f64, elo1: f64) -> Self {
        Self { elo0, elo1 }
    }

    pub(crate) fn is_valid(self) -> bool {
        -1000.0 <= self.elo0 && self.elo0 < self.elo1 && self.elo1 <= 1000.0
    }

    /// The log-likelihood ratio, in its normal approximation. One imagined opening, as varied as
    /// can be, keeps a few equal results from looking like certainty.
    pub(crate) fn log_likelihood_ratio(self, tally: &Tally) -> f64 {
        let low = expected_score(self.elo0);
        let high = expected_score(self.elo1);
        let variance = tally.variance() + 1.0 / (tally.games() as f64).powi(2);
        (high - low) * (2.0 * tally.score() - low - high) / (2.0 * variance)
    }

    pub(crate) fn bound() -> f64 {
        ((1.0 - ERROR_RATE) / ERROR_RATE).ln()
    }

    pub(crate) fn accepted(self, tally: &Tally) -> Option<Hypothesis> {
        match self.log_likelihood_ratio(tally) {
            ratio if ratio >= Self::bound() => Some(Hypothesis::Elo1),
            ratio if ratio <= -Self::bound() => Some(Hypothesis::Elo0),
            _ => None,
        }
    }
}

/// Reads `ELO0,ELO1`.
impl FromStr for Sprt {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if let Some((low, high)) = text.split_once(',')
            && let (Ok(elo0), Ok(elo1)) = (low.trim().parse(), high.trim().parse())
            && Self::new(elo0, elo1).is_valid()
        {
            return Ok(Self::new(elo0, elo1));
        }
        Err(Error::Invalid("it must be ELO0,ELO1, the first below the second, both within ±1000".into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::Stream;

    /// How many openings gave each number of half points.
    fn of_pairs(counts: [usize; 5]) -> Tally {
        let mut tally = Tally::default();
        for (count, results) in counts.into_iter().zip([[-1, -1], [-1, 0], [0, 0], [1, 0], [1, 1]]) {
            for _ in 0..count {
                tally.add(results.into_iter());
            }
        }
        tally
    }

    /// The reference values here are those of fastchess's tests.
    #[test]
    fn elo_and_its_margin_match_fastchess() {
        let mut singles = Tally::default();
        for result in [vec![1; 136], vec![0; 111], vec![-1; 96]].concat() {
            singles.add([result].into_iter());
        }
        for (tally, expected, margin) in [
            (of_pairs([34, 54, 63, 64, 75]), 55.58, 27.65),
            (of_pairs([332, 433, 498, 333, 334]), -8.64, 10.33),
            (singles, 40.70, 30.43),
        ] {
            let Elo { value: Some(value), low: Some(low), high: Some(high) } = tally.elo() else {
                panic!("unbounded")
            };
            assert!(
                (value - expected).abs() < 0.01 && ((high - low) / 2.0 - margin).abs() < 0.01,
                "{value} {low} {high}"
            );
        }
    }

    #[test]
    fn the_likelihood_ratio_matches_fastchess() {
        let ratio = |elo0, elo1, counts| Sprt { elo0, elo1 }.log_likelihood_ratio(&of_pairs(counts));
        assert!((ratio(0.5, 2.5, [223, 9863, 21_279, 10_037, 246]) + 3.07).abs() < 0.01);
        assert!((ratio(0.0, 2.0, [871, 26_175, 55_983, 26_678, 821]) + 4.98).abs() < 0.01);
    }

    #[test]
    fn equal_results_give_bounds_and_not_certainty() {
        // Of 50 openings all won, the exact lower bound on the chance is 0.9289.
        let Elo { value: None, low: Some(low), high: None } = of_pairs([0, 0, 0, 0, 50]).elo() else {
            panic!("not a bound")
        };
        assert!((expected_score(low) - 0.9289).abs() < 1e-4);
        let drawn = of_pairs([0, 0, 50, 0, 0]).elo();
        assert!(drawn.value == Some(0.0) && drawn.low < Some(-20.0) && drawn.high > Some(20.0));
    }

    #[test]
    fn the_sequential_test_errs_about_once_in_twenty() {
        let sprt = Sprt::new(0.0, 60.0);
        let mut stream = Stream::for_test(0);
        let mut accepts_stronger = || {
            let mut tally = Tally::default();
            loop {
                tally.add([0; 2].map(|_| stream.below(3) as i32 - 1).into_iter());
                if let Some(accepted) = sprt.accepted(&tally) {
                    return accepted == Hypothesis::Elo1;
                }
            }
        };
        let wrong = (0..4000).filter(|_| accepts_stronger()).count();
        assert!((120..240).contains(&wrong), "{wrong}");
    }
}
