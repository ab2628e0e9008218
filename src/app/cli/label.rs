//! `label`.

use std::path::PathBuf;

use clap::{Args, value_parser};

use super::Context;
use super::task::{Answer, Task};
use crate::app::operations::{self, LabelRequest};
use crate::base::error::{Error, Result, printable, shown};
use crate::data::store::Shard;
use crate::play::player::Player;
use crate::report::draw::counted;

#[derive(Args)]
pub struct LabelArgs {
    /// The folder of the games
    data: PathBuf,
    /// The player that values the moves, such as model:depth=4:exact=12
    #[arg(long)]
    player: String,
    /// The labelled dataset's folder. An interrupted run resumes
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Label only turns 0, N, 2N and so on
    #[arg(long, default_value_t = 1, value_name = "N", value_parser = value_parser!(u8).range(1..=60))]
    every: u8,
    /// The games in each file [default: 1000, or as many as DATA's if they hold fewer]
    #[arg(long, value_name = "N")]
    part_games: Option<u64>,
    /// Label only the I-th of N equal shares of the games, counted from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
}

impl LabelArgs {
    fn request(&self, player: Player, context: &Context) -> LabelRequest {
        LabelRequest {
            every: self.every,
            part_games: self.part_games,
            shard: self.shard,
            force: context.force,
            ..LabelRequest::new(&self.data, player, &self.out)
        }
    }
}

impl Task for LabelArgs {
    fn check(&self, context: &Context) -> Result<()> {
        let Ok([player]) = <[Player; 1]>::try_from(Player::stand_ins(&self.player)?) else {
            return Err(Error::Invalid("--player takes one player".into()));
        };
        self.request(player, context).check()
    }

    fn perform(&self, context: &Context) -> Result<Answer> {
        let labelled = operations::label(&self.request(self.player.parse()?, context), &context.control)?;
        let values = counted(labelled.values, "value");
        let games = counted(labelled.games, "game");
        let player = printable(&labelled.player);
        Ok(Answer::new(&labelled, format!("{values} by {player} for {games} in {}\n", shown(&self.out))))
    }
}
