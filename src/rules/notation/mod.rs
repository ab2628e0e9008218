//! Moves and positions of any game as text. Every command reads them with this one grammar, which
//! docs/10-formats.md describes.

mod board;
mod entry;
mod line;
mod moves;
pub(crate) mod openings;
mod passed_over;
mod replay;
mod spelling;
pub(crate) mod tables;
pub(crate) mod transcripts;
pub mod words;

pub use board::{board_text, diagram, parse_board};
pub use entry::Entry;
pub use line::{Line, find_board, looks_like_moves, without_name};
pub use moves::{is_pass, tokens, transcript};
pub use openings::Openings;
pub use passed_over::{Aside, PassedOver};
pub use replay::Replay;

use crate::base::error::Result;
use crate::rules::game::Rules;

/// `start`, and the position after each move of a transcript, with any forced pass made.
pub fn line_from<G: Rules>(start: G, transcript: &str) -> Result<Vec<G>> {
    let mut replay = Replay::new(start);
    replay.extend(transcript)?;
    let mut position = start.after_forced_pass();
    let mut line = vec![position];
    for square in replay.moves {
        position = position.place(square).after_forced_pass();
        line.push(position);
    }
    Ok(line)
}

/// The line that `--board` and `--moves` give: the board, or else `start`, then the position after
/// each move. A board with no moves keeps its side to move, even if that side must pass.
pub fn given_line<G: Rules>(start: G, board: Option<&str>, moves: Option<&str>) -> Result<Vec<G>> {
    let first = board.map_or(Ok(start), |board| parse_board(&start, board))?;
    moves.map_or(Ok(vec![first]), |moves| line_from(first, moves))
}

/// The position at the end of a transcript.
pub fn after_moves<G: Rules>(start: G, transcript: &str) -> Result<G> {
    let mut replay = Replay::new(start);
    replay.extend(transcript)?;
    Ok(replay.position())
}
