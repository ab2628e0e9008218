//! A board as text.

use crate::game::{Rules, Square, Squares};

/// Cells are `width` wide. `label` may put text on a square with no mark.
pub fn diagram<G: Rules>(position: &G, width: usize, label: impl Fn(Square) -> Option<String>) -> String {
    let cell = |square| {
        position
            .owner(square)
            .map(|side| G::letter(side).into())
            .or_else(|| label(square))
            .unwrap_or(".".into())
    };
    let line = |number: String, cells: Vec<String>| {
        let cells: String = cells.iter().map(|cell| format!(" {cell:^width$}")).collect();
        format!("{number}{}\n", cells.trim_end())
    };
    let letters = ('a'..='h').take(position.size() as usize).map(String::from).collect();
    let row = |row: u32| {
        line((row + 1).to_string(), Squares(position.area() & 0xff << (8 * row)).map(cell).collect())
    };
    [line(" ".into(), letters)].into_iter().chain((0..position.size()).map(row)).collect()
}
