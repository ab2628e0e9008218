//! The command line. It is public only so that the binary can call it.

mod args;
mod commands;
mod compare;
mod console;
mod data;
mod explore;
mod games;
mod import;
mod improve;
mod job;
mod predict;
mod run;
mod shell;
mod signals;
mod stats;
mod train;

use std::io;
use std::process::ExitCode;

use clap::FromArgMatches;

use self::commands::{Cli, Command};
use self::console::Console;
use crate::app::protocol;
use crate::base::error::{Error, Result, printable};
use crate::base::files;
use crate::base::simd::Simd;

/// What every command is given.
pub(crate) struct Context {
    console: Console,
    seed: u64,
    simd: Simd,
    force: bool,
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    let cli = Cli::from_arg_matches(&commands::with_grouped_help().get_matches())
        .unwrap_or_else(|error| error.exit());
    signals::tidy_up_when_stopped();
    let console = Console::new(cli.common.json);
    match execute(cli, console) {
        Ok(_) => ExitCode::SUCCESS,
        Err(error) => {
            console::say(&format!("error: {}", printable(&error.to_string())));
            ExitCode::from(if matches!(error, Error::Invalid(_)) { 2 } else { 1 })
        }
    }
}

/// Gives the console back, with any result that it kept.
fn execute(cli: Cli, console: Console) -> Result<Console> {
    cli.refuse_misplaced_options()?;
    let Cli { common, job, command } = cli;
    let simd = common.simd.as_deref().unwrap_or("auto").parse()?;
    let context = Context { console, seed: common.seed.unwrap_or(0), simd, force: common.force };
    let threads = rayon::ThreadPoolBuilder::new().num_threads(common.threads.unwrap_or(0).into()).build();
    let threads = threads.map_err(|cause| Error::Failed(format!("cannot start the threads: {cause}")))?;
    threads.install(|| match command {
        None => job::run(&context, job),
        Some(Command::Generate(args)) => data::generate(&context, args),
        Some(Command::Import(command)) => command.run(&context),
        Some(Command::Export(args)) => data::export(&context, &args),
        Some(Command::Merge(args)) => data::merge(&context, &args),
        Some(Command::Verify { data }) => data::verify(&context, &data),
        Some(Command::Train(args)) => train::run(&context, &args),
        Some(Command::Compare(args)) => compare::run(&context, &args),
        Some(Command::Predict(args)) => predict::run(&context, &args),
        Some(Command::Improve(command)) => command.run(&context),
        Some(Command::Engine { protocol, player }) => {
            protocol::serve(protocol, &player.parse()?, context.seed, simd, (io::stdin(), io::stdout()))
        }
        Some(Command::Explore(command)) => command.run(&context),
        Some(Command::Run(command)) => command.run(&context.console, &common),
        Some(Command::Stats(command)) => command.run(&context),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut commands::definition(), "selfplay", &mut script);
            context.console.print(&String::from_utf8_lossy(&script))
        }
        Some(Command::Games(command)) => command.run(&context),
    })?;
    Ok(context.console)
}

/// A short hash of some settings, to name an output after them.
fn fingerprint(settings: &impl serde::Serialize) -> String {
    files::checksum(&files::to_json(settings))[..8].to_owned()
}
