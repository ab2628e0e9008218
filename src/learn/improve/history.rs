//! What a loop is asked to do, and what its rounds achieved.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;

use crate::base::error::{Error, Message, Result, find_named};
use crate::base::files::{self, Flags};
use crate::data::store::ALL_MOVES_COST;
use crate::learn::stats::estimate::Estimate;
use crate::play::player::Searcher;
use crate::play::search::expert::Limit;

/// The turns at which each round's errors are measured.
pub const MEASURED_TURNS: [u8; 5] = [10, 20, 30, 40, 50];

/// The rung above a player may be many times slower than it is.
const MOST_RATING_GAMES: u32 = 200;

/// Round figures for one core: the time to fit to one game, and the most games that a fit takes.
const FIT_SECONDS_PER_GAME: f64 = 5e-4;
const MOST_GAMES_FITTED: f64 = 600_000.0;

/// The player whose model a loop trains.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Trainee {
    /// `model`, with pattern weights.
    #[default]
    Model,
    /// `expert`, with a network and the parameters of its selective search.
    Expert,
}

impl Trainee {
    fn name(self) -> &'static str {
        match self {
            Self::Model => "model",
            Self::Expert => "expert",
        }
    }
}

impl fmt::Display for Trainee {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Reads `model` or `expert`.
impl FromStr for Trainee {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        find_named(
            "player to train",
            name,
            [Self::Model, Self::Expert].into_iter().map(|player| (player.name(), player)),
        )
    }
}

/// All that decides a loop's models.
#[derive(Clone)]
pub struct LoopSettings {
    pub player: Trainee,
    pub seed: u64,
    /// In each round.
    pub games: u32,
    pub depth: u8,
    pub exact: u8,
    /// The number of latest rounds that a model is fitted to.
    pub window: u8,
    pub match_games: u32,
    /// The checksum of the model that the loop started from, if it had one.
    pub from: Option<String>,
}

impl LoopSettings {
    /// Each setting's flag and value, except the first model's.
    pub fn flags(&self) -> Flags {
        let mut flags = vec![
            ("--seed", self.seed.to_string()),
            ("--games", self.games.to_string()),
            ("--depth", self.depth.to_string()),
            ("--exact", self.exact.to_string()),
            ("--window", self.window.to_string()),
            ("--match-games", self.match_games.to_string()),
        ];
        if self.player != Trainee::default() {
            flags.push(("--player", self.player.to_string()));
        }
        flags
    }

    /// The settings that differ, as in "--seed 1, not 2", unless there are none.
    pub fn differences(&self, other: &Self) -> Option<Message> {
        let all_flags = |settings: &Self| {
            let mut flags = settings.flags();
            if let Some(checksum) = &settings.from {
                flags.push(("--from", format!("(content {checksum})")));
            }
            flags
        };
        files::differences(&all_flags(self), &all_flags(other))
    }

    /// Roughly how long one core takes over a round.
    pub fn seconds_per_round(&self) -> f64 {
        let games = f64::from(self.games);
        let match_games = f64::from(self.match_games);
        let one_side = match self.player {
            Trainee::Model => {
                (ALL_MOVES_COST * games + match_games)
                    * Searcher::new(None, self.depth, self.exact).seconds_per_game()
            }
            Trainee::Expert => {
                (games + match_games) * Limit::depth(self.depth, self.exact).seconds_per_game()
            }
        };
        let fitted = (f64::from(self.games) * f64::from(self.window)).min(MOST_GAMES_FITTED);
        2.0 * one_side + fitted * FIT_SECONDS_PER_GAME
    }

    /// The games from which a model is rated.
    pub fn rating_games(&self) -> u32 {
        self.match_games.min(MOST_RATING_GAMES)
    }

    /// The first of the rounds whose games are fitted in `round`.
    pub(super) fn window_start(&self, round: usize) -> usize {
        (round + 1).saturating_sub(self.window.into()).max(1)
    }
}

/// What one round's new model achieved.
#[derive(Clone)]
pub struct Round {
    /// Counted from 1.
    pub number: usize,
    /// In its match against the best model before it.
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
    /// Its lead over that model, in Elo.
    pub gain: Estimate,
    pub kept: bool,
    /// The best model's place on the ladder after this round. Version 1 of the state has none.
    pub rating: Option<Estimate>,
    /// Its error on the round's test games. A game's positions are not independent, so this mean
    /// over all turns has no interval.
    pub mae: Option<f64>,
    /// The same at each of [`MEASURED_TURNS`].
    pub mae_by_turn: [Option<Estimate>; MEASURED_TURNS.len()],
    pub seconds: f64,
}

#[derive(Clone)]
pub struct History {
    pub settings: LoopSettings,
    pub rounds: Vec<Round>,
}

impl History {
    /// Whether the model that plays a round has learnt anything.
    pub(super) fn is_trained_in(&self, round: usize) -> bool {
        self.settings.from.is_some() || self.rounds.iter().take(round - 1).any(|earlier| earlier.kept)
    }

    pub fn rows(&self) -> Vec<RoundRow> {
        self.rounds.iter().map(RoundRow::of).collect()
    }
}

/// What one round's new model achieved: a row of `rounds.csv`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RoundRow {
    /// The round, counted from 1.
    pub round: usize,
    /// The games that it won in its match against the best model before it.
    pub wins: u64,
    /// The games of that match that were drawn.
    pub draws: u64,
    /// The games that it lost.
    pub losses: u64,
    /// Whether it won the match, and so became the best model.
    pub kept: bool,
    /// Its lead in that match, in Elo.
    pub gain: f64,
    /// The half-width of the 95% interval of `gain`.
    pub gain_margin: f64,
    /// How long the round took, by the clock.
    pub seconds: f64,
    /// Its mean absolute error in discs on the round's test games, over all turns.
    pub mae: Option<f64>,
    /// That error at turn 10.
    pub mae_turn_10: Option<f64>,
    /// That error at turn 20.
    pub mae_turn_20: Option<f64>,
    /// That error at turn 30.
    pub mae_turn_30: Option<f64>,
    /// That error at turn 40.
    pub mae_turn_40: Option<f64>,
    /// That error at turn 50.
    pub mae_turn_50: Option<f64>,
    /// The Elo of the best model so far on the ladder of [`rate`](crate::operations::rate), at the loop's
    /// depth. A round from a state of version 1 has none.
    pub rating: Option<f64>,
    /// The half-width of the 95% interval of `rating`.
    pub rating_margin: Option<f64>,
}

impl RoundRow {
    fn of(round: &Round) -> Self {
        let [mae_turn_10, mae_turn_20, mae_turn_30, mae_turn_40, mae_turn_50] =
            round.mae_by_turn.map(|mae| mae.map(|mae| mae.value));
        Self {
            round: round.number,
            wins: round.wins,
            draws: round.draws,
            losses: round.losses,
            kept: round.kept,
            gain: round.gain.value,
            gain_margin: round.gain.margin.unwrap_or(0.0),
            seconds: round.seconds,
            mae: round.mae,
            mae_turn_10,
            mae_turn_20,
            mae_turn_30,
            mae_turn_40,
            mae_turn_50,
            rating: round.rating.map(|rating| rating.value),
            rating_margin: round.rating.and_then(|rating| rating.margin),
        }
    }
}
