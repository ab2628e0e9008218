//! A round of the `expert` player: its games, and the fit to them.

use std::iter;

use rayon::prelude::*;

use super::games::{Role, RoundGames, SearchedGame, SearchedPosition};
use super::history::LoopSettings;
use super::self_play::{Exploration, GamePlan, Intent};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::learn::fit::expert::{CutPlan, finish_model, fit_network};
use crate::play::eval::position::Discs;
use crate::play::model;
use crate::play::model::Model;
use crate::play::search::expert::{Expert, GameTable, Limit, Query};
use crate::play::solve::EndgameSolver;
use crate::rules::game::{Game, Rules, Side, Square, until_cancelled};
use crate::rules::othello::{Board, MAX_TURNS};

const ALL_TURNS: std::ops::Range<u8> = 0..MAX_TURNS as u8;

/// A training game draws one of these. A selective search spends little on blunders, so they stray
/// less than the games of `model`.
const EXPLORATIONS: [Exploration; 24] = {
    let mut all = [Exploration::Epsilon(0.02); _];
    let mut at = 12;
    while at < 20 {
        all[at] = Exploration::Epsilon(0.08);
        at += 1;
    }
    all[20] = Exploration::Epsilon(0.3);
    all[21] = Exploration::Epsilon(0.3);
    all[22] = Exploration::Greedy(Side::Black);
    all[23] = Exploration::Greedy(Side::White);
    all
};

/// ProbCut is measured where the game is still open, on the positions of some of the games.
const OPEN_WITHIN: i8 = 24;
const GAMES_PER_MEASURED_GAME: usize = 10;
const MOST_MEASURED_GAMES: usize = 2000;

pub struct ExpertRound<'a> {
    pub settings: &'a LoopSettings,
    pub seed: u64,
    /// The best model so far.
    pub champion: &'a Model,
    /// Whether that has learnt anything.
    pub is_trained: bool,
    pub control: &'a Control,
}

/// The move that a search chose, and its value for the mover.
struct Verdict {
    square: Square,
    discs: f64,
    exact: bool,
}

impl ExpertRound<'_> {
    pub fn play(&self) -> Result<RoundGames> {
        let expert = model::expert(Some(self.champion.clone()), Limit::depth(self.settings.depth, 0));
        let play_one = |game: u32| self.play_game(&expert, game.into()).inspect(|_| self.control.advance(1));
        (0..self.settings.games)
            .into_par_iter()
            .with_max_len(16)
            .map(play_one)
            .collect::<Result<_>>()
            .map(RoundGames)
    }

    fn play_game(&self, expert: &Expert, game: u64) -> Result<SearchedGame> {
        let mut plan = GamePlan::draw(&EXPLORATIONS, self.seed, game);
        let mut memory = GameTable::default();
        let mut board = Board::START;
        let mut moves = Vec::new();
        let mut positions = Vec::new();
        while !board.moves().is_empty() {
            let best = self.search(expert, &board, &mut memory)?;
            let square = match plan.intent(&board) {
                Intent::OneOf(moves) => plan.pick(moves),
                _ if !self.is_trained && !best.exact => plan.pick(board.moves()),
                Intent::Best => best.square,
                Intent::Glance => {
                    let glancing = expert.with_limit(Limit::depth(1, 0));
                    glancing.answer(Query::best_move(&board), &mut memory, self.control)?.best().square
                }
            };
            let strayed = self.is_trained && square != best.square;
            let black_value = f64::from(board.to_move().sign()) * best.discs;
            positions.push(SearchedPosition { black_value, bootstraps: !strayed && !best.exact });
            moves.push(square.index());
            board = board.play(square)?;
        }
        Ok(SearchedGame::new(moves, &positions, &board, self.is_trained))
    }

    /// Endings go to the solver, whose choice among equal moves does not depend on how it is tuned.
    fn search(&self, expert: &Expert, board: &Board, memory: &mut GameTable) -> Result<Verdict> {
        if board.empties().len() > self.settings.exact.max(self.settings.depth).into() {
            let result = expert.answer(Query::best_move(board), memory, self.control)?;
            return Ok(Verdict { square: result.best().square, discs: result.best().discs, exact: false });
        }
        until_cancelled(self.control, |stop| {
            let solved =
                EndgameSolver::local(|solver| solver.analyse(board, false, self.control.simd(), stop));
            Some(Verdict { square: solved.best?, discs: solved.score.proven()?.into(), exact: true })
        })
    }

    /// The champion's network, if it has one, goes on learning.
    pub fn fit(&self, latest: &RoundGames, earlier: &[RoundGames]) -> Result<Model> {
        let start = self.champion.expert_weights().map(|weights| &weights.network);
        let games = iter::once(latest).chain(earlier).flat_map(RoundGames::training_games).collect();
        let network =
            fit_network(start, games, |game| game.examples(ALL_TURNS, false), self.seed, self.control)?;

        let outcomes: Vec<_> = latest.outcomes(Role::Calibrating, ALL_TURNS).collect();
        let measured_games = (latest.0.len() / GAMES_PER_MEASURED_GAME).min(MOST_MEASURED_GAMES);
        let measured =
            latest.training_games().take(measured_games).flat_map(|game| game.examples(ALL_TURNS, false));
        let open = measured.filter(|example| example.black_score.abs() <= OPEN_WITHIN);
        let positions: Vec<Discs> = open.map(|example| Discs::of(&example.board)).collect();
        let plan = CutPlan { depth: self.settings.depth, exact: self.settings.exact };
        finish_model(network, &outcomes, &positions, plan, self.control)
    }
}
