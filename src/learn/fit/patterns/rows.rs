//! The rows of a pattern fit. A fit streams them from memory dozens of times, so they are few and short.

use std::cell::Cell;
use std::cmp::Reverse;
use std::ops::Range;

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use rayon::prelude::*;

use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::simd::{self, prefetch, with_lanes};
use crate::learn::stats::observation::Observation;
use crate::play::eval::features::{COUNT, Features};
use crate::play::eval::patterns::{self, ACTIVE, PatternInputs, PatternWeights, TurnWeights};
use crate::rules::game::Game;
use crate::rules::game::symmetry::canonical;
use crate::rules::othello::Board;

/// The rows between two looks at the control.
const STRIDE: usize = 1 << 16;

const TASK_ROWS: usize = 1024;

/// Any slot is an index into this many weights, so none needs checking.
const TABLE: usize = 1 << u16::BITS;
/// The slots of a row that are read in one loop, each with its table in a register.
const GROUP: usize = 10;
const _: () =
    assert!(COUNT.is_multiple_of(8) && ACTIVE.is_multiple_of(GROUP), "rows are read in whole chunks");

/// A position, with all its copies and their images.
pub struct EncodedRow {
    /// Each is counted from the first weight of its shape.
    slots: [u16; ACTIVE],
    pub features: Features,
    pub turn_index: u8,
    pub copies: f32,
    /// The mean final score, from the side to move.
    pub target: f32,
}

/// The solver's vector has each turn's feature weights, and then the sparse weights that are used.
pub struct Design {
    /// The first `fitting` are to be fitted, and the rest are for validation. Those are not merged.
    pub rows: Vec<EncodedRow>,
    pub fitting: usize,
    /// How many fewer rows there are than observations, and the squared error that no fit could remove from them.
    pub merged: usize,
    pub squares_within_rows: f64,
    pub turns: Vec<u8>,
    /// For each of a row's slots, where its shape starts in the vector.
    starts: [usize; ACTIVE],
    /// The model's slot of each sparse weight in the vector.
    used_slots: Vec<usize>,
}

impl Design {
    /// Every observation must have a side to move, and one of `turns`.
    pub fn new(observations: &[&Observation], turns: Vec<u8>, control: &Control) -> Result<Self> {
        let (validation, mut fitting): (Vec<_>, Vec<_>) =
            observations.iter().copied().partition(|row| row.validation);
        let lengths = sort_copies_together(&mut fitting);
        let mut rest = &fitting[..];
        let mut groups: Vec<_> = lengths.iter().filter_map(|&length| rest.split_off(..length)).collect();
        groups.extend(validation.chunks(1));

        let ranges = patterns::slot_ranges();
        let mut rows = Vec::with_capacity(groups.len());
        for groups in groups.chunks(STRIDE) {
            control.stop_if_cancelled()?;
            let encode = |groups| encode_all(groups, &turns, &ranges, control.simd());
            let encoded: Vec<_> = groups.par_chunks(TASK_ROWS).map(encode).collect();
            rows.extend(encoded.into_iter().flatten());
        }
        let squares = |(copies, row): (&&[&Observation], &EncodedRow)| {
            copies.iter().map(|copy| f64::from(movers_score(copy) - row.target).powi(2)).sum::<f64>()
        };
        let mut design = Self {
            fitting: lengths.len(),
            merged: fitting.len() - lengths.len(),
            squares_within_rows: groups
                .iter()
                .zip(&rows)
                .filter(|(_, row)| row.copies > 1.0)
                .map(squares)
                .sum(),
            rows,
            turns,
            starts: [0; ACTIVE],
            used_slots: Vec::new(),
        };
        design.renumber_slots(&ranges);
        Ok(design)
    }

    /// Leaves out the unused weights, and puts the common ones of each shape together in the cache.
    fn renumber_slots(&mut self, ranges: &[Range<usize>; ACTIVE]) {
        let count = |mut uses: Vec<u32>, row: &EncodedRow| {
            ranges.iter().zip(row.slots).for_each(|(range, slot)| uses[range.start + usize::from(slot)] += 1);
            uses
        };
        let none = || vec![0; patterns::weight_count()];
        let add = |a: Vec<u32>, b: Vec<u32>| a.iter().zip(b).map(|(a, b)| a + b).collect();
        let uses = self.rows.par_iter().with_min_len(STRIDE / 8).fold(none, count).reduce(none, add);

        self.used_slots = (0..uses.len()).filter(|&slot| uses[slot] > 0).collect();
        let shape = |slot| ranges.partition_point(|range| range.start <= slot);
        self.used_slots.par_sort_by_cached_key(|&slot| (shape(slot), Reverse(uses[slot])));
        let used_before =
            ranges.each_ref().map(|range| self.used_slots.partition_point(|&slot| slot < range.start));
        self.starts = used_before.map(|before| self.turns.len() * COUNT + before);
        let mut places = vec![0; uses.len()];
        self.used_slots.iter().enumerate().for_each(|(place, &slot)| places[slot] = place);
        self.rows.par_iter_mut().for_each(|row| {
            for ((slot, range), before) in row.slots.iter_mut().zip(ranges).zip(used_before) {
                *slot = (places[range.start + usize::from(*slot)] - before) as u16;
            }
        });
    }

    pub fn weight_count(&self) -> usize {
        self.turns.len() * COUNT + self.used_slots.len()
    }

