//! The table with a row for each sampled board.

use std::ops::RangeInclusive;

use polars_arrow::array::{Array, PrimitiveArray, Utf8ViewArray, View};
use polars_arrow::types::NativeType;

use super::column::{Nulls, StoredColumn};
use super::row_group::{RowGroup, numbers};
use crate::base::error::Result;
use crate::data::record::Sample;
use crate::data::store::parquet::{ValueType, downcast};
use crate::data::store::run::Run;
use crate::rules::game::Side;

/// In the order of [`Side`].
pub const SIDE_NAMES: [&str; 2] = ["black", "white"];

const SCORES: RangeInclusive<i32> = -64..=64;

pub struct SampleColumn {
    pub stored: StoredColumn,
    /// Whether a run has this column.
    is_in: fn(&Run) -> bool,
    /// Sets its field of each sample, and says whether every value was a possible one.
    read: fn(&dyn Array, &mut [Sample]) -> bool,
}

static COLUMNS: [SampleColumn; 7] = [
    SampleColumn {
        stored: StoredColumn {
            name: "game",
            value_type: ValueType::Int64,
            nulls: Nulls::Never,
            write: |block, group| group.rising(block.columns.first_game, &block.columns.samples.game),
        },
        is_in: |_| true,
        read: |values, samples| {
            fill(values, samples, |_: i64| true, |sample, game| sample.game = game as u64)
        },
    },
    SampleColumn {
        stored: StoredColumn {
            name: "turn",
            value_type: ValueType::Int32,
            nulls: Nulls::Never,
            write: |block, group| {
                group.small(block.columns.samples.turn.iter().map(|turn| turn.cast_signed()))
            },
        },
        is_in: |_| true,
        read: |values, samples| {
            fill(
                values,
                samples,
                |turn: i32| (1..=60).contains(&turn),
                |sample, turn| sample.turn = turn as u8,
            )
        },
    },
    SampleColumn {
        stored: StoredColumn {
            name: "to_move",
            value_type: ValueType::Text,
            nulls: Nulls::Possible,
            write: |block, group| {
                let sides = block.columns.samples.to_move.iter();
                group.labels(&SIDE_NAMES, sides.map(|side| side.map(|side| side as u32)));
            },
        },
        is_in: |_| true,
        read: read_sides,
    },
    SampleColumn {
        stored: StoredColumn {
            name: "black_board",
            value_type: ValueType::UInt64,
            nulls: Nulls::Never,
            write: |block, group| group.borrowed_words(&block.columns.samples.black_board),
        },
        is_in: |_| true,
        read: |values, samples| fill(values, samples, |_| true, |sample, bits| sample.black_board = bits),
    },
    SampleColumn {
        stored: StoredColumn {
            name: "white_board",
            value_type: ValueType::UInt64,
            nulls: Nulls::Never,
            write: |block, group| group.borrowed_words(&block.columns.samples.white_board),
        },
        is_in: |_| true,
        read: |values, samples| fill(values, samples, |_| true, |sample, bits| sample.white_board = bits),
    },
    SampleColumn {
        stored: StoredColumn {
            name: "last_score",
            value_type: ValueType::Int32,
            nulls: Nulls::Never,
            write: |block, group| group.small(block.columns.samples.last_score.iter().copied()),
        },
        is_in: |_| true,
        read: |values, samples| {
            let is_possible = |score| SCORES.contains(&score);
            fill(values, samples, is_possible, |sample, score| sample.last_score = score as i8)
        },
    },
    SampleColumn {
        stored: StoredColumn {
            name: "exact_score",
            value_type: ValueType::Int32,
            nulls: Nulls::Possible,
            write: |block, group| group.optional_small(block.columns.samples.exact_score.iter().copied()),
        },
        is_in: |run| run.exact_empties().is_some(),
        read: read_exact_scores,
    },
];

pub fn columns(run: &Run) -> impl Iterator<Item = &'static SampleColumn> {
    COLUMNS.iter().filter(|column| (column.is_in)(run))
}

/// Reads row groups of samples, each into the memory of the last.
#[derive(Default)]
pub struct SampleReader {
    samples: Vec<Sample>,
}

impl SampleReader {
    /// The samples of these groups, which are all of one dataset.
    pub fn read(&mut self, groups: &[RowGroup]) -> Result<&[Sample]> {
        self.samples.resize(groups.iter().map(|group| group.rows).sum(), Sample::default());
        let mut start = 0;
        let mut latest_game = 0;
        for group in groups {
            let samples = &mut self.samples[start..start + group.rows];
            let mut is_sound = true;
            for column in columns(group.run()) {
                is_sound &= (column.read)(&*group.column(&column.stored)?, samples);
            }
            let games = group.run().game_range();
            for sample in samples {
                is_sound &= board_fits_turn(sample) & (latest_game..games.end).contains(&sample.game);
                latest_game = sample.game;
            }
            if !is_sound {
                return Err(group.damaged("it holds an impossible sample"));
            }
            start += group.rows;
        }
        Ok(&self.samples)
    }

    pub fn read_one(&mut self, group: RowGroup) -> Result<&[Sample]> {
        self.read(&[group])
    }
}

fn board_fits_turn(sample: &Sample) -> bool {
    let discs = (sample.black_board | sample.white_board).count_ones();
    sample.black_board & sample.white_board == 0 && discs == u32::from(sample.turn) + 4
}

#[inline(always)]
fn fill<T: NativeType>(
    values: &dyn Array,
    samples: &mut [Sample],
    is_possible: impl Fn(T) -> bool,
    set: impl Fn(&mut Sample, T),
) -> bool {
    let mut all_possible = true;
    for (sample, &value) in samples.iter_mut().zip(numbers(values)) {
        all_possible &= is_possible(value);
        set(sample, value);
    }
    all_possible
}

fn read_exact_scores(scores: &dyn Array, samples: &mut [Sample]) -> bool {
    let mut all_possible = true;
    for (sample, score) in samples.iter_mut().zip(downcast::<PrimitiveArray<i32>>(scores)) {
        all_possible &= score.is_none_or(|score| SCORES.contains(score));
        sample.exact_score = score.map(|&score| score as i8);
    }
    all_possible
}

/// A short text lies whole in its view, so a side is known by comparing one number.
fn read_sides(names: &dyn Array, samples: &mut [Sample]) -> bool {
    let [black, white] = SIDE_NAMES.map(|name| View::new_inline(name.as_bytes()).as_u128());
    let mut known = 0;
    for (sample, view) in samples.iter_mut().zip(downcast::<Utf8ViewArray>(names).views().iter()) {
        let name = view.as_u128();
        sample.to_move = (name == black).then_some(Side::Black).or((name == white).then_some(Side::White));
        known += usize::from(sample.to_move.is_some());
    }
    // The view of a null may hold anything.
    if let Some(validity) = names.validity() {
        for (sample, is_valid) in samples.iter_mut().zip(validity) {
            known += usize::from(!is_valid & sample.to_move.is_none());
            sample.to_move = sample.to_move.filter(|_| is_valid);
        }
    }
    known == samples.len()
}
