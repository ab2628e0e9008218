//! Errors, scores and their intervals, from sums that can be added up.

use super::clusters::{ErrorGroup, GroupedSums};
use super::estimate::Estimate;
use super::folds::CrossValidation;
use super::forecast::Forecast;
use super::observation::Observation;
use super::sums::Sums;
use crate::play::model::Calibration;

/// How a model's predictions are scored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ModelScoring {
    /// By mean absolute error and R².
    Regression,
    /// By mean absolute error and the share of final scores that are exactly right.
    Classification,
    /// By the log-loss and the accuracy of its chance that Black wins.
    WinChance,
}

/// How a model did on some rows.
#[derive(Clone, Copy, Debug, Default)]
pub struct Measure {
    pub rows: u64,
    /// Those that the rows are from.
    pub games: u64,
    /// R² or accuracy.
    pub score: Option<f64>,
    pub mae: Option<Estimate>,
    /// How much lower the MAE is than that of the training mean, on the same rows.
    pub gain: Option<Estimate>,
    pub log_loss: Option<f64>,
    /// The share of labels that lie in their prediction's own interval, and those intervals' mean width.
    pub coverage: Option<f64>,
    pub width: Option<f64>,
}

/// What a model's forecasts are tallied against.
#[derive(Clone, Copy)]
pub enum Criterion {
    /// Their errors, and how much lower those are than the errors of always predicting `baseline`.
    Score { baseline: f64 },
    /// The chances of a win that this curve makes of them.
    WinChance(Calibration),
}

/// The sums behind a [`Measure`].
#[derive(Clone, Default)]
pub struct ErrorTally {
    pub(crate) errors: Sums,
    pub(crate) gains: Sums,
    pub(crate) labels: Sums,
    pub(crate) hits: Sums,
    pub(crate) log_losses: Sums,
    pub(crate) grouped_errors: GroupedSums,
    pub(crate) grouped_gains: GroupedSums,
    pub(crate) games: u64,
    /// That of the latest row. Rows are added in order of game.
    pub(crate) latest_game: Option<u32>,
}

impl ErrorTally {
    /// The tally of the rows that are `wanted`. There is one forecast for each row.
    pub fn of(
        criterion: Criterion,
        rows: &[Observation],
        forecasts: &[Forecast],
        wanted: impl Fn(&Observation) -> bool,
    ) -> Self {
        debug_assert_eq!(rows.len(), forecasts.len());
        let mut tally = Self::default();
        for (row, &forecast) in rows.iter().zip(forecasts).filter(|(row, _)| wanted(row)) {
            tally.add(criterion, forecast, row);
        }
        tally
    }

