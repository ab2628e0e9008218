//! Results in; charts and pages out.

mod bars;
mod board;
mod chart;
pub mod comparison;
mod document;
pub mod games;
pub mod improvement;
mod output;
mod picture;
mod png;
mod table;
pub mod training;
pub mod tree;

pub use output::Output;
pub use picture::Picture;
pub use table::Table;

use crate::learn::results::Estimate;

/// The files of a report, each by its path within the folder.
pub type Files = Vec<(String, Vec<u8>)>;

/// A number with this many decimals, never written as minus zero.
pub fn decimal(value: f64, decimals: usize) -> String {
    let text = format!("{value:.decimals$}");
    text.strip_prefix('-')
        .filter(|digits| digits.chars().all(|c| c == '0' || c == '.'))
        .unwrap_or(&text)
        .to_owned()
}

/// As [`decimal`], with a plus sign above zero.
pub fn signed(value: f64, decimals: usize) -> String {
    let text = decimal(value, decimals);
    if text.parse().is_ok_and(|shown: f64| shown > 0.0) { format!("+{text}") } else { text }
}

/// A count with its thousands marked.
pub fn thousands(count: u64) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", thousands(count / 1000), count % 1000) }
}

/// A count and its noun, as in "1 game" and "1,000 games".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", thousands(count), if count == 1 { "" } else { "s" })
}

/// A rough length of time, as in "about 3 hours".
pub fn duration(seconds: f64) -> String {
    const UNITS: [(&str, f64); 4] =
        [("year", 31_536_000.0), ("day", 86_400.0), ("hour", 3600.0), ("minute", 60.0)];
    match UNITS.into_iter().find(|(_, length)| seconds >= *length).unwrap_or(("second", 1.0)) {
        ("year", length) if seconds > 200.0 * length => "centuries".into(),
        (unit, length) => format!("about {}", counted((seconds / length).round() as u64, unit)),
    }
}

fn with_margin(value: String, estimate: Estimate) -> String {
    estimate.margin.map_or(value.clone(), |margin| format!("{value} ± {}", decimal(margin, 2)))
}

/// "12.34 ± 0.56", or nothing.
fn interval(estimate: Option<Estimate>) -> String {
    estimate.map(|estimate| with_margin(decimal(estimate.value, 2), estimate)).unwrap_or_default()
}

/// A CSV cell with more digits than any comparison needs, or an empty one.
fn csv_number(value: Option<f64>) -> String {
    value.map(|value| decimal(value, 9)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_as_people_write_them() {
        assert_eq!([-0.001, 0.001, -1.25, 3.0].map(|value| signed(value, 1)), ["0.0", "0.0", "-1.2", "+3.0"]);
        assert_eq!(
            [1, 999, 1_002_030].map(|count| counted(count, "game")),
            ["1 game", "999 games", "1,002,030 games"]
        );
    }
}
