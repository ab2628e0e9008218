//! The test that ends a match as soon as it is decided.

use std::str::FromStr;

use serde::Serialize;

use super::likelihood::evidence_against;
use super::{Tally, expected_score};
use crate::base::error::{Error, Result};

/// The chance of each kind of wrong decision.
const ERROR_RATE: f64 = 0.05;

/// A sequential probability ratio test of whether the first player's lead in Elo is `elo0` or
/// `elo1`. It accepts the wrong one at most about once in twenty.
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

    /// The generalised log-likelihood ratio: each lead is given the mix of results that suits it best.
    pub(crate) fn log_likelihood_ratio(self, tally: &Tally) -> f64 {
        let against = |elo: f64| evidence_against(tally, expected_score(elo));
        against(self.elo0) - against(self.elo1)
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
    use super::super::tests::{of_pairs, simulate_opening};
    use super::*;
    use crate::base::random::Stream;

    /// The reference values are those of fastchess's tests.
    #[test]
    fn the_likelihood_ratio_matches_fastchess() {
        let ratio = |elo0, elo1, counts| Sprt { elo0, elo1 }.log_likelihood_ratio(&of_pairs(counts));
        assert!((ratio(0.5, 2.5, [223, 9863, 21_279, 10_037, 246]) + 3.07).abs() < 0.01);
        assert!((ratio(0.0, 2.0, [871, 26_175, 55_983, 26_678, 821]) + 4.98).abs() < 0.01);
    }

    #[test]
    fn single_games_without_draws_give_walds_ratio() {
        let [low, high] = [258.0, 358.0].map(expected_score);
        for (wins, losses) in [(40, 7), (12, 0), (0, 3)] {
            let mut tally = Tally::default();
            for score in [vec![1; wins], vec![-1; losses]].concat() {
                tally.add([score].into_iter());
            }
            let walds = wins as f64 * (high / low).ln() + losses as f64 * ((1.0 - high) / (1.0 - low)).ln();
            assert!((Sprt::new(258.0, 358.0).log_likelihood_ratio(&tally) - walds).abs() < 1e-6);
        }
    }

    fn decide(sprt: Sprt, true_elo: f64, stream: &mut Stream) -> Hypothesis {
        let mut tally = Tally::default();
        loop {
            simulate_opening(&mut tally, expected_score(true_elo), 2, stream);
            if let Some(accepted) = sprt.accepted(&tally) {
                return accepted;
            }
        }
    }

    #[test]
    fn each_error_is_made_at_most_once_in_twenty_however_great_the_leads() {
        let mut stream = Stream::for_test(0);
        for (elo0, elo1) in [(0.0, 80.0), (258.0, 358.0), (500.0, 700.0), (-900.0, -600.0), (0.0, 400.0)] {
            for (right, true_elo) in [(Hypothesis::Elo0, elo0), (Hypothesis::Elo1, elo1)] {
                let is_wrong = |_: &u32| decide(Sprt::new(elo0, elo1), true_elo, &mut stream) != right;
                let wrong = (0..2000).filter(is_wrong).count();
                println!("{elo0},{elo1} at {true_elo}: {wrong} of 2,000 are wrong");
                // 5% is 100, with a standard deviation of 10.
                assert!((10..120).contains(&wrong));
            }
        }
    }
}
