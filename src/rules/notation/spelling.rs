//! Games as other programs spell them: in another numbering, or from the mirrored start.

use super::line::Line;
use super::moves::{Numbering, are_square_numbers, number_words, tokens};
use super::passed_over::PassedOver;
use super::replay::Replay;
use super::words::FEWEST_IN_A_GAME;
use crate::base::error::Result;
use crate::rules::game::{Rules, Side};

/// The other numberings, and what a note says of each.
const NUMBERINGS: [(Numbering, &str); 3] = [
    (Numbering::OthelloGpt, "read numbers as Othello-GPT's tokens, from 1 to 60"),
    (Numbering::FromOne, "read numbers as squares from 1 to 64"),
    (Numbering::RowAndColumn, "read numbers as a row and a column, from 11 to 88"),
];
const MIRRORED: &str = "read games from the mirrored start, which has Black on the a1 diagonal";

/// The game before the first move of a file's transcript.
///
/// Another spelling is taken only if ours fails at the first move, and if that one holds for as long
/// as a game lasts, which no slip does. From then on, it holds for the file's shorter records too.
pub fn begin<G: Rules>(start: G, transcript: &str, passed_over: &mut PassedOver) -> Replay<G> {
    let is_numbered = are_square_numbers(transcript);
    let first = if is_numbered { number_words(transcript).next() } else { tokens(transcript).next() };
    if start.size() != 8 || first.is_none_or(|first| Replay::new(start).extend(first).is_ok()) {
        return Replay::new(start);
    }
    let mirrored = start.with_marks(start.marks(Side::White), start.marks(Side::Black), start.to_move());
    let numbered = NUMBERINGS.map(|(numbering, note)| (Replay::numbered(start, numbering), note));
    let others = numbered
        .into_iter()
        .filter(|_| is_numbered)
        .chain(mirrored.map(|start| (Replay::new(start), MIRRORED)));
    let tried = others.map(|(game, note)| (game.clone().legal_part(transcript).moves.len(), game, note));
    let holds = |legal: usize, note| legal >= FEWEST_IN_A_GAME || legal > 0 && passed_over.has_assumed(note);
    match tried.filter(|&(legal, _, note)| holds(legal, note)).max_by_key(|&(legal, ..)| legal) {
        Some((_, game, note)) => {
            passed_over.assume(note);
            game
        }
        None => Replay::new(start),
    }
}

/// Plays a line of a file.
pub fn replay<G: Rules>(start: G, line: &Line<G>, passed_over: &mut PassedOver) -> Result<Replay<G>> {
    let mut game = line.board.map_or_else(|| begin(start, line.moves, passed_over), Replay::new);
    game.extend(line.moves).map(|()| game)
}

/// How many of a transcript's moves are legal, in any spelling.
pub fn legal_moves_in<G: Rules>(start: G, transcript: &str) -> usize {
    begin(start, transcript, &mut PassedOver::default()).legal_part(transcript).moves.len()
}
