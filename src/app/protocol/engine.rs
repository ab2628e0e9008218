//! The player that an engine serves, and how it keeps to a clock.

use std::time::{Duration, Instant};

use super::clock::Clock;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::random::{Purpose, Stream};
use crate::play::player::{MoveValuer, Player};
use crate::play::search::expert::{GameTable, Limit, Query};
use crate::rules::game::{Rules, Square, Stop};
use crate::rules::othello::Board;

/// The most that `expert` takes over a move of its own accord, however long the clock.
const LONGEST_MOVE: Duration = Duration::from_secs(10);
/// A model that runs out of time searches to this depth instead, which takes about a millisecond.
const HURRIED_DEPTH: u8 = 4;

pub struct Engine<'a> {
    player: &'a Player,
    /// The player's search, if it has one. A GUI may change its depth.
    pub valuer: Option<MoveValuer>,
    pub memory: GameTable,
    stream: Stream,
    pub control: &'a Control,
}

pub struct Choice {
    /// `None` is a pass.
    pub square: Option<Square>,
    /// The lead that the mover expects, if a search chose the move.
    pub discs: Option<f64>,
}

impl<'a> Engine<'a> {
    pub fn new(player: &'a Player, seed: u64, control: &'a Control) -> Self {
        let stream = Stream::new(Purpose::Match, seed, 0);
        Self { player, valuer: player.valuer().ok(), memory: GameTable::default(), stream, control }
    }

    /// The limit that the player was named with, whatever depth has been set since.
    pub fn own_limit(&self) -> Limit {
        match self.player.valuer() {
            Ok(MoveValuer::Expert(expert)) => expert.limit,
            _ => Limit::NONE,
        }
    }

    /// `history` has the moves from the start, which an outside engine needs. It gives `None` if it is
    /// stopped before it knows of any move.
    pub fn choose(
        &mut self,
        board: &Board,
        history: &[Square],
        clock: Option<Clock>,
        stop: Stop,
    ) -> Result<Option<Choice>> {
        let Some(valuer) = self.valuer.as_ref().filter(|_| !board.moves().is_empty()) else {
            let square = self.player.choose_or_pass(board, history, &mut self.stream, self.control)?;
            return Ok(Some(Choice { square, discs: None }));
        };
        if self.player.explores(&mut self.stream) {
            return Ok(Some(Choice { square: self.stream.pick(board.moves()), discs: None }));
        }
        let simd = self.control.simd();
        let allowance = clock.map(|clock| clock.allowance(board.empties().len()));
        Ok(match valuer {
            MoveValuer::Expert(expert) => {
                let expert = expert.with_limit(limit_within(expert.limit, allowance, board));
                let result = expert.search(Query::best_move(board), &mut self.memory, simd, stop);
                Some(Choice { square: Some(result.best().square), discs: Some(result.best().discs) })
            }
            MoveValuer::Model(searcher) => {
                let started = Instant::now();
                let is_late = || allowance.is_some_and(|allowance| started.elapsed() >= allowance);
                let hurried = searcher.reaching(searcher.depth.min(HURRIED_DEPTH), 0);
                let best = searcher
                    .best_moves_until(board, simd, &|| stop() || is_late())
                    .or_else(|| if stop() { None } else { hurried.best_moves_until(board, simd, stop) });
                best.map(|best| Choice { square: self.stream.pick(best.moves), discs: Some(best.discs) })
            }
        })
    }
}

/// A clock shortens any limit, and takes the place of one that no one asked for.
fn limit_within(limit: Limit, allowance: Option<Duration>, board: &Board) -> Limit {
    let Some(allowance) = allowance else { return limit };
    if limit.is_default && board.moves().len() > 1 {
        return Limit::time(allowance.min(LONGEST_MOVE));
    }
    Limit { time: Some(limit.time.map_or(allowance, |time| time.min(allowance))), ..limit }
}
