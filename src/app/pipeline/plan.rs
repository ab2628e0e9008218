//! From stages to steps: each key matched with its option, variables filled in, and sweeps unrolled.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{Arg, Command};

use super::file::{Setting, Stage};
use super::step::{Key, StepInput};
use super::sweep::{Combination, MOST_STEPS};
use super::{Pipeline, Step};
use crate::app::arguments::{Parameter, ValueKind};
use crate::base::error::{Error, Result, unknown_name};
use crate::base::files::argument;
use crate::play::player::Player;

const OUTPUTS: &[&str] = &["out", "report", "save"];
/// It takes `NAME=FILE`.
const PREDICTIONS: &str = "predictions";
/// These belong to `run` itself.
const NOT_KEYS: &[&str] = &["help", "json", "force"];

/// A setting, and the command's option that it names.
struct Matched<'a> {
    parameter: Parameter,
    setting: &'a Setting,
}

impl Matched<'_> {
    fn key(&self) -> &str {
        key_of(self.parameter.option())
    }

    /// A list of inputs takes all of a sweep's values at once, unless another key names that sweep.
    fn is_list_of_inputs(&self) -> bool {
        self.parameter.option().is_positional()
            && self.parameter.kind() == ValueKind::Path
            && self.parameter.takes_list()
    }

    /// The words that give these values on a command line.
    fn words(&self, values: &[String]) -> Result<Vec<String>> {
        if values.len() > 1 && !self.parameter.takes_list() {
            let advice = "to sweep it, put the list under [variables]";
            return Err(Error::invalid(format!("{} takes one value; {advice}", self.key())));
        }
        let values: Vec<OsString> = values.iter().map(OsString::from).collect();
        Ok(self.parameter.words(&values)?.iter().map(|word| word.to_string_lossy().into_owned()).collect())
    }
}

/// An error's text, with its settings spelled as a pipeline's keys.
fn with_keys(error: &Error) -> String {
    error.message().spelled(&|setting| setting.name().replace('_', "-"))
}

fn key_of(option: &Arg) -> &str {
    option.get_long().unwrap_or(option.get_id().as_str())
}

fn has_name(option: &Arg, name: &str) -> bool {
    key_of(option) == name || option.get_all_aliases().is_some_and(|aliases| aliases.contains(&name))
}

impl Pipeline {
    /// Every step, in order. No input is read.
    ///
    /// `cli` is the built command line. `check` judges a step, and its complaint is traced to a line.
    pub fn plan(&self, cli: &Command, check: impl Fn(&Step) -> Result<()>) -> Result<Vec<Step>> {
        let mut steps: Vec<Step> = Vec::new();
        for stage in &self.stages {
            let command = cli.find_subcommand(&stage.command).expect("a stage is a command");
            let options = self.match_options(stage, command)?;
            let sweeping: Vec<&Setting> = options
                .iter()
                .filter(|option| !option.is_list_of_inputs())
                .map(|option| option.setting)
                .collect();
            for combination in self.combinations(&sweeping)? {
                if steps.len() == MOST_STEPS {
                    return Err(self.too_many_steps(stage.line));
                }
                let step = self.step(stage, &options, &combination, &steps)?;
                check(&step).map_err(|cause| self.fault(step.line_of(&cause), with_keys(&cause)))?;
                self.check_outputs_are_new(&step, &steps)?;
                steps.push(step);
            }
        }
        Ok(steps)
    }

    /// Refuses steps whose inputs are neither there nor made by a step.
    pub fn check_inputs(&self, steps: &[Step]) -> Result<()> {
        for StepInput { path, line } in steps.iter().flat_map(|step| &step.inputs) {
            if !path.exists() && !steps.iter().any(|step| step.writes(path)) {
                return Err(self.fault(*line, format_args!("{} does not exist", path.display())));
            }
        }
        Ok(())
    }

    fn check_outputs_are_new(&self, step: &Step, earlier: &[Step]) -> Result<()> {
        for output in &step.outputs {
            if earlier.iter().any(|earlier| earlier.outputs.contains(output)) {
                let advice = "put a swept {variable} in its name";
                return Err(
                    self.fault(step.line, format_args!("{} is written twice; {advice}", output.display()))
                );
            }
        }
        Ok(())
    }

    /// A stage's own and inherited settings with their options, the positional ones first.
    fn match_options<'a>(&'a self, stage: &'a Stage, command: &'a Command) -> Result<Vec<Matched<'a>>> {
        let options: Vec<&Arg> =
            command.get_arguments().filter(|option| !NOT_KEYS.contains(&key_of(option))).collect();
        let is_inherited = |shared: &&Setting| stage.settings.iter().all(|own| own.key != shared.key);
        let mut matched = Vec::new();
        for setting in stage.settings.iter().chain(self.shared.iter().filter(is_inherited)) {
            let name = setting.key.replace('_', "-");
            let Some(option) = options.iter().find(|option| has_name(option, &name)) else {
                let known: Vec<&str> = options.iter().map(|option| key_of(option)).collect();
                let cause = unknown_name(&format!("key of {}", stage.command), &setting.key, &known);
                return Err(self.fault(setting.line, cause));
            };
            matched.push(Matched { parameter: Parameter::new(Arg::clone(option)), setting });
        }
        matched.sort_by_key(|matched| !matched.parameter.option().is_positional());
        Ok(matched)
    }

    fn step(
        &self,
        stage: &Stage,
        options: &[Matched],
        combination: &Combination,
        earlier: &[Step],
    ) -> Result<Step> {
        let mut step = Step {
            words: vec![stage.command.clone()],
            line: stage.line,
            keys: Vec::new(),
            inputs: Vec::new(),
            outputs: Vec::new(),
        };
        for option in options {
            let line = option.setting.line;
            let mut values = self.values_of(option.setting, combination)?;
            let mut add_input = |path: &Path| {
                let path = self.locate(path, earlier);
                let text = argument(&path);
                step.inputs.push(StepInput { path, line });
                text
            };
            for value in &mut values {
                if option.parameter.kind() == ValueKind::Players {
                    *value =
                        Player::relocate(value, &mut add_input).map_err(|cause| self.fault(line, cause))?;
                } else if OUTPUTS.contains(&option.key()) {
                    step.outputs.push(PathBuf::from(&value));
                } else if let (PREDICTIONS, Some((name, file))) = (option.key(), value.split_once('=')) {
                    *value = format!("{name}={}", add_input(Path::new(file)));
                } else if option.parameter.kind() == ValueKind::Path {
                    *value = add_input(Path::new(value));
                }
            }
            step.words.extend(option.words(&values).map_err(|cause| self.fault(line, with_keys(&cause)))?);
            step.keys.push(Key { setting: option.parameter.setting(), line });
        }
        Ok(step)
    }

    /// An input is relative to the pipeline's file, unless an earlier step writes it.
    fn locate(&self, input: &Path, earlier: &[Step]) -> PathBuf {
        if earlier.iter().any(|step| step.writes(input)) {
            return input.to_owned();
        }
        self.path.with_file_name("").join(input)
    }
}
