//! The commands and their options.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, value_parser};

use super::games::GameCommand;
use crate::dataset::export::Extra;
use crate::dataset::{DEFAULT_PART_GAMES, DEFAULT_TEST_FRACTION, Run, Shard};
use crate::error::{Error, Result};
use crate::generate::{MAX_GAMES, Settings};
use crate::learn::options::{Alpha, Kind, Options, SplitBy};
use crate::game::Openings;
use crate::othello::Board;
use crate::player::{MOST_EMPTIES, Player};

/// Plays Othello games, learns to predict their final scores, and reports which model does it best.
///
/// With no command, it runs generate and then train.
#[derive(Parser)]
#[command(
    name = "selfplay",
    version,
    arg_required_else_help = true,
    subcommand_negates_reqs = true,
    max_term_width = 100
)]
#[command(override_usage = "selfplay --games <N> [OPTIONS]\n       selfplay <COMMAND> [OPTIONS]")]
#[command(after_help = "Example: selfplay --games 10000")]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub job: JobArgs,
    #[command(flatten)]
    pub common: CommonArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub struct CommonArgs {
    /// The seed of every random choice
    #[arg(long, global = true, default_value_t = 0, value_name = "N")]
    pub seed: u64,
    /// The number of threads [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// The instruction set: auto, avx512, avx2 or portable
    #[arg(long, global = true, default_value = "auto", value_name = "LEVEL")]
    pub simd: String,
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// Replace an output that holds another run
    #[arg(long, global = true)]
    pub force: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Play games into a dataset
    #[command(
        after_help = "Example: selfplay generate --games 1000000 --players table,nleast --out data/mine"
    )]
    Generate(GenerateArgs),
    /// Write a dataset as one CSV, Parquet, NumPy or transcript file
    #[command(after_help = "Example: selfplay export data/example --out table.csv --with game,split")]
    Export(ExportArgs),
    /// Join the shards of a run into one dataset
    #[command(after_help = "Example: selfplay merge data/shard-1 data/shard-2 --out data/whole")]
    Merge(MergeArgs),
    /// Check a dataset's checksums, replay its games and recompute its samples
    #[command(after_help = "Example: selfplay verify data/example")]
    Verify {
        /// The dataset's folder
        data: PathBuf,
    },
    /// Fit models to datasets, and write a report
    #[command(after_help = "Example: selfplay train data/example --models ridge,patterns --out reports/mine")]
    Train(TrainArgs),
    /// Set reports side by side
    #[command(after_help = "Example: selfplay compare reports/a reports/b --on data/fresh --out reports/a-b")]
    Compare(CompareArgs),
    /// Predict the final score of a position, and of each move from it
    #[command(after_help = "Example: selfplay predict reports/example/models/ridge.model --moves f5d6c3")]
    Predict(PredictArgs),
    /// Train a player by self-play, round after round
    #[command(after_help = "Example: selfplay improve --out mine.model --minutes 5")]
    Improve(super::improve::Improve),
    #[command(flatten)]
    Games(GameCommand),
}

#[derive(Args, PartialEq)]
#[command(next_help_heading = "Games")]
pub struct PlayArgs {
    /// The number of games
    #[arg(long, required = true, value_name = "N", allow_negative_numbers = true, value_parser = game_count)]
    games: Option<u64>,
    /// The players of both colours, in every pairing [default: random,nhand,table,nleast,nmost]
    ///
    /// A player is name[:key=value]..., as in nleast:depth=2:epsilon=0.1 or table:file=mine.csv.
    #[arg(long, value_name = "LIST", conflicts_with_all = ["black", "white"])]
    players: Option<String>,
    /// Black's players
    #[arg(long, value_name = "LIST")]
    black: Option<String>,
    /// White's players
    #[arg(long, value_name = "LIST")]
    white: Option<String>,
    /// Sample the board after every N turns
    #[arg(long, default_value_t = 10, value_name = "N", value_parser = value_parser!(u8).range(1..=60))]
    every: u8,
    /// Play the first N moves at random
    #[arg(long, default_value_t = 0, value_name = "N", value_parser = value_parser!(u8).range(0..=60))]
    opening_moves: u8,
    /// Start the games from these transcripts, one a line. Any random moves come after
    #[arg(long, value_name = "FILE")]
    openings: Option<PathBuf>,
    /// Add exact_score to the samples with at most N empty squares
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(0..=MOST_EMPTIES.into()))]
    exact_empties: Option<u8>,
    /// The games in each file of the dataset
    #[arg(long, default_value_t = DEFAULT_PART_GAMES, value_name = "N")]
    part_games: u64,
    /// Play only the I-th of N equal shares of the games, counted from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
}

impl PlayArgs {
    pub fn run(&self, seed: u64) -> Result<Run> {
        let defaults = Settings::default();
        let both = self.players.as_deref().map_or(Ok(defaults.black), Player::list)?;
        let side = |list: &Option<String>| list.as_deref().map_or_else(|| Ok(both.clone()), Player::list);
        let settings = Settings {
            seed,
            black: side(&self.black)?,
            white: side(&self.white)?,
            every: self.every,
            opening_moves: self.opening_moves,
            openings: self.openings.as_ref().map(|file| Openings::read(Board::START, file)).transpose()?,
            exact_empties: self.exact_empties,
        };
        settings.check_players()?;
        Ok(Run {
            games: self.games.unwrap_or(0),
            part_games: self.part_games,
            shard: self.shard.and_then(Shard::unless_whole),
            settings,
        })
    }
}

