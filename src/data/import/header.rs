//! What a file says of a game besides its moves and its result.

use crate::data::record::RosterEntry;

/// A longer name is cut, as every row of an export would repeat it.
const NAME_LIMIT: usize = 200;

/// The years that a date may have. Reversi dates from the 1880s.
const YEARS: std::ops::RangeInclusive<u64> = 1880..=2200;

/// An unknown name or event is empty.
#[derive(Default)]
pub struct GameHeader {
    pub black: String,
    pub white: String,
    pub year: Option<u16>,
    pub event: String,
}

impl GameHeader {
    pub fn new(black: &str, white: &str) -> Self {
        Self { black: stored_name(black), white: stored_name(white), ..Self::default() }
    }

    pub fn played_at(self, year: Option<u16>, event: &str) -> Self {
        Self { year, event: stored_name(event), ..self }
    }

    pub fn entry(&self) -> RosterEntry<'_> {
        RosterEntry { year: self.year, event: &self.event, ..[self.black.as_str(), &self.white].into() }
    }
}

fn stored_name(text: &str) -> String {
    let text = text.trim();
    // Our own CSV files, like a spreadsheet's, guard a name that would read as a formula.
    let text = text.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '-', '@'])).unwrap_or(text);
    if text.chars().all(|c| c == '?') { String::new() } else { text.chars().take(NAME_LIMIT).collect() }
}

/// The year of a date that gives it in four digits, or of a Unix time, as the Generic Game Server writes.
pub fn year_of(date: &str) -> Option<u16> {
    let year = |digits: &str| {
        let number: u64 = digits.parse().ok()?;
        match digits.len() {
            4 => Some(number),
            // As in 20051231, with or without its time of day.
            8 | 14 => digits[..4].parse().ok(),
            9 | 10 => Some(year_of_unix_time(number)),
            12 | 13 => Some(year_of_unix_time(number / 1000)),
            _ => None,
        }
    };
    let mut years = date.split(|c: char| !c.is_ascii_digit()).filter_map(year);
    years.find(|year| YEARS.contains(year)).map(|year| year as u16)
}

/// Until 2100, every four years have 1,461 days, and the third since 1970 is the leap year.
fn year_of_unix_time(seconds: u64) -> u64 {
    let days = seconds / 86_400;
    1970 + (4 * days + 2) / 1461
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_year_is_found_in_a_date_as_people_write_it() {
        for date in [
            "2005",
            "2005.0",
            "2005.??.??",
            "2005-12-31T23:59:59Z",
            "31/12/2005",
            "20051231",
            "2005.12.15_13:24:03.MST",
            "Sat Dec 31 23:59:59 +0100 2005",
            // The first and the last second of the year, and one in milliseconds.
            "1104537600",
            "1136073599",
            "1120000000000",
        ] {
            assert_eq!(year_of(date), Some(2005), "{date}");
        }
        assert_eq!(["1104537599", "1136073600"].map(year_of), [Some(2004), Some(2006)]);
        for date in ["", "????.??.??", "31/12/05", "0000", "38717"] {
            assert_eq!(year_of(date), None, "{date}");
        }
    }
}
