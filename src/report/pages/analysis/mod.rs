//! Analysed games, in words and on a page.

mod figures;

use std::path::Path;

use crate::base::error::Result;
use crate::base::files::{self, OutputFile};
use crate::play::player::review::{AnalysedGame, AnalysedMove, MISTAKE};
use crate::report::draw::TextTable;
use crate::report::draw::document::{Block, Document};
use crate::report::draw::folder::PAGE;
use crate::report::draw::text::{decimal, listed, signed};
use crate::rules::game::Side;
use crate::rules::notation;

/// A page of more would be too large for a browser.
pub const MOST_GAMES_ON_A_PAGE: usize = 500;

/// At the end of every page, so that we know it again.
const MARKER: &str = "<!-- analysed by selfplay";

/// The moves of a line that a table shows.
const LINE_SHOWN: usize = 8;

/// A page that is free to take an analysis.
pub struct AnalysisPage {
    file: OutputFile,
    marker: String,
}

impl AnalysisPage {
    /// `run` names the games and the player, if those decide the page.
    pub fn claim(folder: &Path, run: Option<String>, force: bool) -> Result<Self> {
        let path = folder.join(PAGE);
        let marker = format!("{MARKER} {} -->", run.as_deref().unwrap_or("once"));
        if path.exists() {
            if !files::mentions(&path, MARKER) {
                return Err(files::not_ours(&path));
            }
            let is_same_run = run.is_some() && files::mentions(&path, &marker);
            if !force && !is_same_run {
                return Err(files::occupied(&path, "holds another analysis"));
            }
        }
        Ok(Self { file: OutputFile::create(&path, force)?, marker })
    }

    pub fn publish(self, games: &[AnalysedGame], player: &str) -> Result<()> {
        let mut blocks: Vec<Block> = games.iter().flat_map(section).collect();
        blocks.push(Block::Heading("Method"));
        blocks.push(Block::Text(format!(
            "{player} valued each move. A value is the final lead in discs that best play would bring, with \
             the empty squares given to the winner. A move's loss is the value of the best move less its \
             own. A mistake loses {MISTAKE} discs or more, or is proved to give away a win or a draw. \
             Figures with a decimal point are estimates, and whole ones are exact."
        )));
        let document =
            Document { title: "Where the discs were lost".into(), blocks, loose_figures: Vec::new() };
        self.file.finish_with(format!("{}\n{}\n", document.html().into_string(), self.marker).as_bytes())
    }
}

fn section(game: &AnalysedGame) -> Vec<Block> {
    let mistakes = game.moves.iter().filter(|analysed| analysed.mistake);
    vec![
        Block::Section(title(game)),
        Block::Text(summary(game, Side::Black)),
        Block::Text(summary(game, Side::White)),
        Block::Figures(vec![figures::graph(game)]),
        Block::Gallery(mistakes.map(|mistake| figures::board(mistake, caption(mistake))).collect()),
        Block::More("Every move", vec![Block::Table(table(game))]),
    ]
}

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

fn caption(mistake: &AnalysedMove) -> String {
    let decimals = decimals(mistake);
    format!(
        "Move {}: {} played {} (crossed) and lost {} discs. {} (ringed) was worth {}, with the line {}.",
        mistake.turn,
        side_title(mistake.side),
        mistake.played,
        decimal(mistake.loss, decimals),
        mistake.best,
        signed(mistake.value, decimals),
        short_line(mistake),
    )
}

fn decimals(analysed: &AnalysedMove) -> usize {
    usize::from(!analysed.exact)
}

fn short_line(analysed: &AnalysedMove) -> String {
    notation::transcript(&analysed.line[..analysed.line.len().min(LINE_SHOWN)])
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
