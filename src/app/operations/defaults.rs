//! A request's defaults, which its fields declare for every way in.

use clap::{Args, Command};

/// The request with every option at its default. `required` stands in for those that have none.
pub fn with_defaults<R: Args>(required: &[&str]) -> R {
    let command = R::augment_args(Command::new("selfplay").no_binary_name(true));
    let request = command.try_get_matches_from(required).and_then(|matches| R::from_arg_matches(&matches));
    request.expect("a request's defaults are valid")
}
