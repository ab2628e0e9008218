//! The players on the naive board, written straight from their definitions: the oracle for tests.

use crate::base::random::Stream;
use crate::rules::game::{Game, Next, Side, Squares};
use crate::rules::othello::Board;
use crate::rules::othello::naive::NaiveBoard;

/// The default table's top left quarter, in fifths.
const QUARTER: [[i32; 4]; 4] = [[5, -3, 3, 2], [-3, -4, 0, 0], [3, 0, 4, 3], [2, 0, 3, 0]];

fn setting(player: &str, key: &str) -> Option<f64> {
    player.split(':').find_map(|piece| piece.strip_prefix(key)?.strip_prefix('=')?.parse().ok())
}

fn mean_over_moves(board: NaiveBoard, value: impl Fn(NaiveBoard) -> f64) -> Option<f64> {
    let moves = board.moves();
    let sum: f64 = moves.iter().map(|&square| value(board.place(square))).sum();
    (!moves.is_empty()).then(|| sum / moves.len() as f64)
}

fn weighted_lead(board: NaiveBoard, side: Side, weight: fn(usize) -> i32, plies: u32) -> f64 {
    let deeper =
        (plies > 0).then(|| mean_over_moves(board, |after| weighted_lead(after, side, weight, plies - 1)));
    let signed = |square: usize| board.cells[square].map_or(0, |owner| if owner == side { 1 } else { -1 });
    deeper
        .flatten()
        .unwrap_or_else(|| (0..64).map(|square| signed(square) * weight(square)).sum::<i32>().into())
}

/// The mean number of moves that `side` has at its `turns`-th turn from now.
fn mobility(board: NaiveBoard, side: Side, turns: u32) -> f64 {
    if board.to_move() != side {
        let moved = mean_over_moves(board, |after| mobility(after, side, turns));
        moved.unwrap_or_else(|| mobility(board.pass(), side, turns))
    } else if turns == 1 {
        board.moves().len() as f64
    } else {
        mean_over_moves(board, |after| mobility(after, side, turns - 1)).unwrap_or(0.0)
    }
}

pub fn best_moves(player: &str, board: NaiveBoard) -> Squares {
    let side = board.to_move();
    let depth = setting(player, "depth").unwrap_or(1.0) as u32;
    let table = |square: usize| QUARTER[(square / 8).min(7 - square / 8)][(square % 8).min(7 - square % 8)];
    let worth = |after| match player.split(':').next().unwrap() {
        "random" => 0.0,
        "nhand" => weighted_lead(after, side, |_| 1, depth - 1),
        "table" => weighted_lead(after, side, table, depth - 1),
        "nleast" => -mobility(after, side.opponent(), depth),
        "nmost" => mobility(after, side, depth),
        other => panic!("no naive {other}"),
    };
    let rated: Vec<_> =
        board.moves().into_iter().map(|square| (square, worth(board.place(square)))).collect();
    let best = rated.iter().map(|&(_, worth)| worth).fold(f64::MIN, f64::max);
    Squares(rated.iter().filter(|(_, worth)| *worth == best).map(|(square, _)| square.bit()).sum())
}

/// Plays a game, and gives each move's square index with the board after it.
pub fn play(black: &str, white: &str, opening_moves: usize, stream: Stream) -> Vec<(u8, NaiveBoard)> {
    play_from(Board::START.into(), black, white, opening_moves, stream)
}

/// As [`play`], from any board. The discs already on it count towards the opening moves.
pub fn play_from(
    mut board: NaiveBoard,
    black: &str,
    white: &str,
    opening_moves: usize,
    mut stream: Stream,
) -> Vec<(u8, NaiveBoard)> {
    let mut game = Vec::new();
    while !matches!(board.next(), Next::Over { .. }) {
        let player = if board.to_move() == Side::Black { black } else { white };
        let explores =
            setting(player, "epsilon").is_some_and(|chance| (stream.draw() as f64) < chance * 2f64.powi(32));
        let turn = board.cells.iter().flatten().count() - 4;
        let mut moves = best_moves(if explores || turn < opening_moves { "random" } else { player }, board);
        let picked = moves.nth(stream.below(moves.len() as u64) as usize);
        board = picked.map_or(board.pass(), |square| board.place(square));
        game.extend(picked.map(|square| (square.index(), board)));
    }
    game
}
