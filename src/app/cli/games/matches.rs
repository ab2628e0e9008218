//! `match`.

use super::percent;
use crate::app::cli::Context;
use crate::app::cli::task::{Answer, Task};
use crate::app::operations::{MatchPlayed, MatchRequest, PairResult, SprtResult, play_match};
use crate::base::error::{Result, printable, shown};
use crate::play::arena::{Hypothesis, Sprt};
use crate::play::player::Player;
use crate::report::draw::{TextTable, counted, decimal, signed, thousands};
use crate::report::pages::games::rating_text;

#[derive(clap::Args)]
pub struct MatchArgs {
    /// Two players, or more for a round robin, whose chart goes into reports/ by default
    #[arg(required = true, value_name = "PLAYER", value_parser = Player::list)]
    players: Vec<PlayerList>,
    #[command(flatten)]
    options: MatchRequest,
}

/// One word may name several players.
type PlayerList = Vec<Player>;

impl MatchArgs {
    fn request(&self) -> MatchRequest {
        MatchRequest { players: self.players.concat(), ..self.options.clone() }
    }
}

impl Task for MatchArgs {
    fn check(&self) -> Result<()> {
        self.request().check()
    }

    fn perform(&self, context: &Context) -> Result<Answer> {
        let played = play_match(&self.request(), &context.control)?;
        Ok(Answer::new(&played, describe(&played, self.options.sprt)))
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
