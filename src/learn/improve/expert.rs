//! The `expert` player in the loop: it values only the best move, and its network goes on learning.

use std::iter;

use super::agent::{Agent, Choice, Exploration, Lookahead, RoundStart};
use super::games::{Role, RoundGames};
use crate::base::error::Result;
use crate::learn::fit::expert::{CutPlan, finish_model, fit_network};
use crate::play::eval::position::Discs;
use crate::play::model::{self, Model};
use crate::play::player::{Player, RatedMove};
use crate::play::search::expert::{Expert, GameTable, Limit, Query};
use crate::play::solve::EndgameSolver;
use crate::rules::game::{Rules, Side, until_cancelled};
use crate::rules::othello::{Board, MAX_TURNS};

const ALL_TURNS: std::ops::Range<u8> = 0..MAX_TURNS as u8;

/// A selective search spends little on blunders, so its games stray less than those of `model`.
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

/// Games this deep are too dear to outnumber those that a given model has learnt from. At the usual
/// learning rates they would undo more than they add, so they are learnt at this share of those.
const REFINING_DEPTH: u8 = 6;
const REFINING_PACE: f32 = 0.2;

pub struct ExpertAgent<'a> {
    round: RoundStart<'a>,
    expert: Expert,
}

impl<'a> ExpertAgent<'a> {
    pub fn new(round: RoundStart<'a>) -> Self {
        Self { round, expert: model::expert(Some(round.best.clone()), Limit::depth(round.settings.depth, 0)) }
    }
}

impl Agent for ExpertAgent<'_> {
    fn explorations(&self) -> &'static [Exploration] {
        &EXPLORATIONS
    }

    fn values_best_only(&self) -> bool {
        true
    }

    /// Endings go to the solver, whose choice among equal moves does not depend on how it is tuned.
    fn value_moves(&self, board: &Board, table: &mut GameTable) -> Result<Vec<RatedMove>> {
        let RoundStart { settings, control, .. } = self.round;
        if board.empties().len() > settings.exact.max(settings.depth).into() {
            let result = self.expert.answer(Query::best_move(board), table, control)?;
            return Ok(vec![RatedMove {
                square: result.best().square,
                discs: result.best().discs,
                exact: false,
            }]);
        }
        until_cancelled(control, |stop| {
            let solved = EndgameSolver::local(|solver| solver.analyse(board, false, control.simd(), stop));
            Some(vec![RatedMove { square: solved.best?, discs: solved.score.proven()?.into(), exact: true }])
        })
    }

    fn choose(
        &self,
        board: &Board,
        lookahead: Lookahead,
        values: &[RatedMove],
        table: &mut GameTable,
    ) -> Result<Choice> {
        // With no knowledge all moves are equal, and the search would always take the first.
        if !self.round.is_trained && !values[0].exact {
            return Ok(Choice::AnyOf(board.moves()));
        }
        Ok(Choice::Move(match lookahead {
            Lookahead::Full => values[0].square,
            Lookahead::OnePly => {
                let shallow = self.expert.with_limit(Limit::depth(1, 0));
                shallow.answer(Query::best_move(board), table, self.round.control)?.best().square
            }
        }))
    }

    fn fit(&self, latest: &RoundGames, earlier: &[RoundGames]) -> Result<Model> {
        let RoundStart { settings, seed, best, control, .. } = self.round;
        let start = best.expert_weights().map(|weights| &weights.network);
        let games: Vec<_> = iter::once(latest).chain(earlier).flat_map(RoundGames::training_games).collect();
        let is_refining = settings.from.is_some() && settings.depth >= REFINING_DEPTH;
        let pace = if is_refining { REFINING_PACE } else { 1.0 };
        let network =
            fit_network(start, &games, |game, turns| game.examples(turns, false), pace, seed, control)?;

        let outcomes: Vec<_> = latest.outcomes(Role::Calibrating, ALL_TURNS).collect();
        let measured_games = (latest.0.len() / GAMES_PER_MEASURED_GAME).min(MOST_MEASURED_GAMES);
        let measured =
            latest.training_games().take(measured_games).flat_map(|game| game.examples(ALL_TURNS, false));
        let open = measured.filter(|example| example.black_score.abs() <= OPEN_WITHIN);
        let positions: Vec<Discs> = open.map(|example| Discs::of(&example.board)).collect();
        let plan = CutPlan { depth: settings.depth, exact: settings.exact };
        finish_model(network, &outcomes, &positions, plan, control)
    }

    fn player(&self, model: Model) -> Player {
        let settings = self.round.settings;
        Player::from_expert(model::expert(Some(model), Limit::depth(settings.depth, settings.exact)))
    }
}
