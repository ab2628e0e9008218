//! The transposition table: bounds on exact scores, shared by threads without locks.
//!
//! It holds nothing but exact bounds, so whatever an earlier search left in it is still true.

use std::sync::atomic::{AtomicU8, AtomicU64, Ordering::Relaxed};

use super::MAX_SCORE;
use super::discs::Discs;
use crate::base::random::mix;

/// The square index that stands for no move.
pub const NO_MOVE: u8 = 64;

/// The low five bytes of a slot's data: the two bounds, the move, the empties and the age. The
/// other three hold more of the key.
const ENTRY_BITS: u64 = (1 << 40) - 1;

/// Lockless hashing: `check` is a key XOR `data`, so a slot that two threads wrote at once matches
/// no position.
#[derive(Default)]
struct Slot {
    check: AtomicU64,
    data: AtomicU64,
}

/// One cache line.
#[derive(Default)]
#[repr(align(64))]
struct Bucket([Slot; 4]);

pub struct TranspositionTable {
    buckets: Vec<Bucket>,
    /// Counts the positions solved. Entries from earlier ones are the first to be replaced.
    age: AtomicU8,
}

/// What is known of a position's score.
#[derive(Clone, Copy)]
pub struct TableEntry {
    pub low: i32,
    pub high: i32,
    /// The hash move: the index of the square that gave the lower bound, or [`NO_MOVE`].
    pub best: u8,
}

/// A position's place in the table. 88 bits of its hash must match, beside those that chose the bucket.
pub struct Probe<'a> {
    bucket: &'a Bucket,
    key: u64,
    extra_key: u64,
    age: u8,
}

impl TranspositionTable {
    /// `None` if the memory cannot be had.
    pub fn new(megabytes: usize) -> Option<Self> {
        let count = megabytes.max(1).checked_mul((1 << 20) / size_of::<Bucket>())?;
        let mut buckets = Vec::new();
        buckets.try_reserve_exact(count).ok()?;
        buckets.resize_with(count, Bucket::default);
        Some(Self { buckets, age: AtomicU8::new(0) })
    }

    pub fn next_position(&self) {
        self.age.fetch_add(1, Relaxed);
    }

    #[inline(always)]
    pub fn probe(&self, discs: Discs) -> Probe<'_> {
        let hash = mix(discs.waiter ^ mix(discs.mover));
        let index = ((hash & 0xffff_ffff) * self.buckets.len() as u64) >> 32;
        Probe {
            bucket: &self.buckets[index as usize],
            key: discs.mover ^ mix(discs.waiter),
            extra_key: hash & !ENTRY_BITS,
            age: self.age.load(Relaxed),
        }
    }
}

impl Probe<'_> {
    /// Whether `data`, just read from `slot`, is about this position.
    #[inline(always)]
    fn matches(&self, slot: &Slot, data: u64) -> bool {
        (slot.check.load(Relaxed) ^ data == self.key) & (data & !ENTRY_BITS == self.extra_key)
    }

    #[inline(always)]
    pub fn get(&self) -> TableEntry {
        for slot in &self.bucket.0 {
            let data = slot.data.load(Relaxed);
            if self.matches(slot, data) {
                let [low, high, best, ..] = data.to_le_bytes();
                return TableEntry { low: low.cast_signed().into(), high: high.cast_signed().into(), best };
            }
        }
        TableEntry { low: -MAX_SCORE, high: MAX_SCORE, best: NO_MOVE }
    }

    /// Replaces this position's entry, or else the one that is cheapest to find again.
    #[inline(always)]
    pub fn set(&self, entry: TableEntry, empties: u32) {
        debug_assert!(-MAX_SCORE <= entry.low && entry.low <= entry.high && entry.high <= MAX_SCORE);
        let mut victim = &self.bucket.0[0];
        let mut least_worth = u32::MAX;
        for slot in &self.bucket.0 {
            let data = slot.data.load(Relaxed);
            let [_, _, _, its_empties, its_age, ..] = data.to_le_bytes();
            let worth = if self.matches(slot, data) {
                0
            } else {
                1 + u32::from(its_empties) + 64 * u32::from(its_age == self.age)
            };
            if worth < least_worth {
                least_worth = worth;
                victim = slot;
            }
        }
        let bytes = [entry.low as u8, entry.high as u8, entry.best, empties as u8, self.age, 0, 0, 0];
        let data = self.extra_key | u64::from_le_bytes(bytes);
        victim.check.store(self.key ^ data, Relaxed);
        victim.data.store(data, Relaxed);
    }
}
