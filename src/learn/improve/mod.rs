//! The loop that makes a player stronger: play searched games, fit a model to them, and keep it if
//! it beats the old one.

mod agent;
mod expert;
mod games;
mod history;
mod model;
mod self_play;
mod state;
mod store;
mod stored;

use std::path::Path;
use std::time::Instant;

use rayon::prelude::*;

use self::agent::{Agent, RoundStart};
use self::expert::ExpertAgent;
use self::games::{Role, RoundGames};
pub use self::history::{History, LoopSettings, MEASURED_TURNS, Round, RoundRow, Trainee};
use self::model::ModelAgent;
use self::self_play::{OPENING_MOVES, play_game};
use self::store::LoopStore;
pub use self::stored::HistoryV2;
#[cfg(any(test, fuzzing))]
pub use self::{state::LoopState, stored::RoundGamesV1};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::files::{self, Flags};
use crate::base::random::{Purpose, hash};
use crate::data::store::{LABELLED_PART_GAMES, Labelling, LoopRound, Provenance, RoundOutput, Run};
use crate::learn::fit::every_turn::LabelledBoard;
use crate::learn::stats::estimate::Estimate;
use crate::learn::stats::sums::Sums;
use crate::play::arena::{Match, ladder};
use crate::play::model::Model;
use crate::play::player::Player;
use crate::rules::othello::{Board, MAX_TURNS};

/// The interval of the samples in a round's dataset, which is `generate`'s own default.
const SAMPLED_EVERY: u8 = 10;

pub struct Improver<'a> {
    store: LoopStore,
    /// The loop's `--from` and `--out`.
    path_flags: Flags,
    control: &'a Control,
}

impl<'a> Improver<'a> {
    /// Takes up the loop that writes the model `out`, or starts one from `first`, which was read
    /// from the file `from` if there is one.
    pub fn open(
        out: &Path,
        settings: &LoopSettings,
        first: &Model,
        from: Option<&Path>,
        force: bool,
        control: &'a Control,
    ) -> Result<Self> {
        let from = from.map(|from| ("--from", files::argument(from)));
        let path_flags = from.into_iter().chain([("--out", files::argument(out))]).collect();
        Ok(Self { store: LoopStore::open(out, settings, first, force)?, path_flags, control })
    }

    pub fn history(&self) -> &History {
        self.store.history()
    }

    /// Plays one more round, and saves it. A round that is cancelled leaves only its finished games.
    pub fn play_round(&mut self) -> Result<Round> {
        let started = Instant::now();
        let History { settings, rounds } = self.history();
        let number = rounds.len() + 1;
        let seed = hash(Purpose::Round, settings.seed, number as u64);
        let best = self.store.best()?;
        let is_trained = self.history().is_trained_in(number);
        let start = RoundStart { settings, seed, best: &best, is_trained, control: self.control };
        let agent: &dyn Agent = match settings.player {
            Trainee::Model => &ModelAgent::new(start),
            Trainee::Expert => &ExpertAgent::new(start),
        };

        let earlier_games = self.store.games_in_window(self.control)?;
        self.play_games(number, seed, agent)?;
        let games = self.store.games_of(number, self.control)?;
        let model = agent.fit(&games, &earlier_games)?;

        self.control.start("Match", settings.match_games.into());
        let opening_moves = Some(ladder::OPENING_MOVES);
        let terms = Match { seed, opening_moves, ..Match::new(settings.match_games.into()) };
        let new_player = agent.player(model.clone());
        let old_player = agent.player(best.clone());
        let tally = terms.play_from(Board::START, [&new_player, &old_player], self.control)?.tally;
        let gain = tally.finite_elo();
        let kept = tally.wins > tally.losses;

        let rating = match rounds.last().and_then(|round| round.rating) {
            Some(unchanged) if !kept => unchanged,
            _ => self.rate(if kept { &new_player } else { &old_player }, seed)?,
        };

        let errors = self.test_errors(&model, &games)?;
        let round = Round {
            number,
            wins: tally.wins,
            draws: tally.draws,
            losses: tally.losses,
            gain: Estimate { value: gain.value, margin: Some(gain.margin) },
            kept,
            rating: Some(rating),
            mae: errors.overall.mean(),
            mae_by_turn: MEASURED_TURNS.map(|turn| errors.by_turn[usize::from(turn)].estimate()),
            seconds: started.elapsed().as_secs_f64(),
        };
        self.store.add_round(round.clone(), &model)?;
        Ok(round)
    }

    /// Writes a round's dataset, keeping the parts that an interrupted go at it left.
    fn play_games(&self, round: usize, seed: u64, agent: &dyn Agent) -> Result<()> {
        let settings = &self.history().settings;
        let name = format!("{}:depth={}:exact={}", settings.player, settings.depth, settings.exact);
        let player = Player::known_by_checksum(&name, self.store.best_checksum())?;
        let flags =
            [settings.flags(), vec![("--rounds", round.to_string())], self.path_flags.clone()].concat();
        let source = Provenance::Round(LoopRound {
            seed,
            every: SAMPLED_EVERY,
            content_hash: files::checksum(format!("{seed} {}", player.identity()).as_bytes()),
            opening_moves: *OPENING_MOVES.end(),
            arguments: flags.into_iter().flat_map(|(flag, value)| [flag.to_owned(), value]).collect(),
        });
        let output = RoundOutput {
            run: &Run { games: settings.games.into(), part_games: LABELLED_PART_GAMES, shard: None, source },
            labelling: &Labelling { player, every: 1, best_only: agent.values_best_only() },
            player: &format!("round-{round}"),
            out: &self.store.dataset_of(round),
            stage: &format!("Round {round}"),
        };
        output.play(self.control, |game| play_game(agent, seed, game, self.control))
    }

    fn rate(&self, player: &Player, seed: u64) -> Result<Estimate> {
        let games = self.history().settings.rating_games().into();
        let rating = ladder::place(player, Some(games), seed, self.control)?.rating;
        Ok(Estimate { value: rating.elo, margin: Some((rating.high - rating.low) / 2.0) })
    }

    fn test_errors(&self, model: &Model, games: &RoundGames) -> Result<TestErrors> {
        let mut errors = TestErrors { overall: Sums::default(), by_turn: [Sums::default(); MAX_TURNS] };
        let examples: Vec<_> = games.outcomes(Role::Testing, 0..MAX_TURNS as u8).collect();
        let error = |example: &LabelledBoard| {
            self.control.stop_if_cancelled()?;
            Ok((model.predict(&example.board).black_score - f64::from(example.black_score)).abs())
        };
        let absolute_errors: Vec<f64> = examples.par_iter().map(error).collect::<Result<_>>()?;
        for (example, error) in examples.iter().zip(absolute_errors) {
            errors.overall.add(error);
            errors.by_turn[usize::from(example.board.turn())].add(error);
        }
        Ok(errors)
    }
}

/// A model's absolute errors on a round's test games.
struct TestErrors {
    overall: Sums,
    by_turn: [Sums; MAX_TURNS],
}
