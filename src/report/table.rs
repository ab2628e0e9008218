//! A table of text, for a page, for Markdown and for the terminal.

use std::fmt;

use maud::{Markup, html};

use super::{decimal, signed, thousands};
use crate::base::error::printable;
use crate::data::generate::PairingSummary;

pub struct Table {
    headers: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(
        headers: impl IntoIterator<Item = impl ToString>,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Self {
        Self {
            headers: headers.into_iter().map(|header| header.to_string()).collect(),
            rows: rows.into_iter().collect(),
        }
    }

    /// The results of the pairings that played.
    pub fn of_pairings(pairings: &[PairingSummary]) -> Self {
        let row = |pairing: &PairingSummary| {
            let percent = |games| format!("{}%", decimal(100.0 * games as f64 / pairing.games as f64, 1));
            let (names, mean) =
                ([pairing.black.clone(), pairing.white.clone()], signed(pairing.mean_score()?, 2));
            Some(
                [
                    &names[..],
                    &[thousands(pairing.games), percent(pairing.black_wins), percent(pairing.draws), mean],
                ]
                .concat(),
            )
        };
        Self::new(
            ["Black", "White", "Games", "Black wins", "Draws", "Mean score"],
            pairings.iter().filter_map(row),
        )
    }

    /// Columns of numbers are aligned to the right.
    fn numeric_columns(&self) -> Vec<bool> {
        let is_number = |cell: &str| {
            cell.is_empty()
                || cell.starts_with(|c: char| c.is_ascii_digit() || c == '-' || c == '+')
                    && !cell.contains(char::is_alphabetic)
        };
        (0..self.headers.len()).map(|column| self.rows.iter().all(|row| is_number(&row[column]))).collect()
    }

    pub(super) fn html(&self) -> Markup {
        let numeric = self.numeric_columns();
        html! {
            div.scroll tabindex="0" {
                table {
                    thead { tr { @for (header, &number) in self.headers.iter().zip(&numeric) { th.number[number] scope="col" { (header) } } } }
                    tbody { @for row in &self.rows { tr { @for (cell, &number) in row.iter().zip(&numeric) { td.number[number] { (cell_html(cell)) } } } } }
                }
            }
        }
    }

    pub(super) fn markdown(&self) -> String {
        let line = |cells: &[String]| {
            format!(
                "| {} |\n",
                cells.iter().map(|cell| escape_markdown(cell)).collect::<Vec<_>>().join(" | ")
            )
        };
        let rule: String =
            self.numeric_columns().iter().map(|&number| if number { "--:|" } else { "---|" }).collect();
        format!(
            "{}|{rule}\n{}",
            line(&self.headers),
            self.rows.iter().map(|row| line(row)).collect::<String>()
        )
    }
}

/// An interval is set smaller, and on a phone goes under its value so that the table fits.
fn cell_html(cell: &str) -> Markup {
    match cell.split_once(" ± ") {
        Some((value, margin)) => html! { (value) " " small { "± " (margin) } },
        None => html! { (cell) },
    }
}

pub(super) fn escape_markdown(text: &str) -> String {
    let escape = |c: char| match c {
        '<' => "&lt;".to_owned(),
        '&' => "&amp;".to_owned(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => format!("\\{c}"),
        _ => c.to_string(),
    };
    printable(text).chars().map(escape).collect()
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let lines: Vec<Vec<String>> = [&self.headers]
            .into_iter()
            .chain(&self.rows)
            .map(|row| row.iter().map(|cell| printable(cell)).collect())
            .collect();
        let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).fold(0, usize::max);
        let columns: Vec<(usize, bool)> =
            (0..self.headers.len()).map(width).zip(self.numeric_columns()).collect();
        for line in &lines {
            let pad = |(cell, &(width, number)): (&String, &(usize, bool))| {
                let gap = " ".repeat(width - cell.chars().count());
                if number { gap + cell } else { format!("{cell}{gap}") }
            };
            writeln!(f, "{}", line.iter().zip(&columns).map(pad).collect::<Vec<_>>().join("  ").trim_end())?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_users_text_stays_text_in_every_form() {
        let table = Table::new(["Name", "N"], [vec!["<b>|*\x1b[2J".to_owned(), "12".to_owned()]]);
        assert!(table.html().0.contains("&lt;b&gt;"));
        assert_eq!(table.markdown(), "| Name | N |\n|---|--:|\n| &lt;b>\\|\\*\\\\u{1b}\\[2J | 12 |\n");
        assert_eq!(table.to_string(), "Name             N\n<b>|*\\u{1b}[2J  12\n");
    }
}
