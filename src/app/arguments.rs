//! A request's options by name, for the callers that have no command line: pipelines, Python, and
//! the commands that share another's options. Each option is declared once, on its request's field.

use std::any::TypeId;
use std::error::Error as _;
use std::ffi::OsString;
use std::path::PathBuf;

pub use clap::Args as Request;
use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Arg, ArgAction, Command};

use crate::base::error::{Error, Message, Result, Setting, quoted};
use crate::data::store::Shard;
use crate::learn::spec::options::Alpha;
use crate::learn::spec::turns::TurnRange;
use crate::play::arena::Sprt;
use crate::play::player::Player;

/// What one value of an option is.
#[derive(Clone, Copy, PartialEq)]
pub enum ValueKind {
    /// On or off. As text it is `true` or `false`.
    Switch,
    /// A whole number.
    Integer,
    /// Any number.
    Real,
    /// A file or a folder.
    Path,
    /// Text that names one player or several, and may name their files.
    Players,
    /// A number, or text such as `auto` or `1-15`.
    NumberOrText,
    /// Any other text.
    Text,
}

/// One option of a request.
#[derive(Clone)]
pub struct Parameter(Arg);

impl Parameter {
    /// The options of a request, in the order of its fields.
    pub fn all_of<R: Request>() -> Vec<Self> {
        command_of::<R>().get_arguments().cloned().map(Self).collect()
    }

    pub(crate) fn new(option: Arg) -> Self {
        Self(option)
    }

    pub(crate) fn option(&self) -> &Arg {
        &self.0
    }

    /// The name of its field.
    pub fn name(&self) -> &str {
        self.0.get_id().as_str()
    }

    /// What `--help` says of it.
    pub fn help(&self) -> String {
        let help = self.0.get_long_help().or(self.0.get_help());
        help.map(ToString::to_string).unwrap_or_default()
    }

    /// As it would be typed.
    pub fn default(&self) -> Option<String> {
        self.0.get_default_values().first().map(|value| value.to_string_lossy().into_owned())
    }

    /// What each of its values is.
    pub fn kind(&self) -> ValueKind {
        if self.is::<bool>() {
            ValueKind::Switch
        } else if self.is::<u8>() || self.is::<u32>() || self.is::<u64>() || self.is::<usize>() {
            ValueKind::Integer
        } else if self.is::<f64>() {
            ValueKind::Real
        } else if self.is::<PathBuf>() {
            ValueKind::Path
        } else if self.is::<Player>() || self.is::<Vec<Player>>() {
            ValueKind::Players
        } else if self.is::<Alpha>() || self.is::<TurnRange>() || self.is::<Sprt>() || self.is::<Shard>() {
            ValueKind::NumberOrText
        } else {
            ValueKind::Text
        }
    }

    /// Whether it can be given several values.
    pub fn takes_list(&self) -> bool {
        self.separator().is_some() || matches!(self.0.get_action(), ArgAction::Append)
    }

    /// The words that give it these values on a command line.
    pub(crate) fn words(&self, values: &[OsString]) -> Result<Vec<OsString>> {
        let Some(flag) = self.0.get_long().map(|long| OsString::from(format!("--{long}"))) else {
            return Ok(values.to_vec());
        };
        if self.kind() == ValueKind::Switch {
            return match values {
                [value] if value == "true" => Ok(vec![flag]),
                [value] if value == "false" => Ok(Vec::new()),
                _ => Err(Error::Invalid(Message::from(self.setting()).then(" must be true or false"))),
            };
        }
        let joined = self.separator().map(|separator| vec![values.join(separator.as_ref())]);
        let mut words = Vec::new();
        for value in joined.unwrap_or_else(|| values.to_vec()) {
            if value.as_encoded_bytes().starts_with(b"-") {
                words.push([flag.clone(), value].join("=".as_ref()));
            } else {
                words.extend([flag.clone(), value]);
            }
        }
        Ok(words)
    }

    /// The same option, reading no player's file. Its players are good only for checking a request.
    pub(crate) fn with_stand_ins(self) -> Arg {
        if self.is::<Player>() {
            self.0.value_parser(Player::stand_in)
        } else if self.is::<Vec<Player>>() {
            self.0.value_parser(Player::stand_ins)
        } else {
            self.0
        }
    }

    pub(crate) fn setting(&self) -> Setting {
        Setting::new(self.name().to_owned())
    }

    /// What stands between the items of a list that is one word.
    fn separator(&self) -> Option<&'static str> {
        if self.is::<Shard>() {
            return Some("/");
        }
        (self.0.get_value_delimiter().is_some() || self.is::<Vec<Player>>() || self.is::<Sprt>())
            .then_some(",")
    }

    fn is<T: 'static>(&self) -> bool {
        self.0.get_value_parser().type_id() == TypeId::of::<T>()
    }
}

