//! Errors, scores and their intervals, from sums that can be added up.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::options::Kind;
use super::results::{Estimate, Measure};
use super::row::Row;
use crate::base::simd::Simd;
use crate::play::eval::Calibration;
use crate::play::eval::predictor::Predictor;

const TASK_ROWS: usize = 4096;

/// Sums count in these units, which hold the square of any error under 11,000 discs.
const UNITS: f64 = (1u64 << 36) as f64;

/// The sums behind the mean and the spread of some independent values. They are integers, so they
/// add up the same in any order, and a cluster's figures are those of one machine.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Sums {
    pub count: u64,
    sum: i128,
    squares: i128,
}

impl Sums {
    #[inline]
    pub fn add(&mut self, value: f64) {
        self.count += 1;
        self.sum += i128::from((value * UNITS) as i64);
        self.squares += i128::from((value * value * UNITS) as i64);
    }

    pub fn merge(&mut self, other: &Self) {
        self.count += other.count;
        self.sum += other.sum;
        self.squares += other.squares;
    }

    pub fn mean(&self) -> Option<f64> {
        (self.count > 0).then(|| self.sum as f64 / UNITS / self.count as f64)
    }

    fn squares(&self) -> f64 {
        self.squares as f64 / UNITS
    }

    fn squared_deviations(&self) -> f64 {
        (self.squares() - (self.sum as f64 / UNITS).powi(2) / self.count as f64).max(0.0)
    }

    /// The mean, with Student's 95% interval.
    pub fn estimate(&self) -> Option<Estimate> {
        let count = self.count as f64;
        let margin = (self.count > 1).then(|| {
            student_quantile(self.count - 1) * (self.squared_deviations() / (count - 1.0) / count).sqrt()
        });
        Some(Estimate { value: self.mean()?, margin })
    }
}

impl FromIterator<f64> for Sums {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut sums = Self::default();
        values.into_iter().for_each(|value| sums.add(value));
        sums
    }
}

/// The 97.5% point of Student's t: tabled while its expansion about the normal is poor.
fn student_quantile(freedom: u64) -> f64 {
    const FIRST: [f64; 6] = [12.7062, 4.3027, 3.1824, 2.7764, 2.5706, 2.4469];
    const EXPANSION: [f64; 4] = [1.959_964, 2.372_27, 2.822_5, 2.555_8];
    let expanded = || EXPANSION.iter().rev().fold(0.0, |sum, term| sum / freedom as f64 + term);
    FIRST.get(freedom as usize - 1).copied().unwrap_or_else(expanded)
}

/// A fitted model at one turn, with the baseline that it is set against.
#[derive(Clone, Copy)]
pub struct Judge<'a> {
    pub kind: Kind,
    pub predictor: &'a Predictor,
    /// Only `win` is judged on this.
    pub calibration: Option<Calibration>,
    pub baseline: f64,
    pub simd: Simd,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Tally {
    errors: Sums,
    gains: Sums,
    labels: Sums,
    hits: Sums,
    log_losses: Sums,
    by_pairing: Vec<Sums>,
}

impl Judge<'_> {
    pub fn predict(&self, rows: &[Row]) -> Vec<f64> {
        rows.par_iter().with_min_len(256).map(|row| self.predictor.predict(&row.board(), self.simd)).collect()
    }

    /// Adds rows to a tally on this thread.
    pub fn add(&self, tally: &mut Tally, rows: &[Row]) {
        rows.iter().for_each(|row| self.add_one(tally, row, self.predictor.predict(&row.board(), self.simd)));
    }

    /// The tallies of all the rows, and of the unseen ones.
    pub fn tally(&self, rows: &[Row]) -> [Tally; 2] {
        let task = |rows: &[Row]| {
            let [mut all, mut unseen] = [Tally::default(), Tally::default()];
            for row in rows {
                let predicted = self.predictor.predict(&row.board(), self.simd);
                self.add_one(&mut all, row, predicted);
                if row.unseen {
                    self.add_one(&mut unseen, row, predicted);
                }
            }
            [all, unseen]
        };
        let mut totals = [Tally::default(), Tally::default()];
        for parts in rows.par_chunks(TASK_ROWS).map(task).collect::<Vec<_>>() {
            totals.iter_mut().zip(&parts).for_each(|(total, part)| total.merge(part));
        }
        totals
    }

    #[inline]
    fn add_one(&self, tally: &mut Tally, row: &Row, predicted: f64) {
        let actual = f64::from(row.last_score);
        tally.labels.add(actual);
        if let (Kind::Win, Some(calibration)) = (self.kind, self.calibration) {
            let (chance, won) = (calibration.black_win(predicted), row.last_score > 0);
            tally.hits.add(f64::from((chance > 0.5) == won));
            return tally.log_losses.add(-(if won { chance } else { 1.0 - chance }).max(f64::EPSILON).ln());
        }
        let (error, pairing) = ((predicted - actual).abs(), usize::from(row.pairing));
        tally.errors.add(error);
        tally.gains.add((self.baseline - actual).abs() - error);
        tally.hits.add(f64::from(predicted == actual));
        tally.pairings_up_to(pairing + 1)[pairing].add(error);
    }
}

