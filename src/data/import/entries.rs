//! The games of a list of transcripts, or of a table.

use super::header::{GameHeader, year_of};
use super::parsed::{LeftOut, ParsedGame};
use super::recorded::Recorded;
use crate::rules::notation::Entry;
use crate::rules::notation::tables::Recogniser;
use crate::rules::notation::tables::cells::{flag, is_usual_start};
use crate::rules::notation::tables::roles::{ANTI, BLACK, EVENT, SIZE, START, VARIANT, WHITE, YEAR};
use crate::rules::othello::Board;

pub fn parse(Entry { line, game, result, field }: Entry<Board>) -> ParsedGame {
    let anti = (flag(field(ANTI)) == Some(true)).then_some(LeftOut::Anti);
    if let Some(reason) = LeftOut::of_variant(field(VARIANT), field(SIZE)).or(anti) {
        return ParsedGame::left_out(reason);
    }
    let is_set_up = |start: &str| {
        !is_usual_start(start)
            && Board::START.legal_moves_in(start) == 0
            && start.parse().ok() != Some(Board::START)
    };
    let replay = match game {
        Ok(replay) => replay,
        Err(cause) if is_set_up(field(START)) => return ParsedGame::BadFromOtherStart { line, cause },
        Err(cause) => return ParsedGame::Bad { line: Some(line), cause },
    };
    let recorded = match Recorded::after_moves(result) {
        Recorded::Nothing => Recorded::from_fields(field),
        recorded => recorded,
    };
    let header = GameHeader::new(field(BLACK), field(WHITE)).played_at(year_of(field(YEAR)), field(EVENT));
    ParsedGame::of(&replay, header, recorded)
}
