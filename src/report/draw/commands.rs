//! The commands that reproduce a run, quoted for a shell.

use std::fmt::{self, Write};
use std::path::Path;

use super::text::is_unprintable;
use crate::base::files::{Flags, argument};
use crate::base::shell;
use crate::data::generate::Settings;
use crate::data::store::{DEFAULT_PART_GAMES, Provenance, Run};

/// A `selfplay` command, built up word by word.
#[derive(Clone)]
pub struct CommandLine {
    words: Vec<String>,
}

impl CommandLine {
    pub fn main_job() -> Self {
        Self { words: vec!["selfplay".into()] }
    }

    pub fn new(command: &str) -> Self {
        Self::main_job().word(command)
    }

    /// The command that writes a run to `out`.
    pub fn making(run: &Run, out: &Path) -> Self {
        let line = match &run.source {
            Provenance::Played(_) => Self::new("generate").playing(run),
            Provenance::Imported(import) => {
                let mut line = Self::new("import");
                line.words.extend_from_slice(&import.arguments);
                line.option("--every", import.every).option("--seed", import.seed)
            }
            Provenance::Selected(subset) => subset.arguments.iter().fold(Self::new("select"), Self::word),
            // A loop puts its rounds beside its model, which its arguments name.
            Provenance::Round(round) => return round.arguments.iter().fold(Self::new("improve"), Self::word),
        };
        line.path_option("--out", Some(out))
    }

    fn word(mut self, word: impl ToString) -> Self {
        self.words.push(word.to_string());
        self
    }

    pub fn paths(mut self, paths: &[impl AsRef<Path>]) -> Self {
        self.words.extend(paths.iter().map(|path| argument(path.as_ref())));
        self
    }

    pub fn option(self, flag: &str, value: impl ToString) -> Self {
        self.word(flag).word(value)
    }

    pub fn path_option(self, flag: &str, path: Option<&Path>) -> Self {
        match path {
            Some(path) => self.option(flag, argument(path)),
            None => self,
        }
    }

    pub fn switch(self, flag: &str, on: bool) -> Self {
        if on { self.word(flag) } else { self }
    }

    pub fn flags(mut self, flags: Flags) -> Self {
        for (flag, value) in flags {
            self = self.option(flag, value);
        }
        self
    }

    /// Adds the flags whose values differ from their defaults.
    pub fn changed_flags(self, mut flags: Flags, defaults: &Flags) -> Self {
        flags.retain(|flag| !defaults.contains(flag));
        self.flags(flags)
    }

    /// Adds the flags that play a run's games.
    pub fn playing(self, run: &Run) -> Self {
        let source = Provenance::Played(Settings::default());
        let defaults = Run { games: 0, part_games: DEFAULT_PART_GAMES, shard: None, source };
        let mut defaults = defaults.flags_with(false);
        // Such players get random openings unless they are told to have none.
        if run.settings().is_some_and(Settings::has_repeating_pairing) {
            defaults.retain(|(flag, _)| *flag != "--opening-moves");
        }
        self.changed_flags(run.flags_with(false), &defaults)
    }
}

impl fmt::Display for CommandLine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (index, word) in self.words.iter().enumerate() {
            if index > 0 {
                f.write_char(' ')?;
            }
            if word.contains(is_unprintable) {
                write_escaped(word, f)?;
            } else {
                f.write_str(&shell::command_line([word]))?;
            }
        }
        Ok(())
    }
}

/// Writes a word as `$'...'`, the one form of quoting in which a page can show any character.
fn write_escaped(word: &str, f: &mut fmt::Formatter) -> fmt::Result {
    f.write_str("$'")?;
    for character in word.chars() {
        if is_unprintable(character) || matches!(character, '\'' | '\\') {
            for byte in character.to_string().bytes() {
                write!(f, "\\{byte:03o}")?;
            }
        } else {
            f.write_char(character)?;
        }
    }
    f.write_char('\'')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shell_reads_back_the_words_that_were_given() {
        let words = ["a,b:c=1", "two words", "$(x);'\"`&", "", "*"];
        let line = CommandLine::main_job().paths(&words).paths(&["-f"]).to_string();
        assert_eq!(shlex::split(&line).unwrap(), [&["selfplay"], &words[..], &["./-f"]].concat());
    }

    #[test]
    fn unprintable_characters_are_written_as_a_shell_escapes_them() {
        let line = CommandLine::new("train").paths(&["é'\n1\u{ffff}"]);
        assert_eq!(line.to_string(), r"selfplay train $'é\047\0121\357\277\277'");
    }
}
