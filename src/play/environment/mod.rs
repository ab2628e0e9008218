//! A batch of Othello games for reinforcement learning, and a board as a network sees it.

mod boards;
mod choosing;
mod games;
mod settings;
mod snapshot;
#[cfg(test)]
mod tests;

use std::fmt;

use choosing::Streams;
use games::Games;
pub use settings::{LearnerColour, Reward, Settings};

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::random::Purpose;
use crate::play::player::Player;
use crate::rules::game::Side;
use crate::rules::othello::Board;
pub use crate::rules::othello::actions::{
    ActionMask, Child, Observation, PASS, after_action, children, legal_action_mask, observation,
};
use crate::rules::othello::actions::{is_legal, mask_of, observation_of, refusal};

/// With their observations and masks, this many games take over a gigabyte.
const MAX_GAMES: usize = 1 << 22;

/// A fixed number of slots, each with a game, that take an action each at every step.
///
/// An action is a square's index, or [`PASS`]. A forced pass is a step of its own. A slot's games
/// depend on the seed, its index and the calls made, and never on the number of slots, the threads
/// or the instruction set. A call that fails or is cancelled changes nothing.
///
/// ```
/// use selfplay::environment::{Environment, Settings};
/// use selfplay::{Control, player::Player};
///
/// let control = Control::default();
/// let mut settings = Settings::default();
/// settings.opponent = Some("random".parse()?);
/// let mut environment = Environment::new(256, 0, settings, &control)?;
///
/// let learner: Player = "table".parse()?;
/// let mut black_total = 0.0;
/// for _ in 0..100 {
///     let actions = environment.act(&learner, &control)?;
///     environment.step(&actions, &control)?;
///     black_total += environment.rewards().map(|[black, _]| black).sum::<f32>();
/// }
/// assert!(black_total > 100.0);
/// # Ok::<(), selfplay::Error>(())
/// ```
#[derive(Clone)]
pub struct Environment {
    settings: Settings,
    games: Games,
    /// Apart from the opponent's, so that asking for a player's actions never changes its replies.
    action_streams: Streams,
}

impl Environment {
    /// From 1 to 4,194,304 games at the standard start. `seed` decides the players' choices among
    /// equal moves.
    ///
    /// # Errors
    /// [`Error::Invalid`] for a number of games out of range, or an opponent who cannot play from a
    /// lone board. Otherwise as [`act`](Self::act), if the opponent moves first.
    pub fn new(games: usize, seed: u64, settings: Settings, control: &Control) -> Result<Self> {
        if !(1..=MAX_GAMES).contains(&games) {
            return Err(Error::invalid(format!(
                "an environment has from 1 to {MAX_GAMES} games, not {games}"
            )));
        }
        match &settings.opponent {
            Some(opponent) if settings.auto_reset => opponent.check_alone(&Board::START)?,
            // It may be given only endgames, which `perfect` can play.
            Some(opponent) => opponent.check_alone(&Board::from_discs(u64::MAX, 0, Side::Black))?,
            None if settings.colour == LearnerColour::Mover => {}
            None => return Err(Error::Invalid("the learner has a colour only against an opponent".into())),
        }
        let reply_streams = Streams::new(Purpose::Reply, seed, games);
        let action_streams = Streams::new(Purpose::Action, seed, games);
        let games = Games::start(&vec![Board::START; games], reply_streams, &settings, control)?;
        Ok(Self { settings, games, action_streams })
    }

    /// Starts a game from each board. One that is finished is paid for at once, as if a step had
    /// ended it. With no `seed`, the random choices go on from where they were.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless there is a board for each slot. Otherwise as [`act`](Self::act), if
    /// the opponent moves first.
    pub fn reset(&mut self, boards: &[Board], seed: Option<u64>, control: &Control) -> Result<()> {
        self.check_count("a board", boards.len())?;
        let seeded = |purpose| seed.map(|seed| Streams::new(purpose, seed, boards.len()));
        let reply_streams = seeded(Purpose::Reply).unwrap_or_else(|| self.games.reply_streams.clone());
        self.games = Games::start(boards, reply_streams, &self.settings, control)?;
        if let Some(streams) = seeded(Purpose::Action) {
            self.action_streams = streams;
        }
        Ok(())
    }

