//! The random moves that start a match's games.

use crate::base::random::{Purpose, Stream};
use crate::play::player::Player;
use crate::rules::game::{Rules, Square, estimate_lines};
use crate::rules::othello::as_othello;

/// Between players who vary. The small games then have none.
const USUAL_OTHELLO_MOVES: u8 = 4;

/// Mirror images and transpositions leave about a fifth of the lines as distinct positions. With this
/// many lines for each opening that is played, at most about one opening in five repeats another.
const LINES_PER_OPENING: f64 = 20.0;

/// The length that gives these players this many openings with few replays. It is even, to favour
/// neither colour, and leaves them two thirds of the board.
pub fn default_length<G: Rules>(start: &G, players: [&Player; 2], openings: u64) -> u8 {
    let mut moves = if as_othello(start).is_some() { USUAL_OTHELLO_MOVES } else { 0 };
    if players.iter().any(|player| player.varies()) || openings == 1 {
        return moves;
    }
    let longest = start.open().len() as u8 / 3;
    while moves + 2 <= longest && estimate_lines(start, moves) < LINES_PER_OPENING * openings as f64 {
        moves += 2;
    }
    moves
}

/// The opening of this index in a match with this seed. It is shorter if the game ends.
pub fn random_line<G: Rules>(mut position: G, length: u8, seed: u64, index: u64) -> Vec<Square> {
    let mut stream = Stream::new(Purpose::Opening, seed, index);
    let mut moves = Vec::new();
    for _ in 0..length {
        let Some(square) = stream.pick(position.legal_moves()) else { break };
        position = position.place(square).after_forced_pass();
        moves.push(square);
    }
    moves
}

#[cfg(test)]
mod tests {
    use rustc_hash::FxHashSet;

    use super::*;
    use crate::rules::othello::Board;

    fn length_for(names: [&str; 2], openings: u64) -> u8 {
        let players = names.map(|name| name.parse::<Player>().unwrap());
        default_length(&Board::START, players.each_ref(), openings)
    }

    #[test]
    fn players_who_never_vary_get_openings_that_seldom_repeat_in_any_symmetry() {
        for openings in [10, 50, 380, 500, 2000, 18_000, 30_000] {
            let length = length_for(["expert:depth=1", "search:depth=2"], openings);
            let position = |index| {
                let line = random_line(Board::START, length, 0, index);
                line.into_iter().fold(Board::START, |board, square| board.play(square).unwrap()).key()
            };
            let distinct = (0..openings).map(position).collect::<FxHashSet<_>>().len() as u64;
            println!("{length} moves give {distinct} positions in {openings} openings");
            assert!(100 * distinct >= 75 * openings);
        }
    }

    #[test]
    fn four_moves_stay_wherever_they_are_enough() {
        assert_eq!(length_for(["model", "search"], 10), 4);
        for varied in ["random", "nhand", "table", "nleast", "nmost", "model:epsilon=0.1"] {
            assert_eq!(length_for(["expert", varied], 1_000_000), 4);
        }
    }
}
