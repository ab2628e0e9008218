//! The transposition table: bounds on exact scores, shared by threads without locks.
//!
//! It holds nothing but exact bounds, so whatever an earlier search left in it is still true.

use std::sync::atomic::{AtomicU8, AtomicU64, Ordering::Relaxed};

use crate::base::random::mix;

/// The bits of a slot's second word that hold its entry. The rest are more of the key.
const ENTRY_BITS: u64 = (1 << 40) - 1;

/// Four slots in one cache line. A slot's first word is a key XOR its second, so one that two
/// threads wrote at once matches no position.
#[derive(Default)]
#[repr(align(64))]
struct Bucket([[AtomicU64; 2]; 4]);

pub struct Table {
    buckets: Vec<Bucket>,
    /// Counts the positions solved. Entries from earlier ones are the first to be replaced.
    age: AtomicU8,
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub low: i32,
    pub high: i32,
    /// The index of the move that gave the lower bound, or [`Entry::NO_MOVE`].
    pub best: u8,
}

impl Entry {
    pub const NO_MOVE: u8 = 64;
    const UNKNOWN: Self = Self { low: -64, high: 64, best: Self::NO_MOVE };
}

/// A position's place in the table. 88 bits of its hash must match, beside those that chose the bucket.
pub struct Place<'a> {
    bucket: &'a Bucket,
    key: [u64; 2],
    age: u8,
}

impl Table {
    /// `None` if the memory cannot be had.
    pub fn new(megabytes: usize) -> Option<Self> {
        let (count, mut buckets) = ((megabytes.max(1) << 20) / size_of::<Bucket>(), Vec::new());
        buckets.try_reserve_exact(count).ok()?;
        buckets.resize_with(count, Bucket::default);
        Some(Self { buckets, age: AtomicU8::new(0) })
    }

    pub fn next_position(&self) {
        self.age.fetch_add(1, Relaxed);
    }

    #[inline(always)]
    pub fn place(&self, [mover, waiter]: [u64; 2]) -> Place<'_> {
        let first = mover ^ mix(waiter);
        let second = mix(waiter ^ mix(mover));
        let index = ((second & 0xffff_ffff) * self.buckets.len() as u64) >> 32;
        Place {
            bucket: &self.buckets[index as usize],
            key: [first, second & !ENTRY_BITS],
            age: self.age.load(Relaxed),
        }
    }
}

impl Place<'_> {
    /// The second word of a slot, and whether the slot holds this position.
    #[inline(always)]
    fn read(&self, slot: &[AtomicU64; 2]) -> ([u8; 8], bool) {
        let word = slot[1].load(Relaxed);
        (word.to_le_bytes(), [slot[0].load(Relaxed) ^ word, word & !ENTRY_BITS] == self.key)
    }

    #[inline(always)]
    pub fn get(&self) -> Entry {
        for slot in &self.bucket.0 {
            if let ([low, high, best, ..], true) = self.read(slot) {
                return Entry { low: low.cast_signed().into(), high: high.cast_signed().into(), best };
            }
        }
        Entry::UNKNOWN
    }

    /// Replaces this position's entry, or else the one that is cheapest to find again.
    #[inline(always)]
    pub fn set(&self, entry: Entry, empties: u32) {
        let mut cheapest = (u32::MAX, &self.bucket.0[0]);
        for slot in &self.bucket.0 {
            let ([_, _, _, empties, age, ..], same) = self.read(slot);
            let worth = if same { 0 } else { 1 + u32::from(empties) + 64 * u32::from(age == self.age) };
            if worth < cheapest.0 {
                cheapest = (worth, slot);
            }
        }
        let bytes = [entry.low as u8, entry.high as u8, entry.best, empties as u8, self.age, 0, 0, 0];
        let word = self.key[1] | u64::from_le_bytes(bytes);
        cheapest.1[0].store(self.key[0] ^ word, Relaxed);
        cheapest.1[1].store(word, Relaxed);
    }
}
