//! One error minus another, and how much of that could be luck.
//!
//! There are two kinds of luck. That of the test games is measured. That of the training games would
//! take many refits to measure, so it is estimated as in Nadeau and Bengio's corrected t-test: each
//! training game is taken to move the difference as much as a test game does. Both runs are counted.

use super::errors::TestError;
use crate::learn::stats::clusters::ErrorGroup;
use crate::learn::stats::estimate::Estimate;
use crate::learn::stats::folds::PAIRED_WIDENING;
use crate::learn::stats::student::{MISS_CHANCE, critical_value};

/// The correlation that is assumed between the training luck of one run's models and turns. It is a
/// little above what reruns with other seeds show.
const LUCK_CORRELATION: f64 = 0.5;

/// With fewer degrees of freedom, the differences may all be equal by chance, and so seem certain.
const LEAST_FREEDOM: u64 = 9;

/// Whether two reports were tested on the same rows, and what their groups of rows keep whole.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SharedRows {
    None,
    ByGame,
    ByPosition,
}

#[derive(Clone, Debug)]
pub struct Difference {
    pub value: f64,
    pub is_paired: bool,
    /// `None` with too few rows.
    test_noise: Option<Noise>,
    /// The half-width of the 95% interval that the luck of training alone would give.
    training_margin: f64,
    fold_widening: f64,
}

/// The luck of the test games.
#[derive(Clone, Debug)]
struct Noise {
    /// The half-width of the 95% interval.
    margin: f64,
    freedom: u64,
    /// If they are known, the parts of the margin that come from each group of games. They add in squares.
    by_group: Vec<f64>,
}

impl Noise {
    /// That of `later`'s mean minus `first`'s, by the method of random groups. With no `first`, that
    /// of `later`'s mean.
    fn of_groups(first: &[ErrorGroup], later: &[ErrorGroup]) -> Option<Self> {
        let filled = later.iter().filter(|group| group.rows > 0).count() as u64;
        let freedom = filled.checked_sub(1).filter(|&freedom| freedom > 0)?;
        let scale = critical_value(MISS_CHANCE, freedom) * (filled as f64 / freedom as f64).sqrt();
        let mut by_group = influences(later);
        for (ours, theirs) in by_group.iter_mut().zip(influences(first)) {
            *ours -= theirs;
        }
        by_group.iter_mut().for_each(|part| *part *= scale);
        Some(Self { margin: norm(&by_group), freedom, by_group })
    }

    fn of_margin(margin: f64, games: u64) -> Self {
        Self { margin, freedom: games.saturating_sub(1).max(1), by_group: Vec::new() }
    }
}

/// How far each group moves the mean.
fn influences(groups: &[ErrorGroup]) -> Vec<f64> {
    let rows: f64 = groups.iter().map(|group| group.rows as f64).sum();
    let mean = groups.iter().map(|group| group.errors).sum::<f64>() / rows;
    groups.iter().map(|group| (group.errors - mean * group.rows as f64) / rows).collect()
}

fn norm(parts: &[f64]) -> f64 {
    parts.iter().map(|part| part * part).sum::<f64>().sqrt()
}

/// The half-width of the 95% interval of the groups' mean error.
pub fn margin_of_mean(groups: &[ErrorGroup]) -> Option<f64> {
    Noise::of_groups(&[], groups).map(|noise| noise.margin)
}

