//! From stages to steps: variables filled in, sweeps unrolled, and every option checked.

use std::path::{Path, PathBuf};

use clap::error::ContextKind;
use clap::{Arg, ValueHint};

use super::file::{Setting, Stage};
use super::{Pipeline, Step};
use crate::base::error::{Error, Result, unknown_name};
use crate::base::files::argument;
use crate::play::player::Player;

const MOST_STEPS: usize = 1000;

const OUTPUTS: [&str; 2] = ["out", "report"];
const PLAYERS: [&str; 3] = ["players", "black", "white"];
/// These belong to `run` itself.
const NOT_KEYS: [&str; 3] = ["help", "json", "force"];

/// A value for each of some variables.
type Choice<'a> = Vec<(&'a str, &'a str)>;

fn key_of(arg: &Arg) -> &str {
    arg.get_long().unwrap_or(arg.get_id().as_str())
}

fn is_path(arg: &Arg) -> bool {
    arg.get_value_hint() == ValueHint::AnyPath
}

/// The names in `{braces}`.
fn mentions(text: &str) -> impl Iterator<Item = &str> {
    let is_name =
        |name: &&str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0)).filter(is_name)
}

fn fill(text: &str, choice: &Choice) -> String {
    choice.iter().fold(text.to_owned(), |text, (name, value)| text.replace(&format!("{{{name}}}"), value))
}

impl Pipeline {
    /// Every step, in order. `cli` is the built command line. No input is read.
    pub fn plan(&self, cli: &clap::Command) -> Result<Vec<Step>> {
        let mut steps: Vec<Step> = Vec::new();
        for stage in &self.stages {
            let options =
                self.options(stage, cli.find_subcommand(&stage.command).expect("a stage is a command"))?;
            // A list of inputs takes all of a sweep's values at once, unless the sweep is named elsewhere.
            let gathers = |arg: &Arg| {
                arg.is_positional() && is_path(arg) && matches!(arg.get_action(), clap::ArgAction::Append)
            };
            let sweeping = options.iter().filter(|(arg, _)| !gathers(arg)).map(|(_, setting)| *setting);
            for choice in self.choices(sweeping)? {
                let step = self.step(stage, &options, &choice, &steps)?;
                self.check(stage, &options, &step, cli)?;
                if let Some(output) = step
                    .outputs
                    .iter()
                    .find(|&output| steps.iter().any(|earlier| earlier.outputs.contains(output)))
                {
                    let cause = format!(
                        "{} is written twice; put a swept {{variable}} in its name",
                        output.display()
                    );
                    return Err(Error::line(&self.path, stage.line, cause));
                } else if steps.len() == MOST_STEPS {
                    return Err(self.too_many(stage.line));
                }
                steps.push(step);
            }
        }
        Ok(steps)
    }

    /// Refuses steps whose inputs are neither there nor made by an earlier step.
    pub fn check_inputs(&self, steps: &[Step]) -> Result<()> {
        let mut inputs = steps.iter().flat_map(|step| &step.inputs);
        let missing =
            inputs.find(|(input, _)| !input.exists() && !steps.iter().any(|step| step.writes(input)));
        missing.map_or(Ok(()), |(input, line)| {
            Err(Error::line(&self.path, *line, format_args!("{} does not exist", input.display())))
        })
    }

    fn too_many(&self, line: usize) -> Error {
        Error::line(
            &self.path,
            line,
            format_args!("the sweeps make more than the limit of {MOST_STEPS} steps"),
        )
    }

