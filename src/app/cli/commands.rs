//! The commands, and the help that lists them.

use clap::{Args, CommandFactory, Parser, Subcommand, value_parser};

use super::data::GenerateArgs;
use super::explore::Explore;
use super::games::GameCommand;
use super::job::JobArgs;
use super::predict::PredictArgs;
use super::run::RunArgs;
use super::stats::Stats;
use super::task::Task;
use crate::app::operations::{
    AnalyseRequest, CompareRequest, ExportRequest, ImportRequest, ImproveRequest, LabelRequest, MergeRequest,
    RateRequest, SelectRequest, TrainRequest, VerifyRequest,
};
use crate::app::protocol::Protocol;
use crate::base::error::{Error, Result};

const GROUPS: [(&str, &[&str]); 5] = [
    ("Make datasets", &["generate", "import", "select", "label", "export", "merge", "verify"]),
    ("Learn from them", &["train", "compare", "predict", "improve"]),
    ("Play", &["explore", "play", "match", "rate", "engine"]),
    ("Search and solve", &["analyse", "solve", "tree", "ordering", "study", "book", "perft"]),
    ("Automate", &["run", "stats", "completions"]),
];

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
    /// The seed of every random choice [default: 0]
    #[arg(long, global = true, value_name = "N")]
    pub seed: Option<u64>,
    /// The number of threads [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// The instruction set: auto, avx512, avx2 or portable [default: auto]
    #[arg(long, global = true, value_name = "LEVEL")]
    pub simd: Option<String>,
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// Replace an output that holds another run
    #[arg(long, global = true)]
    pub force: bool,
}

impl CommonArgs {
    /// Runs `work` on as many threads as were asked for.
    pub fn on_threads<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        let threads = self.threads.unwrap_or(0).into();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        pool.map_err(|cause| Error::failed(format!("cannot start the threads: {cause}")))?.install(work)
    }

    /// The options that were given a value.
    pub fn given(&self) -> impl Iterator<Item = (&'static str, String)> {
        let [seed, threads] =
            [self.seed, self.threads.map(u64::from)].map(|number| number.map(|number| number.to_string()));
        [("seed", seed), ("threads", threads), ("simd", self.simd.clone())]
            .into_iter()
            .filter_map(|(key, value)| Some((key, value?)))
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Play games into a dataset
    #[command(
        after_help = "Example: selfplay generate --games 1000000 --players table,nleast --out data/mine"
    )]
    Generate(GenerateArgs),
    /// Read real games into a dataset: WTHOR, PGN, GGF, SGF, JSON, transcripts or CSV
    #[command(after_help = "Example: selfplay import WTH_2015.wtb games.pgn --out data/real")]
    Import(ImportRequest),
    /// Copy the games of a dataset that meet some conditions
    #[command(after_help = "Example: selfplay select data/example --where player=table --out data/table")]
    Select(SelectRequest),
    /// Copy a dataset, with the value of every legal move by a player
    #[command(
        after_help = "Example: selfplay label data/example --player model:depth=4:exact=12 --out data/labelled"
    )]
    Label(LabelRequest),
    /// Write a dataset as a table, as arrays for a network, or as PGN, GGF or transcripts
    #[command(after_help = "Example: selfplay export data/example --out table.csv --with game,split")]
    Export(ExportRequest),
    /// Join the shards of a run into one dataset
    #[command(after_help = "Example: selfplay merge data/shard-1 data/shard-2 --out data/whole")]
    Merge(MergeRequest),
    /// Check a dataset's checksums, replay its games and recompute its samples
    #[command(after_help = "Example: selfplay verify data/example")]
    Verify(VerifyRequest),
    /// Fit models to datasets, and write a report
    #[command(after_help = "Example: selfplay train data/example --models ridge,patterns --out reports/mine")]
    #[command(mut_arg("data", |data| data.required(true)), mut_arg("out", |out| out.required(true)))]
    Train(TrainRequest),
    /// Set reports side by side, or score one on other games
    #[command(after_help = "Example: selfplay compare reports/a reports/b --on data/fresh --out reports/a-b")]
    Compare(CompareRequest),
    /// Predict the final score of a position, and of each move from it
    #[command(after_help = "Example: selfplay predict reports/example/models/ridge.model --moves f5d6c3")]
    Predict(PredictArgs),
    /// Train a player by self-play, round after round
    #[command(after_help = "Example: selfplay improve --out mine.model --minutes 5")]
    Improve(ImproveRequest),
    /// Place a player on a fixed ladder, from random to expert
    #[command(after_help = "Example: selfplay rate nleast:depth=2")]
    Rate(RateRequest),
    /// Find the best move and the loss at every move of a game
    #[command(
        visible_alias = "analyze",
        after_help = "Example: selfplay analyse games.pgn --out reports/my-games"
    )]
    Analyse(AnalyseRequest),
    /// Serve a player to a GUI or a match tool, over GTP or NBoard
    ///
    /// NBoard has no error reply, so a bad command gets a status line. Its ping stops a search that is
    /// older than half a second.
    #[command(after_help = "Example: selfplay engine --protocol gtp --player expert:time=500")]
    Engine {
        /// gtp or nboard
        #[arg(long)]
        protocol: Protocol,
        /// The player that answers
        #[arg(long, default_value = "expert")]
        player: String,
    },
    /// Play, or study a game, in a browser
    ///
    /// The JSON has url.
    #[command(after_help = "Example: selfplay explore --players expert:time=1000")]
    Explore(Explore),
    /// Run the experiment that a pipeline file declares
    ///
    /// The JSON has stages, each with its command, status and result.
    #[command(after_help = "Example: selfplay run pipelines/classic.toml --dry-run")]
    Run(RunArgs),
    /// Train on shards that lie apart, by adding up their statistics
    ///
    /// The JSON of the first three steps has games, first_game and file. That of report is train's.
    #[command(
        subcommand,
        after_help = "Example: selfplay stats gather data/shard-1 --models ridge --out 1.sums"
    )]
    Stats(Stats),
    /// Print a shell's completion script
    #[command(after_help = "Example: selfplay completions bash")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    #[command(flatten)]
    Games(GameCommand),
}