    #[inline]
    pub fn add(&mut self, criterion: Criterion, forecast: Forecast, row: &Observation) {
        self.games += u64::from(self.latest_game.replace(row.game) != Some(row.game));
        let actual = f64::from(forecast.actual);
        self.labels.add(actual);
        match criterion {
            Criterion::Score { baseline } => {
                let error = forecast.error().abs();
                let gain = (baseline - actual).abs() - error;
                self.errors.add(error);
                self.gains.add(gain);
                self.grouped_errors.add(row.group, error);
                self.grouped_gains.add(row.group, gain);
                self.hits.add(f64::from(forecast.predicted() == actual));
            }
            Criterion::WinChance(calibration) => {
                let chance = calibration.black_win(forecast.outlook.evidence());
                let chance_of_result = if forecast.black_won() { chance } else { 1.0 - chance };
                self.hits.add(f64::from((chance > 0.5) == forecast.black_won()));
                self.log_losses.add(-chance_of_result.max(f64::EPSILON).ln());
            }
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.errors.merge(&other.errors);
        self.gains.merge(&other.gains);
        self.labels.merge(&other.labels);
        self.hits.merge(&other.hits);
        self.log_losses.merge(&other.log_losses);
        self.grouped_errors.merge(&other.grouped_errors);
        self.grouped_gains.merge(&other.grouped_gains);
        self.games += other.games;
    }

    pub fn rows(&self) -> u64 {
        self.labels.count
    }

    /// What these training rows imply for the intervals of the test rows.
    pub fn implied_test_margins(&self, test_share: f64) -> LeastMargins {
        let margin =
            |grouped: &GroupedSums| grouped.implied_test_margin(self.errors.count, test_share).unwrap_or(0.0);
        LeastMargins { mae: margin(&self.grouped_errors), gain: margin(&self.grouped_gains) }
    }

    pub fn error_groups(&self) -> Vec<ErrorGroup> {
        self.grouped_errors.reported(self.errors.count)
    }

    pub fn measure(&self, scoring: ModelScoring, has_clusters: bool) -> Measure {
        let estimate = |sums: &Sums, grouped| {
            if has_clusters { sums.clustered_estimate(grouped) } else { sums.estimate() }
        };
        Measure {
            rows: self.rows(),
            games: self.games,
            score: match scoring {
                ModelScoring::Regression => self.r_squared(),
                ModelScoring::Classification | ModelScoring::WinChance => self.hits.mean(),
            },
            mae: estimate(&self.errors, &self.grouped_errors),
            gain: estimate(&self.gains, &self.grouped_gains),
            log_loss: self.log_losses.mean(),
            ..Measure::default()
        }
    }

    /// As [`measure`](Self::measure), for test rows that are those of all the folds, if there are any.
    pub fn test_measure(
        &self,
        scoring: ModelScoring,
        has_clusters: bool,
        folds: Option<CrossValidation>,
    ) -> Measure {
        let measure = self.measure(scoring, has_clusters);
        let (Some(folds), Some(mae)) = (folds, measure.mae) else { return measure };
        let widened =
            |estimate: Estimate, rows: &Sums| estimate.widened(folds.widening(mae.value, rows.variance()));
        Measure {
            mae: Some(widened(mae, &self.errors)),
            gain: measure.gain.map(|gain| widened(gain, &self.gains)),
            ..measure
        }
    }

    /// It has no meaning where every label is the same.
    fn r_squared(&self) -> Option<f64> {
        let spread = self.labels.squared_deviations();
        (spread > 0.0).then(|| 1.0 - self.errors.squares() / spread)
    }
}

/// How wide a [`Measure`]'s intervals must be, whatever its own rows show.
#[derive(Clone, Copy, Default)]
pub struct LeastMargins {
    mae: f64,
    gain: f64,
}

impl LeastMargins {
    pub fn widen(self, measure: Measure) -> Measure {
        let widened = |estimate: Option<Estimate>, least: f64| {
            estimate
                .map(|estimate| Estimate { margin: estimate.margin.map(|own| own.max(least)), ..estimate })
        };
        Measure { mae: widened(measure.mae, self.mae), gain: widened(measure.gain, self.gain), ..measure }
    }
}

/// Groups predicted chances by tenth. Gives each group's mean chance and its share of wins, unless it has
/// only a handful of rows.
pub fn reliability(forecasts: &[Forecast], calibration: Calibration) -> Vec<(f64, Estimate)> {
    const FEWEST_ROWS: u64 = 10;
    let mut chances = [Sums::default(); 10];
    let mut wins = [Sums::default(); 10];
    for forecast in forecasts {
        let chance = calibration.black_win(forecast.outlook.evidence());
        let tenth = ((chance * 10.0) as usize).min(9);
        chances[tenth].add(chance);
        wins[tenth].add(forecast.black_won().into());
    }
    let groups = chances.iter().zip(&wins).filter(|(chances, _)| chances.count >= FEWEST_ROWS);
    groups.filter_map(|(chances, wins)| chances.mean().zip(wins.estimate())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::control::Control;
    use crate::learn::stats::forecast::forecasts;
    use crate::play::model::predictor::Predictor;

    #[test]
    fn measures_match_a_sum_on_paper() {
        let row = |(label, unseen)| Observation { label, unseen, ..Observation::default() };
        let rows = [(2, true), (4, false), (12, true)].map(row);
        let forecasts = forecasts(&Predictor::Constant(4.0), &rows, &Control::default()).unwrap();
        let criterion = Criterion::Score { baseline: 0.0 };
        let all = ErrorTally::of(criterion, &rows, &forecasts, |_| true);
        let unseen = ErrorTally::of(criterion, &rows, &forecasts, |row| row.unseen);
        let measure = all.measure(ModelScoring::Regression, false);
        assert_eq!((measure.mae.unwrap().value, measure.gain.unwrap().value), (10.0 / 3.0, 8.0 / 3.0));
        assert_eq!(
            (measure.score, all.measure(ModelScoring::Classification, false).score),
            (Some(1.0 - 68.0 / 56.0), Some(1.0 / 3.0))
        );
        assert_eq!(unseen.measure(ModelScoring::Regression, false).mae.unwrap().value, 5.0);
    }
}
