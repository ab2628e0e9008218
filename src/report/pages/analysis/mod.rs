//! Analysed games, in words and on a page.

mod figures;
mod words;

use std::path::Path;

pub use self::figures::mark_radius;
pub use self::words::{decision, summary, table, title, verdict};
use crate::base::error::Result;
use crate::base::files::{self, OutputFile};
use crate::play::player::review::{AnalysedGame, MISTAKE};
use crate::report::draw::document::{Block, Document};
use crate::report::draw::folder::PAGE;
use crate::rules::game::Side;

/// A page of more would be too large for a browser.
pub const MOST_GAMES_ON_A_PAGE: usize = 500;

/// At the end of every page, so that we know it again.
const MARKER: &str = "<!-- analysed by selfplay";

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
             The deciding move is the last before which its side stood to get a better result than it got. \
             Figures with a decimal point are estimates, and whole ones are exact."
        )));
        let document =
            Document { title: "Where the discs were lost".into(), blocks, loose_figures: Vec::new() };
        self.file.finish_with(format!("{}\n{}\n", document.html().into_string(), self.marker).as_bytes())
    }
}

fn section(game: &AnalysedGame) -> Vec<Block> {
    let mistakes = game.moves.iter().filter(|analysed| analysed.mistake);
    let caption = |mistake| format!("{} (✕ played, ○ best)", verdict(mistake));
    vec![
        Block::Section(title(game)),
        Block::Lead(decision(game)),
        Block::Text(summary(game, Side::Black)),
        Block::Text(summary(game, Side::White)),
        Block::Figures(vec![figures::graph(game)]),
        Block::Gallery(mistakes.map(|mistake| figures::board(mistake, caption(mistake))).collect()),
        Block::More("Every move", vec![Block::Table(table(game))]),
    ]
}
