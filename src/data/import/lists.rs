//! Games in a list of transcripts, or in a table that has a column of them.

use super::reading::{Recorded, Sink, Verdict};
use crate::base::error::Result;
use crate::base::files::table::parse_number;
use crate::rules::game::notation::Replay;
use crate::rules::game::transcripts::{Entry, Transcripts};
use crate::rules::othello::Board;

pub fn read(transcripts: &Transcripts, sink: Sink) -> Result<()> {
    let column = |names: &[String]| transcripts.headings.iter().position(|heading| names.contains(heading));
    let players = ["black", "white"].map(|side| {
        column(&["{}", "{}player", "player{}", "{}name", "{}playername"].map(|form| form.replace("{}", side)))
    });
    let [winner, result, margin] = ["winner", "result", "lastscore"].map(|name| column(&[name.into()]));
    transcripts.for_each(|Entry { line, transcript, row }| {
        let cell = |column: Option<usize>| row.zip(column).map_or("", |(row, column)| row.cell(column));
        let mut replay = Replay::new(Board::START);
        if let Err(cause) = replay.extend(transcript) {
            return sink(Verdict::bad(line, cause));
        }
        let recorded = match (Recorded::from_pair(cell(result)), parse_number(cell(margin), true)) {
            (Recorded::Nothing, Ok(margin)) => Recorded::Margin(margin),
            (Recorded::Nothing, _) => recorded_winner(cell(winner.or(result))),
            (recorded, _) => recorded,
        };
        sink(Verdict::of(&replay, players.map(cell), recorded))
    })
}

fn recorded_winner(cell: &str) -> Recorded {
    match (cell.to_lowercase().as_str(), parse_number(cell, true)) {
        ("black" | "b", _) | (_, Ok(1.0)) => Recorded::Winner(1),
        ("white" | "w", _) | (_, Ok(-1.0)) => Recorded::Winner(-1),
        ("draw" | "tie", _) | (_, Ok(0.0)) => Recorded::Winner(0),
        _ => Recorded::Nothing,
    }
}
