//! The most that any player could win against one who moves at random, by expectimax.

use rustc_hash::FxHashMap;

use crate::rules::game::{Key, Next, Rules, Side};

/// Games with more open squares than this have too many positions.
const MOST_OPEN: usize = 25;

/// The best chance that `side` has to win from `start`, if the game is small enough to tell.
pub fn best_win_rate<G: Rules>(start: &G, side: Side) -> Option<f64> {
    (start.open().len() <= MOST_OPEN).then(|| win_rate(start, side, &mut FxHashMap::default()))
}

fn win_rate<G: Rules>(position: &G, side: Side, known: &mut FxHashMap<(Key, Side), f64>) -> f64 {
    let key = (position.key(), position.to_move());
    if let Some(&rate) = known.get(&key) {
        return rate;
    }
    let rate = match position.next() {
        Next::Over { black_score } => f64::from(side.sign() * black_score > 0),
        Next::Pass => win_rate(&position.pass(), side, known),
        Next::Moves(moves) => {
            let rates = moves.map(|square| win_rate(&position.place(square), side, known));
            if position.to_move() == side {
                rates.fold(0.0, f64::max)
            } else {
                rates.sum::<f64>() / moves.len() as f64
            }
        }
    };
    known.insert(key, rate);
    rate
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::othello::SmallBoard;

    #[test]
    fn the_best_rates_on_4x4_match_an_independent_program() {
        let black = best_win_rate(&SmallBoard::start(4), Side::Black).unwrap();
        let white = best_win_rate(&SmallBoard::start(4), Side::White).unwrap();
        assert!((black - 205.0 / 216.0).abs() < 1e-12 && white == 1.0, "{black} {white}");
    }
}