impl Command {
    /// The command as a task, if a pipeline can run it.
    pub fn as_task(&self) -> Option<&dyn Task> {
        match self {
            Self::Generate(task) => Some(task),
            Self::Import(task) => Some(task),
            Self::Label(task) => Some(task),
            Self::Export(task) => Some(task),
            Self::Merge(task) => Some(task),
            Self::Select(task) => Some(task),
            Self::Verify(task) => Some(task),
            Self::Train(task) => Some(task),
            Self::Compare(task) => Some(task),
            Self::Improve(task) => Some(task),
            Self::Rate(task) => Some(task),
            Self::Games(command) => command.as_task(),
            _ => None,
        }
    }
}

impl Cli {
    /// The main job's options mean nothing before a command, and must not be dropped in silence.
    pub fn refuse_misplaced_options(&self) -> Result<()> {
        if self.command.is_none() || self.job.is_empty() {
            return Ok(());
        }
        Err(Error::Invalid(
            "a command's options go after its name, as in: selfplay generate --games 100".into(),
        ))
    }
}

/// The command line as completions and pipelines see it.
pub fn definition() -> clap::Command {
    Cli::command()
}

/// The command line with its commands listed by task. clap can group only options.
pub fn with_grouped_help() -> clap::Command {
    let cli = definition();
    let (header, literal) = (*cli.get_styles().get_header(), *cli.get_styles().get_literal());
    let entry = |name: &&str| {
        let about = cli.find_subcommand(name).and_then(clap::Command::get_about).map(ToString::to_string);
        format!("  {literal}{name:12}{literal:#} {}\n", about.unwrap_or_default())
    };
    let groups = GROUPS.map(|(task, names)| {
        format!("{header}{task}:{header:#}\n{}\n", names.iter().map(entry).collect::<String>())
    });
    let template = format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{}{{all-args}}{{after-help}}",
        groups.concat()
    );
    cli.help_template(template).mut_subcommands(|command| command.hide(true))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_is_in_one_group_and_has_an_example_that_parses() {
        fn check(command: &clap::Command) {
            let example = command.get_after_help().unwrap().to_string();
            let words = shlex::split(example.strip_prefix("Example: ").unwrap()).unwrap();
            assert!(words.iter().any(|word| word == command.get_name()), "{example}");
            Cli::try_parse_from(words).unwrap_or_else(|error| panic!("{example}: {error}"));
            command.get_subcommands().for_each(check);
        }
        check(&definition());
        let mut grouped = GROUPS.map(|(_, names)| names).concat();
        let mut defined: Vec<String> =
            definition().get_subcommands().map(|command| command.get_name().to_owned()).collect();
        grouped.sort();
        defined.sort();
        assert_eq!(grouped, defined);
    }
}
