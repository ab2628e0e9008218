//! Pipeline files: experiments declared in TOML, and turned into command lines.
//!
//! A stage is a command, and its keys are that command's options. They are looked up in the
//! command line's own definition, so the two cannot drift apart.

mod file;
mod plan;
mod stamp;

use std::path::PathBuf;

pub use file::Pipeline;
pub use stamp::Stamp;

/// One run of one stage.
pub struct Step {
    /// The command's name, and its arguments.
    pub words: Vec<String>,
    /// Each file or folder that it reads, with the line that names it.
    inputs: Vec<(PathBuf, usize)>,
    outputs: Vec<PathBuf>,
}

impl Step {
    /// Whether it reads what `earlier` writes.
    pub fn follows(&self, earlier: &Self) -> bool {
        self.inputs.iter().any(|(input, _)| earlier.writes(input))
    }

    fn writes(&self, path: &std::path::Path) -> bool {
        let plain = |path: &'_ std::path::Path| path.strip_prefix(".").unwrap_or(path).to_owned();
        self.outputs.iter().any(|output| plain(path).starts_with(plain(output)))
    }
}
