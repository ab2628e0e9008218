//! `train`.

use std::path::Path;

use super::Context;
use super::task::{Answer, Task};
use crate::app::operations::{self, TrainRequest, Trained};
use crate::base::error::{Result, shown};
use crate::report::draw::PAGE;
use crate::report::pages::training::{counted_games, mae_table};

impl Task for TrainRequest {
    fn check(&self) -> Result<()> {
        TrainRequest::check(self)
    }

    fn perform(&self, context: &Context) -> Result<Answer> {
        let trained = operations::train(self, &context.control)?;
        Ok(training_answer(&trained))
    }
}

pub fn training_answer(trained: &Trained) -> Answer {
    let games = counted_games(&trained.results);
    let is_tested = trained.results.turns.iter().any(|turn| turn.best().is_some());
    let errors = if is_tested {
        format!("Test MAE in discs, from {games}:\n\n{}", mae_table(&trained.to_report()))
    } else {
        format!("There is no test MAE: {games} cannot both train and test a model.\n")
    };
    Answer::new(trained, format!("{errors}\n{}", report_line(trained.report.as_deref())))
}

/// The last line of a command that wrote a report into `folder`.
pub fn report_line(folder: Option<&Path>) -> String {
    folder.map(|folder| format!("Report: {}\n", shown(&folder.join(PAGE)))).unwrap_or_default()
}
