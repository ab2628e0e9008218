//! The commands that work on any game.

mod book;
mod matches;
mod ordering;
mod perft;
mod play;
mod solve;
mod study;
mod tree;

use std::path::Path;

use clap::{Args, Subcommand};

use super::Context;
use super::task::{Answer, Task};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::files::table::Columns;
use crate::data::import::{PositionSource, read_positions};
use crate::report::draw::decimal;
use crate::rules::game::Rules;
use crate::rules::notation;
use crate::rules::small::rulebook::{AnyGame, with_start};

#[derive(Subcommand)]
pub enum GameCommand {
    /// Pit players against each other, and rate them
    #[command(after_help = "Example: selfplay match nleast table --games 1000")]
    Match(matches::MatchArgs),
    /// Play a game in the terminal
    ///
    /// The computer is model:depth=4:exact=12 in othello, search in othello6, and otherwise perfect.
    /// The JSON has transcript, finished, black_score and winner.
    #[command(after_help = "Example: selfplay play --rules tictactoe --white perfect")]
    Play(Ruled<play::TerminalGameArgs>),
    /// Find the result of perfect play
    #[command(after_help = "Example: selfplay solve --rules knights8 --moves a1d3g1 --all-moves")]
    Solve(Ruled<solve::SolveArgs>),
    /// Count the nodes that alpha-beta searches under each move ordering
    ///
    /// The JSON has ordering, scoring, nodes, pruned and chart.
    #[command(after_help = "Example: selfplay ordering --rules tictactoe --players nleast")]
    Ordering(Ruled<ordering::OrderingArgs>),
    /// Draw the game tree around a position
    ///
    /// Values are exact in tictactoe, to 12 empty squares in Othello, and to 36 free squares in knights
    /// (16 if the scoring is shortest). The JSON has nodes and file.
    #[command(after_help = "Example: selfplay tree --rules tictactoe --moves b2 --depth 2 --out tree.svg")]
    Tree(Ruled<tree::TreeArgs>),
    /// Learn a table of moves by playing
    ///
    /// The JSON has games, entries, trials, file and chart.
    #[command(
        after_help = "Example: selfplay study --rules othello4 --side both --games 100000 --out four.study"
    )]
    Study(Ruled<study::StudyArgs>),
    /// Compute an opening book of exact replies
    ///
    /// The JSON has positions, plies and file.
    #[command(after_help = "Example: selfplay book --rules knights8 --out knights8.book")]
    Book(Ruled<book::BookArgs>),
    /// Count the lines of play to a depth, as a check of the rules
    ///
    /// The JSON has depth and leaves.
    #[command(after_help = "Example: selfplay perft 11")]
    Perft(Ruled<perft::PerftArgs>),
}

impl GameCommand {
    pub fn as_task(&self) -> Option<&dyn Task> {
        match self {
            Self::Match(command) => Some(command),
            _ => None,
        }
    }

    pub fn run(&self, context: &Context) -> Result<()> {
        match self {
            Self::Match(command) => context.console.answer(command.perform(context)?),
            Self::Play(command) => command.run(context),
            Self::Solve(command) => command.print_each(context),
            Self::Ordering(command) => command.run(context),
            Self::Tree(command) => command.run(context),
            Self::Study(command) => command.run(context),
            Self::Book(command) => command.run(context),
            Self::Perft(command) => command.run(context),
        }
    }
}

/// A command's own options, and what it does given a game's start.
pub trait OnAnyGame: Args {
    fn answer<G: Rules>(&self, context: &Context, start: G) -> Result<Answer>;
}

#[derive(Args)]
pub struct Ruled<T: Args> {
    #[command(flatten)]
    command: T,
    /// The game: othello, othello6, othello4, tictactoe, or knights3 to knights8
    #[arg(long, default_value = "othello", value_name = "GAME")]
    rules: AnyGame,
}

impl<T: OnAnyGame> Ruled<T> {
    fn run(&self, context: &Context) -> Result<()> {
        context.console.answer(with_start!(self.rules, |start| self.command.answer(context, start))?)
    }
}

#[derive(Args)]
struct PositionArgs {
    /// The moves from the start, or from --board, such as f5d6c3
    #[arg(long)]
    moves: Option<String>,
    /// The squares as X, O and -, then the side to move
    #[arg(long, allow_hyphen_values = true)]
    board: Option<String>,
    /// The columns to read from a table, where their names do not say, as in board=fen,to_move=side
    #[arg(long, value_name = "ROLE=NAME,...", conflicts_with_all = ["moves", "board"])]
    columns: Option<Columns>,
}

impl PositionArgs {
    /// The positions of the file, or else the one given, or else the start.
    fn read<G: Rules>(&self, start: G, file: Option<&Path>, control: &Control) -> Result<Vec<G>> {
        let source = PositionSource {
            file,
            board: self.board.as_deref(),
            moves: self.moves.as_deref(),
            columns: self.columns.as_ref(),
        };
        read_positions(start, source, control)
    }

    /// One position, after those that lead to it. A board, or a position from a file, has none.
    fn line<G: Rules>(&self, start: G, file: Option<&Path>, control: &Control) -> Result<Vec<G>> {
        let Some(path) = file else {
            return notation::given_line(start, self.board.as_deref(), self.moves.as_deref());
        };
        match self.read(start, file, control)?[..] {
            [position] => Ok(vec![position]),
            ref many => Err(Error::file(path, format_args!("holds {} positions; give one", many.len()))),
        }
    }
}

/// A share as a cell of a table, which is empty if there is none.
fn percent(share: Option<f64>, decimals: usize) -> String {
    share.map(|share| format!("{}%", decimal(100.0 * share, decimals))).unwrap_or_default()
}
