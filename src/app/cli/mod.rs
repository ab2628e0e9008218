//! The command line. It is public only so that the binary and the Python package can call it.

mod analyse;
mod commands;
mod compare;
mod console;
mod data;
mod explore;
mod games;
mod import;
mod improve;
mod job;
mod label;
mod predict;
mod rate;
mod run;
mod shared;
mod signals;
mod stats;
mod task;
mod train;

use std::ffi::OsString;
use std::io;
use std::process::ExitCode;
use std::sync::Arc;

use clap::FromArgMatches;

#[cfg(any(test, fuzzing))]
pub(crate) use self::commands::definition;
use self::commands::{Cli, Command, CommonArgs};
use self::console::Console;
use crate::app::arguments;
use crate::base::control::Control;
use crate::base::error::{Error, Result, Setting, printable};

/// What every command is given.
pub(crate) struct Context {
    console: Arc<Console>,
    control: Control,
    seed: u64,
    force: bool,
}

impl Context {
    fn new(common: &CommonArgs, console: Arc<Console>, control: Control) -> Result<Self> {
        let simd = common.simd.as_deref().unwrap_or("auto").parse();
        let simd = simd.map_err(|cause: Error| cause.about(Setting::new("simd")))?;
        Ok(Self {
            console,
            control: control.with_simd(simd),
            seed: common.seed.unwrap_or(0),
            force: common.force,
        })
    }
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    ExitCode::from(run_command(std::env::args_os()))
}

/// Runs a command line, which starts with the program's name, and gives its exit status. It takes
/// over the process's signals and may end the process, so nothing should run after it.
pub fn run_command(words: impl IntoIterator<Item = OsString>) -> u8 {
    let matches = commands::with_grouped_help().try_get_matches_from(words);
    let cli = match matches.and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => cli,
        Err(complaint) => {
            return exit_status(arguments::refused_value(&complaint).unwrap_or_else(|| complaint.exit()));
        }
    };
    let console = Arc::new(Console::new(cli.common.json));
    let control = Control::default().with_progress(console.clone());
    signals::cancel_when_stopped(&control);

    let context = Context::new(&cli.common, console.clone(), control);
    let outcome = context.and_then(|context| cli.common.on_threads(|| execute(&cli, &context)));
    console.clear_progress();
    outcome.map_or_else(exit_status, |()| 0)
}

/// Says what went wrong.
fn exit_status(error: Error) -> u8 {
    if let Error::Cancelled = error {
        signals::end_as_signalled();
    }
    console::say(&format!("error: {}", printable(&error.to_string())));
    let is_misuse = matches!(error, Error::Invalid(_));
    if is_misuse { 2 } else { 1 }
}

fn execute(cli: &Cli, context: &Context) -> Result<()> {
    cli.refuse_misplaced_options()?;
    match &cli.command {
        None => context.console.answer(cli.job.perform(context)?),
        Some(Command::Predict(args)) => predict::run(context, args),
        Some(Command::Analyse(request)) => analyse::run(request, context),
        Some(Command::Engine { protocol, player }) => {
            protocol.serve(&player.parse()?, context.seed, io::stdin(), io::stdout(), &context.control)
        }
        Some(Command::Explore(command)) => command.run(context),
        Some(Command::Run(command)) => command.run(context, &cli.common),
        Some(Command::Stats(command)) => command.run(context),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut commands::definition(), "selfplay", &mut script);
            context.console.print(&String::from_utf8_lossy(&script))
        }
        Some(Command::Games(command)) => command.run(context),
        Some(command) => {
            let task = command.as_task().expect("every other command is a task");
            context.console.answer(task.perform(context)?)
        }
    }
}
