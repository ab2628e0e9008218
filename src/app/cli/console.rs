//! Results to standard output; progress and messages to standard error.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::task::Answer;
use crate::base::control::Progress;
use crate::base::error::{Error, Result, printable};

/// Writes a line to standard error. If that is closed, there is no one to tell.
pub fn say(message: &str) {
    let _ = writeln!(io::stderr(), "{message}");
}

pub struct Console {
    json: bool,
    bar: Mutex<ProgressBar>,
}

impl Console {
    pub fn new(json: bool) -> Self {
        Self { json, bar: Mutex::new(ProgressBar::hidden()) }
    }

    pub fn clear_progress(&self) {
        self.bar().finish_and_clear();
    }

    /// Prints a task's result, and gives its failure if it has one.
    pub fn answer(&self, answer: Answer) -> Result<()> {
        self.result(&answer.json, &answer.text)?;
        answer.failure.map_or(Ok(()), Err)
    }

    fn bar(&self) -> MutexGuard<'_, ProgressBar> {
        self.bar.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Prints a result, as one line of JSON or as text.
    pub fn result(&self, json: &serde_json::Value, text: &str) -> Result<()> {
        if self.json { self.print(&format!("{json}\n")) } else { self.print(text) }
    }

    /// Prints part of a result, unless the whole is to be JSON.
    pub fn text(&self, text: &str) -> Result<()> {
        if self.json { Ok(()) } else { self.print(text) }
    }

    pub fn print(&self, text: &str) -> Result<()> {
        self.clear_progress();
        let mut stdout = io::stdout().lock();
        match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
            // A reader that has had enough ends only the printing, never the work.
            Err(cause) if cause.kind() == ErrorKind::BrokenPipe => Ok(()),
            written => {
                written.map_err(|cause| Error::failed(format!("cannot write to standard output: {cause}")))
            }
        }
    }
}

impl Progress for Console {
    fn start(&self, stage: &str, total: u64) {
        if !io::stderr().is_terminal() {
            return;
        }
        let style = ProgressStyle::with_template("{msg:14} {wide_bar} {percent:>3}%  {eta} left ")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        let mut bar = self.bar();
        bar.finish_and_clear();
        *bar = ProgressBar::new(total)
            .with_style(style)
            .with_message(stage.to_owned())
            .with_finish(ProgressFinish::AndClear);
        bar.enable_steady_tick(Duration::from_millis(100));
    }

    fn advance(&self, steps: u64) {
        self.bar().inc(steps);
    }

    fn note(&self, message: &str) {
        self.bar().suspend(|| say(&printable(message)));
    }
}
