//! The training games, whole.

use super::Corpus;
use crate::base::error::Result;
use crate::data::split::{PENALTY_SHARE, VALIDATION_SHARE};
use crate::learn::fit::network::TrainingGame;
use crate::learn::spec::options::Target;
use crate::learn::stats::clusters::{GROUPS, group_of};
use crate::learn::stats::conformal::CALIBRATION_ROWS;

impl Corpus<'_> {
    /// Whether every position of a training game can be replayed, has its label, and may be trained on.
    pub fn has_whole_games(&self) -> bool {
        let has_moves = !self.members.is_empty() && self.runs.iter().all(|run| run.has_moves());
        has_moves && self.keeps_games_whole() && self.options.target == Target::LastScore
    }

    /// Whether a training game is held out from the networks, to calibrate them.
    pub fn is_kept_from_networks(&self, is_validation: bool, group: u16) -> bool {
        is_validation && group < self.held_out_groups
    }

    /// The groups whose validation games are a tenth of the training games, or else rows enough in the pool.
    pub(super) fn groups_to_hold_out(&self) -> u16 {
        let turns_in_a_range = self.turns.iter().map(|range| range.sampled(self.options.every).count());
        let pooled_games = self.games.min((self.pool_cap() / turns_in_a_range.fold(1, usize::max)) as u64);
        let training_games = pooled_games as f64 * (1.0 - self.options.split.test_share());
        let share = VALIDATION_SHARE.min(CALIBRATION_ROWS as f64 / training_games);
        (GROUPS as f64 * share / PENALTY_SHARE).ceil() as u16
    }

    /// Visits about `most` of those that are not held out, in order: the first of each dataset, in proportion to its size.
    pub fn visit_training_games(&self, most: usize, visit: &mut dyn FnMut(TrainingGame)) -> Result<()> {
        for member in &self.members {
            let dataset = member.dataset;
            let first_turn = self.options.first_turn(dataset.run());
            let share = dataset.game_count() as f64 / self.games as f64;
            let mut left = (most as f64 * share).ceil() as u64;
            for part in dataset.parts() {
                if left == 0 {
                    break;
                }
                dataset.visit_games(part, self.control, |game, record| {
                    let place = member.split.of_game(game);
                    let is_held_out =
                        self.is_kept_from_networks(place.chooses_penalty(), group_of(place.hash));
                    if left > 0 && place.test_fold != Some(self.fold) && !is_held_out {
                        left -= 1;
                        visit(TrainingGame { record, first_turn, pairing: member.pairing(game) });
                    }
                })?;
            }
        }
        Ok(())
    }
}
