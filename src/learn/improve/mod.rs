//! The loop that makes a player stronger: play searched games, fit a model to them, and keep it if
//! it beats the old one.

mod games;
mod store;

use std::ops::Range;
use std::path::Path;
use std::time::Instant;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::games::{PlayedGame, Role};
use self::store::Store;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::files::Flags;
use crate::base::random::{Purpose, Stream, hash};
use crate::base::simd::Simd;
use crate::learn::measure::Sums;
use crate::learn::results::Estimate;
use crate::learn::{Example, fit_every_turn};
use crate::play::arena::Match;
use crate::play::eval::Model;
use crate::play::player::{Player, Searcher};
use crate::rules::othello::{Board, MAX_TURNS};

/// Enough that the games of a match seldom repeat, and few enough to leave most of them level.
const MATCH_OPENING_MOVES: u8 = 6;

/// The turns at which each round's errors are measured.
pub const MEASURED_TURNS: [u8; 5] = [10, 20, 30, 40, 50];

/// All that decides a loop's models.
#[derive(Clone, Serialize, Deserialize)]
pub struct Settings {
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

impl Settings {
    pub fn flags(&self) -> Flags {
        let mut flags = vec![
            ("--seed", self.seed.to_string()),
            ("--games", self.games.to_string()),
            ("--depth", self.depth.to_string()),
            ("--exact", self.exact.to_string()),
            ("--window", self.window.to_string()),
            ("--match-games", self.match_games.to_string()),
        ];
        flags.extend(self.from.as_ref().map(|hash| ("--from", format!("(content {hash})"))));
        flags
    }
}

/// What one round's new model achieved.
#[derive(Clone, Serialize, Deserialize)]
pub struct Round {
    /// Counted from 1.
    pub round: usize,
    /// Its wins, draws and losses against the best model before it.
    pub results: [u64; 3],
    /// Its lead over that model, in Elo.
    pub gain: Estimate,
    pub kept: bool,
    /// The sum of the kept models' gains so far.
    pub elo: f64,
    /// Its error on the round's test games: over all turns, and at [`MEASURED_TURNS`].
    pub mae: Option<Estimate>,
    pub mae_by_turn: [Option<Estimate>; MEASURED_TURNS.len()],
    pub seconds: f64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct History {
    pub settings: Settings,
    pub rounds: Vec<Round>,
}

pub struct Loop<'a> {
    store: Store,
    simd: Simd,
    control: &'a Control,
}

impl<'a> Loop<'a> {
    /// Takes up the loop that writes the model `out`, or starts one.
    pub fn open(
        out: &Path,
        settings: &Settings,
        from: Option<Model>,
        force: bool,
        simd: Simd,
        control: &'a Control,
    ) -> Result<Self> {
        let store = Store::open(out, settings, &from.unwrap_or_else(Model::untrained), force)?;
        if !store.history().rounds.is_empty() {
            store.write_model()?;
        }
        Ok(Self { store, simd, control })
    }

    pub fn history(&self) -> &History {
        self.store.history()
    }

    pub fn play_round(&mut self) -> Result<()> {
        let (started, History { settings, rounds }) = (Instant::now(), self.history());
        let number = rounds.len() + 1;
        let seed = hash(Purpose::Round, settings.seed, number as u64);
        let searcher = |model: &Model| Searcher::new(Some(model.clone()), settings.depth, settings.exact);
        let best = searcher(&self.store.best()?);
        let trained = settings.from.is_some() || rounds.iter().any(|round| round.kept);

        let older = ((number + 1).saturating_sub(settings.window.into()).max(1)..number).rev();
        let older: Vec<Vec<PlayedGame>> =
            older.map(|round| self.store.games(round)).collect::<Result<_>>()?;
        self.control.start(&format!("Round {number}"), settings.games.into());
        let play = |index: usize| {
            let game = PlayedGame::play(
                &best,
                Role::of(index),
                trained,
                Stream::new(Purpose::Game, seed, index as u64),
                self.simd,
            );
            self.control.advance(1);
            game
        };
        let games: Vec<PlayedGame> =
            (0..settings.games as usize).into_par_iter().with_max_len(16).map(play).collect();

        let training = |turns: Range<u8>| {
            let recent = [&games].into_iter().chain(&older).flat_map(|games| (0..).map(Role::of).zip(games));
            recent
                .filter(|(role, _)| *role != Role::Testing)
                .flat_map(move |(role, game)| game.examples(role, turns.clone()))
        };
        let outcomes = |wanted: Role, turns: Range<u8>| {
            let chosen = (0..).map(Role::of).zip(&games).filter(|(role, _)| *role == wanted);
            chosen.flat_map(|(_, game)| game.outcomes(turns.clone())).collect::<Vec<_>>()
        };
        let model =
            fit_every_turn(training, |turns| outcomes(Role::Calibrating, turns), self.simd, self.control)?;

        self.control.start("Match", settings.match_games.into());
        let terms =
            Match { seed, opening_moves: MATCH_OPENING_MOVES, ..Match::new(settings.match_games.into()) };
        let [new, old] = [searcher(&model), best].map(Player::from_searcher);
        let tally = terms.play_from(Board::START, [&new, &old], self.control)?.tally;
        let (kept, (gain, margin)) = (tally.wins > tally.losses, tally.bounded_elo());

        let error = |example: &Example| {
            (model.predict(&example.board).black_score - f64::from(example.black_score)).abs()
        };
        let mae = |turns| outcomes(Role::Testing, turns).iter().map(error).collect::<Sums>();
        let round = Round {
            round: number,
            results: [tally.wins, tally.draws, tally.losses],
            gain: Estimate { value: gain, margin: Some(margin) },
            kept,
            elo: rounds.last().map_or(0.0, |last| last.elo) + if kept { gain } else { 0.0 },
            // The positions of one game are not independent, so this mean has no interval.
            mae: mae(0..MAX_TURNS as u8).mean().map(Estimate::exact),
            mae_by_turn: MEASURED_TURNS.map(|turn| mae(turn..turn + 1).estimate()),
            seconds: started.elapsed().as_secs_f64(),
        };
        self.store.add_round(round, &games, kept.then_some(&model))
    }
}
