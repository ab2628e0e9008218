//! Games in a list of transcripts, or in a table of them.

use super::recorded::Recorded;
use super::verdict::{PlayerNames, Sink, Verdict};
use crate::base::error::Result;
use crate::rules::notation::transcripts::{Entry, PassedOver, Transcripts};
use crate::rules::othello::Board;

/// The headings under which tables and JSON objects name the players.
pub const BLACK: [&str; 5] = ["black", "blackplayer", "playerblack", "blackname", "blackplayername"];
pub const WHITE: [&str; 5] = ["white", "whiteplayer", "playerwhite", "whitename", "whiteplayername"];

pub fn read(transcripts: &Transcripts<Board>, passed_over: &mut PassedOver, sink: Sink) -> Result<()> {
    let headings = transcripts.headings();
    let black = headings.iter().position(|heading| BLACK.contains(&heading.as_str()));
    let white = headings.iter().position(|heading| WHITE.contains(&heading.as_str()));
    transcripts.read(passed_over, &mut |Entry { line, game, result, row }| {
        let replay = match game {
            Ok(replay) => replay,
            Err(cause) => return sink(Verdict::bad(line, cause)),
        };
        let cell = |column: Option<usize>| row.zip(column).map_or("", |(row, column)| row.cell(column));
        let field = |names: &[&str]| {
            cell(names.iter().find_map(|name| headings.iter().position(|heading| heading == name)))
        };
        let recorded = match Recorded::after_moves(result) {
            Recorded::Nothing if row.is_some() => Recorded::from_fields(field),
            recorded => recorded,
        };
        sink(Verdict::of(&replay, PlayerNames::new(cell(black), cell(white)), recorded))
    })
}