    /// Makes an action in each game, and then the opponent's. Without `auto_reset`, a finished game
    /// takes only [`PASS`], and stays as it is with no further reward.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless there is a legal action for each game; it names the first game with
    /// none. Otherwise as [`act`](Self::act), for the opponent.
    pub fn step(&mut self, actions: &[u8], control: &Control) -> Result<()> {
        self.check_count("an action", actions.len())?;
        let boards = &self.games.boards;
        let mut pairs = boards.moves.iter().zip(actions);
        if let Some(game) = pairs.position(|(&moves, &action)| !is_legal(moves, action)) {
            return Err(Error::invalid(format!(
                "game {game}: {}",
                refusal(&boards.board(game), actions[game])
            )));
        }
        if self.settings.opponent.is_none() {
            return self.games.step(actions, &self.settings, control);
        }
        let mut stepped = self.games.clone();
        stepped.step(actions, &self.settings, control)?;
        self.games = stepped;
        Ok(())
    }

    /// The action that `player` takes on each board. The boards stay as they are. A
    /// [policy](Player::from_policy) is called once, with all of them.
    ///
    /// # Errors
    /// [`Error::Invalid`] for a player who cannot play from these boards or would take years, or a
    /// policy's illegal action. A policy's own error, unchanged. [`Error::Cancelled`] if `control` is
    /// cancelled.
    pub fn act(&mut self, player: &Player, control: &Control) -> Result<Vec<u8>> {
        self.action_streams.choose(player, &self.games.boards, self.slots(), control)
    }

    /// Whether `player` chooses in all the games within a few milliseconds, on the caller's thread.
    /// Any other but a policy uses rayon's threads.
    pub fn is_quick(&self, player: &Player) -> bool {
        player.is_quick(self.games())
    }

    /// The number of games.
    #[inline]
    pub fn games(&self) -> usize {
        self.games.boards.len()
    }

    /// The settings that it was made with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Each game's board.
    pub fn boards(&self) -> impl ExactSizeIterator<Item = Board> {
        self.slots().map(|game| self.games.boards.board(game))
    }

    /// Each game's side to move.
    pub fn to_move(&self) -> impl ExactSizeIterator<Item = Side> {
        self.slots().map(|game| self.games.boards.to_move(game))
    }

    /// Each game's [`observation`].
    pub fn observations(&self) -> impl ExactSizeIterator<Item = Observation> {
        let boards = &self.games.boards;
        let discs = boards.mover[..self.games()].iter().zip(&boards.waiter);
        discs.map(|(&mover, &waiter)| observation_of(mover, waiter))
    }

    /// Each game's [`legal_action_mask`].
    pub fn legal_action_masks(&self) -> impl ExactSizeIterator<Item = ActionMask> {
        self.games.boards.moves[..self.games()].iter().map(|&moves| mask_of(moves))
    }

    /// What the last step paid in each slot: Black's reward, and then White's.
    pub fn rewards(&self) -> impl ExactSizeIterator<Item = [f32; 2]> {
        self.games.black_rewards.iter().map(|&reward| [reward.into(), (-reward).into()])
    }

    /// Whether each slot's game has ended. With `auto_reset` it did so in the last step, and the slot
    /// already shows the next game.
    pub fn terminated(&self) -> &[bool] {
        &self.games.terminated
    }

    fn slots(&self) -> std::ops::Range<usize> {
        0..self.games()
    }

    fn check_count(&self, item: &str, given: usize) -> Result<()> {
        let games = self.games();
        if given == games {
            return Ok(());
        }
        Err(Error::invalid(format!("expected {item} for each of {games} games, and got {given}")))
    }
}

impl fmt::Debug for Environment {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Environment")
            .field("games", &self.games())
            .field("settings", &self.settings)
            .finish_non_exhaustive()
    }
}
