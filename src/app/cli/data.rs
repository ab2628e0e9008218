//! `generate`, `select`, `merge`, `verify` and `export`.

use std::path::Path;

use clap::Args;

use super::Context;
use super::task::{Answer, Task};
use crate::app::operations::{
    self, ExportRequest, GenerateRequest, Generated, MergeRequest, SelectRequest, VerifyRequest,
};
use crate::base::error::{Error, Result, shown};
use crate::report::draw::{TextTable, counted, thousands};

#[derive(Args)]
#[command(mut_arg("out", |out| out.required_unless_present("summary_only")))]
pub struct GenerateArgs {
    #[command(flatten)]
    request: GenerateRequest,
    /// Write nothing, and only print each pairing's results
    #[arg(long, conflicts_with = "out")]
    summary_only: bool,
}

fn pairings_answer(generated: &Generated, out: Option<&Path>) -> Answer {
    let table = TextTable::of_pairings(&generated.pairings);
    let place = out.map(|out| format!(" in {}", shown(out))).unwrap_or_default();
    Answer::new(generated, format!("{table}\n{}{place}\n", counted(generated.games, "game")))
}

impl Task for GenerateArgs {
    fn check(&self) -> Result<()> {
        self.request.check()
    }

    fn perform(&self, context: &Context) -> Result<Answer> {
        let generated = operations::generate(&self.request, &context.control)?;
        Ok(pairings_answer(&generated, self.request.out.as_deref()))
    }
}

impl Task for SelectRequest {
    fn check(&self) -> Result<()> {
        SelectRequest::check(self)
    }

    fn perform(&self, context: &Context) -> Result<Answer> {
        let selected = operations::select(self, &context.control)?;
        let share = format!("{} of {}", thousands(selected.games), counted(selected.read, "game"));
        Ok(Answer::new(&selected, format!("{share} in {}\n", shown(&self.out))))
    }
}

impl Task for MergeRequest {
    fn check(&self) -> Result<()> {
        MergeRequest::check(self)
    }

    fn perform(&self, context: &Context) -> Result<Answer> {
        let merged = operations::merge(self, &context.control)?;
        Ok(pairings_answer(&merged, Some(&self.out)))
    }
}

impl Task for VerifyRequest {
    fn check(&self) -> Result<()> {
        Ok(())
    }

    fn perform(&self, context: &Context) -> Result<Answer> {
        let verified = operations::verify(self, &context.control)?;
        if verified.ok {
            let games = counted(verified.games, "game");
            let samples = counted(verified.samples, "sample");
            let parts = counted(verified.parts, "part");
            let text = format!("{} is sound: {games} and {samples} in {parts}\n", shown(&self.data));
            return Ok(Answer::new(&verified, text));
        }
        for fault in &verified.faults {
            context.control.note(&fault.to_string());
        }
        let faults = counted(verified.faults.len() as u64, "fault");
        let advice =
            "delete each file named above, and the command that made it will rebuild only those parts";
        let failure = Some(Error::file(&self.data, format_args!("has {faults}; {advice}")));
        Ok(Answer { failure, ..Answer::new(&verified, String::new()) })
    }
}

impl Task for ExportRequest {
    fn check(&self) -> Result<()> {
        ExportRequest::check(self)
    }

    fn perform(&self, context: &Context) -> Result<Answer> {
        let exported = operations::export(self, &context.control)?;
        let text = format!("{} in {}\n", counted(exported.rows, "row"), shown(&exported.file));
        Ok(Answer::new(&exported, text))
    }
}
