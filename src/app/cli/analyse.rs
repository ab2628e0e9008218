//! `analyse`.

use std::path::PathBuf;

use super::Context;
use super::task::Answer;
use crate::app::operations::analyse::{AnalyseRequest, AnalysedGame, analyse_each};
use crate::base::error::{Result, printable, shown};
use crate::play::player::review::USUAL_REVIEWER;
use crate::report::draw::PAGE;
use crate::report::pages::analysis;
use crate::rules::game::Side;
use crate::rules::othello::Board;

#[derive(clap::Args)]
pub struct AnalyseArgs {
    /// A file of games in any format that import reads, or - for standard input
    #[arg(required_unless_present = "moves", conflicts_with_all = ["moves", "board"])]
    file: Option<PathBuf>,
    /// The moves of one game, such as f5d6c3
    #[arg(long)]
    moves: Option<String>,
    /// The position that those moves start from: 64 squares, and the side to move
    #[arg(long, allow_hyphen_values = true, requires = "moves")]
    board: Option<Board>,
    /// Only this game of the file, counting from 1
    #[arg(long, value_name = "N", conflicts_with = "moves")]
    game: Option<usize>,
    /// The expert or model player that values the moves
    #[arg(long, default_value = USUAL_REVIEWER)]
    player: String,
    /// A folder in which to write a page, with each game's graph and a board for each mistake
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl AnalyseArgs {
    /// Prints the games while it works.
    pub fn run(&self, context: &Context) -> Result<()> {
        let moves = self.moves.as_deref().unwrap_or_default();
        let mut request = match (&self.file, self.board) {
            (Some(file), _) => AnalyseRequest::of_file(file),
            (None, Some(board)) => AnalyseRequest::of_moves(&format!("{board} {moves}")),
            (None, None) => AnalyseRequest::of_moves(moves),
        };
        request.game = self.game;
        request.player = self.player.parse()?;
        request.out.clone_from(&self.out);
        request.force = context.force;

        let mut gap = "";
        analyse_each(&request, &context.control, |game| {
            let text = format!("{gap}{}", describe(game));
            gap = "\n";
            context.console.answer(Answer::new(game, text))
        })?;
        if let Some(out) = &self.out {
            context.control.note(&format!("Wrote {}", shown(&out.join(PAGE))));
        }
        Ok(())
    }
}

fn describe(game: &AnalysedGame) -> String {
    format!(
        "{}\n\n{}\n{}\n{}\n",
        printable(&analysis::title(game)),
        analysis::table(game),
        analysis::summary(game, Side::Black),
        analysis::summary(game, Side::White),
    )
}
