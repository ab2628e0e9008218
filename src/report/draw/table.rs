//! A table of text, for a page, for Markdown and for the terminal.

use std::{fmt, iter};

use maud::{Markup, html};

use super::text::{decimal, escape_markdown, signed, thousands, visible};
use crate::data::generate::PairingSummary;

/// Its cells hold no unprintable character.
pub struct TextTable {
    headers: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl TextTable {
    pub fn new(
        headers: impl IntoIterator<Item = impl ToString>,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Self {
        let visible_row = |row: Vec<String>| row.iter().map(|cell| visible(cell)).collect();
        Self {
            headers: headers.into_iter().map(|header| visible(&header.to_string())).collect(),
            rows: rows.into_iter().map(visible_row).collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The results of the pairings that played.
    pub fn of_pairings(pairings: &[PairingSummary]) -> Self {
        let row = |pairing: &PairingSummary| {
            let mean_score = pairing.mean_score()?;
            let percent =
                |games: u64| format!("{}%", decimal(100.0 * games as f64 / pairing.games as f64, 1));
            Some(vec![
                pairing.black.clone(),
                pairing.white.clone(),
                thousands(pairing.games),
                percent(pairing.black_wins),
                percent(pairing.draws),
                signed(mean_score, 2),
            ])
        };
        let headers = ["Black", "White", "Games", "Black wins", "Draws", "Mean score"];
        Self::new(headers, pairings.iter().filter_map(row))
    }

    /// Whether each column holds only numbers, which are aligned to the right.
    fn numeric_columns(&self) -> Vec<bool> {
        let is_numeric = |column: usize| self.rows.iter().all(|row| is_number_or_empty(&row[column]));
        (0..self.headers.len()).map(is_numeric).collect()
    }

    pub(super) fn html(&self) -> Markup {
        let numeric = self.numeric_columns();
        html! {
            div.scroll tabindex="0" {
                table {
                    thead {
                        tr {
                            @for (header, &is_numeric) in self.headers.iter().zip(&numeric) {
                                th.number[is_numeric] scope="col" { (header) }
                            }
                        }
                    }
                    tbody {
                        @for row in &self.rows {
                            tr {
                                @for ((cell, &is_numeric), header) in row.iter().zip(&numeric).zip(&self.headers) {
                                    td.number[is_numeric] data-label=(header) { (cell_html(cell)) }
                                }
                            }
                        }
                    }
                }
            }
        }
    }

    pub(super) fn markdown(&self) -> String {
        let mut text = markdown_row(&self.headers) + "|";
        for is_numeric in self.numeric_columns() {
            text += if is_numeric { "--:|" } else { "---|" };
        }
        text += "\n";
        for row in &self.rows {
            text += &markdown_row(row);
        }
        text
    }
}

fn is_number_or_empty(cell: &str) -> bool {
    let starts_as_number = cell.starts_with(|c: char| c.is_ascii_digit() || c == '-' || c == '+');
    cell.is_empty() || starts_as_number && !cell.contains(char::is_alphabetic)
}

/// An interval is set smaller, and on a phone goes under its value so that the table fits.
fn cell_html(cell: &str) -> Markup {
    match cell.split_once(" ± ") {
        Some((value, margin)) => html! { (value) " " small { "± " (margin) } },
        None => html! { (cell) },
    }
}

fn markdown_row(cells: &[String]) -> String {
    let cells: Vec<String> = cells.iter().map(|cell| escape_markdown(cell)).collect();
    format!("| {} |\n", cells.join(" | "))
}

impl fmt::Display for TextTable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let lines = || iter::once(&self.headers).chain(&self.rows);
        let widest = |column: usize| lines().map(|line| line[column].chars().count()).max().unwrap_or(0);
        let widths: Vec<usize> = (0..self.headers.len()).map(widest).collect();
        let numeric = self.numeric_columns();
        for line in lines() {
            let mut text = String::new();
            for ((cell, &width), &is_numeric) in line.iter().zip(&widths).zip(&numeric) {
                let gap = " ".repeat(width - cell.chars().count());
                text += &if is_numeric { format!("{gap}{cell}  ") } else { format!("{cell}{gap}  ") };
            }
            writeln!(f, "{}", text.trim_end())?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_users_text_stays_text_in_every_form() {
        let table = TextTable::new(["Name", "N"], [vec!["<b>|*\x1b[2J".to_owned(), "12".to_owned()]]);
        assert!(table.html().0.contains("&lt;b&gt;"));
        assert_eq!(table.markdown(), "| Name | N |\n|---|--:|\n| &lt;b>\\|\\*\\\\u{1b}\\[2J | 12 |\n");
        assert_eq!(table.to_string(), "Name             N\n<b>|*\\u{1b}[2J  12\n");
    }
}
