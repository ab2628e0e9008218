//! The test positions that no training row has, under any symmetry.

use rustc_hash::FxHashMap;

use super::division::DatasetSplit;
use super::identity::position_key;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::data::record::TurnSet;
use crate::data::store::{Dataset, Sampling};

/// Each with the one fold that has it. Only test positions are ever held.
#[derive(Default)]
pub struct UnseenPositions(FxHashMap<u64, u8>);

impl UnseenPositions {
    /// Of a dataset's positions at some turns.
    pub fn find(dataset: &Dataset, split: &DatasetSplit, turns: TurnSet, control: &Control) -> Result<Self> {
        control.start("Finding unseen positions", 2 * dataset.game_count());
        let scan = |visit: &mut dyn FnMut(u64, Option<u8>)| -> Result<()> {
            for part in dataset.parts() {
                dataset.visit_samples(
                    part,
                    Sampling { every: turns.stride(), exact: false },
                    control,
                    |samples| {
                        for sample in samples.iter().filter(|sample| turns.contains(sample.turn)) {
                            let place = split.of_row(sample.game, sample.black_board, sample.white_board);
                            visit(position_key(sample.black_board, sample.white_board), place.test_fold);
                        }
                    },
                )?;
                control.advance(part.games.rows);
            }
            Ok(())
        };
        let mut folds = FxHashMap::default();
        scan(&mut |key, test_fold| folds.extend(test_fold.map(|fold| (key, fold))))?;
        scan(&mut |key, test_fold| {
            if folds.get(&key).is_some_and(|&fold| Some(fold) != test_fold) {
                folds.remove(&key);
            }
        })?;
        Ok(Self(folds))
    }

    pub fn contains(&self, black: u64, white: u64) -> bool {
        self.0.contains_key(&position_key(black, white))
    }
}
