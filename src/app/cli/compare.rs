//! `compare`.

use std::path::PathBuf;

use clap::Args;

use super::Context;
use super::task::{Answer, Task};
use super::train::report_line;
use crate::app::operations::{self, CompareRequest};
use crate::base::error::Result;

#[derive(Args)]
pub struct CompareArgs {
    /// The folders of two or more reports. Each later one is judged against the first
    #[arg(required = true, value_name = "REPORT")]
    pub reports: Vec<PathBuf>,
    /// The comparison's folder
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// Score the reports' stored models on this dataset, which shows smaller differences
    #[arg(long, value_name = "DATA")]
    pub on: Option<PathBuf>,
    /// Also write each chart as PNG
    #[arg(long)]
    pub png: bool,
}

impl CompareArgs {
    fn request(&self, context: &Context) -> CompareRequest {
        CompareRequest {
            reports: self.reports.clone(),
            out: self.out.clone(),
            on: self.on.clone(),
            png: self.png,
            seed: context.seed,
            force: context.force,
        }
    }
}

impl Task for CompareArgs {
    fn check(&self, context: &Context) -> Result<()> {
        self.request(context).check()
    }

    fn perform(&self, context: &Context) -> Result<Answer> {
        let compared = operations::compare(&self.request(context), &context.control)?;
        let text = format!("{}\n{}", compared.detail.text(), report_line(Some(&compared.report)));
        Ok(Answer::new(&compared, text))
    }
}
