//! `rate`.

use super::Context;
use super::task::{Answer, Task};
use crate::app::operations::{RateRequest, Rated, RungResult, rate};
use crate::base::error::{Result, printable};
use crate::report::draw::{TextTable, counted, decimal, thousands};

impl Task for RateRequest {
    fn check(&self) -> Result<()> {
        RateRequest::check(self)
    }

    fn perform(&self, context: &Context) -> Result<Answer> {
        let rated = rate(self, &context.control)?;
        Ok(Answer::new(&rated, describe(&rated)))
    }
}

fn describe(rated: &Rated) -> String {
    let row = |rung: &RungResult| {
        vec![
            rung.player.clone(),
            decimal(rung.elo, 0),
            thousands(rung.wins),
            thousands(rung.draws),
            thousands(rung.losses),
            format!("{}%", decimal(100.0 * rung.score, 1)),
        ]
    };
    let headers = ["Against", "Its Elo", "Wins", "Draws", "Losses", "Score"];
    format!(
        "{}\n{} is rated {}, with a 95% interval of {} to {}, from {}.\n",
        TextTable::new(headers, rated.opponents.iter().map(row)),
        printable(&rated.player),
        decimal(rated.elo, 0),
        decimal(rated.elo_low, 0),
        decimal(rated.elo_high, 0),
        counted(rated.games, "game"),
    )
}
