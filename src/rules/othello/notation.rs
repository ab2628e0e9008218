//! Positions as text: transcripts of moves, and boards of 64 characters.

use std::fmt;
use std::str::FromStr;

use super::Board;
use crate::base::error::{Error, Result};
use crate::rules::notation;

impl Board {
    /// The position after a transcript such as `f5d6c3`. Case, spaces and move numbers do not
    /// matter, and a pass may be written (`pass`, `pa`, `ps`, `--`) or left out. Square numbers
    /// such as `37 43 18` are read too.
    ///
    /// ```
    /// use selfplay::othello::Board;
    ///
    /// assert_eq!(Board::from_moves("1. F5 D6 2. C3")?, Board::from_moves("f5d6c3")?);
    /// assert!(Board::from_moves("f5d3").is_err());
    /// # Ok::<(), selfplay::Error>(())
    /// ```
    pub fn from_moves(transcript: &str) -> Result<Self> {
        notation::after_moves(Self::START, transcript)
    }

    /// The board as rows of text under the columns' letters, with `*` on each legal move.
    ///
    /// ```
    /// let diagram = selfplay::othello::Board::START.diagram();
    /// assert_eq!(diagram.lines().nth(4), Some("4 . . * O X . . ."));
    /// ```
    pub fn diagram(&self) -> String {
        notation::diagram(self, 1, |square| self.moves().contains(square).then(|| "*".into()))
    }
}

/// Writes the 64 squares as `X` (Black), `O` and `-`, then the side to move.
impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&notation::board_text(self))
    }
}

/// Reads what [`Display`](fmt::Display) writes, in either case and with any spacing. `*` and `b`
/// are Black too, `w` is White, and `.` is empty.
impl FromStr for Board {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        notation::parse_board(&Self::START, text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::control::Control;
    use crate::rules::game::{Game, Next, Side};
    use crate::rules::notation::transcripts::parse_records;
    use crate::rules::othello::naive::scattered_boards;

    fn outcome(transcript: &str) -> (bool, usize, usize) {
        let board = Board::from_moves(transcript).unwrap();
        (
            matches!(board.next(), Next::Over { .. }),
            board.discs(Side::Black).len(),
            board.discs(Side::White).len(),
        )
    }

    #[test]
    fn known_games_end_as_published() {
        assert_eq!(outcome("f5d6c5f6e7f4g5e6e3"), (true, 13, 0));
        assert_eq!(outcome("f5f4c3e6f7g6g4e8g8g5h5"), (true, 14, 1));
        assert_eq!(outcome("f5f6d3g5h5h4f7h6"), (false, 8, 4));
        let with_an_unwritten_pass = "D3C5F6F5F4C3C4D2E2B4D1F3B5E3F2F1A4D6E6E7F7B6E8C6B3A5D7A3E1A6G1A2C2C7B8D8C8G8G6H6G5H5G4H4H3G7H8F8H7A8A7B7A1B2G3G2H2H1C1B1";
        assert_eq!(outcome(with_an_unwritten_pass), (true, 32, 32));
    }

    #[test]
    fn positions_can_have_33_and_34_moves() {
        let reachable = Board::from_moves("f5d6c4f3c5b4b3e6c6g5f6c7c3d2c2b2f4g4g3g7g6e7d3g2h3b6").unwrap();
        let typed: Board =
            "---------OOXOOO--OX--XX--X-XO-O--O-OXX---OX-XOO--OXO-O---------- X".parse().unwrap();
        assert_eq!((reachable.moves().len(), typed.moves().len()), (33, 34));
    }

    #[test]
    fn every_spelling_of_a_transcript_gives_one_position() {
        let expected = Board::from_moves("f5f6d3g5h5h4f7h6c5").unwrap();
        for spelling in [
            "F5 F6 D3 G5 H5 H4 F7 H6 C5",
            "f5-f6-d3-g5-h5-h4-f7-h6-c5",
            "1. f5 f6 2. d3 g5 3. h5 h4 4. f7 h6 5. -- c5",
            "f5f6d3g5h5h4f7h6PAc5",
            "f5,f6,d3,g5,h5,h4,f7,h6,pass,c5\r\n",
        ] {
            assert_eq!(Board::from_moves(spelling).unwrap(), expected, "{spelling}");
        }
    }

    #[test]
    fn a_bad_transcript_names_its_move() {
        for (transcript, expected) in [
            ("f5d3", "move 2: d3 is not a legal move for white"),
            ("f5d6??c3", "move 3: '??' is not a square"),
            ("f5i6", "move 2: 'i6' is not a square"),
            ("f5é", "move 2: 'é' is not a square"),
            ("e3", "move 1: e3 is a first move of the mirrored start"),
            ("f5pass", "move 2: white has a move"),
            ("f5d6c5f6e7f4g5e6e3a1", "move 10: a1 comes after the end"),
        ] {
            let message = Board::from_moves(transcript).unwrap_err().to_string();
            assert!(message.starts_with(expected), "{message}");
        }
    }

    #[test]
    fn a_written_board_reads_back() {
        for board in scattered_boards(200) {
            assert_eq!(board.to_string().parse::<Board>().unwrap(), board);
        }
        assert!("XO X".parse::<Board>().unwrap_err().to_string().contains("65 characters, not 3"));
    }

    #[test]
    fn a_line_may_take_any_common_form() {
        let board = Board::from_moves("f5d6").unwrap();
        let (squares, side) = (&board.to_string()[..64], "X");
        for line in [
            " F5 D6 # the tiger's start".to_owned(),
            "\"f5d6\",,".to_owned(),
            format!("{squares} {side}"),
            format!("{squares} {side}; C3:+0; C5:-2;"),
            format!("\"{squares}\",\"{side}\""),
            format!("{squares};{side}"),
            format!("{}{side}", squares.to_lowercase().replace('-', ".")),
        ] {
            assert_eq!(positions(&line).unwrap(), [board], "{line}");
        }
        assert_eq!(positions("% a comment\nf5d6").unwrap(), [board]);
    }

    fn positions(text: &str) -> Result<Vec<Board>> {
        parse_records(Board::START, text, "in".as_ref(), &Default::default(), &Control::default(), |game| {
            Ok(game.last())
        })
    }
}
