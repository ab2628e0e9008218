//! How many different hashes there are among very many, in bounded memory.

use rayon::prelude::*;

/// Up to this many are counted exactly. An estimate of more has a standard error of 0.1% or less.
const MOST_HELD: usize = 1 << 21;

/// Those that start with `level` zero bits, which is the fewest that leaves few enough. This is adaptive
/// sampling. No order of adding or merging changes its count.
#[derive(Clone, Debug, Default)]
pub struct DistinctHashes<const MOST: usize = MOST_HELD> {
    pub level: u8,
    /// Some may be there twice, until [`compact`](Self::compact).
    pub held: Vec<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DistinctCount {
    pub count: u64,
    pub is_exact: bool,
}

impl<const MOST: usize> DistinctHashes<MOST> {
    #[inline]
    pub fn add(&mut self, hash: u64) {
        if hash.leading_zeros() >= self.level.into() {
            self.held.push(hash);
        }
        if self.held.len() > 2 * MOST {
            self.compact();
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.level = self.level.max(other.level);
        self.held.extend(other.held);
        self.compact();
    }

    pub fn compact(&mut self) {
        self.held.par_sort_unstable();
        self.held.dedup();
        loop {
            let level = self.level.into();
            self.held.retain(|hash| hash.leading_zeros() >= level);
            if self.held.len() <= MOST {
                return;
            }
            self.level += 1;
        }
    }

    /// `added` is the number of hashes that were added.
    pub fn count(mut self, added: u64) -> DistinctCount {
        self.compact();
        let count = (self.held.len() as u64).unbounded_shl(self.level.into());
        DistinctCount { count: count.min(added), is_exact: self.level == 0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::mix;

    fn of(numbers: impl Iterator<Item = u64>) -> DistinctHashes<4096> {
        let mut distinct = DistinctHashes::default();
        numbers.for_each(|number| distinct.add(mix(number)));
        distinct
    }

    #[test]
    fn few_are_counted_and_many_are_estimated_alike_in_any_order() {
        let few = of((0..50_000).map(|number| number % 4096)).count(50_000);
        assert_eq!(few, DistinctCount { count: 4096, is_exact: true });

        let many = of((0..100_000).chain(0..50_000)).count(150_000);
        assert!(!many.is_exact && many.count.abs_diff(100_000) < 6000, "{many:?}");
        let mut merged = of(99_000..100_000);
        merged.merge(of((0..99_500).rev()));
        assert_eq!(merged.count(150_000), many);
    }
}
