//! `run`.

use std::path::PathBuf;

use clap::Parser;
use serde_json::json;

use super::Context;
use super::commands::{Cli, Command, CommonArgs, definition};
use super::console::Console;
use crate::app::pipeline::{Pipeline, Stamp, Step};
use crate::base::control::Progress;
use crate::base::error::{Error, Result, printable};
use crate::base::shell;

#[derive(clap::Args)]
pub struct Run {
    /// The pipeline, in TOML
    #[arg(value_name = "PIPELINE")]
    file: PathBuf,
    /// Check the file and print its commands, but run none
    #[arg(long)]
    dry_run: bool,
    /// Give one of its variables another value, or a [list] of them
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
}

fn command_line(step: &Step) -> String {
    format!("selfplay {}", shell::command_line(&step.words))
}

impl Run {
    pub fn run(&self, context: &Context, common: &CommonArgs) -> Result<()> {
        let console = &*context.console;
        let mut pipeline = Pipeline::read(&self.file)?;
        self.set.iter().try_for_each(|assignment| pipeline.set(assignment))?;
        common.given().for_each(|(key, value)| pipeline.share(key, value));
        let mut cli = definition();
        cli.build();
        let steps = pipeline.plan(&cli)?;
        if self.dry_run {
            return describe(console, &steps);
        }
        pipeline.check_inputs(&steps)?;

        let mut entries = Vec::new();
        for (number, step) in (1..).zip(&steps) {
            let (command, done) = (command_line(step), Stamp::find(step));
            let status = if done.is_some() { "skipped" } else { "ran" };
            console.note(&format!(
                "[{number}/{}] {command}{}",
                steps.len(),
                if done.is_some() { "  # skipped: already done" } else { "" }
            ));
            let stamp = done.map_or_else(|| perform(step, context), Ok)?;
            console.text(&format!("{}{}", if number > 1 { "\n" } else { "" }, stamp.text))?;
            entries.push(json!({ "command": command, "status": status, "result": stamp.json }));
        }
        console.result(&json!({ "stages": entries }), "")
    }
}

fn perform(step: &Step, outer: &Context) -> Result<Stamp> {
    let words = ["selfplay"]
        .into_iter()
        .chain(step.words.iter().map(String::as_str))
        .chain(outer.force.then_some("--force"));
    let cli = Cli::try_parse_from(words).map_err(|cause| Error::Failed(cause.to_string()))?;
    let context = Context::new(&cli.common, outer.console.clone(), outer.control.clone())?;
    let task = || cli.command.as_ref().and_then(Command::as_task).expect("every stage is a task");
    task().check(&context)?;
    let answer = cli.common.on_threads(|| task().perform(&context))?;
    match answer.failure {
        Some(failure) => Err(failure),
        None => Stamp::write(step, answer.json, answer.text),
    }
}

fn describe(console: &Console, steps: &[Step]) -> Result<()> {
    let (mut entries, mut text, mut pending) = (Vec::new(), String::new(), Vec::<&Step>::new());
    for step in steps {
        let done = Stamp::find(step).is_some() && !pending.iter().any(|earlier| step.follows(earlier));
        pending.extend((!done).then_some(step));
        entries.push(json!({ "command": command_line(step), "status": if done { "skipped" } else { "pending" }, "result": null }));
        text += &format!(
            "{}{}\n",
            printable(&command_line(step)),
            if done { "  # skipped: already done" } else { "" }
        );
    }
    console.result(&json!({ "stages": entries }), &text)
}