    /// Each of a stage's settings with the option that it names, the positional ones first.
    fn options<'a>(
        &'a self,
        stage: &'a Stage,
        command: &'a clap::Command,
    ) -> Result<Vec<(&'a Arg, &'a Setting)>> {
        let args = || command.get_arguments().filter(|arg| !NOT_KEYS.contains(&key_of(arg)));
        let inherited =
            self.shared.iter().filter(|shared| stage.settings.iter().all(|own| own.key != shared.key));
        let look_up = |setting: &'a Setting| {
            let key = setting.key.replace('_', "-");
            let is_named = |arg: &&Arg| {
                key_of(arg) == key
                    || arg.get_all_aliases().is_some_and(|aliases| aliases.contains(&key.as_str()))
            };
            args().find(is_named).map(|arg| (arg, setting)).ok_or_else(|| {
                let known: Vec<&str> = args().map(key_of).collect();
                Error::line(
                    &self.path,
                    setting.line,
                    unknown_name(&format!("key of {}", stage.command), &setting.key, &known),
                )
            })
        };
        let mut options: Vec<_> =
            stage.settings.iter().chain(inherited).map(look_up).collect::<Result<_>>()?;
        options.sort_by_key(|(arg, _)| !arg.is_positional());
        Ok(options)
    }

    /// Every combination of the variables that these settings mention.
    fn choices<'a>(&self, settings: impl Iterator<Item = &'a Setting>) -> Result<Vec<Choice<'_>>> {
        let mut choices: Vec<Choice> = vec![Vec::new()];
        for (name, line) in settings.flat_map(|setting| {
            setting.values.iter().flat_map(|value| mentions(value)).map(|name| (name, setting.line))
        }) {
            let Some(variable) = self.variables.iter().find(|variable| variable.key == name) else {
                let known: Vec<&str> = self.variables.iter().map(|variable| variable.key.as_str()).collect();
                return Err(Error::line(&self.path, line, unknown_name("variable", name, &known)));
            };
            if choices[0].iter().any(|chosen| chosen.0 == name) {
                continue;
            } else if choices.len() * variable.values.len() > MOST_STEPS {
                return Err(self.too_many(line));
            }
            choices = choices
                .iter()
                .flat_map(|choice| {
                    variable
                        .values
                        .iter()
                        .map(|value| [&choice[..], &[(variable.key.as_str(), value.as_str())]].concat())
                })
                .collect();
        }
        Ok(choices)
    }

    fn step(
        &self,
        stage: &Stage,
        options: &[(&Arg, &Setting)],
        choice: &Choice,
        earlier: &[Step],
    ) -> Result<Step> {
        let mut step = Step { words: vec![stage.command.clone()], inputs: Vec::new(), outputs: Vec::new() };
        for &(arg, setting) in options {
            let (key, fault) =
                (key_of(arg), |cause: &dyn std::fmt::Display| Error::line(&self.path, setting.line, cause));
            let mut values = Vec::new();
            for value in &setting.values {
                let filled = Setting { values: vec![fill(value, choice)], ..setting.clone() };
                values.extend(
                    self.choices([&filled].into_iter())?.iter().map(|rest| fill(&filled.values[0], rest)),
                );
            }
            let mut locate = |path: &Path| {
                let is_made = earlier.iter().any(|step| step.writes(path));
                let input = if is_made { path.to_owned() } else { self.path.with_file_name("").join(path) };
                step.inputs.push((input.clone(), setting.line));
                argument(&input)
            };
            if PLAYERS.contains(&key) {
                values = values
                    .iter()
                    .map(|list| Player::relocate(list, &mut locate))
                    .collect::<Result<_>>()
                    .map_err(|cause| fault(&cause))?;
            } else if OUTPUTS.contains(&key) {
                step.outputs.extend(values.iter().map(PathBuf::from));
            } else if is_path(arg) {
                values = values.iter().map(|path| locate(Path::new(path))).collect();
            }
            let takes_list = arg.get_value_delimiter().is_some() || PLAYERS.contains(&key) || key == "sprt";
            match (arg.get_action().takes_values(), values.join(",")) {
                _ if arg.is_positional() => step.words.extend(values),
                _ if values.len() > 1 && !takes_list => {
                    return Err(fault(&format_args!(
                        "{key} takes one value; to sweep it, put the list under [variables]"
                    )));
                }
                (true, value) if value.starts_with('-') => step.words.push(format!("--{key}={value}")),
                (true, value) => step.words.extend([format!("--{key}"), value]),
                (false, on) => {
                    let on: bool =
                        on.parse().map_err(|_| fault(&format_args!("{key} must be true or false")))?;
                    step.words.extend(on.then(|| format!("--{key}")));
                }
            }
        }
        Ok(step)
    }

    /// Has the command line judge a step, and traces its complaint to a line of the file.
    fn check(
        &self,
        stage: &Stage,
        options: &[(&Arg, &Setting)],
        step: &Step,
        cli: &clap::Command,
    ) -> Result<()> {
        let words = ["selfplay"].into_iter().chain(step.words.iter().map(String::as_str));
        let Err(error) = cli.clone().try_get_matches_from(words) else { return Ok(()) };
        let blamed = error.get(ContextKind::InvalidArg).map(ToString::to_string);
        let line = options
            .iter()
            .find(|(arg, _)| Some(arg.to_string()) == blamed)
            .map_or(stage.line, |(_, setting)| setting.line);
        let message = error.to_string();
        let cause = message.trim_start_matches("error: ").split("\n\n").next().unwrap_or("");
        Err(Error::line(&self.path, line, cause.split_whitespace().collect::<Vec<_>>().join(" ")))
    }
}
