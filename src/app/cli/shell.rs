//! The commands that reproduce a run, quoted for a shell.

use std::path::Path;

use super::learn_args::ChartArgs;
use crate::base::files::{Flags, argument};
use crate::data::dataset::{DEFAULT_PART_GAMES, Run, Source};
use crate::data::generate::Settings;
use crate::learn::options::Options;

pub struct CommandLine(Vec<String>);

impl CommandLine {
    /// `command` is `None` for the main job.
    pub fn new(command: Option<&str>) -> Self {
        Self(["selfplay"].into_iter().chain(command).map(str::to_owned).collect())
    }

    pub fn word(mut self, word: &str) -> Self {
        self.0.push(word.to_owned());
        self
    }

    pub fn path(self, path: &Path) -> Self {
        self.word(&argument(path))
    }

    pub fn path_option(self, flag: &str, path: Option<&Path>) -> Self {
        path.into_iter().fold(self, |line, path| line.word(flag).path(path))
    }

    pub fn switch(self, flag: &str, on: bool) -> Self {
        if on { self.word(flag) } else { self }
    }

    pub fn flags(self, flags: Flags) -> Self {
        flags.into_iter().fold(self, |line, (flag, value)| line.word(flag).word(&value))
    }

    /// The flags whose values differ from their defaults.
    fn changed(self, mut flags: Flags, defaults: &Flags) -> Self {
        flags.retain(|flag| !defaults.contains(flag));
        self.flags(flags)
    }

    pub fn playing(self, run: &Run) -> Self {
        let source = Source::Played(Settings::default());
        let defaults = Run { games: 0, part_games: DEFAULT_PART_GAMES, shard: None, source };
        self.changed(run.flags_with(false), &defaults.flags_with(false))
    }

    /// The command that writes a run to `out`.
    pub fn making(run: &Run, out: &Path) -> Self {
        let line = match &run.source {
            Source::Played(_) => Self::new(Some("generate")).playing(run),
            Source::Imported(import) => {
                let line =
                    import.arguments.iter().fold(Self::new(Some("import")), |line, word| line.word(word));
                line.flags(vec![("--every", import.every.to_string()), ("--seed", import.seed.to_string())])
            }
        };
        line.path_option("--out", Some(out))
    }

    /// `given` holds what the options would be if no flag set them.
    pub fn learning(self, options: &Options, given: &Options, args: &ChartArgs) -> Self {
        self.changed(options.flags(), &given.flags()).switch("--curve", args.curve).switch("--png", args.png)
    }

    pub fn finish(self) -> String {
        crate::base::shell::command_line(self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shell_reads_back_the_words_that_were_given() {
        let words = ["a,b:c=1", "two words", "$(x);'\"`&", "", "*"];
        let line = words
            .iter()
            .fold(CommandLine::new(None), |line, word| line.word(word))
            .path(Path::new("-f"))
            .finish();
        assert_eq!(shlex::split(&line).unwrap(), [&["selfplay"], &words[..], &["./-f"]].concat());
    }
}
