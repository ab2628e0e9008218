//! `compare`.

use super::Context;
use super::task::{Answer, Task};
use super::train::report_line;
use crate::app::operations::{self, CompareRequest};
use crate::base::error::Result;

impl Task for CompareRequest {
    fn check(&self) -> Result<()> {
        CompareRequest::check(self)
    }

    fn perform(&self, context: &Context) -> Result<Answer> {
        let compared = operations::compare(self, &context.control)?;
        let text = format!("{}\n{}", compared.detail.text(), report_line(Some(&compared.report)));
        Ok(Answer::new(&compared, text))
    }
}
