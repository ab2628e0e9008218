//! What searches remember of positions. Threads share it without locks.

use std::sync::atomic::{AtomicU8, AtomicU64, Ordering::Relaxed};

use crate::base::random::mix;
use crate::base::simd::prefetch;
use crate::play::eval::DISC;
use crate::play::eval::position::Discs;
use crate::play::eval::probcut::Confidence;

/// The square index that stands for no move.
pub const NO_MOVE: u8 = 64;

/// Above any value, in 256ths of a disc.
pub const INFINITY: i32 = 65 * DISC;

/// How thoroughly a position was searched. They are ordered by depth first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Effort {
    /// In plies, and at most the number of empty squares. A pass costs none.
    pub depth: u8,
    pub confidence: Confidence,
}

impl Effort {
    pub const NONE: Self = Self { depth: 0, confidence: Confidence::USUAL };

    /// To the end of the game, with nothing left out.
    pub fn exact(discs: Discs) -> Self {
        Self { depth: discs.empty_count() as u8, confidence: Confidence::CERTAIN }
    }

    #[inline(always)]
    pub fn covers(self, wanted: Self) -> bool {
        (self.depth >= wanted.depth) & (self.confidence >= wanted.confidence)
    }
}

/// What is known of a position's value, in 256ths of a disc.
#[derive(Clone, Copy)]
pub struct TableEntry {
    pub low: i32,
    pub high: i32,
    /// The hash move: the index of the square that last gave a lower bound, or [`NO_MOVE`].
    pub best: u8,
    pub effort: Effort,
}

impl TableEntry {
    const UNKNOWN: Self = Self { low: -INFINITY, high: INFINITY, best: NO_MOVE, effort: Effort::NONE };

    /// A bound that makes a search of this window needless.
    #[inline(always)]
    pub fn cutoff(self, wanted: Effort, alpha: i32, beta: i32) -> Option<i32> {
        if !self.effort.covers(wanted) {
            None
        } else if self.low >= beta || self.low == self.high {
            Some(self.low)
        } else {
            (self.high <= alpha).then_some(self.high)
        }
    }

    /// With what a new search found. Selective searches can contradict each other, and the later wins.
    #[inline(always)]
    fn updated(self, mut new: Self) -> Self {
        if new.effort < self.effort {
            return self;
        }
        if new.best == NO_MOVE {
            new.best = self.best;
        }
        if new.effort == self.effort && new.low <= self.high && self.low <= new.high {
            new.low = new.low.max(self.low);
            new.high = new.high.min(self.high);
        }
        new
    }

    #[inline(always)]
    fn pack(self, age: u8) -> u64 {
        let [low_0, low_1] = (self.low as i16).to_le_bytes();
        let [high_0, high_1] = (self.high as i16).to_le_bytes();
        let Effort { depth, confidence } = self.effort;
        u64::from_le_bytes([low_0, low_1, high_0, high_1, self.best, confidence.0, depth, age])
    }

    #[inline(always)]
    fn unpack(data: u64) -> Self {
        let [low_0, low_1, high_0, high_1, best, confidence, depth, _] = data.to_le_bytes();
        Self {
            low: i16::from_le_bytes([low_0, low_1]).into(),
            high: i16::from_le_bytes([high_0, high_1]).into(),
            best,
            effort: Effort { depth, confidence: Confidence(confidence) },
        }
    }
}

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
    /// Counts the positions searched. Entries from earlier ones are the first to be replaced.
    age: AtomicU8,
}

/// A position's place in the table. 64 bits of a hash must match, beside those that chose the bucket.
pub struct Place<'a> {
    bucket: &'a Bucket,
    key: u64,
    age: u8,
}

impl TranspositionTable {
    /// `None` if the memory cannot be had.
    pub fn new(bytes: usize) -> Option<Self> {
        let count = bytes.div_ceil(size_of::<Bucket>());
        let mut buckets = Vec::new();
        buckets.try_reserve_exact(count).ok()?;
        buckets.resize_with(count, Bucket::default);
        Some(Self { buckets, age: AtomicU8::new(0) })
    }

    pub fn next_position(&self) {
        self.age.fetch_add(1, Relaxed);
    }

