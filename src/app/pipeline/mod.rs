//! Pipeline files: experiments declared in TOML, and turned into steps.
//!
//! A stage is a command, and its keys are that command's options. They are looked up in the
//! command line's own definition, so the two cannot drift apart.

mod file;
mod plan;
mod stamp;
mod step;
mod sweep;

pub use file::Pipeline;
pub use stamp::Stamp;
pub use step::Step;
