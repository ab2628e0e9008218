//! How the playouts of one position ended.

use std::ops::RangeInclusive;

const SCORES: RangeInclusive<i8> = -64..=64;

/// The middle is the mean of this central share of the playouts, which is less noisy than their median.
const CENTRAL_SHARE: f64 = 0.3;

/// The playouts that ended with each lead for Black.
#[derive(Clone, Debug, PartialEq)]
pub struct Endings([u16; 129]);

impl Default for Endings {
    fn default() -> Self {
        Self([0; 129])
    }
}

impl Endings {
    #[inline(always)]
    pub fn add(&mut self, black_lead: i32, playouts: u16) {
        self.0[(black_lead + 64) as usize] += playouts;
    }

    fn count(&self) -> f64 {
        self.0.iter().sum::<u16>().into()
    }

    /// Each score that occurred, from the lowest, with its share of the playouts.
    pub fn shares(&self) -> impl Iterator<Item = (i8, f64)> {
        let count = self.count();
        let occurred = SCORES.zip(&self.0).filter(|(_, playouts)| **playouts > 0);
        occurred.map(move |(score, &playouts)| (score, f64::from(playouts) / count))
    }

    /// The mean score of the playouts between two quantiles.
    pub fn mean_between(&self, low: f64, high: f64) -> f64 {
        let mut below = 0.0f64;
        let mut sum = 0.0;
        for (score, share) in self.shares() {
            sum += f64::from(score) * ((below + share).min(high) - below.max(low)).max(0.0);
            below += share;
        }
        sum / (high - low)
    }

    pub fn middle(&self) -> f64 {
        self.mean_between(0.5 - CENTRAL_SHARE / 2.0, 0.5 + CENTRAL_SHARE / 2.0)
    }

    /// The log of the odds that Black wins, with half a playout added to each side.
    pub fn win_logit(&self) -> f64 {
        let wins: f64 = self.0[65..].iter().sum::<u16>().into();
        ((wins + 0.5) / (self.count() - wins + 0.5)).ln()
    }
}