impl Tally {
    fn pairings_up_to(&mut self, count: usize) -> &mut [Sums] {
        if self.by_pairing.len() < count {
            self.by_pairing.resize(count, Sums::default());
        }
        &mut self.by_pairing
    }

    pub fn merge(&mut self, other: &Self) {
        self.errors.merge(&other.errors);
        self.gains.merge(&other.gains);
        self.labels.merge(&other.labels);
        self.hits.merge(&other.hits);
        self.log_losses.merge(&other.log_losses);
        self.pairings_up_to(other.by_pairing.len())
            .iter_mut()
            .zip(&other.by_pairing)
            .for_each(|(ours, theirs)| ours.merge(theirs));
    }

    pub fn by_pairing(&self) -> Vec<Option<f64>> {
        self.by_pairing.iter().map(Sums::mean).collect()
    }

    pub fn measure(&self, kind: Kind) -> Measure {
        // R² has no meaning where every label is the same.
        let spread = self.labels.squared_deviations();
        let r_squared = (spread > 0.0).then(|| 1.0 - self.errors.squares() / spread);
        Measure {
            rows: self.labels.count,
            score: if kind.classifies() { self.hits.mean() } else { r_squared },
            mae: self.errors.estimate(),
            gain: self.gains.estimate(),
            log_loss: self.log_losses.mean(),
        }
    }
}

/// Groups predicted chances by tenth. Gives each group's mean chance and its share of wins.
pub fn reliability(outcomes: impl Iterator<Item = (f64, bool)>) -> Vec<(f64, Estimate)> {
    let mut tenths = [[Sums::default(); 2]; 10];
    for (chance, won) in outcomes {
        let [chances, wins] = &mut tenths[((chance * 10.0) as usize).min(9)];
        chances.add(chance);
        wins.add(won.into());
    }
    tenths.iter().filter_map(|[chances, wins]| chances.mean().zip(wins.estimate())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::Stream;

    #[test]
    fn quantiles_match_the_published_table() {
        for (freedom, published) in [(1, 12.706), (7, 2.365), (10, 2.228), (30, 2.042), (1000, 1.962)] {
            assert!((student_quantile(freedom) - published).abs() < 0.002, "{freedom}");
        }
    }

    #[test]
    fn the_interval_holds_the_true_mean_19_times_in_20() {
        let mut stream = Stream::for_test(0);
        let covers = |_: &u32| {
            let estimate = (0..50).map(|_| stream.below(41) as f64).collect::<Sums>().estimate().unwrap();
            (estimate.value - 20.0).abs() <= estimate.margin.unwrap()
        };
        let covered = (0..10_000).filter(covers).count();
        assert!((9420..9580).contains(&covered), "{covered}");
    }

    #[test]
    fn measures_match_a_sum_on_paper() {
        let rows = [(2, true), (4, false), (12, true)].map(|(last_score, unseen)| Row {
            last_score,
            unseen,
            ..Row::default()
        });
        let judge = Judge {
            kind: Kind::Ridge,
            predictor: &Predictor::Constant(4.0),
            calibration: None,
            baseline: 0.0,
            simd: Simd::default(),
        };
        let [all, unseen] = judge.tally(&rows);
        let measure = all.measure(Kind::Ridge);
        assert_eq!((measure.mae.unwrap().value, measure.gain.unwrap().value), (10.0 / 3.0, 8.0 / 3.0));
        assert_eq!(
            (measure.score, all.measure(Kind::Tree).score),
            (Some(1.0 - 68.0 / 56.0), Some(1.0 / 3.0))
        );
        assert_eq!(unseen.measure(Kind::Ridge).mae.unwrap().value, 5.0);
    }
}