/// An option, and the values that it is given.
pub struct Argument {
    /// The option.
    pub parameter: Parameter,
    /// One, unless it [takes a list](Parameter::takes_list).
    pub values: Vec<OsString>,
}

/// The request with these arguments, and every other option at its default.
pub fn parse<R: Request>(arguments: &[Argument]) -> Result<R> {
    let (positional, named): (Vec<_>, Vec<_>) =
        arguments.iter().partition(|argument| argument.parameter.0.is_positional());
    let mut words = Vec::new();
    for Argument { parameter, values } in named {
        words.extend(parameter.words(values)?);
    }
    words.push("--".into());
    words.extend(positional.into_iter().flat_map(|argument| argument.values.clone()));
    let matches = command_of::<R>().try_get_matches_from(words);
    matches.and_then(|matches| R::from_arg_matches(&matches)).map_err(|complaint| misuse(&complaint))
}

fn command_of<R: Request>() -> Command {
    R::augment_args(Command::new("selfplay").no_binary_name(true))
}

/// The library's own error, if that is why a value was refused.
pub(crate) fn refused_value(complaint: &clap::Error) -> Option<Error> {
    let error = complaint.source()?.downcast_ref::<Error>()?.clone();
    Some(match setting_of(complaint, ContextKind::InvalidArg) {
        Some(setting) => error.about(setting),
        None => error,
    })
}

/// What clap found wrong, with its settings as data and nothing of a command line's usage.
pub(crate) fn misuse(complaint: &clap::Error) -> Error {
    if let Some(error) = refused_value(complaint) {
        return error;
    }
    let at_fault = setting_of(complaint, ContextKind::InvalidArg).map(Message::from);
    let other = setting_of(complaint, ContextKind::PriorArg);
    Error::Invalid(match (complaint.kind(), at_fault, other, complaint.source()) {
        (ErrorKind::ArgumentConflict, Some(one), Some(other), _) => {
            one.then(" cannot be used with ").then(other)
        }
        (ErrorKind::MissingRequiredArgument, Some(missing), ..) => missing.then(" is required"),
        (ErrorKind::InvalidValue, Some(empty), ..) => empty.then(" cannot be empty"),
        (_, Some(setting), _, Some(cause)) => {
            let value = complaint.get(ContextKind::InvalidValue).map(ToString::to_string).unwrap_or_default();
            setting.then(format!(" cannot be {}: {cause}", quoted(&value)))
        }
        _ => first_paragraph(complaint).into(),
    })
}

/// clap gives an option as `--test-fraction <SHARE>`.
fn setting_of(complaint: &clap::Error, role: ContextKind) -> Option<Setting> {
    let shown = match complaint.get(role)? {
        ContextValue::String(shown) => shown,
        ContextValue::Strings(all) => all.first()?,
        _ => return None,
    };
    let long = shown.strip_prefix("--")?.split(' ').next()?;
    Some(Setting::new(long.replace('-', "_")))
}

fn first_paragraph(complaint: &clap::Error) -> String {
    let message = complaint.to_string();
    let paragraph = message.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
    paragraph.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::operations::{GenerateRequest, TrainRequest};

    fn parsed<R: Request>(given: &[(&str, &[&str])]) -> Result<R> {
        let argument = |&(name, values): &(&str, &[&str])| Argument {
            parameter: Parameter::all_of::<R>().into_iter().find(|known| known.name() == name).unwrap(),
            values: values.iter().map(OsString::from).collect(),
        };
        parse(&given.iter().map(argument).collect::<Vec<_>>())
    }

    #[test]
    fn values_reach_their_fields_whatever_they_look_like() {
        let request: TrainRequest = parsed(&[
            ("data", &["--force", "a,b"]),
            ("out", &["-x"]),
            ("turns", &["10", "1-5,20"]),
            ("skip_opening", &["true"]),
            ("png", &["false"]),
        ])
        .unwrap();
        assert_eq!(request.data, ["--force", "a,b"].map(PathBuf::from));
        assert_eq!(request.out, Some("-x".into()));
        assert_eq!(TurnRange::list_text(&request.turns), "10,1-5,20");
        assert_eq!((request.skip_opening, request.png, request.force), (true, false, false));
    }

    #[test]
    fn every_kind_of_mistake_names_its_setting() {
        let cases: [(&str, &[&str]); 6] = [
            ("part_games", &["-1"]),
            ("every", &["300"]),
            ("players", &["nlest"]),
            ("shard", &["3", "2"]),
            ("out", &[""]),
            ("force", &["yes"]),
        ];
        for (name, values) in cases {
            let error = parsed::<GenerateRequest>(&[("games", &["1"]), (name, values)]).unwrap_err();
            assert_eq!(error.settings()[0].name(), name, "{error}");
        }
        let error = parsed::<TrainRequest>(&[("folds", &["3"]), ("test_fraction", &["0.1"])]).unwrap_err();
        assert_eq!(error.to_string(), "--folds cannot be used with --test-fraction");
    }
}
