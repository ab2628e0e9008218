//! What the commands that a pipeline can run have in common.

use serde::Serialize;

use super::Context;
use crate::base::error::{Error, Result};

/// A command that is one operation of the library.
pub trait Task {
    /// Finds every mistake that needs no input. It reads and writes no file.
    fn check(&self) -> Result<()>;

    /// Calls the operation, and words its result.
    fn perform(&self, context: &Context) -> Result<Answer>;
}

/// A task's result, in both of the forms that can be printed.
pub struct Answer {
    pub json: serde_json::Value,
    pub text: String,
    /// The error to end with, once the result is printed.
    pub failure: Option<Error>,
}

impl Answer {
    pub fn new(result: &impl Serialize, text: String) -> Self {
        let json = serde_json::to_value(result).expect("results have text keys");
        Self { json, text, failure: None }
    }
}