#[derive(Args, PartialEq)]
#[command(next_help_heading = "Learning")]
pub struct LearnArgs {
    /// The models to fit [default: mean,linear,ridge,logistic,tree,knn,svm,features,win,patterns,floor]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    models: Vec<Kind>,
    /// The share of the games that is held out for testing
    #[arg(long, default_value_t = DEFAULT_TEST_FRACTION, value_name = "SHARE", value_parser = test_fraction)]
    test_fraction: f64,
    /// What stays whole on one side of the split: game or position
    #[arg(long, default_value = "game", value_name = "UNIT")]
    split: SplitBy,
    /// Ridge's penalty, or auto to choose it on validation games
    #[arg(long, default_value = "1", value_name = "A", allow_negative_numbers = true)]
    alpha: Alpha,
    /// Also draw learning curves: MAE against training games
    #[arg(long, visible_alias = "learning-curve")]
    pub curve: bool,
    /// Also write each chart as PNG
    #[arg(long)]
    pub png: bool,
}

impl LearnArgs {
    pub fn options(&self, every: u8, seed: u64) -> Options {
        let models = Kind::ALL
            .into_iter()
            .filter(|kind| self.models.is_empty() || self.models.contains(kind))
            .collect();
        Options {
            models,
            every,
            test_fraction: self.test_fraction,
            split: self.split,
            alpha: self.alpha,
            seed,
        }
    }
}

#[derive(Args, PartialEq)]
pub struct JobArgs {
    /// The dataset's folder [default: in data/, named after the settings]
    #[arg(long, value_name = "DIR")]
    pub data: Option<PathBuf>,
    /// The report's folder [default: in reports/, named after the settings]
    #[arg(long, value_name = "DIR")]
    pub report: Option<PathBuf>,
    #[command(flatten)]
    pub play: PlayArgs,
    #[command(flatten)]
    pub learn: LearnArgs,
}

impl Cli {
    /// The main job's options mean nothing before a command, and must not be dropped in silence.
    pub fn refuse_misplaced_options(&self) -> Result<()> {
        if self.command.is_none() || self.job == Self::parse_from(["selfplay", "perft", "0"]).job {
            return Ok(());
        }
        Err(Error::Invalid(
            "a command's options go after its name, as in: selfplay generate --games 100".into(),
        ))
    }
}

#[derive(Args)]
pub struct GenerateArgs {
    /// The dataset's folder. An interrupted run resumes, and a higher --games extends it
    #[arg(long, value_name = "DIR", required_unless_present = "summary_only")]
    pub out: Option<PathBuf>,
    /// Write nothing, and only print each pairing's results
    #[arg(long, conflicts_with = "out")]
    summary_only: bool,
    #[command(flatten)]
    pub play: PlayArgs,
}

#[derive(Args)]
pub struct ExportArgs {
    /// The dataset's folder
    pub data: PathBuf,
    /// The file to write: .csv, .parquet, .npz, or .txt for transcripts
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// More columns, from game, split, to_move, black and white
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    pub with: Vec<Extra>,
    /// The share of the games that the split column marks as test
    #[arg(long, default_value_t = DEFAULT_TEST_FRACTION, value_name = "SHARE", value_parser = test_fraction)]
    pub test_fraction: f64,
}

#[derive(Args)]
pub struct MergeArgs {
    /// The shards' folders, in any order
    #[arg(required = true)]
    pub data: Vec<PathBuf>,
    /// The folder of the whole dataset
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
}

#[derive(Args)]
pub struct TrainArgs {
    /// The datasets' folders
    #[arg(required = true)]
    pub data: Vec<PathBuf>,
    /// The report's folder
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// Sample the stored games after every N turns [default: as the first dataset does]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..=60))]
    pub every: Option<u8>,
    #[command(flatten)]
    pub learn: LearnArgs,
}

#[derive(Args)]
pub struct CompareArgs {
    /// The reports' folders. Differences are taken against the first
    #[arg(required = true, num_args = 2.., value_name = "REPORT")]
    pub reports: Vec<PathBuf>,
    /// The comparison's folder
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// Score the reports' stored models on this dataset, so that the differences are paired
    #[arg(long, value_name = "DATA")]
    pub on: Option<PathBuf>,
    /// Also write each chart as PNG
    #[arg(long)]
    pub png: bool,
}

#[derive(Args)]
#[command(group(clap::ArgGroup::new("position").required(true)))]
#[command(override_usage = "selfplay predict <MODEL> (--moves <MOVES> | --board <BOARD> | <FILE>) [OPTIONS]")]
pub struct PredictArgs {
    /// A file from a report's models folder
    pub model: PathBuf,
    /// A file with one position a line, as moves or as a board
    #[arg(group = "position")]
    pub file: Option<PathBuf>,
    /// The moves from the start, such as f5d6c3
    #[arg(long, group = "position")]
    pub moves: Option<String>,
    /// 64 of X, O and -, then the side to move
    #[arg(long, group = "position", allow_hyphen_values = true)]
    pub board: Option<String>,
}

fn game_count(text: &str) -> Result<u64, String> {
    let count = text.parse().ok().filter(|count| (1..=MAX_GAMES).contains(count));
    count.ok_or_else(|| format!("it must be a whole number from 1 to {MAX_GAMES}"))
}

fn test_fraction(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&share| share > 0.0 && share < 1.0).ok_or("it must be above 0 and below 1")
}

/// An amount of time, in any unit.
pub fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&time| time > 0.0 && time <= 1e7).ok_or("it must be above 0, and at most 1e7")
}
