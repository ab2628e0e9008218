//! `run`.

use std::path::PathBuf;

use clap::FromArgMatches;
use serde::Serialize;
use serde_json::Value;

use super::Context;
use super::commands::{self, Cli, Command, CommonArgs};
use super::task::{Answer, Task};
use crate::app::arguments::{self, Parameter};
use crate::app::pipeline::{Pipeline, Stamp, Step};
use crate::base::error::{Result, printable};

const ALREADY_DONE: &str = "  # skipped: already done";

#[derive(clap::Args)]
pub struct RunArgs {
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

#[derive(Serialize)]
struct PipelineResult {
    stages: Vec<StepResult>,
}

#[derive(Serialize)]
struct StepResult {
    command: String,
    status: Status,
    result: Value,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Ran,
    Skipped,
    Pending,
}

impl RunArgs {
    pub fn run(&self, context: &Context, common: &CommonArgs) -> Result<()> {
        let mut pipeline = Pipeline::read(&self.file)?;
        for assignment in &self.set {
            pipeline.set(assignment)?;
        }
        for (key, value) in common.given() {
            pipeline.share(key, value);
        }
        let steps = plan(&pipeline, context)?;
        if self.dry_run {
            return context.console.answer(describe(&steps));
        }
        pipeline.check_inputs(&steps)?;
        context.console.answer(run_steps(&steps, context)?)
    }
}

/// The steps, once each has passed its operation's own check.
pub fn plan(pipeline: &Pipeline, context: &Context) -> Result<Vec<Step>> {
    // A player's file may be the output of an earlier step.
    let with_stand_ins =
        |stage: clap::Command| stage.mut_args(|option| Parameter::new(option).with_stand_ins());
    let checking = commands::definition().mut_subcommands(with_stand_ins);
    let mut definition = commands::definition();
    definition.build();
    pipeline.plan(&definition, |step| ParsedStep::new(step, checking.clone(), context)?.task().check())
}

fn run_steps(steps: &[Step], context: &Context) -> Result<Answer> {
    let mut stages = Vec::new();
    for (number, step) in (1..).zip(steps) {
        context.control.stop_if_cancelled()?;
        let command = step.command_line();
        let earlier = Stamp::find(step);
        let remark = if earlier.is_some() { ALREADY_DONE } else { "" };
        context.control.note(&format!("[{number}/{}] {command}{remark}", steps.len()));

        let status = if earlier.is_some() { Status::Skipped } else { Status::Ran };
        let stamp = earlier.map_or_else(|| perform(step, context), Ok)?;
        let separator = if number > 1 { "\n" } else { "" };
        context.console.text(&format!("{separator}{}", stamp.text))?;
        stages.push(StepResult { command, status, result: stamp.json });
    }
    Ok(Answer::new(&PipelineResult { stages }, String::new()))
}

fn perform(step: &Step, outer: &Context) -> Result<Stamp> {
    let parsed = ParsedStep::new(step, commands::definition(), outer)?;
    let answer = parsed.cli.common.on_threads(|| parsed.task().perform(&parsed.context))?;
    match answer.failure {
        Some(failure) => Err(failure),
        None => Stamp::write(step, answer.json, answer.text),
    }
}

fn describe(steps: &[Step]) -> Answer {
    let mut stages = Vec::new();
    let mut text = String::new();
    let mut pending: Vec<&Step> = Vec::new();
    for step in steps {
        let command = step.command_line();
        text += &printable(&command);
        let is_done = Stamp::find(step).is_some() && !pending.iter().any(|earlier| step.follows(earlier));
        if is_done {
            text += ALREADY_DONE;
        } else {
            pending.push(step);
        }
        text += "\n";
        let status = if is_done { Status::Skipped } else { Status::Pending };
        stages.push(StepResult { command, status, result: Value::Null });
    }
    Answer::new(&PipelineResult { stages }, text)
}

/// A step's options as typed values, and the context that they give.
struct ParsedStep {
    cli: Cli,
    context: Context,
}

impl ParsedStep {
    fn new(step: &Step, definition: clap::Command, outer: &Context) -> Result<Self> {
        let words = ["selfplay"]
            .into_iter()
            .chain(outer.force.then_some("--force"))
            .chain(step.words.iter().map(String::as_str));
        let parsed =
            definition.try_get_matches_from(words).and_then(|matches| Cli::from_arg_matches(&matches));
        let cli = parsed.map_err(|complaint| arguments::misuse(&complaint))?;
        let context = Context::new(&cli.common, outer.console.clone(), outer.control.clone())?;
        Ok(Self { cli, context })
    }

    fn task(&self) -> &dyn Task {
        self.cli.command.as_ref().and_then(Command::as_task).expect("every stage is a task")
    }
}
