//! A board as a picture, for notebooks.

use selfplay::game::{Game, Next, Side, Squares};
use selfplay::othello::Board;

const CELL: u32 = 32;
/// Room for the letters above the board, and the numbers to its left.
const MARGIN: u32 = 20;
const WIDTH: u32 = MARGIN + 8 * CELL + 4;
const HEIGHT: u32 = WIDTH + MARGIN;

/// The discs, a dot on each legal move, and a caption. It has its own background, for dark themes.
pub fn svg(board: &Board) -> String {
    let caption = caption(board);
    let mut parts = vec![
        format!(
            "<svg xmlns='http://www.w3.org/2000/svg' width='{WIDTH}' height='{HEIGHT}' \
             viewBox='0 0 {WIDTH} {HEIGHT}' role='img' aria-label='{caption}' \
             font-family='sans-serif' font-size='12' text-anchor='middle'>"
        ),
        format!("<rect width='{WIDTH}' height='{HEIGHT}' fill='#fff'/>"),
        format!("<rect x='{MARGIN}' y='{MARGIN}' width='{0}' height='{0}' fill='#2e7d4f'/>", 8 * CELL),
    ];
    for line in 0..=8 {
        let at = MARGIN + line * CELL;
        let length = 8 * CELL;
        parts.push(format!("<path d='M{at} {MARGIN}v{length}M{MARGIN} {at}h{length}' stroke='#1b4d30'/>"));
    }
    for (line, letter) in (0..).zip('a'..='h') {
        parts.push(text(centre(line), MARGIN - 6, letter));
        parts.push(text(MARGIN / 2, centre(line) + 4, line + 1));
    }
    parts.extend(circles(board.discs(Side::Black), 13, "#111"));
    parts.extend(circles(board.discs(Side::White), 13, "#fafafa"));
    parts.extend(circles(board.moves(), 3, "#f5c542"));
    parts.push(text(MARGIN + 4 * CELL, HEIGHT - 7, caption));
    parts.concat() + "</svg>"
}

/// Such as `Black 2, White 2: black to move`.
pub fn caption(board: &Board) -> String {
    let side = board.to_move().name();
    let next = match board.next() {
        Next::Moves(_) => format!("{side} to move"),
        Next::Pass => format!("{side} must pass"),
        Next::Over { .. } => "the game is over".to_owned(),
    };
    format!("Black {}, White {}: {next}", board.discs(Side::Black).len(), board.discs(Side::White).len())
}

fn centre(line: u32) -> u32 {
    MARGIN + line * CELL + CELL / 2
}

fn text(x: u32, y: u32, content: impl std::fmt::Display) -> String {
    format!("<text x='{x}' y='{y}' fill='#333'>{content}</text>")
}

fn circles(squares: Squares, radius: u32, colour: &str) -> impl Iterator<Item = String> {
    squares.map(move |square| {
        let index = u32::from(square.index());
        format!(
            "<circle cx='{}' cy='{}' r='{radius}' fill='{colour}'/>",
            centre(index % 8),
            centre(index / 8)
        )
    })
}
