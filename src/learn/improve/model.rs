//! The `model` player in the loop: it values every move, and its pattern weights are fitted afresh.

use std::iter;
use std::ops::Range;

use super::agent::{Agent, Choice, Exploration, Lookahead, RoundStart};
use super::games::{Role, RoundGames};
use crate::base::error::Result;
use crate::learn::fit::every_turn::fit_all_phases;
use crate::play::model::Model;
use crate::play::player::{Player, RatedMove, Searcher};
use crate::play::search::expert::GameTable;
use crate::rules::game::{Side, until_cancelled};
use crate::rules::othello::Board;

const EXPLORATIONS: [Exploration; 8] = [
    Exploration::Epsilon(0.02),
    Exploration::Epsilon(0.02),
    Exploration::Epsilon(0.05),
    Exploration::Epsilon(0.05),
    Exploration::Epsilon(0.1),
    Exploration::Epsilon(0.3),
    Exploration::Greedy(Side::Black),
    Exploration::Greedy(Side::White),
];

pub struct ModelAgent<'a> {
    round: RoundStart<'a>,
    searcher: Searcher,
}

impl<'a> ModelAgent<'a> {
    pub fn new(round: RoundStart<'a>) -> Self {
        let searcher = Searcher::new(Some(round.best.clone()), round.settings.depth, round.settings.exact);
        Self { round, searcher }
    }
}

impl Agent for ModelAgent<'_> {
    fn explorations(&self) -> &'static [Exploration] {
        &EXPLORATIONS
    }

    fn values_best_only(&self) -> bool {
        false
    }

    fn value_moves(&self, board: &Board, _: &mut GameTable) -> Result<Vec<RatedMove>> {
        let control = self.round.control;
        until_cancelled(control, |stop| self.searcher.rate_moves(board, control.simd(), stop))
    }

    fn choose(
        &self,
        board: &Board,
        lookahead: Lookahead,
        values: &[RatedMove],
        _: &mut GameTable,
    ) -> Result<Choice> {
        let is_best = |worth: &&RatedMove| worth.discs == values[0].discs;
        Ok(Choice::AnyOf(match lookahead {
            Lookahead::Full => values.iter().filter(is_best).map(|worth| worth.square).collect(),
            Lookahead::OnePly => self.searcher.reaching(1, 0).best_moves(board, self.round.control)?.moves,
        }))
    }

    /// A fit that cannot take every position takes the newest.
    fn fit(&self, latest: &RoundGames, earlier: &[RoundGames]) -> Result<Model> {
        let training = |turns: Range<u8>| {
            iter::once(latest).chain(earlier).flat_map(move |games| games.training_examples(turns.clone()))
        };
        let outcomes = |turns| latest.outcomes(Role::Calibrating, turns).collect();
        fit_all_phases(training, outcomes, self.round.control)
    }

    fn player(&self, model: Model) -> Player {
        let settings = self.round.settings;
        Player::from_searcher(Searcher::new(Some(model), settings.depth, settings.exact))
    }
}
