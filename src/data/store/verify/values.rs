//! Checks a part's values against its games.
//!
//! Searching every position again would take as long as labelling did. So one game a part is
//! searched, and the others are checked against the rules.

use crate::base::control::Control;
use crate::base::error::Result;
use crate::data::record::GameRecord;
use crate::data::store::cursor::StoredPart;
use crate::data::store::labelling::{Labelling, Ply, ValueRow};
use crate::data::store::table::DatasetTable;
use crate::data::store::tables::row_group::damaged;
use crate::rules::game::{Game, Next, Rules};
use crate::rules::othello::Board;

pub fn check(stored: StoredPart, labelling: &Labelling, control: &Control) -> Result<()> {
    let StoredPart { reader, part } = stored;
    let path = reader.path_of(reader.file_of(part, DatasetTable::Values)?);
    let can_search = labelling.workload(1).is_ok();
    stored.for_each_game_with::<ValueRow>(control, |game, record, rows| {
        let wrong = |problem| damaged(&path, format_args!("the values of game {game} {problem}"));
        check_game(record, rows, labelling).map_err(wrong)?;
        let is_searched = can_search && game == part.first_game;
        if is_searched && labelling.values_of(game, record, control)? != rows {
            return Err(wrong("are not those that the manifest's player gives"));
        }
        Ok(())
    })
}

/// An exact value of a move that was played, which the position after it must bear out.
struct Promise {
    board: Board,
    black_score: f32,
}

fn check_game(record: &GameRecord, rows: &[ValueRow], labelling: &Labelling) -> Result<(), &'static str> {
    const NOT_LEGAL: &str = "are not those of its legal moves";
    const NOT_EXACT: &str = "are marked exact, and contradict the rules";
    let mut positions = rows.chunk_by(|a, b| a.turn == b.turn);
    let mut promise: Option<Promise> = None;
    for Ply { board, played } in labelling.labelled_plies(record) {
        let moves = positions.next().ok_or(NOT_LEGAL)?;
        let mut legal_squares = board.moves().map(|square| square.index());
        let has_right_squares = match moves {
            [best] if labelling.best_only => legal_squares.any(|square| square == best.square),
            _ => !labelling.best_only && moves.iter().map(|row| row.square).eq(legal_squares),
        };
        if moves[0].turn != board.turn() || !has_right_squares {
            return Err(NOT_LEGAL);
        }
        if moves.iter().any(|row| row.exact && !is_final_score(row.value)) {
            return Err(NOT_EXACT);
        }

        let sign = board.to_move().sign() as f32;
        let best = moves.iter().map(|row| row.value).fold(f32::MIN, f32::max);
        let is_solved = moves.iter().all(|row| row.exact);
        if is_solved && promise.is_some_and(|made| made.board == board && made.black_score != sign * best) {
            return Err(NOT_EXACT);
        }
        promise = moves.iter().find(|row| row.square == played.index() && row.exact).map(|row| Promise {
            board: board.place(played).after_forced_pass(),
            black_score: sign * row.value,
        });
    }
    if let Some(Promise { board, black_score }) = promise
        && matches!(board.next(), Next::Over { .. })
        && black_score != board.exact_score(board.black_lead()) as f32
    {
        return Err(NOT_EXACT);
    }
    if positions.next().is_some() { Err(NOT_LEGAL) } else { Ok(()) }
}

/// With the empty squares given to the winner, every score is even.
fn is_final_score(value: f32) -> bool {
    value.abs() <= 64.0 && value % 2.0 == 0.0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::simd::Simd;
    use crate::data::generate::Settings;

    #[test]
    fn a_lost_row_or_a_false_exact_value_of_a_played_move_is_found() {
        let labelling = Labelling { player: "model:exact=8".parse().unwrap(), every: 1, best_only: false };
        let mut falsified = 0;
        for record in Settings::default().play(0..10, Simd::default()).unwrap().records {
            let rows = labelling.values_of(0, &record, &Control::default()).unwrap();
            assert_eq!(check_game(&record, &rows, &labelling), Ok(()));
            for (place, row) in rows.iter().enumerate() {
                let mut changed = rows.clone();
                changed.remove(place);
                assert!(check_game(&record, &changed, &labelling).is_err());
                if row.exact && record.indexes()[usize::from(row.turn)] == row.square {
                    changed.insert(place, ValueRow { value: row.value - 2.0, ..*row });
                    assert!(check_game(&record, &changed, &labelling).is_err());
                    falsified += 1;
                }
            }
        }
        assert!(falsified > 50);
    }
}
