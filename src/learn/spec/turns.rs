//! The turns that one fit covers.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::base::error::{Error, Result, message, quoted};
use crate::rules::othello::MAX_TURNS;

/// One turn, or several in a row. As text it is `10` or `1-15`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TurnRange {
    pub(crate) first: u8,
    pub(crate) last: u8,
}

impl TurnRange {
    pub(crate) fn single(turn: u8) -> Self {
        Self { first: turn, last: turn }
    }

    /// Sorts ranges and drops repeats. No turn may be in two of them.
    pub(crate) fn ordered(mut ranges: Vec<Self>) -> Result<Vec<Self>> {
        ranges.sort();
        ranges.dedup();
        if let Some([earlier, later]) = ranges.array_windows().find(|[a, b]| b.first <= a.last) {
            let turn = later.first;
            return Err(Error::Invalid(message!(
                "{} has turn {turn} in both {earlier} and {later}",
                "turns"
            )));
        }
        Ok(ranges)
    }

    pub(crate) fn list_text(ranges: &[Self]) -> String {
        ranges.iter().map(Self::to_string).collect::<Vec<_>>().join(",")
    }

    pub(crate) fn is_single(self) -> bool {
        self.first == self.last
    }

    /// Whether it is turn 60 alone, at which the board is full.
    pub(crate) fn is_last_turn(self) -> bool {
        usize::from(self.first) == MAX_TURNS
    }

    pub(crate) fn turns(self) -> RangeInclusive<u8> {
        self.first..=self.last
    }

    /// Its turns that are multiples of `every`.
    pub(crate) fn sampled(self, every: u8) -> impl Iterator<Item = u8> {
        self.turns().filter(move |turn| turn.is_multiple_of(every))
    }

    /// "turn 10", or "turns 1-15".
    pub(crate) fn in_words(self) -> String {
        if self.is_single() { format!("turn {self}") } else { format!("turns {self}") }
    }

    /// Where a chart places it.
    pub(crate) fn middle(self) -> f64 {
        f64::from(self.first + self.last) / 2.0
    }
}

impl fmt::Display for TurnRange {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.is_single() { write!(f, "{}", self.last) } else { write!(f, "{}-{}", self.first, self.last) }
    }
}

impl FromStr for TurnRange {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let turn = |text: &str| {
            text.trim().parse::<u8>().ok().filter(|&turn| (1..=MAX_TURNS).contains(&usize::from(turn)))
        };
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        match (turn(first), turn(last)) {
            (Some(first), Some(last)) if first <= last => Ok(Self { first, last }),
            _ => {
                let text = quoted(text);
                Err(Error::Invalid(message!(
                    "{} takes turns from 1 to {MAX_TURNS} and rising ranges such as 1-15, not {text}",
                    "turns"
                )))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_list(text: &str) -> Result<Vec<TurnRange>> {
        TurnRange::ordered(text.split(',').map(str::parse).collect::<Result<_>>()?)
    }

    #[test]
    fn a_list_is_sorted_and_has_no_turn_twice() {
        let ranges = parse_list("40, 1-15,16 - 30,40").unwrap();
        assert_eq!(TurnRange::list_text(&ranges), "1-15,16-30,40");
        for text in ["", "0", "61", "10,", "20-10", "1-2-3", "-5", "ten", "1-15,15-30", "1-60,7"] {
            assert!(matches!(parse_list(text), Err(Error::Invalid(_))), "{text}");
        }
    }
}
