//! Some of a request's options, in a command of another shape.

use std::ffi::OsString;
use std::marker::PhantomData;

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches, value_parser};

use crate::app::arguments::{self, Argument, Parameter, ValueKind};
use crate::base::error::Result;

/// Which options are shared.
pub trait Share {
    type Request: Args;
    const HEADING: &str;
    /// Besides `seed` and `force`, which every command has.
    const LEFT_OUT: &[&str];
}

/// The shared options that were given. They stay text until their request is made.
pub struct Shared<S>(Vec<Argument>, PhantomData<S>);

impl<S: Share> Shared<S> {
    pub fn request(&self) -> Result<S::Request> {
        arguments::parse(&self.0)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn parameters() -> Vec<Parameter> {
        let left_out = [S::LEFT_OUT, &["seed", "force"]].concat();
        let mut parameters = Parameter::all_of::<S::Request>();
        parameters.retain(|parameter| !left_out.contains(&parameter.name()));
        parameters
    }
}

fn as_text(parameter: &Parameter) -> Arg {
    let option = parameter.option().clone();
    if parameter.kind() == ValueKind::Switch { option } else { option.value_parser(value_parser!(OsString)) }
}

impl<S: Share> Args for Shared<S> {
    fn augment_args(command: Command) -> Command {
        command.args(Self::parameters().iter().map(|parameter| as_text(parameter).help_heading(S::HEADING)))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<S: Share> FromArgMatches for Shared<S> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut given = Vec::new();
        for parameter in Self::parameters() {
            if matches.value_source(parameter.name()) == Some(ValueSource::CommandLine) {
                let values =
                    matches.get_raw(parameter.name()).into_iter().flatten().map(Into::into).collect();
                given.push(Argument { parameter, values });
            }
        }
        Ok(Self(given, PhantomData))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|given| *self = given)
    }
}