impl Difference {
    /// `later` minus `first`.
    pub fn between(first: &TestError, later: &TestError, shared: SharedRows) -> Self {
        let same_rows = shared != SharedRows::None;
        let has_groups = same_rows && !first.groups.is_empty() && first.groups.len() == later.groups.len();
        let is_same_fit = same_rows && first.mae == later.mae;
        let games = first.games.min(later.games);
        let margins = first.mae.margin.zip(later.mae.margin);

        let mut test_noise = if has_groups {
            Noise::of_groups(&first.groups, &later.groups)
        } else if is_same_fit {
            margins.map(|_| Noise::of_margin(0.0, games))
        } else {
            margins.map(|(first, later)| Noise::of_margin(first.hypot(later), games))
        };
        // A game's positions lie in many groups, so these would hide how its turns go together.
        if let (Some(noise), SharedRows::ByPosition) = (&mut test_noise, shared) {
            noise.by_group.clear();
        }

        let is_paired = has_groups || is_same_fit;
        let as_if_one_game = |margin: f64, games: u64| margin * (games as f64).sqrt();
        let margin_of_one_game = match (&test_noise, margins) {
            (Some(noise), _) if is_paired => as_if_one_game(noise.margin, games),
            (_, Some((ours, theirs))) => {
                as_if_one_game(ours, first.games).hypot(as_if_one_game(theirs, later.games))
            }
            _ => 0.0,
        };
        let shares = [first, later].map(|error| error.training_games.map_or(0.0, |games| 1.0 / games as f64));
        let training_margin = margin_of_one_game * shares.iter().sum::<f64>().sqrt();
        let is_of_folds = has_groups && (first.is_cross_validated || later.is_cross_validated);
        let fold_widening = if is_of_folds { PAIRED_WIDENING } else { 1.0 };
        Self {
            value: later.mae.value - first.mae.value,
            is_paired,
            test_noise,
            training_margin,
            fold_widening,
        }
    }

    /// The mean of some differences between two reports. `None` if there are none, or one has no interval.
    pub fn mean(differences: &[Self]) -> Option<Self> {
        let count = differences.len() as f64;
        let noises: Vec<&Noise> =
            differences.iter().map(|one| one.test_noise.as_ref()).collect::<Option<_>>()?;
        let freedom = noises.iter().map(|noise| noise.freedom).min()?;

        let mut by_group: Vec<f64> = Vec::new();
        // Where no groups show how the differences go together, the worst is assumed.
        let mut ungrouped = 0.0;
        for noise in noises {
            if noise.by_group.is_empty() {
                ungrouped += noise.margin;
            }
            by_group.resize(by_group.len().max(noise.by_group.len()), 0.0);
            for (total, part) in by_group.iter_mut().zip(&noise.by_group) {
                *total += part;
            }
        }
        let margin = (norm(&by_group) + ungrouped) / count;

        let lucks: Vec<f64> = differences.iter().map(|one| one.training_margin).collect();
        let shared = LUCK_CORRELATION * lucks.iter().sum::<f64>().powi(2);
        let separate = (1.0 - LUCK_CORRELATION) * norm(&lucks).powi(2);
        Some(Self {
            value: differences.iter().map(|one| one.value).sum::<f64>() / count,
            is_paired: differences.iter().all(|one| one.is_paired),
            test_noise: Some(Noise { margin, freedom, by_group: Vec::new() }),
            training_margin: (shared + separate).sqrt() / count,
            fold_widening: differences.iter().map(|one| one.fold_widening).fold(1.0, f64::max),
        })
    }

    /// With the 95% interval of these two fits, which allows for the test games alone.
    pub fn of_these_fits(&self) -> Estimate {
        Estimate {
            value: self.value,
            margin: self.test_noise.as_ref().map(|noise| noise.margin * self.fold_widening),
        }
    }

    /// With an interval that allows for the training games too. By Bonferroni's correction, all of
    /// `comparisons` such intervals hold at once 19 times in 20.
    pub fn beyond_luck(&self, comparisons: usize) -> Estimate {
        let margin = |noise: &Noise| {
            let for_all = critical_value(MISS_CHANCE / comparisons as f64, noise.freedom);
            noise.margin.hypot(self.training_margin) * for_all / critical_value(MISS_CHANCE, noise.freedom)
        };
        let noise = self.test_noise.as_ref().filter(|noise| noise.freedom >= LEAST_FREEDOM);
        Estimate { value: self.value, margin: noise.map(margin) }
    }
}

#[cfg(test)]
mod tests;
