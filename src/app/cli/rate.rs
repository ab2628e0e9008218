//! `rate`.

use clap::value_parser;

use super::Context;
use super::task::{Answer, Task};
use crate::app::operations::{RateRequest, Rated, RungResult, rate};
use crate::base::error::{Error, Result, printable};
use crate::play::arena::MAX_GAMES;
use crate::play::player::Player;
use crate::report::draw::{TextTable, counted, decimal, thousands};

#[derive(clap::Args)]
pub struct RateArgs {
    /// The player, such as nleast:depth=2 or an outside engine
    player: String,
    /// The games to play in all [default: as many as take about a minute, up to 10,000]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=MAX_GAMES))]
    games: Option<u64>,
}

impl RateArgs {
    fn request(
        &self,
        context: &Context,
        read_players: fn(&str) -> Result<Vec<Player>>,
    ) -> Result<RateRequest> {
        let [player] = <[Player; 1]>::try_from(read_players(&self.player)?).map_err(|_| {
            Error::Invalid("rate takes one player; match rates several against each other".into())
        })?;
        Ok(RateRequest { games: self.games, seed: context.seed, ..RateRequest::new(player) })
    }
}

impl Task for RateArgs {
    fn check(&self, context: &Context) -> Result<()> {
        self.request(context, Player::stand_ins)?.check()
    }

    fn perform(&self, context: &Context) -> Result<Answer> {
        let rated = rate(&self.request(context, Player::list)?, &context.control)?;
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
