//! The commands that work on any game.

mod book;
mod matches;
mod ordering;
mod perft;
mod play;
mod solve;
mod study;
mod tree;

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};

use super::Context;
use super::task::Task;
use crate::base::error::{Result, find_named};
use crate::report::Picture;
use crate::rules::game::{Rules, Side, notation};
use crate::rules::rulebook::{AnyGame, Visit};

#[derive(Subcommand)]
pub enum GameCommand {
    /// Pit players against each other, and rate them
    #[command(after_help = "Example: selfplay match nleast table --games 1000")]
    Match(Ruled<matches::Match>),
    /// Play a game in the terminal
    #[command(after_help = "Example: selfplay play --rules tictactoe --white perfect")]
    Play(Ruled<play::Play>),
    /// Find the result of perfect play
    #[command(after_help = "Example: selfplay solve --rules knights8 --moves a1d3g1 --all-moves")]
    Solve(Ruled<solve::Solve>),
    /// Count the nodes that alpha-beta searches under each move ordering
    #[command(after_help = "Example: selfplay ordering --rules tictactoe --players nleast")]
    Ordering(Ruled<ordering::Orderings>),
    /// Draw the game tree around a position
    #[command(after_help = "Example: selfplay tree --rules tictactoe --moves b2 --depth 2 --out tree.svg")]
    Tree(Ruled<tree::Tree>),
    /// Learn a table of moves by playing
    #[command(
        after_help = "Example: selfplay study --rules othello4 --side both --games 100000 --out four.study"
    )]
    Study(Ruled<study::Study>),
    /// Compute an opening book of exact replies
    #[command(after_help = "Example: selfplay book --rules knights8 --out knights8.book")]
    Book(Ruled<book::MakeBook>),
    /// Count the lines of play to a depth, as a check of the rules
    #[command(after_help = "Example: selfplay perft 11")]
    Perft(Ruled<perft::Perft>),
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
            Self::Solve(command) => command.run(context),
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
    fn run<G: Rules>(&self, context: &Context, start: G) -> Result<()>;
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
        self.rules.with((&self.command, context))
    }
}

impl<T: OnAnyGame> Visit for (&T, &Context) {
    type Output = Result<()>;

    fn visit<G: Rules>(self, start: G) -> Result<()> {
        self.0.run(self.1, start)
    }
}

#[derive(Args)]
struct PositionArgs {
    /// The moves from the start, such as f5d6c3
    #[arg(long, conflicts_with = "board")]
    moves: Option<String>,
    /// The squares as X, O and -, then the side to move
    #[arg(long, allow_hyphen_values = true)]
    board: Option<String>,
}

impl PositionArgs {
    /// The positions that lead to the one given, and that one last. A board has no history.
    fn line<G: Rules>(&self, start: G) -> Result<Vec<G>> {
        match &self.board {
            Some(board) => Ok(vec![notation::parse_board(&start, board)?]),
            None => notation::line_from(start, self.moves.as_deref().unwrap_or("")),
        }
    }

    /// Those of the file, or else the one given, or else the start.
    fn or_file<G: Rules>(&self, start: G, file: Option<&Path>) -> Result<Vec<G>> {
        file.map_or_else(
            || Ok(Vec::from_iter(self.line(start)?.pop())),
            |file| notation::read_positions(start, file),
        )
    }
}

fn side(name: &str) -> Result<Side> {
    find_named("colour", name, [Side::Black, Side::White].map(|side| (side.name(), side)))
}

/// The file that was asked for, or else one in `reports/` named after the settings.
fn chart_file(
    context: &Context,
    asked: Option<&PathBuf>,
    kind: &str,
    settings: &impl serde::Serialize,
) -> Result<Picture> {
    let named = || {
        Path::new("reports")
            .join(format!("{kind}-{}.svg", crate::base::files::fingerprint(&(context.seed, settings))))
    };
    Picture::create(&asked.cloned().unwrap_or_else(named), context.force || asked.is_none())
}
