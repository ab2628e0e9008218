//! All that a step changes: the boards, the opponent's replies, the rewards and the restarts.

use super::Settings;
use super::boards::{LaneBoards, WAIT};
use super::choosing::Streams;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::rules::game::{Game, Side};
use crate::rules::othello::Board;

/// Only the opponent can fail, and that leaves the games in the middle of a step.
#[derive(Clone)]
pub struct Games {
    pub boards: LaneBoards,
    /// The side that the opponent does not play.
    pub learners: Vec<Side>,
    pub reply_streams: Streams,
    /// Of the last step.
    pub black_rewards: Vec<i8>,
    pub terminated: Vec<bool>,
}

impl Games {
    pub fn start(
        boards: &[Board],
        reply_streams: Streams,
        settings: &Settings,
        control: &Control,
    ) -> Result<Self> {
        let learner = |(game, board): (usize, &Board)| settings.colour.side(game, board.to_move());
        let mut games = Self {
            boards: LaneBoards::new(boards, control.simd()),
            learners: boards.iter().enumerate().map(learner).collect(),
            reply_streams,
            black_rewards: vec![0; boards.len()],
            terminated: vec![false; boards.len()],
        };
        games.reach_learners_turn(settings, control)?;
        Ok(games)
    }

    /// The actions must be legal.
    pub fn step(&mut self, actions: &[u8], settings: &Settings, control: &Control) -> Result<()> {
        self.boards.play(actions, control.simd());
        self.reach_learners_turn(settings, control)
    }

    fn reach_learners_turn(&mut self, settings: &Settings, control: &Control) -> Result<()> {
        self.reply(settings, control)?;
        self.settle_finished(settings);
        // The opponent opens the new games in which it is Black.
        self.reply(settings, control)
    }

    /// Makes the opponent's action wherever it is to move. A pass is an action, so one is enough.
    fn reply(&mut self, settings: &Settings, control: &Control) -> Result<()> {
        let Some(opponent) = &settings.opponent else { return Ok(()) };
        let boards = &self.boards;
        let is_its_turn =
            |&game: &usize| !boards.is_over(game) && boards.to_move(game) != self.learners[game];
        let games: Vec<usize> = (0..boards.len()).filter(is_its_turn).collect();
        if games.is_empty() {
            return Ok(());
        }
        let chosen = self.reply_streams.choose(opponent, boards, games.iter().copied(), control)?;
        let mut actions = vec![WAIT; boards.len()];
        for game in games {
            actions[game] = chosen[game];
        }
        self.boards.play(&actions, control.simd());
        Ok(())
    }

    /// Pays for each game that has just ended, and restarts it if the settings say so.
    fn settle_finished(&mut self, settings: &Settings) {
        self.black_rewards.fill(0);
        if settings.auto_reset {
            self.terminated.fill(false);
        }
        for game in 0..self.boards.len() {
            if !self.boards.is_over(game) || self.terminated[game] {
                continue;
            }
            self.terminated[game] = true;
            self.black_rewards[game] = settings.reward.of(self.boards.board(game).black_lead());
            if settings.auto_reset {
                self.boards.restart(game);
            } else if settings.opponent.is_some() {
                self.boards.turn_to(game, self.learners[game]);
            }
        }
    }
}
