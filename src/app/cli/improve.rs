//! `improve`.

use super::Context;
use super::task::{Answer, Task};
use super::train::report_line;
use crate::app::operations::{self, ImproveRequest};
use crate::base::error::{Result, shown};
use crate::report::pages::improvement;

impl Task for ImproveRequest {
    fn check(&self) -> Result<()> {
        ImproveRequest::check(self)
    }

    fn perform(&self, context: &Context) -> Result<Answer> {
        let improved = operations::improve(self, &context.control)?;
        let table = improvement::table(&improved.rounds);
        let report = report_line(improved.report.as_deref());
        Ok(Answer::new(&improved, format!("{table}\nModel: {}\n{report}", shown(&improved.file))))
    }
}
