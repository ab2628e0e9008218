//! Whole games as text: transcripts, PGN and GGF.

use std::io::{self, Write};

use crate::data::import::names::{PERCENT, WrittenNames};
use crate::data::record::RosterEntry;
use crate::rules::game::{Rules, Side, Square};
use crate::rules::othello::Board;
use crate::rules::othello::plies::{GGF_START, Plies};

/// PGN's lines are at most 80 characters long.
const PLIES_PER_LINE: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum RecordFormat {
    Transcripts,
    Pgn,
    Ggf,
}

/// A game that is to be written. Except in a transcript, it must be legal Othello from the standard start.
pub struct WrittenGame<'a, Moves> {
    pub number: u64,
    pub entry: RosterEntry<'a>,
    pub moves: Moves,
    /// The side that won because the other gave up, if one did.
    pub winner_by_forfeit: Option<Side>,
}

impl<Moves: Iterator<Item = Square>> WrittenGame<'_, Moves> {
    pub fn put(self, format: RecordFormat, text: &mut Vec<u8>) -> io::Result<()> {
        match format {
            RecordFormat::Transcripts => {
                text.extend(self.moves.flat_map(|square| square.name()));
                writeln!(text)
            }
            RecordFormat::Pgn => self.put_pgn(text),
            RecordFormat::Ggf => self.put_ggf(text),
        }
    }

    fn put_pgn(self, text: &mut Vec<u8>) -> io::Result<()> {
        let names = WrittenNames::for_pgn(self.entry);
        let plies = plies(self.moves)?;
        let result = match self.winner_by_forfeit {
            Some(Side::Black) => "1-0".into(),
            Some(Side::White) => "0-1".into(),
            None => {
                format!("{}-{}", plies.last.discs(Side::Black).len(), plies.last.discs(Side::White).len())
            }
        };
        let year = self.entry.year.map_or("????".into(), |year| year.to_string());
        writeln!(text, "[Event \"{}\"]\n[Site \"?\"]\n[Date \"{year}.??.??\"]", names.event)?;
        writeln!(text, "[Round \"{}\"]", self.number)?;
        writeln!(text, "[Black \"{}\"]\n[White \"{}\"]\n[Result \"{result}\"]", names.black, names.white)?;
        if names.are_encoded {
            writeln!(text, "[NameEncoding \"{PERCENT}\"]")?;
        }
        for (index, ply) in plies.squares.into_iter().enumerate() {
            text.push(if index % PLIES_PER_LINE == 0 { b'\n' } else { b' ' });
            if index % 2 == 0 {
                write!(text, "{}. ", index / 2 + 1)?;
            }
            text.extend(ply.map_or(*b"--", |square| square.name()));
        }
        writeln!(text, "\n{result}\n")
    }

    fn put_ggf(self, text: &mut Vec<u8>) -> io::Result<()> {
        let names = WrittenNames::for_ggf(self.entry);
        let plies = plies(self.moves)?;
        write!(text, "(;GM[Othello]PC[selfplay]PB[{}]PW[{}]", names.black, names.white)?;
        if let Some(year) = self.entry.year {
            write!(text, "DT[{year}]")?;
        }
        if !self.entry.event.is_empty() {
            write!(text, "EV[{}]", names.event)?;
        }
        if names.are_encoded {
            write!(text, "NE[{PERCENT}]")?;
        }
        match self.winner_by_forfeit {
            Some(winner) => write!(text, "RE[{:+}:r]", 64 * winner.sign())?,
            // GGF gives the empty squares to the winner.
            None => write!(text, "RE[{:+}]", plies.last.exact_score(plies.last.black_lead()))?,
        }
        write!(text, "TY[8]BO[{GGF_START}]")?;
        for (ply, side) in plies.squares.into_iter().zip(b"BW".iter().cycle()) {
            let [column, row] = ply.map_or(*b"PA", |square| square.name());
            text.extend([*side, b'[', column, row, b']']);
        }
        writeln!(text, ";)")
    }
}

fn plies(moves: impl Iterator<Item = Square>) -> io::Result<Plies> {
    Plies::of(Board::START, moves).ok_or_else(|| io::Error::other("a game has an illegal move"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ggf_gives_the_empty_squares_of_a_wipe_out_to_the_winner() {
        let moves = "f5 d6 c5 f6 e7 f4 g5 e6 e3".split(' ').map(|name| name.parse().unwrap());
        let game = WrittenGame { number: 0, entry: ["a", "b"].into(), moves, winner_by_forfeit: None };
        let mut text = Vec::new();
        game.put(RecordFormat::Ggf, &mut text).unwrap();
        assert!(String::from_utf8(text).unwrap().contains("RE[+64]"));
    }
}