    /// The length of the vectors that rows are multiplied by: the weights, and then padding.
    pub fn padded_count(&self) -> usize {
        self.starts[ACTIVE - 1] + TABLE
    }

    /// Sets a prediction for each of a few rows.
    #[inline(always)]
    pub fn predict(&self, cpu: impl Simd, rows: &[EncodedRow], weights: &[f32], predictions: &mut [f32]) {
        for (prediction, row) in predictions.iter_mut().zip(rows) {
            let mut sums = f32x8::splat(cpu, 0.0);
            let dense = &weights[usize::from(row.turn_index) * COUNT..][..COUNT];
            for (features, weights) in row.features.as_chunks::<8>().0.iter().zip(dense.chunks_exact(8)) {
                sums += f32x8::from_fn(cpu, |lane| features[lane].into()) * f32x8::from_slice(cpu, weights);
            }
            let (low, high) = sums.split();
            let four = low + high;
            *prediction = (four[0] + four[2]) + (four[1] + four[3]);
        }
        self.add_sparse(rows, weights, predictions);
    }

    /// Outside the vector kernels, where the compiler would use gathers, which are slower.
    #[inline(never)]
    fn add_sparse(&self, rows: &[EncodedRow], weights: &[f32], predictions: &mut [f32]) {
        for (group, starts) in self.starts.as_chunks::<GROUP>().0.iter().enumerate() {
            let tables = starts.map(|start| table_from(weights, start));
            for (prediction, row) in predictions.iter_mut().zip(rows) {
                for (table, slot) in tables.iter().zip(&row.slots.as_chunks::<GROUP>().0[group]) {
                    *prediction += table[usize::from(*slot)];
                }
            }
        }
    }

    /// Adds each of a few rows, times its factor, to `sums`. Meanwhile the `next` rows are prefetched.
    #[inline(always)]
    pub fn add_to(&self, rows: &[EncodedRow], factors: &[f32], sums: &mut [f32], next: &[EncodedRow]) {
        for (row, factor) in rows.iter().zip(factors) {
            let dense = &mut sums[usize::from(row.turn_index) * COUNT..][..COUNT];
            for (sum, &feature) in dense.iter_mut().zip(&row.features) {
                *sum += factor * f32::from(feature);
            }
        }
        // The placements of a shape share a table.
        let sums = Cell::from_mut(sums).as_slice_of_cells();
        for (group, starts) in self.starts.as_chunks::<GROUP>().0.iter().enumerate() {
            let tables = starts.map(|start| table_from(sums, start));
            for (index, (row, &factor)) in rows.iter().zip(factors).enumerate() {
                if let Some(next) = next.get(index) {
                    prefetch(&next.slots[group * GROUP]);
                }
                for (table, slot) in tables.iter().zip(&row.slots.as_chunks::<GROUP>().0[group]) {
                    table[usize::from(*slot)].update(|sum| sum + factor);
                }
            }
        }
    }

    pub fn unpack(&self, weights: &[f32]) -> PatternWeights {
        let (dense, used) = weights.split_at(self.turns.len() * COUNT);
        let mut sparse = vec![0.0; patterns::weight_count()];
        for (&slot, &weight) in self.used_slots.iter().zip(used) {
            sparse[slot] = weight;
        }
        let of_turn = |(&turn, dense): (&u8, &[f32])| TurnWeights { turn, dense: dense.to_vec() };
        PatternWeights { sparse, turns: self.turns.iter().zip(dense.chunks(COUNT)).map(of_turn).collect() }
    }
}

#[inline(always)]
fn table_from<T>(vector: &[T], start: usize) -> &[T; TABLE] {
    vector[start..].first_chunk().expect("the vector is padded")
}

/// Gives the number of rows in each run of one position. Like positions end up near one another, and share
/// weights in the cache.
fn sort_copies_together(rows: &mut Vec<&Observation>) -> Vec<usize> {
    let keyed = |row| {
        let board = Observation::board(row);
        ((canonical(board.mover, board.waiter), board.to_move() as u8), row)
    };
    let mut sorted: Vec<_> = rows.par_iter().copied().map(keyed).collect();
    sorted.par_sort_by_key(|&(key, _)| key);
    *rows = sorted.iter().map(|&(_, row)| row).collect();
    sorted.chunk_by(|a, b| a.0 == b.0).map(<[_]>::len).collect()
}

fn movers_score(row: &Observation) -> f32 {
    f32::from(row.label) * row.board().to_move().sign() as f32
}

fn encode_all(
    groups: &[&[&Observation]],
    turns: &[u8],
    ranges: &[Range<usize>; ACTIVE],
    simd: simd::Simd,
) -> Vec<EncodedRow> {
    let boards: Vec<Board> = groups.iter().map(|copies| copies[0].board()).collect();
    let mut rows = Vec::with_capacity(boards.len());
    with_lanes!(simd, |lanes| PatternInputs::for_each(
        lanes,
        &boards,
        #[inline(always)]
        |index, PatternInputs { slots, features }| {
            let copies = groups[index];
            let total: f64 = copies.iter().map(|copy| f64::from(movers_score(copy))).sum();
            rows.push(EncodedRow {
                slots: std::array::from_fn(|at| (slots[at] as usize - ranges[at].start) as u16),
                features,
                turn_index: turns.partition_point(|&turn| turn < copies[0].turn()) as u8,
                copies: copies.len() as f32,
                target: (total / copies.len() as f64) as f32,
            });
        }
    ));
    rows
}
