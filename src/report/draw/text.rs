//! Numbers, lists and names, written for people.

use crate::learn::stats::estimate::Estimate;

/// A number with this many decimals, never written as minus zero.
pub fn decimal(value: f64, decimals: usize) -> String {
    let text = format!("{value:.decimals$}");
    match text.strip_prefix('-') {
        Some(digits) if digits.chars().all(|c| c == '0' || c == '.') => digits.to_owned(),
        _ => text,
    }
}

/// As [`decimal`], with a plus sign above zero.
pub fn signed(value: f64, decimals: usize) -> String {
    let text = decimal(value, decimals);
    let is_positive = text.parse().is_ok_and(|shown: f64| shown > 0.0);
    if is_positive { format!("+{text}") } else { text }
}

/// A share from 0 to 1, as in "12.5%".
pub fn percent(share: f64) -> String {
    format!("{}%", decimal(100.0 * share, 1))
}

/// A count with its thousands marked.
pub fn thousands(count: u64) -> String {
    if count < 1000 {
        return count.to_string();
    }
    format!("{},{:03}", thousands(count / 1000), count % 1000)
}

/// A count and its noun, as in "1 game" and "1,000 games".
pub fn counted(count: u64, noun: &str) -> String {
    let plural = if count == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", thousands(count))
}

/// "12.34 ± 0.56", or nothing.
pub fn interval(estimate: Option<Estimate>) -> String {
    match estimate {
        Some(estimate) => decimal(estimate.value, 2) + &margin_text(estimate, 2),
        None => String::new(),
    }
}

/// "+1.23 ± 0.56", or nothing.
pub fn signed_interval(estimate: Option<Estimate>) -> String {
    match estimate {
        Some(estimate) => signed(estimate.value, 2) + &margin_text(estimate, 2),
        None => String::new(),
    }
}

/// " ± 0.56", or nothing.
pub fn margin_text(estimate: Estimate, decimals: usize) -> String {
    estimate.margin.map(|margin| format!(" ± {}", decimal(margin, decimals))).unwrap_or_default()
}

/// "a, b and c".
pub fn listed(items: &[impl ToString]) -> String {
    let items: Vec<String> = items.iter().map(ToString::to_string).collect();
    match items.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}

/// Control characters, and the two non-characters with which an SVG file would not be XML.
pub fn is_unprintable(character: char) -> bool {
    character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}')
}

/// Text for a page or a chart, with each unprintable character written as an escape.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if is_unprintable(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// As [`visible`], and with nothing that Markdown would read as markup.
pub fn escape_markdown(text: &str) -> String {
    let escape = |character: char| match character {
        '<' => "&lt;".to_owned(),
        '&' => "&amp;".to_owned(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => format!("\\{character}"),
        _ => character.to_string(),
    };
    visible(text).chars().map(escape).collect()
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

    /// The ranges are those of the production `Char` in XML 1.0.
    #[test]
    fn visible_text_has_only_characters_that_xml_allows() {
        let every_character: String = ('\0'..=char::MAX).collect();
        for character in visible(&every_character).chars() {
            assert!(matches!(character, ' '..='\u{d7ff}' | '\u{e000}'..='\u{fffd}' | '\u{10000}'..));
        }
        assert_eq!(visible("山田\u{ffff}\n"), "山田\\u{ffff}\\n");
    }
}
