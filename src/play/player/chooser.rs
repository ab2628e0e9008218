//! Choosing for a whole batch of Othello games, whoever plays each.

use std::cell::RefCell;

use super::lineup::{GameEntry, Lineup, Method, Queues};
use super::{Decision, PolicyRow, Turn};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::random::{Purpose, Stream};
use crate::play::search::lookahead::{Lookahead, Root, Search};
use crate::play::search::mcts::Tree;
use crate::rules::game::{Game, Rules, Square, Squares};
use crate::rules::othello::Board;
use crate::rules::othello::lockstep::Choice;

/// Holds the working memory of the searches from one batch to the next.
#[derive(Default)]
pub struct Chooser {
    lookahead: Lookahead,
    queues: Queues,
    /// Each game's moves so far, if a player needs them.
    histories: Vec<Vec<Square>>,
    /// For each of the players who choose together, its tree in each game.
    trees: Vec<Vec<Tree>>,
    /// Those of the batch so far, with its games numbered from 0.
    policies: Vec<PolicyRow>,
}

impl Chooser {
    /// Forgets the games of the last batch.
    pub fn start_batch(&mut self) {
        self.histories.clear();
        self.trees.clear();
        self.policies.clear();
    }

    /// What the searches of a finished batch found, in order. Their memory is freed.
    pub fn take_policies(&mut self) -> Vec<PolicyRow> {
        self.trees.clear();
        self.policies.sort_by_key(|row| row.game);
        std::mem::take(&mut self.policies)
    }

    /// Narrows the moves of each game to those that the player to move would pick among.
    pub fn choose(
        &mut self,
        lineup: &Lineup,
        entries: &[GameEntry],
        choice: Choice,
        control: &Control,
    ) -> Result<()> {
        control.stop_if_cancelled()?;
        if lineup.needs_history {
            self.follow(&choice);
        }
        let Choice { boards, moves, streams, passed } = choice;
        let movers = &*boards.mover;
        let waiters = &*boards.waiter;
        // A player who must pass still draws for its `epsilon`.
        for &game in passed {
            lineup.seat(entries[game].pairing, boards.to_move[game].opponent()).explores(&mut streams[game]);
        }

        let is_plain = lineup.is_plain && entries.iter().all(|entry| entry.opening.is_empty());
        if is_plain {
            self.queues.fill(lineup, entries, &boards.to_move, moves);
        } else {
            let mut waiting = moves.to_vec();
            for (game, entry) in entries.iter().enumerate() {
                let board = boards.board(game);
                let seat = lineup.seat(entry.pairing, board.to_move());
                let explores = seat.explores(&mut streams[game]);
                let turn = usize::from(board.turn());
                if let Some(square) = entry.opening.get(turn) {
                    moves[game] &= square.bit();
                }
                if explores || turn < entry.opening.len() + usize::from(seat.opening_moves) {
                    waiting[game] = 0;
                } else if seat.method == Method::OneBoard && moves[game] != 0 {
                    let history = self.histories.get(game).map_or(&[][..], Vec::as_slice);
                    moves[game] = seat.player.candidates(&board, history, control)?.0;
                }
            }
            self.queues.fill(lineup, entries, &boards.to_move, &waiting);
        }

        for (index, search) in lineup.searches.iter().enumerate() {
            let queue = self.queues.of(Method::Lookahead(index));
            if queue.is_empty() {
                continue;
            }
            let root =
                |&game: &usize| Root { mover: movers[game], waiter: waiters[game], moves: moves[game] };
            let best = self.lookahead.best_moves(search, queue.iter().map(root), control)?;
            for (&game, &best) in queue.iter().zip(best) {
                moves[game] = best;
            }
        }
        self.choose_together(lineup, Choice { boards, moves, streams, passed }, control)
    }

    fn choose_together(&mut self, lineup: &Lineup, choice: Choice, control: &Control) -> Result<()> {
        self.trees.resize_with(lineup.together.len(), Vec::new);
        for (index, (player, trees)) in lineup.together.iter().zip(&mut self.trees).enumerate() {
            let queue = self.queues.of(Method::Together(index));
            trees.resize_with(choice.moves.len(), Tree::default);
            let waiting = trees.iter_mut().enumerate().filter(|(game, _)| queue.binary_search(game).is_ok());
            // A game's stream moves on with every move, so its state is a fresh seed.
            let turns = waiting.map(|(game, tree)| Turn {
                decision: Decision::new(game, choice.boards.board(game)),
                tree,
                noise: Some(Stream::new(Purpose::Search, choice.streams[game], 0)),
            });
            for (&game, chosen) in
                queue.iter().zip(player.choose_together(turns.collect(), &mut self.policies, control)?)
            {
                choice.moves[game] = chosen.0;
            }
        }
        Ok(())
    }

    /// Adds the last move of each game to its history.
    fn follow(&mut self, choice: &Choice) {
        self.histories.resize(choice.moves.len(), Vec::new());
        for (game, history) in self.histories.iter_mut().enumerate() {
            let known: Squares = history.iter().copied().collect();
            history.extend(Board::START.empties() - choice.boards.board(game).empties() - known);
        }
    }
}

pub(super) fn has_several(moves: u64) -> bool {
    moves & moves.wrapping_sub(1) != 0
}

/// The moves that `search` rates highest on each board. Many boards in one call cost far less each.
pub(super) fn best_moves_of_all(
    search: &Search,
    roots: impl ExactSizeIterator<Item = Root>,
    control: &Control,
) -> Result<Vec<Squares>> {
    thread_local!(static KEPT: RefCell<Lookahead> = RefCell::default());
    KEPT.with_borrow_mut(|lookahead| {
        let best = lookahead.best_moves(search, roots, control)?;
        Ok(best.iter().copied().map(Squares).collect())
    })
}
