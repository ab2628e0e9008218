//! The report of a loop. `no_report.rs` stands in for it in a build that cannot draw.

use std::path::PathBuf;

use super::ImproveRequest;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::files;
use crate::learn::improve::{History, LoopSettings};
use crate::report::draw::{CommandLine, ReportFolder};
use crate::report::pages::improvement;

/// The loop's report, locked for as long as the loop runs.
pub struct LoopPublisher<'a> {
    request: &'a ImproveRequest,
    path: PathBuf,
    folder: ReportFolder,
}

impl<'a> LoopPublisher<'a> {
    pub fn claim(request: &'a ImproveRequest, settings: &LoopSettings) -> Result<Self> {
        let path = request.report.clone().unwrap_or_else(|| files::beside(&request.out, ".report"));
        let folder = improvement::claim(&path, settings, request.force)?;
        Ok(Self { request, path, folder })
    }

    pub fn publish(&mut self, history: &History, control: &Control) -> Result<()> {
        let command = CommandLine::new("improve")
            .flags(history.settings.flags())
            .option("--rounds", history.rounds.len())
            .path_option("--from", self.request.from.as_deref())
            .path_option("--out", Some(&self.request.out));
        improvement::publish(&mut self.folder, history, command, control)
    }

    pub fn into_path(self) -> Option<PathBuf> {
        Some(self.path)
    }
}
