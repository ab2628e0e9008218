//! A player's actions in a batch of games.

use super::boards::{self, LaneBoards};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::random::{Purpose, Stream};
use crate::base::simd::WIDEST;
use crate::play::player::{Decision, Player};
use crate::rules::game::Squares;

/// The state of a random stream for each game, so that no game depends on the others.
#[derive(Clone)]
pub struct Streams(Vec<u64>);

impl Streams {
    pub fn new(purpose: Purpose, seed: u64, games: usize) -> Self {
        (0..games as u64).map(|game| Stream::new(purpose, seed, game).0).collect()
    }

    pub fn state(&self, game: usize) -> u64 {
        self.0[game]
    }

    /// The player's action in each of `games`. The other games' actions are arbitrary, and their
    /// streams stay as they are. After an error, so do all the streams.
    pub fn choose(
        &mut self,
        player: &Player,
        boards: &LaneBoards,
        games: impl Iterator<Item = usize> + Clone,
        control: &Control,
    ) -> Result<Vec<u8>> {
        let mut drawn = self.0.clone();
        let mut actions = if player.is_random() {
            boards::pick(&boards.moves, &mut drawn, control.simd())
        } else {
            let candidates = candidates(player, boards, games.clone(), &mut drawn, control)?;
            boards::pick(&candidates, &mut drawn, control.simd())
        };
        for game in games {
            self.0[game] = drawn[game];
        }
        actions.truncate(boards.len());
        Ok(actions)
    }
}

/// It fills up the last vector.
impl FromIterator<u64> for Streams {
    fn from_iter<I: IntoIterator<Item = u64>>(states: I) -> Self {
        let mut states: Vec<u64> = states.into_iter().collect();
        states.resize(states.len().next_multiple_of(WIDEST), 0);
        Self(states)
    }
}

/// Each board's legal moves, narrowed in `games` to those that the player would pick among.
fn candidates(
    player: &Player,
    boards: &LaneBoards,
    games: impl Iterator<Item = usize>,
    streams: &mut [u64],
    control: &Control,
) -> Result<Vec<u64>> {
    let mut decisions = Vec::with_capacity(boards.len());
    for game in games {
        let mut stream = Stream(streams[game]);
        if !player.explores(&mut stream) {
            decisions.push(Decision { game, board: boards.board(game), moves: Squares(boards.moves[game]) });
        }
        streams[game] = stream.0;
    }
    let mut candidates = boards.moves.clone();
    for (decision, best) in decisions.iter().zip(player.candidates_of_all(&decisions, control)?) {
        candidates[decision.game] = best.0;
    }
    Ok(candidates)
}
