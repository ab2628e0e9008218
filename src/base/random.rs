//! Seeded randomness. Stored datasets depend on every bit of it: a change here changes the games
//! that a seed names, so it needs a new dataset version.

use crate::base::simd::Lanes;

/// What a hash is for. Different purposes give unrelated values for one seed and index.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Game = 1,
    Split = 2,
    Validation = 3,
    Subsample = 4,
    Rollout = 5,
    Opening = 6,
    Match = 7,
    Study = 8,
    Choice = 9,
    Round = 10,
    Action = 11,
    Reply = 12,
    Batches = 13,
    Network = 20,
    Descent = 21,
    Ladder = 22,
    Playout = 23,
    Search = 24,
}

/// The finaliser of SplitMix64: a bijection in which every input bit reaches every output bit.
#[inline]
pub(crate) const fn mix(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}

/// A stable hash of an index under a seed.
#[inline]
pub(crate) const fn hash(purpose: Purpose, seed: u64, index: u64) -> u64 {
    mix(mix(mix(seed) ^ purpose as u64) ^ mix(index))
}

/// Whether `hash` is among the lowest `share` of all hashes.
#[inline]
pub(crate) fn within(hash: u64, share: f64) -> bool {
    ((hash >> 11) as f64) < share * (1u64 << 53) as f64
}

/// A stream of random numbers in each lane: the multiply-with-carry generator MWC64X.
///
/// Each game has its own stream, which makes it independent of lanes, threads and shards. A step
/// is one 32-bit multiplication, the widest that AVX2 has.
#[derive(Clone, Copy)]
pub(crate) struct Stream<V = u64>(pub V);

impl Stream {
    pub fn new(purpose: Purpose, seed: u64, index: u64) -> Self {
        // The state must be above zero, and its upper half below the multiplier.
        Self(hash(purpose, seed, index) >> 1 | 1)
    }

    /// True with the given chance.
    pub fn happens(&mut self, chance: f64) -> bool {
        self.draw() < (chance * 2f64.powi(32)) as u64
    }

    /// One of the items, each equally likely.
    pub fn pick<T>(&mut self, mut items: impl ExactSizeIterator<Item = T>) -> Option<T> {
        items.nth(self.below(items.len() as u64) as usize)
    }

    /// Fisher and Yates's shuffle.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in 1..items.len() {
            items.swap(last, self.below(last as u64 + 1) as usize);
        }
    }
}

impl<V: Lanes> Stream<V> {
    const MULTIPLIER: u64 = 4_294_883_355;

    /// The next 32 bits.
    #[inline(always)]
    pub fn draw(&mut self) -> V {
        let value = self.0 & 0xffff_ffff;
        let carry = self.0 >> 32;
        self.0 = value * value.splat(Self::MULTIPLIER) + carry;
        value ^ carry
    }

    /// A number under `bound`, which must be under 2³²; zero if `bound` is zero.
    #[inline(always)]
    pub fn below(&mut self, bound: V) -> V {
        (self.draw() * (bound & 0xffff_ffff)) >> 32
    }
}

#[cfg(test)]
impl Stream {
    pub fn for_test(index: u64) -> Self {
        Self::new(Purpose::Game, 0x7e57, index)
    }

    pub fn bits(&mut self) -> u64 {
        self.draw() << 32 | self.draw()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mix_gives_the_published_first_output_of_splitmix64() {
        assert_eq!(mix(0), 0xe220_a839_7b1d_cdaf);
    }

    #[test]
    fn successive_draws_of_neighbouring_games_are_uniform() {
        let mut counts = [0.0f64; 1000];
        for game in 0..100_000 {
            let mut stream = Stream::new(Purpose::Game, 0, game);
            let cell = (0..3).fold(0, |cell, _| cell * 10 + stream.below(10));
            counts[cell as usize] += 1.0;
        }
        let chi_square: f64 = counts.iter().map(|count| (count - 100.0).powi(2) / 100.0).sum();
        // 999 degrees of freedom: a mean of 999 and a deviation of 45.
        assert!((820.0..1180.0).contains(&chi_square), "{chi_square}");
    }
}
