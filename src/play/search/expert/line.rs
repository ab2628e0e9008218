//! The principal variation: the moves that a search expects to follow.

use super::root::{Root, RootMove};
use crate::play::eval::DISC;
use crate::play::eval::position::Discs;
use crate::play::search::transposition::Effort;
use crate::rules::game::{Game, Rules, Square};
use crate::rules::othello::Board;

/// A move and those that follow it, with passes left out. If its value is exact, the line is one of
/// perfect play, and unless the search is stopped it runs to the end of the game.
pub fn line(root: &mut Root, board: &Board, root_move: RootMove) -> Vec<Square> {
    let is_exact = root_move.effort == Effort::exact(Discs::of(board));
    let black_value = board.to_move().sign() * root_move.value;
    let mut line = vec![root_move.square];
    let mut board = board.place(root_move.square).after_forced_pass();
    while line.len() < root_move.effort.depth.into() {
        let remembered = Square::new(root.search.midgame.memory.table.place(Discs::of(&board)).get().best);
        let remembered = remembered.filter(|&square| board.moves().contains(square));
        let next = if is_exact {
            move_that_scores(root, &board, board.to_move().sign() * black_value, remembered)
        } else {
            remembered
        };
        let Some(square) = next else { break };
        line.push(square);
        board = board.place(square).after_forced_pass();
    }
    line
}

/// A move that keeps a position's exact value.
fn move_that_scores(root: &mut Root, board: &Board, value: i32, likely: Option<Square>) -> Option<Square> {
    let effort = Effort::exact(Discs::of(board));
    for square in likely.into_iter().chain(board.moves()) {
        let child = root.search.midgame.node(Discs::of(&board.place(square)));
        if value == -64 * DISC || root.bound(child, effort, value - DISC, value)? >= value {
            return Some(square);
        }
    }
    None
}
