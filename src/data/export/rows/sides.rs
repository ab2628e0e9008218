//! The split as an export uses it: to keep one part, and to say where each row is.

use std::sync::Arc;

use super::options::RowOptions;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::data::record::positions::positions;
use crate::data::record::{GameRecord, Sample, TurnSet};
use crate::data::split::{DatasetSplit, Placement, Split, SplitBy, UnseenPositions};
use crate::data::store::Dataset;
use crate::rules::game::Side;
use crate::rules::othello::Board;

/// What the columns of an export ask of the split.
#[derive(Clone, Copy, Default)]
pub struct Asked {
    pub places: bool,
    pub unseen: bool,
}

/// It reads no more of a dataset than it must.
pub struct Sides {
    kept: Option<Split>,
    by: SplitBy,
    split: Option<DatasetSplit>,
    unseen: UnseenPositions,
}

impl Sides {
    pub fn new(dataset: &Dataset, options: RowOptions, asked: Asked, control: &Control) -> Result<Arc<Self>> {
        let is_needed = options.split.is_some() || asked.places || asked.unseen;
        let split = is_needed.then(|| DatasetSplit::of(dataset, options.rule, control)).transpose()?;
        let unseen = match &split {
            Some(split) if asked.unseen => {
                UnseenPositions::find(dataset, split, options.kept_turns(dataset.run()), control)?
            }
            _ => UnseenPositions::default(),
        };
        Ok(Arc::new(Self { kept: options.split, by: options.rule.by, split, unseen }))
    }

    fn split(&self) -> &DatasetSplit {
        self.split.as_ref().expect("the split was asked for")
    }

    /// `discs` are Black's and White's.
    pub fn place(&self, game: u64, [black, white]: [u64; 2]) -> Placement {
        self.split().of_row(game, black, white)
    }

    /// There must be folds.
    pub fn fold(&self, game: u64, discs: [u64; 2]) -> u8 {
        self.place(game, discs).test_fold.expect("every game is in a fold")
    }

    pub fn is_unseen(&self, [black, white]: [u64; 2]) -> bool {
        self.unseen.contains(black, white)
    }

    /// Whether any of a game's rows may be kept.
    pub fn keeps_game(&self, game: u64) -> bool {
        self.by == SplitBy::Position || self.kept.is_none_or(|part| self.split().of_game(game).is_in(part))
    }

    pub fn keeps_sample(&self, sample: &Sample) -> bool {
        let discs = [sample.black_board, sample.white_board];
        self.kept.is_none_or(|part| self.place(sample.game, discs).is_in(part))
    }

    /// Those of `turns` that are kept, of a game that is.
    pub fn kept_turns(&self, game: u64, record: &GameRecord, turns: TurnSet) -> TurnSet {
        let (SplitBy::Position, Some(part)) = (self.by, self.kept) else { return turns };
        let sampled = positions(record).filter(|position| turns.contains(position.turn));
        let kept = sampled.filter(|at| self.place(game, discs_of(&at.board)).is_in(part));
        kept.map(|position| position.turn).collect()
    }
}

/// Black's and White's.
pub fn discs_of(board: &Board) -> [u64; 2] {
    [Side::Black, Side::White].map(|side| board.discs(side).0)
}
