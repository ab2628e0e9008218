//! What a game is known by, in any dataset and under any symmetry.
//!
//! Splits and reports depend on every bit of these hashes, so they must never change.

use rayon::prelude::*;
use twox_hash::XxHash3_64;

use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::random::mix;
use crate::data::record::positions::positions;
use crate::data::record::{GameRecord, Sample, TurnSet};
use crate::data::store::{Dataset, Part, Sampling};
use crate::rules::game::{Side, symmetry};

/// Bounds the memory of reading on a large machine.
const MOST_READERS: usize = 8;

/// What tells one game from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Identity {
    Moves,
    /// Its positions at these turns and its final score, which is all that a table of samples has.
    Samples(TurnSet),
}

/// A game of a dataset, and the hash that it shares with its copies.
#[derive(Clone, Copy)]
pub struct GameKey {
    pub game: u64,
    pub key: u64,
}

/// A hash of a position's discs that no symmetry changes.
#[inline]
pub fn position_key(black: u64, white: u64) -> u64 {
    let canonical = symmetry::canonical(black, white);
    mix(mix(canonical as u64) ^ (canonical >> 64) as u64)
}

impl Identity {
    /// The fullest that a dataset's games have. `None` for a table whose games lack some of their
    /// samples, as when its rows were shuffled.
    pub fn of(dataset: &Dataset, control: &Control) -> Result<Option<Self>> {
        if dataset.run().has_moves() {
            return Ok(Some(Self::Moves));
        }
        let sampling = Sampling { every: dataset.run().every(), exact: false };
        let mut of_games = Vec::new();
        for part in dataset.parts() {
            dataset.visit_samples(part, sampling, control, |samples| {
                let turns = |game: &[Sample]| game.iter().map(|sample| sample.turn).collect::<TurnSet>();
                of_games.extend(by_game(samples).map(turns));
            })?;
        }
        let all: TurnSet = of_games.iter().flat_map(|turns| turns.iter()).collect();
        // A game that ends early lacks only the last turns.
        let is_whole = |turns: &TurnSet| turns.iter().zip(all.iter()).all(|(own, next)| own == next);
        Ok(of_games.iter().all(is_whole).then_some(Self::Samples(all)))
    }

    /// The fullest that follows from both, unless they share no turn.
    pub fn shared_with(self, other: Self) -> Option<Self> {
        match (self, other) {
            (Self::Moves, either) | (either, Self::Moves) => Some(either),
            (Self::Samples(ours), Self::Samples(theirs)) => {
                let shared: TurnSet = ours.iter().filter(|&turn| theirs.contains(turn)).collect();
                (shared != TurnSet::default()).then_some(Self::Samples(shared))
            }
        }
    }

    pub fn follows_from(self, fuller: Self) -> bool {
        self.shared_with(fuller) == Some(self)
    }

    /// `None` if the game is over before the first turn that would tell it.
    #[inline]
    pub fn key_of(self, record: &GameRecord) -> Option<u64> {
        let Self::Samples(turns) = self else { return Some(XxHash3_64::oneshot(&record.moves_from_f5())) };
        let boards = positions(record).filter(|position| turns.contains(position.turn)).map(|at| at.board);
        let keys = boards.map(|board| position_key(board.discs(Side::Black).0, board.discs(Side::White).0));
        key_of_positions(keys, record.last_score())
    }

    /// Visits the games that have a key, in order. It must follow from the dataset's own identity.
    pub fn visit_keys(
        self,
        dataset: &Dataset,
        control: &Control,
        visit: &mut dyn FnMut(GameKey),
    ) -> Result<()> {
        control.start("Identifying games", dataset.game_count());
        for wave in dataset.parts().chunks(rayon::current_num_threads().min(MOST_READERS)) {
            let read: Vec<_> =
                wave.par_iter().map(|part| self.keys_of_part(dataset, part, control)).collect();
            for keys in read {
                keys?.into_iter().for_each(&mut *visit);
            }
        }
        Ok(())
    }

    fn keys_of_part(self, dataset: &Dataset, part: &Part, control: &Control) -> Result<Vec<GameKey>> {
        let mut keys = Vec::new();
        let mut add = |game, key: Option<u64>| keys.extend(key.map(|key| GameKey { game, key }));
        if let Self::Samples(turns) = self {
            let sampling = Sampling { every: turns.stride(), exact: false };
            dataset.visit_samples(part, sampling, control, |samples| {
                for game in by_game(samples) {
                    let wanted = game.iter().filter(|sample| turns.contains(sample.turn));
                    let keys = wanted.map(|sample| position_key(sample.black_board, sample.white_board));
                    add(game[0].game, key_of_positions(keys, game[0].last_score));
                }
            })?;
        } else {
            dataset.visit_games(part, control, |game, record| add(game, self.key_of(&record)))?;
        }
        control.advance(part.games.rows);
        Ok(keys)
    }
}

fn by_game(samples: &[Sample]) -> impl Iterator<Item = &[Sample]> {
    samples.chunk_by(|a, b| a.game == b.game)
}

fn key_of_positions(keys: impl Iterator<Item = u64>, last_score: i8) -> Option<u64> {
    let of_positions = keys.reduce(|earlier, key| mix(earlier) ^ key)?;
    Some(mix(mix(of_positions) ^ u64::from(last_score.cast_unsigned())))
}
