//! The command line. It is public only so that the binary can call it.

mod args;
mod compare;
mod console;
mod data;
mod diagram;
mod games;
mod improve;
mod job;
mod predict;
mod shell;
mod train;

use std::process::ExitCode;

use clap::Parser;

use self::args::{Cli, Command};
use self::console::Console;
use crate::error::{Error, Result, printable};
use crate::files;
use crate::simd::Simd;

/// What every command is given.
pub(crate) struct Context {
    console: Console,
    seed: u64,
    simd: Simd,
    force: bool,
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    // Outputs are always whole or absent, so an interrupt has only the hidden files to clear away.
    let _ = ctrlc::set_handler(|| {
        files::abandon_staged_files();
        console::say(
            "\nInterrupted. No file is half-written, and a dataset resumes if you run the same command.",
        );
        std::process::exit(130);
    });
    match run(cli) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            console::say(&format!("error: {}", printable(&error.to_string())));
            ExitCode::from(if matches!(error, Error::Invalid(_)) { 2 } else { 1 })
        }
    }
}

fn run(cli: Cli) -> Result<()> {
    cli.refuse_misplaced_options()?;
    let Cli { common, job, command } = cli;
    let context = Context {
        console: Console::new(common.json),
        seed: common.seed,
        simd: common.simd.parse()?,
        force: common.force,
    };
    let threads = rayon::ThreadPoolBuilder::new().num_threads(common.threads.unwrap_or(0).into()).build();
    let threads = threads.map_err(|cause| Error::Failed(format!("cannot start the threads: {cause}")))?;
    threads.install(|| match command {
        None => job::run(&context, job),
        Some(Command::Generate(args)) => data::generate(&context, args),
        Some(Command::Export(args)) => data::export(&context, &args),
        Some(Command::Merge(args)) => data::merge(&context, &args),
        Some(Command::Verify { data }) => data::verify(&context, &data),
        Some(Command::Train(args)) => train::run(&context, &args),
        Some(Command::Compare(args)) => compare::run(&context, &args),
        Some(Command::Predict(args)) => predict::run(&context, &args),
        Some(Command::Improve(command)) => command.run(&context),
        Some(Command::Games(command)) => command.run(&context),
    })
}

/// A short hash of some settings, to name an output after them.
fn fingerprint(settings: &impl serde::Serialize) -> String {
    files::checksum(&files::to_json(settings))[..8].to_owned()
}
