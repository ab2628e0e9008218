//! The result that a file gives for a game, which is checked against the board.

use crate::base::files::table::{Role, parse_number};
use crate::rules::game::{Rules, Side};
use crate::rules::notation::tables::roles::{BLACK_SCORE, LAST_SCORE, RESULT, WHITE_SCORE, WINNER};
use crate::rules::othello::Board;

#[derive(Clone, Copy, PartialEq)]
pub enum Recorded {
    Nothing,
    /// 1 if Black won, 0 or -1.
    Winner(i32),
    /// Black's lead, with or without the empty squares.
    Margin(f64),
    /// With or without the empty squares.
    Discs {
        black: u8,
        white: u8,
    },
    /// One side's discs, with or without the empty squares.
    DiscsOf(Side, u8),
    /// Black's discs, with the empty squares given to the winner, as WTHOR has them.
    AwardedToBlack(u8),
}

impl Recorded {
    /// Reads `34-30`, `1-0`, `0-1` or `1/2-1/2`, with Black's figure first.
    pub fn from_pair(text: &str) -> Self {
        let Some((black, white)) = text.split_once(['-', '–', ':']) else { return Self::Nothing };
        match (black.trim(), white.trim()) {
            ("1", "0") => Self::Winner(1),
            ("0", "1") => Self::Winner(-1),
            ("1/2" | "½" | "0.5", _) => Self::Winner(0),
            (black, white) => match (black.parse(), white.parse()) {
                (Ok(black), Ok(white)) => Self::Discs { black, white },
                _ => Self::Nothing,
            },
        }
    }

    /// Reads what follows a transcript: a pair of figures, or Logistello's `: -36 10`.
    pub fn after_moves(text: &str) -> Self {
        let mut words = text.split([' ', '\t', ',', ';', ':', '(', ')']).filter(|word| !word.is_empty());
        let first = words.next().unwrap_or("");
        match first.parse::<i8>() {
            Ok(margin) if text.trim_start().starts_with(':') && first.starts_with(['+', '-']) => {
                Self::Margin(margin.into())
            }
            _ => Self::from_pair(first),
        }
    }

    /// Reads the fields of a table's row.
    pub fn from_fields<'a>(field: &dyn Fn(Role) -> &'a str) -> Self {
        let number = |role| {
            Some(field(role)).filter(|cell| !cell.is_empty()).and_then(|cell| parse_number(cell, true).ok())
        };
        let pair = Self::from_pair(field(RESULT));
        let scores = Self::from_scores(number(BLACK_SCORE), number(WHITE_SCORE));
        let margin = number(LAST_SCORE).map_or(Self::Nothing, Self::Margin);
        let [winner, result] = [WINNER, RESULT].map(|role| Self::from_winner(field(role)));
        [pair, margin, scores, winner, result]
            .into_iter()
            .find(|&recorded| recorded != Self::Nothing)
            .unwrap_or(Self::Nothing)
    }

    /// Columns such as `black_score` hold discs, or else a tournament's points or Black's lead.
    fn from_scores(black: Option<f64>, white: Option<f64>) -> Self {
        match (black, white) {
            (Some(black), Some(white)) if black + white == 1.0 => {
                Self::Winner(black.total_cmp(&white) as i32)
            }
            (Some(black), _) if black < 0.0 => Self::Margin(black),
            (Some(black), Some(white)) if white < 0.0 => Self::Margin(black),
            (Some(black), Some(white)) => Self::Discs { black: black as u8, white: white as u8 },
            (Some(black), None) => Self::DiscsOf(Side::Black, black as u8),
            (None, Some(white)) => Self::DiscsOf(Side::White, white as u8),
            (None, None) => Self::Nothing,
        }
    }

    pub fn from_winner(text: &str) -> Self {
        if text.is_empty() {
            return Self::Nothing;
        }
        match (text.to_lowercase().as_str(), parse_number(text, true)) {
            ("black" | "b", _) | (_, Ok(1.0)) => Self::Winner(1),
            ("white" | "w", _) | (_, Ok(-1.0)) => Self::Winner(-1),
            ("draw" | "tie", _) | (_, Ok(0.0)) => Self::Winner(0),
            _ => Self::Nothing,
        }
    }

    pub fn disagrees_with(self, last: &Board) -> bool {
        let lead = last.black_lead();
        let lead_with_empties = last.exact_score(lead);
        let counted = |side| last.discs(side).len() as u8;
        let awarded = |side: Side| (32 + side.sign() * lead_with_empties / 2) as u8;
        let agrees = match self {
            Self::Nothing => true,
            Self::Winner(sign) => sign == lead.signum(),
            Self::Margin(margin) => {
                [lead, lead_with_empties].iter().any(|&score| (margin - f64::from(score)).abs() <= 0.01)
            }
            Self::Discs { black, white } => {
                black == counted(Side::Black) && white == counted(Side::White)
                    || black == awarded(Side::Black) && white == awarded(Side::White)
            }
            Self::DiscsOf(side, discs) => discs == counted(side) || discs == awarded(side),
            Self::AwardedToBlack(discs) => discs == awarded(Side::Black),
        };
        !agrees
    }
}
