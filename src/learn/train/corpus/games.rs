//! The training games, whole.

use super::Corpus;
use crate::base::error::Result;
use crate::data::split::{PENALTY_SHARE, VALIDATION_SHARE};
use crate::learn::fit::network::TrainingGame;
use crate::learn::spec::kinds::FitMethod;
use crate::learn::spec::options::{Target, TrainingOptions};
use crate::learn::stats::clusters::{GROUPS, group_of};
use crate::learn::stats::conformal::CALIBRATION_ROWS;

/// The games that the networks and the playouts learn from, where the datasets are not at hand.
#[derive(Default)]
pub struct WholeGames {
    pub training: Vec<TrainingGame>,
    pub held_out: Vec<TrainingGame>,
}

impl WholeGames {
    /// `later` must be of the games that come next.
    pub fn merge(&mut self, later: Self, options: &TrainingOptions) {
        self.training.extend(later.training);
        self.training.truncate(most_training_games(options).unwrap_or(0));
        self.held_out.extend(later.held_out);
        self.held_out.truncate(CALIBRATION_ROWS);
    }
}

/// `None` if no model learns from whole games.
fn most_training_games(options: &TrainingOptions) -> Option<usize> {
    let networks = options.models.iter().filter(|model| matches!(model.kind.method(), FitMethod::Network));
    networks.map(|model| model.hyperparameters.games).max()
}

impl Corpus<'_> {
    /// Why some position of a training game cannot be replayed, lacks its label, or may not be trained on.
    pub fn lack_of_whole_games(&self) -> Option<&'static str> {
        if !self.runs.iter().all(|run| run.has_moves()) {
            Some("it learns from the players' moves, and this data has only boards")
        } else if !self.keeps_games_whole() {
            Some("it learns from whole games, which a split by position does not keep apart")
        } else if self.options.target != Target::LastScore {
            Some("it predicts how the players will finish, which is not the exact score")
        } else {
            None
        }
    }

    /// All that its models will ask for.
    pub fn whole_games(&self) -> Result<WholeGames> {
        let most = most_training_games(self.options).filter(|_| self.lack_of_whole_games().is_none());
        let Some(most) = most else { return Ok(WholeGames::default()) };
        let mut training = Vec::new();
        self.visit_training_games(most, &mut |game| training.push(game))?;
        Ok(WholeGames { training, held_out: self.held_out_games()? })
    }

    /// The first of those that are held out from the networks.
    pub fn held_out_games(&self) -> Result<Vec<TrainingGame>> {
        let mut games = self.carried.held_out.clone();
        self.visit_games(true, CALIBRATION_ROWS, &mut |game| games.push(game))?;
        Ok(games)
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

    /// Visits about `most` of those that are not held out, in order.
    pub fn visit_training_games(&self, most: usize, visit: &mut dyn FnMut(TrainingGame)) -> Result<()> {
        self.carried.training.iter().take(most).copied().for_each(&mut *visit);
        self.visit_games(false, most, visit)
    }

    /// The first of each dataset, in proportion to its size.
    fn visit_games(&self, held_out: bool, most: usize, visit: &mut dyn FnMut(TrainingGame)) -> Result<()> {
        let games: u64 = self.members.iter().map(|member| member.dataset.game_count()).sum();
        for member in &self.members {
            let dataset = member.dataset;
            let first_turn = self.options.first_turn(dataset.run());
            let share = dataset.game_count() as f64 / games as f64;
            let mut left = (most as f64 * share).ceil() as u64;
            for part in dataset.parts() {
                if left == 0 {
                    break;
                }
                dataset.visit_games(part, self.control, |game, record| {
                    let place = member.split.of_game(game);
                    let is_held_out =
                        self.is_kept_from_networks(place.chooses_penalty(), group_of(place.hash));
                    if left > 0 && place.test_fold != Some(self.fold) && is_held_out == held_out {
                        left -= 1;
                        visit(TrainingGame { record, first_turn, pairing: member.pairing(game) });
                    }
                })?;
            }
        }
        Ok(())
    }
}
