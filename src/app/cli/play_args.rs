//! The options of the commands that play games into a dataset.

use std::path::PathBuf;

use clap::{Args, value_parser};

use super::Context;
use crate::app::operations::GenerateRequest;
use crate::base::error::Result;
use crate::data::generate::MAX_GAMES;
use crate::data::store::{DEFAULT_PART_GAMES, Shard};
use crate::play::player::{MOST_EMPTIES, Player};

#[derive(Args, PartialEq)]
#[command(next_help_heading = "Games")]
pub struct PlayArgs {
    /// The number of games
    #[arg(long, required = true, value_name = "N", allow_negative_numbers = true, value_parser = game_count)]
    games: Option<u64>,
    /// The players of both colours, in every pairing [default: random,nhand,table,nleast,nmost]
    ///
    /// A player is name[:key=value]..., as in nleast:depth=2:epsilon=0.1 or table:file=mine.csv.
    #[arg(long, value_name = "LIST", conflicts_with_all = ["black", "white"])]
    players: Option<String>,
    /// Black's players
    #[arg(long, value_name = "LIST")]
    black: Option<String>,
    /// White's players
    #[arg(long, value_name = "LIST")]
    white: Option<String>,
    /// Sample the board after every N turns
    #[arg(long, default_value_t = 10, value_name = "N", value_parser = value_parser!(u8).range(1..=60))]
    every: u8,
    /// Play the first N moves at random
    #[arg(long, default_value_t = 0, value_name = "N", value_parser = value_parser!(u8).range(0..=60))]
    opening_moves: u8,
    /// Start the games from these transcripts, one a line. Any random moves come after
    #[arg(long, value_name = "FILE")]
    openings: Option<PathBuf>,
    /// Add exact_score to the samples with at most N empty squares
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(0..=MOST_EMPTIES.into()))]
    exact_empties: Option<u8>,
    /// The games in each file of the dataset
    #[arg(long, default_value_t = DEFAULT_PART_GAMES, value_name = "N")]
    part_games: u64,
    /// Play only the I-th of N equal shares of the games, counted from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
}

impl PlayArgs {
    /// The request, with no `out` yet. This reads the players' files.
    pub fn request(&self, context: &Context) -> Result<GenerateRequest> {
        self.request_with(context, Player::list)
    }

    /// As [`request`](Self::request), for a check that may read no file. A list of players that
    /// names a file is only parsed, and a random player stands in for it.
    pub fn request_unread(&self, context: &Context) -> Result<GenerateRequest> {
        self.request_with(context, |list| {
            let mut names_a_file = false;
            Player::relocate(list, |_| {
                names_a_file = true;
                String::new()
            })?;
            Player::list(if names_a_file { "random" } else { list })
        })
    }

    fn request_with(
        &self,
        context: &Context,
        parse: impl Fn(&str) -> Result<Vec<Player>>,
    ) -> Result<GenerateRequest> {
        let mut request = GenerateRequest {
            seed: context.seed,
            every: self.every,
            opening_moves: self.opening_moves,
            openings: self.openings.clone(),
            exact_empties: self.exact_empties,
            part_games: self.part_games,
            shard: self.shard,
            force: context.force,
            ..GenerateRequest::summary_only(self.games.unwrap_or(0))
        };
        if let Some(list) = &self.players {
            request.black = parse(list)?;
            request.white = request.black.clone();
        }
        if let Some(list) = &self.black {
            request.black = parse(list)?;
        }
        if let Some(list) = &self.white {
            request.white = parse(list)?;
        }
        Ok(request)
    }
}

fn game_count(text: &str) -> Result<u64, String> {
    let count = text.parse().ok().filter(|count| (1..=MAX_GAMES).contains(count));
    count.ok_or_else(|| format!("it must be a whole number from 1 to {MAX_GAMES}"))
}
