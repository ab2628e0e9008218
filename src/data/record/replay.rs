//! Replays stored games on the lanes, to check them and to sample them again.

use super::{GameRecord, Games};
use crate::base::error::{Error, Result};
use crate::base::random::Stream;
use crate::base::simd::{Simd, with_lanes};
use crate::rules::game::Square;
use crate::rules::othello::Board;
use crate::rules::othello::lockstep::{BATCH, Lockstep};

/// Samples `records` every `every` turns. An illegal or unfinished game, or one whose discs differ
/// from its record's, is an error.
pub fn replay(first_game: u64, records: Vec<GameRecord>, every: u8, simd: Simd) -> Result<Games> {
    let mut batch = Lockstep::new(simd);
    let mut samples = Vec::with_capacity(records.len() * usize::from(60 / every));
    for (first, records) in (first_game..).step_by(BATCH).zip(records.chunks(BATCH)) {
        let mut turns = [0; BATCH];
        let mut fault = None;
        batch.play(Board::START, records.iter().map(|_| Stream(0)), |choice| {
            for (lane, record) in records.iter().enumerate() {
                let legal = choice.moves[lane];
                let wanted = record.indexes().get(turns[lane]).map_or(0, |index| 1 << index);
                choice.moves[lane] = legal & wanted;
                turns[lane] += usize::from(legal & wanted != 0);
                if legal != 0 && legal & wanted == 0 {
                    fault.get_or_insert((lane, turns[lane]));
                }
            }
        });
        let cut_short = || {
            (0..records.len())
                .map(|lane| (lane, turns[lane]))
                .find(|&(lane, turn)| turn < records[lane].indexes().len())
        };
        if let Some((lane, turn)) = fault.or_else(cut_short) {
            let game = first + lane as u64;
            return Err(Error::Failed(
                match records[lane].indexes().get(turn).and_then(|&index| Square::new(index)) {
                    Some(square) => format!("game {game}: move {}, {square}, is illegal", turn + 1),
                    None => format!("game {game} stops before its end"),
                },
            ));
        }
        for (lane, (game, record)) in (first..).zip(records).enumerate() {
            let mut replayed = GameRecord::EMPTY;
            with_lanes!(simd, |_| replayed
                .read_from(&batch, lane, game, every, |sample| samples.push(sample)));
            if replayed != *record {
                return Err(Error::Failed(format!(
                    "game {game}: the stored discs are not those of its moves"
                )));
            }
        }
    }
    Ok(Games { first_game, records, samples })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::generate::Settings;

    #[test]
    fn a_replay_gives_the_samples_of_the_original_games() {
        for every in [1, 7, 10] {
            let games = Settings { every, ..Settings::default() }.play(5..205, Simd::default()).unwrap();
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
