//! `match`.

use std::path::PathBuf;

use clap::value_parser;

use super::{Ruled, percent};
use crate::app::cli::Context;
use crate::app::cli::task::{Answer, Task};
use crate::app::operations::{MatchPlayed, MatchRequest, PairResult, SprtResult, play_match};
use crate::base::error::{Result, printable, shown};
use crate::play::arena::{Hypothesis, MAX_GAMES, Sprt};
use crate::play::player::Player;
use crate::report::draw::{TextTable, counted, decimal, signed, thousands};
use crate::report::pages::games::rating_text;
use crate::rules::game::Side;

#[derive(clap::Args)]
pub struct MatchArgs {
    /// Two players, or more for a round robin
    #[arg(required = true, value_name = "PLAYER")]
    players: Vec<String>,
    /// The games of each pair of players
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=MAX_GAMES))]
    games: u64,
    /// Start each opening with K random moves [default: 4 in othello, else 0]
    #[arg(long, value_name = "K", value_parser = value_parser!(u8).range(0..=60))]
    opening_moves: Option<u8>,
    /// Take the openings from these transcripts, one a line
    #[arg(long, value_name = "FILE", conflicts_with = "opening_moves")]
    openings: Option<PathBuf>,
    /// The first player's colour [default: each opening is played with both]
    #[arg(long, visible_alias = "color", value_parser = super::side)]
    colour: Option<Side>,
    /// Stop once the first player's Elo is shown to be nearer one of these
    #[arg(long, value_name = "ELO0,ELO1", allow_hyphen_values = true)]
    sprt: Option<Sprt>,
    /// The chart of ratings: .svg or .png [default for a round robin: in reports/]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write the games: .pgn, .ggf, or .txt for the moves alone
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
}

impl Ruled<MatchArgs> {
    fn request(
        &self,
        context: &Context,
        read_players: fn(&str) -> Result<Vec<Player>>,
    ) -> Result<MatchRequest> {
        let args = &self.command;
        let mut players = Vec::new();
        for list in &args.players {
            players.extend(read_players(list)?);
        }
        Ok(MatchRequest {
            rules: self.rules.name(),
            opening_moves: args.opening_moves,
            openings: args.openings.clone(),
            colour: args.colour,
            sprt: args.sprt,
            seed: context.seed,
            out: args.out.clone(),
            save: args.save.clone(),
            force: context.force,
            ..MatchRequest::new(players, args.games)
        })
    }
}

impl Task for Ruled<MatchArgs> {
    fn check(&self, context: &Context) -> Result<()> {
        self.request(context, Player::stand_ins)?.check()
    }

    fn perform(&self, context: &Context) -> Result<Answer> {
        let played = play_match(&self.request(context, Player::list)?, &context.control)?;
        Ok(Answer::new(&played, describe(&played, self.command.sprt)))
    }
}

fn describe(played: &MatchPlayed, sprt: Option<Sprt>) -> String {
    let headers =
        ["Player", "Against", "Wins", "Draws", "Losses", "Score", "Elo", "95% interval", "Distinct"];
    let mut text = TextTable::new(headers, played.pairs.iter().map(row)).to_string();
    if played.forfeits > 0 {
        text += "\n";
        text.extend(played.pairs.iter().map(describe_forfeits));
    }
    if let Some((sprt, result)) = sprt.zip(played.sprt) {
        text += &format!("\n{}\n", describe_sprt(sprt, result, played.pairs[0].games));
    }
    if let Some(chart) = &played.chart {
        let rows = played
            .ratings
            .iter()
            .map(|rating| vec![rating.player.clone(), rating_text(rating.elo, rating.margin)]);
        text += &format!("\n{}\nChart: {}\n", TextTable::new(["Player", "Rating"], rows), shown(chart));
    }
    text
}

fn row(pair: &PairResult) -> Vec<String> {
    let elo = |value: Option<f64>| value.map(|value| signed(value, 0));
    let interval = match (elo(pair.elo_low), elo(pair.elo_high)) {
        (Some(low), Some(high)) => format!("{low} to {high}"),
        (Some(low), None) => format!("above {low}"),
        (None, Some(high)) => format!("below {high}"),
        (None, None) => "unbounded".into(),
    };
    let [first, second] = pair.players.clone();
    vec![
        first,
        second,
        thousands(pair.wins),
        thousands(pair.draws),
        thousands(pair.losses),
        percent(Some(pair.score), 1),
        elo(pair.elo).unwrap_or_default(),
        interval,
        thousands(pair.distinct_games),
    ]
}

fn describe_forfeits(pair: &PairResult) -> String {
    let [first, second] = pair.players.each_ref().map(|name| printable(name));
    let [by_first, by_second] = pair.forfeits_by_player;
    let line = |games: u64, loser: &str, winner: &str| match games {
        0 => String::new(),
        _ => format!("{} by {loser} against {winner}\n", counted(games, "forfeit")),
    };
    line(by_first, &first, &second) + &line(by_second, &second, &first)
}

fn describe_sprt(sprt: Sprt, result: SprtResult, games: u64) -> String {
    let verdict = match result.accepted {
        Some(Hypothesis::Elo0) => format!("accepts Elo {}", sprt.elo0),
        Some(Hypothesis::Elo1) => format!("accepts Elo {}", sprt.elo1),
        None => "is undecided".into(),
    };
    format!(
        "After {}, the SPRT {verdict}: the log-likelihood ratio is {}, and its bounds are ±{}.",
        counted(games, "game"),
        signed(result.llr, 2),
        decimal(result.bound, 2)
    )
}