    #[inline(always)]
    fn bucket(&self, discs: Discs) -> &Bucket {
        let index = ((discs.hash() >> 32) * self.buckets.len() as u64) >> 32;
        &self.buckets[index as usize]
    }

    /// For a position that may be looked up soon.
    #[inline(always)]
    pub fn prefetch(&self, discs: Discs) {
        prefetch(self.bucket(discs));
    }

    #[inline(always)]
    pub fn place(&self, discs: Discs) -> Place<'_> {
        Place {
            bucket: self.bucket(discs),
            key: discs.mover ^ mix(discs.waiter),
            age: self.age.load(Relaxed),
        }
    }
}

impl Place<'_> {
    #[inline(always)]
    pub fn get(&self) -> TableEntry {
        for slot in &self.bucket.0 {
            let data = slot.data.load(Relaxed);
            if slot.check.load(Relaxed) ^ data == self.key {
                return TableEntry::unpack(data);
            }
        }
        TableEntry::UNKNOWN
    }

    /// Updates this position's entry, or else replaces the one that is cheapest to find again.
    #[inline(always)]
    pub fn set(&self, mut entry: TableEntry) {
        debug_assert!(-INFINITY <= entry.low && entry.low <= entry.high && entry.high <= INFINITY);
        let mut victim = &self.bucket.0[0];
        let mut least_worth = u32::MAX;
        for slot in &self.bucket.0 {
            let data = slot.data.load(Relaxed);
            if slot.check.load(Relaxed) ^ data == self.key {
                entry = TableEntry::unpack(data).updated(entry);
                victim = slot;
                break;
            }
            let [.., depth, age] = data.to_le_bytes();
            let worth = u32::from(depth) + 64 * u32::from(age == self.age && depth > 0);
            if worth < least_worth {
                least_worth = worth;
                victim = slot;
            }
        }
        let data = entry.pack(self.age);
        victim.check.store(self.key ^ data, Relaxed);
        victim.data.store(data, Relaxed);
    }
}

/// Two bytes for each of some recent positions, where the table would cost more than it saves. A
/// position has one slot, and the other 48 bits of that must match its hash.
pub struct Cache(Box<[AtomicU64]>);

/// A position's slot in a [`Cache`].
pub struct CacheSlot<'a> {
    slot: &'a AtomicU64,
    hash: u64,
}

impl Cache {
    /// More slots would need bits of the hash that are in the check, and would not stay in the CPU's cache.
    const MOST_SLOTS: usize = 1 << 16;

    pub fn new(bytes: usize) -> Self {
        let count = (bytes / size_of::<AtomicU64>()).next_power_of_two().min(Self::MOST_SLOTS);
        Self((0..count).map(|_| AtomicU64::new(0)).collect())
    }

    #[inline(always)]
    pub fn slot(&self, discs: Discs) -> CacheSlot<'_> {
        let hash = discs.hash();
        CacheSlot { slot: &self.0[hash as usize & (self.0.len() - 1)], hash }
    }
}

impl CacheSlot<'_> {
    #[inline(always)]
    pub fn get(&self) -> Option<[u8; 2]> {
        let stored = self.slot.load(Relaxed);
        (stored >> 16 == self.hash >> 16).then_some((stored as u16).to_le_bytes())
    }

    #[inline(always)]
    pub fn set(&self, bytes: [u8; 2]) {
        self.slot.store(self.hash >> 16 << 16 | u64::from(u16::from_le_bytes(bytes)), Relaxed);
    }
}

/// All that the searches with one evaluation remember.
pub struct Memory {
    pub table: TranspositionTable,
    /// The evaluation's values.
    pub estimates: Cache,
    /// Bounds on the scores of endings that are too small for the table.
    pub endings: Cache,
}

impl Memory {
    /// With a table of this size, and smaller caches. `None` if the memory cannot be had.
    pub fn new(table_bytes: usize) -> Option<Self> {
        const LARGEST_ESTIMATES: usize = 256 << 10;
        const LARGEST_ENDINGS: usize = 32 << 10;
        Some(Self {
            table: TranspositionTable::new(table_bytes)?,
            estimates: Cache::new(table_bytes.min(LARGEST_ESTIMATES)),
            endings: Cache::new(table_bytes.min(LARGEST_ENDINGS)),
        })
    }
}
