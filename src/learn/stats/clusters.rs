//! Intervals for rows that come in clusters: the turns of one game, or the repeats of one position.
//!
//! Each cluster is dealt by its hash into one of a fixed number of groups, and the groups are
//! independent as the clusters are. This is the method of random groups. It needs no more memory
//! for more games, and the sums of shards add up exactly.

use super::student::{MISS_CHANCE, critical_value};

pub const GROUPS: usize = 1024;

/// A report keeps its test errors in this many groups, by which it can be paired with another.
pub const REPORTED_GROUPS: usize = 64;

/// The group of a row from a file that has none.
pub const NO_GROUP: u16 = u16::MAX;

/// Sums count in these units.
const UNITS: f64 = (1 << 24) as f64;

pub fn group_of(cluster_hash: u64) -> u16 {
    (cluster_hash % GROUPS as u64) as u16
}

/// The test rows of some games, or of some positions. A game is in the same group in every report.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ErrorGroup {
    pub rows: u64,
    /// The sum of their absolute errors.
    pub errors: f64,
}

impl ErrorGroup {
    pub fn merge(&mut self, other: Self) {
        self.rows += other.rows;
        self.errors += other.errors;
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct GroupSum {
    pub rows: u64,
    pub sum: i64,
}

/// The sum of some values in each group. It is empty until the first is added.
#[derive(Clone, Debug, Default)]
pub struct GroupedSums(Vec<GroupSum>);

impl GroupedSums {
    /// From groups with their numbers. `None` if there is no such number.
    pub fn from_groups(groups: impl IntoIterator<Item = (u16, GroupSum)>) -> Option<Self> {
        let mut all = vec![GroupSum::default(); GROUPS];
        for (number, group) in groups {
            *all.get_mut(usize::from(number))? = group;
        }
        Some(Self(all))
    }

    /// The groups that have a row, with their numbers.
    pub fn groups(&self) -> impl Iterator<Item = (u16, &GroupSum)> {
        (0..).zip(&self.0).filter(|(_, group)| group.rows > 0)
    }

    #[inline]
    pub fn add(&mut self, group: u16, value: f64) {
        if self.0.is_empty() {
            self.0 = vec![GroupSum::default(); GROUPS];
        }
        if let Some(group) = self.0.get_mut(usize::from(group)) {
            group.rows += 1;
            group.sum += (value * UNITS) as i64;
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), GroupSum::default());
        for (ours, theirs) in self.0.iter_mut().zip(&other.0) {
            ours.rows += theirs.rows;
            ours.sum += theirs.sum;
        }
    }

    /// Whether it has every one of `rows` values, and there are some.
    fn covers(&self, rows: u64) -> bool {
        rows > 0 && self.0.iter().map(|group| group.rows).sum::<u64>() == rows
    }

    /// Of the mean of `rows` values, by the jackknife.
    fn standard_error(&self, rows: u64) -> Option<f64> {
        let filled = || self.groups().map(|(_, group)| group);
        let count = filled().count() as f64;
        if !self.covers(rows) || count < 2.0 {
            return None;
        }
        let total: f64 = filled().map(|group| group.sum as f64).sum();
        let mean = total / rows as f64;
        let mean_without = |group: &GroupSum| (total - group.sum as f64) / (rows - group.rows) as f64;
        let squares: f64 = filled().map(|group| (mean_without(group) - mean).powi(2)).sum();
        Some((squares * (count - 1.0) / count).sqrt() / UNITS)
    }

    /// The half-width of the 95% interval of the mean of `rows` values.
    pub fn margin(&self, rows: u64) -> Option<f64> {
        let standard_error = self.standard_error(rows)?;
        // A few large clusters decide the spread as a small sample would, so Student's t gets the
        // degrees of freedom of Satterthwaite's approximation.
        let power_sum = |power| self.groups().map(|(_, group)| (group.rows as f64).powi(power)).sum::<f64>();
        let effective_count = power_sum(2).powi(2) / power_sum(4);
        let freedom = (effective_count.round() as u64).clamp(1, self.groups().count() as u64 - 1);
        Some(critical_value(MISS_CHANCE, freedom) * standard_error)
    }

    /// The margin that these training rows imply for a test side with `test_share` of the clusters.
    /// A test side that happens to lack the largest clusters cannot show how far they would move it.
    pub fn implied_test_margin(&self, rows: u64, test_share: f64) -> Option<f64> {
        // Scaled to the smaller side, with the finite population correction.
        let scale = (1.0 - test_share) / test_share.sqrt();
        Some(critical_value(MISS_CHANCE, u64::MAX) * self.standard_error(rows)? * scale)
    }

    /// The sums of `rows` errors as a report keeps them, or none if some row had no group.
    pub fn reported(&self, rows: u64) -> Vec<ErrorGroup> {
        if !self.covers(rows) {
            return Vec::new();
        }
        let mut reported = vec![ErrorGroup::default(); REPORTED_GROUPS];
        for (index, group) in self.0.iter().enumerate() {
            reported[index % REPORTED_GROUPS]
                .merge(ErrorGroup { rows: group.rows, errors: group.sum as f64 / UNITS });
        }
        reported
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::Stream;
    use crate::learn::stats::sums::Sums;

    /// How often in 1,000 runs the clustered interval and the plain one hold the true mean of 25.
    fn coverage(clusters: u64, size: impl Fn(u64) -> u64) -> [usize; 2] {
        let mut stream = Stream::for_test(0);
        let mut covered = [0; 2];
        for _ in 0..1000 {
            let mut grouped = GroupedSums::default();
            let mut plain = Sums::default();
            for cluster in 0..clusters {
                let group = group_of(stream.bits());
                let shared = stream.below(41);
                for _ in 0..size(cluster) {
                    let value = (shared + stream.below(11)) as f64;
                    grouped.add(group, value);
                    plain.add(value);
                }
            }
            let estimate = plain.estimate().unwrap();
            for (covered, margin) in covered.iter_mut().zip([grouped.margin(plain.count), estimate.margin]) {
                *covered += usize::from((estimate.value - 25.0).abs() <= margin.unwrap());
            }
        }
        covered
    }

    #[test]
    fn the_interval_of_clustered_rows_holds_where_the_plain_one_fails() {
        for games in [12, 2000] {
            let [clustered, plain] = coverage(games, |_| 10);
            assert!((930..975).contains(&clustered) && plain < 600, "{games}: {clustered} {plain}");
        }
        // As with positions, a few clusters hold many of the rows.
        let [clustered, plain] = coverage(1000, |cluster| 300 / (cluster + 1) + 1);
        assert!(clustered > 935 && plain < 500, "{clustered} {plain}");
    }

    #[test]
    fn rows_of_no_group_leave_no_interval() {
        let mut sums = GroupedSums::default();
        for group in [0, 1, 2, NO_GROUP] {
            sums.add(group, group.into());
        }
        assert!(sums.margin(4).is_none() && sums.reported(4).is_empty());
    }
}
