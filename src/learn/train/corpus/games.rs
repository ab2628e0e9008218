//! The training games, whole.

use super::Corpus;
use crate::base::error::Result;
use crate::learn::fit::network::TrainingGame;
use crate::learn::spec::options::Target;

impl Corpus<'_> {
    /// Whether every position of a training game can be replayed, has its label, and may be trained on.
    pub fn has_whole_games(&self) -> bool {
        let has_moves = !self.members.is_empty() && self.runs.iter().all(|run| run.has_moves());
        has_moves && self.keeps_games_whole() && self.options.target == Target::LastScore
    }

    /// Visits about `most` of them, in order: the first of each dataset, in proportion to its size.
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
                    if left > 0 && member.split.of_game(game).test_fold != Some(self.fold) {
                        left -= 1;
                        visit(TrainingGame { record, first_turn, pairing: member.pairing(game) });
                    }
                })?;
            }
        }
        Ok(())
    }
}
