//! Scores, Elo and the sequential test. The games of one opening depend on each other, so the
//! opening is the unit of every interval.

use std::str::FromStr;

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

impl Tally {
    /// Adds the final scores of one opening's one or two games.
    pub fn add(&mut self, scores: impl Iterator<Item = i32>) {
        let (mut games, mut half_points) = (0, 0);
        for result in scores.map(|score| (score.signum() + 1) as usize) {
            *[&mut self.losses, &mut self.draws, &mut self.wins][result] += 1;
            (games, half_points) = (games + 1, half_points + result);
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

    /// Each kind of opening's games, its points, and how often it occurred.
    fn kinds(&self) -> impl Iterator<Item = (f64, f64, f64)> + '_ {
        let of_length = |(games, counts): (u8, &[u64; 5])| {
            (0u8..)
                .zip(*counts)
                .map(move |(halves, count)| (games.into(), f64::from(halves) / 2.0, count as f64))
        };
        (1..).zip(&self.openings).flat_map(of_length)
    }

    /// The variance of the score.
    fn variance(&self) -> f64 {
        let squares: f64 =
            self.kinds().map(|(games, points, count)| count * (points - games * self.score()).powi(2)).sum();
        squares / (self.games() as f64).powi(2)
    }

    /// The 95% interval of the score.
    pub fn score_interval(&self) -> (f64, f64) {
        let (score, margin) = (self.score(), NORMAL_QUANTILE * self.variance().sqrt());
        if margin > 0.0 {
            return (score - margin, score + margin);
        }
        // Every opening ended alike. Clopper and Pearson bound the share that could end otherwise.
        let others = 1.0 - 0.025f64.powf(1.0 / self.kinds().map(|kind| kind.2).sum::<f64>());
        (score * (1.0 - others), score + others * (1.0 - score))
    }

    /// The Elo and half the width of its interval, with every score kept half a game from 0 and 1.
    pub fn bounded_elo(&self) -> (f64, f64) {
        let (least, (low, high)) = (0.5 / (self.games() + 1) as f64, self.score_interval());
        let [value, low, high] =
            [self.score(), low, high].map(|score| elo_of(score.clamp(least, 1.0 - least)));
        (value, (high - low) / 2.0)
    }

    pub fn elo(&self) -> Elo {
        let elo = |score: f64| (score > 0.0 && score < 1.0).then(|| elo_of(score));
        let (low, high) = self.score_interval();
        Elo { value: elo(self.score()), low: elo(low), high: elo(high) }
    }
}

/// A sequential test of whether the first player's Elo is `elo0` or `elo1`.
#[derive(Clone, Copy, Debug)]
pub struct Sprt {
    pub elo0: f64,
    pub elo1: f64,
}

impl Sprt {
    /// The log-likelihood ratio, in its normal approximation. One imagined opening, as varied as
    /// can be, keeps a few equal results from looking like certainty.
    pub fn log_likelihood_ratio(self, tally: &Tally) -> f64 {
        let (low, high) = (expected_score(self.elo0), expected_score(self.elo1));
        let variance = tally.variance() + 1.0 / (tally.games() as f64).powi(2);
        (high - low) * (2.0 * tally.score() - low - high) / (2.0 * variance)
    }

    pub fn bound() -> f64 {
        ((1.0 - ERROR_RATE) / ERROR_RATE).ln()
    }

    /// `true` once `elo1` is accepted, and `false` once `elo0` is.
    pub fn accepted(self, tally: &Tally) -> Option<bool> {
        let ratio = self.log_likelihood_ratio(tally);
        (ratio.abs() >= Self::bound()).then_some(ratio > 0.0)
    }
}

impl FromStr for Sprt {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parsed = text.split_once(',').and_then(|(low, high)| {
            Some(Self { elo0: low.trim().parse().ok()?, elo1: high.trim().parse().ok()? })
        });
        let valid =
            parsed.filter(|sprt| -1000.0 <= sprt.elo0 && sprt.elo0 < sprt.elo1 && sprt.elo1 <= 1000.0);
        valid.ok_or_else(|| {
            Error::Invalid("it must be ELO0,ELO1, the first below the second, both within ±1000".into())
        })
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
            (0..count).for_each(|_| tally.add(results.into_iter()));
        }
        tally
    }

    /// The reference values here are those of fastchess's tests.
    #[test]
    fn elo_and_its_margin_match_fastchess() {
        let mut singles = Tally::default();
        [(136, 1), (111, 0), (96, -1)]
            .into_iter()
            .for_each(|(count, result)| (0..count).for_each(|_| singles.add([result].into_iter())));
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
        let (sprt, mut stream) = (Sprt { elo0: 0.0, elo1: 60.0 }, Stream::for_test(0));
        let mut accepts_stronger = || {
            let mut tally = Tally::default();
            loop {
                tally.add([0; 2].map(|_| stream.below(3) as i32 - 1).into_iter());
                if let Some(accepted) = sprt.accepted(&tally) {
                    return accepted;
                }
            }
        };
        let wrong = (0..4000).filter(|_| accepts_stronger()).count();
        assert!((120..240).contains(&wrong), "{wrong}");
    }
}
