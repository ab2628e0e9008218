//! The report of a loop.

use std::path::PathBuf;

use super::{ImproveRequest, Improved, Observer};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::files;
use crate::learn::improve::{History, LoopSettings};
use crate::report::draw::{CommandLine, ReportFolder};
use crate::report::pages::improvement;

/// The loop's report, locked for as long as the loop runs.
struct LoopReport {
    request: ImproveRequest,
    path: PathBuf,
    folder: ReportFolder,
}

pub(super) fn open(request: &ImproveRequest, settings: &LoopSettings) -> Result<Box<dyn Observer>> {
    let path = request.report.clone().unwrap_or_else(|| files::beside(&request.out, ".report"));
    let folder = improvement::claim(&path, settings, request.force)?;
    Ok(Box::new(LoopReport { request: request.clone(), path, folder }))
}

impl Observer for LoopReport {
    fn update(&mut self, history: &History, control: &Control) -> Result<()> {
        let command = CommandLine::new("improve")
            .flags(history.settings.flags())
            .option("--rounds", history.rounds.len())
            .path_option("--from", self.request.from.as_deref())
            .path_option("--out", Some(&self.request.out));
        improvement::publish(&mut self.folder, history, command, control)
    }

    fn finish(self: Box<Self>, improved: Improved) -> Improved {
        Improved { report: Some(self.path), ..improved }
    }
}
