//! Defines a player, and pits it against some of the built-in ones.

use selfplay::arena::Match;
use selfplay::game::{Game, Square};
use selfplay::othello::Board;
use selfplay::player::Player;

const CORNERS: u64 = 0x8100_0000_0000_0081;

/// Takes corners, gives none away, and leaves the opponent few moves.
fn rate(board: &Board, square: Square) -> f64 {
    let replies = board.place(square).moves();
    let corners = |squares: u64| f64::from((squares & CORNERS).count_ones());
    10.0 * (corners(square.bit()) - corners(replies.0)) - replies.len() as f64
}

fn main() -> selfplay::Result<()> {
    let mine = Player::from_fn("cornered", rate);
    for opponent in Player::list("random,table,nleast,model")? {
        let outcome = Match::new(1000).play(&mine, &opponent)?;
        println!("{mine} scores {:5.1}% against {opponent}", 100.0 * outcome.score());
    }
    Ok(())
}
