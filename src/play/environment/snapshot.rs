//! An environment as bytes.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::boards::LaneBoards;
use super::games::Games;
use super::{Environment, LearnerColour, MAX_GAMES, Reward, Settings};
use crate::base::error::{Error, Result, quoted};
use crate::base::files::{FileFormat, Stored, to_postcard};
use crate::base::simd::Simd;
use crate::play::player::Player;
use crate::rules::game::{Game, Side};
use crate::rules::othello::Board;

/// Frozen: the body of a version 1 snapshot.
#[derive(Serialize, Deserialize)]
struct SnapshotV1 {
    /// Its name, and the content hash of any file.
    opponent: Option<String>,
    colour: String,
    reward: String,
    auto_reset: bool,
    slots: Vec<SlotV1>,
}

/// Frozen.
#[derive(Serialize, Deserialize)]
struct SlotV1 {
    black: u64,
    white: u64,
    to_move: Side,
    learner: Side,
    black_reward: i8,
    terminated: bool,
    action_stream: u64,
    reply_stream: u64,
}

impl Stored for SnapshotV1 {
    const FORMAT: FileFormat = FileFormat { name: "selfplay environment", version: 1 };

    fn encode(&self) -> Vec<u8> {
        to_postcard(self)
    }

    fn decode(_version: u32, body: &[u8]) -> Option<Self> {
        let snapshot: Self = postcard::from_bytes(body).ok()?;
        let has_games = (1..=MAX_GAMES).contains(&snapshot.slots.len());
        let rewards_fit = snapshot.slots.iter().all(|slot| (-64..=64).contains(&slot.black_reward));
        (has_games && rewards_fit).then_some(snapshot)
    }
}

impl Environment {
    /// The settings, the games and the state of the random choices, in a versioned format that later
    /// releases read. Of the opponent it holds only the name, since a player may be a function.
    pub fn snapshot(&self) -> Vec<u8> {
        let Self { settings, games, action_streams } = self;
        let slot = |(game, board): (usize, Board)| SlotV1 {
            black: board.discs(Side::Black).0,
            white: board.discs(Side::White).0,
            to_move: board.to_move(),
            learner: games.learners[game],
            black_reward: games.black_rewards[game],
            terminated: games.terminated[game],
            action_stream: action_streams.state(game),
            reply_stream: games.reply_streams.state(game),
        };
        let snapshot = SnapshotV1 {
            opponent: settings.opponent.as_ref().map(Player::identity),
            colour: settings.colour.name().into(),
            reward: settings.reward.name().into(),
            auto_reset: settings.auto_reset,
            slots: self.boards().enumerate().map(slot).collect(),
        };
        snapshot.to_file_bytes()
    }

    /// An environment that goes on exactly as the one of the [`snapshot`](Self::snapshot) would.
    ///
    /// ```
    /// use selfplay::environment::{Environment, Settings};
    /// use selfplay::{Control, player::Player};
    ///
    /// let control = Control::default();
    /// let mut first = Environment::new(8, 0, Settings::default(), &control)?;
    /// let mut second = Environment::restore(&first.snapshot(), None)?;
    /// let random: Player = "random".parse()?;
    /// assert_eq!(first.act(&random, &control)?, second.act(&random, &control)?);
    /// # Ok::<(), selfplay::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Invalid`] if the bytes are damaged or from a later release, or if `opponent` is not
    /// the snapshot's.
    pub fn restore(snapshot: &[u8], opponent: Option<Player>) -> Result<Self> {
        let snapshot = SnapshotV1::from_file_bytes(snapshot, Path::new("the snapshot"))
            .map_err(|cause| Error::invalid(cause.to_string()))?;
        check_opponent(snapshot.opponent, opponent.as_ref().map(Player::identity))?;
        let settings = Settings {
            opponent,
            colour: snapshot.colour.parse::<LearnerColour>()?,
            reward: snapshot.reward.parse::<Reward>()?,
            auto_reset: snapshot.auto_reset,
        };
        let slots = || snapshot.slots.iter();
        let boards = slots().map(|slot| Board::new(slot.black, slot.white, slot.to_move));
        let games = Games {
            boards: LaneBoards::new(&boards.collect::<Result<Vec<_>>>()?, Simd::default()),
            learners: slots().map(|slot| slot.learner).collect(),
            reply_streams: slots().map(|slot| slot.reply_stream).collect(),
            black_rewards: slots().map(|slot| slot.black_reward).collect(),
            terminated: slots().map(|slot| slot.terminated).collect(),
        };
        Ok(Self { settings, games, action_streams: slots().map(|slot| slot.action_stream).collect() })
    }
}

fn check_opponent(stored: Option<String>, given: Option<String>) -> Result<()> {
    if stored == given {
        return Ok(());
    }
    let [stored, given] = [stored, given].map(|name| name.map_or("none".into(), |name| quoted(&name)));
    Err(Error::invalid(format!("the snapshot's opponent is {stored}, not {given}")))
}
