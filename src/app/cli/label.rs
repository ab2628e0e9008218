//! `label`.

use super::Context;
use super::task::{Answer, Task};
use crate::app::operations::{self, LabelRequest};
use crate::base::error::{Result, printable, shown};
use crate::report::draw::counted;

impl Task for LabelRequest {
    fn check(&self) -> Result<()> {
        LabelRequest::check(self)
    }

    fn perform(&self, context: &Context) -> Result<Answer> {
        let labelled = operations::label(self, &context.control)?;
        let values = counted(labelled.values, "value");
        let games = counted(labelled.games, "game");
        let player = printable(&labelled.player);
        Ok(Answer::new(&labelled, format!("{values} by {player} for {games} in {}\n", shown(&self.out))))
    }
}
