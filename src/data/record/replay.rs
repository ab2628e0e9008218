//! Replays stored games in batches, to check them and to sample them again.

use super::{GameRecord, Games, Sample};
use crate::base::error::{Error, Result};
use crate::base::random::Stream;
use crate::base::simd::{Simd, with_lanes};
use crate::rules::game::{Game, Next};
use crate::rules::othello::lockstep::{Choice, Lockstep, WIDEST_BLOCK};
use crate::rules::othello::{Board, MAX_TURNS};

/// Samples `records` every `every` turns. An illegal or unfinished game, or one whose discs differ
/// from its record's, is an error.
pub fn replay(first_game: u64, records: Vec<GameRecord>, every: u8, simd: Simd) -> Result<Games> {
    let mut batch = Lockstep::default();
    let mut samples = Vec::with_capacity(records.len() * (MAX_TURNS / usize::from(every)));
    for (first, records) in (first_game..).step_by(WIDEST_BLOCK).zip(records.chunks(WIDEST_BLOCK)) {
        // Where a record has no legal move, the game goes its own way, and so differs from the record.
        let mut turn = 0;
        let mut follow = |choice: Choice| {
            for (moves, record) in choice.moves.iter_mut().zip(records) {
                let recorded = 1 << record.moves[turn];
                if *moves & recorded != 0 {
                    *moves = recorded;
                }
            }
            turn += 1;
            Ok(())
        };
        batch.set_up(records.len(), |_| (Board::START, Stream(0)));
        batch.play(simd, Some(every), Some(&mut follow))?;

        with_lanes!(simd, |_| {
            for (game, record) in records.iter().enumerate() {
                if GameRecord::of_batch(&batch, game) != *record {
                    return Err(fault(first + game as u64, record));
                }
                samples.extend(Sample::of_batch(&batch, first, game, every));
            }
            Ok(())
        })?;
    }
    Ok(Games { first_game, records, samples, policies: Vec::new() })
}

/// What is wrong with a record that differs from its replay.
fn fault(game: u64, record: &GameRecord) -> Error {
    let mut board = Board::START;
    for (number, square) in (1..).zip(record.moves()) {
        let Ok(next) = board.play(square) else {
            return Error::failed(format!("game {game}: move {number}, {square}, is illegal"));
        };
        board = next;
    }
    Error::failed(match board.next() {
        Next::Over { .. } => format!("game {game}: the stored discs are not those of its moves"),
        _ => format!("game {game} stops before its end"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::generate::Settings;
    use crate::rules::game::Square;

    #[test]
    fn a_replay_gives_the_samples_of_the_original_games() {
        for every in [1, 7, 10] {
            let games = Settings { every, ..Settings::default() }.play(5..605, Simd::default()).unwrap();
            for simd in Simd::available() {
                assert_eq!(replay(5, games.records.clone(), every, simd).unwrap(), games);
            }
        }
    }

    #[test]
    fn a_false_record_is_named() {
        let shortest = "f5 d6 c5 f6 e7 f4 g5 e6 e3";
        for (moves, black, white, expected) in [
            ("f5 d3", 3, 3, "game 7: move 2, d3, is illegal"),
            ("f5 d6", 3, 3, "game 7 stops before its end"),
            (&format!("{shortest} a1"), 14, 0, "game 7: move 10, a1, is illegal"),
            (shortest, 12, 1, "game 7: the stored discs are not those of its moves"),
        ] {
            let squares: Vec<u8> =
                moves.split(' ').map(|name| name.parse::<Square>().unwrap().index()).collect();
            let record = GameRecord::new(&squares, black, white).unwrap();
            assert_eq!(replay(7, vec![record], 10, Simd::default()).unwrap_err().to_string(), expected);
        }
    }
}
