//! The sentences and the table of an analysed game, for the terminal and for both pages.

use crate::play::player::review::{AnalysedGame, AnalysedMove};
use crate::report::draw::TextTable;
use crate::report::draw::text::{decimal, listed, signed};
use crate::rules::game::{Side, Square};

/// The moves of a best line that are shown.
const LINE_SHOWN: usize = 8;

fn side_title(side: Side) -> &'static str {
    if side == Side::Black { "Black" } else { "White" }
}

/// As in "Game 1: Ada (Black) against Ben (White). Black won by 4."
pub fn title(game: &AnalysedGame) -> String {
    let named = |name: &str, side| match name {
        "" => side_title(side).to_owned(),
        name => format!("{name} ({})", side_title(side)),
    };
    let result = match game.exact_score {
        None => "It is unfinished".into(),
        Some(0) => "It was a draw".into(),
        Some(lead @ 1..) => format!("Black won by {lead}"),
        Some(lead) => format!("White won by {}", -lead),
    };
    let (black, white) = (named(&game.black, Side::Black), named(&game.white, Side::White));
    format!("Game {}: {black} against {white}. {result}.", game.game)
}

/// Which move decided the game.
pub fn decision(game: &AnalysedGame) -> String {
    let decided = if game.exact_score.is_some() { "decided the game" } else { "has decided the game so far" };
    if let Some(mistake) = game.deciding_mistake() {
        let AnalysedMove { turn, side, played, best, .. } = *mistake;
        let [before, after] =
            [mistake.value, mistake.played_value()].map(|value| signed(value, decimals(mistake)));
        let side = side_title(side);
        return format!(
            "Move {turn} {decided}: {side} played {played} instead of {best}, and its lead went from {before} to {after}."
        );
    }
    match (game.deciding_move, game.leader()) {
        (Some(turn), _) => {
            let side = side_title(game.moves[usize::from(turn) - 1].side);
            format!("No single mistake {decided}: it slipped away from {side} at about move {turn}.")
        }
        (None, Some(leader)) => format!("No move {decided}: {} was ahead throughout.", side_title(leader)),
        (None, None) => format!("No move {decided}: neither side gave away a clear lead."),
    }
}

/// One side's total loss, and its worst moves.
pub fn summary(game: &AnalysedGame, side: Side) -> String {
    let (loss, turns) = match side {
        Side::Black => (game.black_loss, &game.black_worst),
        Side::White => (game.white_loss, &game.white_worst),
    };
    let describe = |&turn: &u8| {
        let mistake = &game.moves[usize::from(turn) - 1];
        format!("{} at move {turn} ({})", mistake.played, decimal(mistake.loss, decimals(mistake)))
    };
    let worst: Vec<String> = turns.iter().map(describe).collect();
    let total = format!("{} lost {} discs in all", side_title(side), decimal(loss, 1));
    if worst.is_empty() {
        format!("{total}, with no mistake.")
    } else {
        format!("{total}, most by {}.", listed(&worst))
    }
}

/// What one move lost, and what was better.
pub fn verdict(analysed: &AnalysedMove) -> String {
    let AnalysedMove { turn, side, played, best, exact, .. } = *analysed;
    let subject = format!("Move {turn}: {}'s {played}", side_title(side));
    let decimals = decimals(analysed);
    let loss = decimal(analysed.loss, decimals);
    if loss == decimal(0.0, decimals) {
        return format!("{subject} {} as good as any.", if exact { "is" } else { "seems" });
    }
    let precision = if exact { "exactly" } else { "about" };
    format!(
        "{subject} lost {precision} {loss} discs. The best was {best}, with the line {}.",
        short_line(analysed)
    )
}

fn decimals(analysed: &AnalysedMove) -> usize {
    usize::from(!analysed.exact)
}

fn short_line(analysed: &AnalysedMove) -> String {
    let squares: Vec<String> = analysed.line.iter().take(LINE_SHOWN).map(Square::to_string).collect();
    squares.join(" ")
}

pub fn table(game: &AnalysedGame) -> TextTable {
    let row = |analysed: &AnalysedMove| {
        let decimals = decimals(analysed);
        vec![
            analysed.turn.to_string(),
            side_title(analysed.side).into(),
            format!("{}{}", analysed.played, if analysed.mistake { "?" } else { "" }),
            analysed.best.to_string(),
            signed(analysed.value, decimals),
            if analysed.loss > 0.0 { decimal(analysed.loss, decimals) } else { String::new() },
            if analysed.exact { "exact".into() } else { format!("depth {}", analysed.depth) },
            short_line(analysed),
        ]
    };
    let headers = ["Move", "Side", "Played", "Best", "Value", "Loss", "Search", "Best line"];
    TextTable::new(headers, game.moves.iter().map(row))
}
