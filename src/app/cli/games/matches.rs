//! `match`.

use std::path::PathBuf;

use clap::value_parser;
use serde_json::{Value, json};

use super::{Ruled, chart_file};
use crate::app::cli::Context;
use crate::app::cli::task::{Answer, Task};
use crate::base::error::shown;
use crate::base::error::{Error, Result};
use crate::play::arena::{self, Elo, MAX_GAMES, Outcome, Rating, Sprt};
use crate::play::player::Player;
use crate::report::games::{self, rating_text};
use crate::report::{Table, counted, decimal, signed, thousands};
use crate::rules::game::{Openings, Rules, Side};

const MAX_PLAYERS: usize = 32;

#[derive(clap::Args)]
pub struct Match {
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
}

struct Pair {
    players: [usize; 2],
    names: [String; 2],
    outcome: Outcome,
}

impl Task for Ruled<Match> {
    fn check(&self, _: &Context) -> Result<()> {
        Ok(())
    }

    fn perform(&self, context: &Context) -> Result<Answer> {
        self.rules.with(Playing(&self.command, context))
    }
}

struct Playing<'a>(&'a Match, &'a Context);

impl crate::rules::rulebook::Visit for Playing<'_> {
    type Output = Result<Answer>;

    fn visit<G: Rules>(self, start: G) -> Result<Answer> {
        self.0.play(self.1, start)
    }
}

impl Match {
    fn play<G: Rules>(&self, context: &Context, start: G) -> Result<Answer> {
        let players =
            self.players.iter().map(|list| Player::list(list)).collect::<Result<Vec<_>>>()?.concat();
        if !(2..=MAX_PLAYERS).contains(&players.len()) {
            return Err(Error::Invalid(format!("a match has from 2 to {MAX_PLAYERS} players")));
        } else if self.sprt.is_some() && players.len() > 2 {
            return Err(Error::Invalid("--sprt tests one pair, so give two players".into()));
        }
        players.iter().try_for_each(|player| player.check(&start))?;
        let opening_moves = self.opening_moves.unwrap_or(if start.name() == "othello" { 4 } else { 0 });
        let openings = self.openings.as_ref().map(|file| Openings::read(start, file)).transpose()?;
        let settings = (&players, self.games, opening_moves, &openings, self.colour.map(Side::name));
        let wants_chart = players.len() > 2 || self.out.is_some();
        let picture = wants_chart
            .then(|| chart_file(context, self.out.as_ref(), &format!("match-{}", start.name()), &settings))
            .transpose()?;

        let arena = arena::Match {
            openings,
            games: self.games,
            opening_moves,
            colour: self.colour,
            sprt: self.sprt,
            seed: context.seed,
        };
        let pairs: Vec<[usize; 2]> = (0..players.len())
            .flat_map(|first| (first + 1..players.len()).map(move |second| [first, second]))
            .collect();
        context.control.start("Playing", self.games * pairs.len() as u64);
        let play = |pair: [usize; 2]| {
            let two = pair.map(|index| &players[index]);
            let outcome = arena.play_from(start, two, &context.control)?;
            Ok(Pair { players: pair, names: two.map(Player::to_string), outcome })
        };
        let pairs: Vec<Pair> = pairs.into_iter().map(play).collect::<Result<_>>()?;
        pairs.iter().filter_map(Pair::warning).for_each(|warning| context.control.note(&warning));

        let headers =
            ["Player", "Against", "Wins", "Draws", "Losses", "Score", "Elo", "95% interval", "Distinct"];
        let mut text = Table::new(headers, pairs.iter().map(Pair::row)).to_string();
        let mut json = if let [pair] = &pairs[..] {
            pair.json()
        } else {
            json!({ "pairs": pairs.iter().map(Pair::json).collect::<Value>() })
        };
        if let Some(sprt) = self.sprt {
            let (verdict, sentence) = sprt_result(sprt, &pairs[0].outcome);
            (json["sprt"], text) = (verdict, format!("{text}\n{sentence}\n"));
        }
        if let Some(picture) = picture {
            let tallies: Vec<_> = pairs.iter().map(|pair| (pair.players, &pair.outcome.tally)).collect();
            let mut ratings: Vec<(String, Rating)> =
                players.iter().map(Player::to_string).zip(arena::ratings(players.len(), &tallies)).collect();
            ratings.sort_by(|a, b| b.1.elo.total_cmp(&a.1.elo));
            let chart = picture.save(&games::ratings(&start.name(), &ratings))?;
            let table = Table::new(
                ["Player", "Rating"],
                ratings.iter().map(|(name, rating)| vec![name.clone(), rating_text(*rating)]),
            );
            text += &format!("\n{table}\nChart: {}\n", shown(&chart));
            let entry = |(name, Rating { elo, margin }): &(String, Rating)| json!({ "player": name, "elo": elo, "elo_low": elo - margin, "elo_high": elo + margin });
            (json["ratings"], json["chart"]) =
                (ratings.iter().map(entry).collect(), chart.to_string_lossy().into());
        }
        Ok(Answer::new(&json, text))
    }
}

impl Pair {
    fn warning(&self) -> Option<String> {
        let ([first, second], distinct, games) =
            (&self.names, self.outcome.distinct_games, self.outcome.tally.games());
        (2 * distinct < games).then(|| {
            let (distinct, games) = (thousands(distinct), thousands(games));
            format!("warning: only {distinct} of the {games} games of {first} against {second} are distinct, so the result says little beyond them; raise --opening-moves, or give more --openings")
        })
    }

    fn json(&self) -> Value {
        let (tally, elo) = (&self.outcome.tally, self.outcome.tally.elo());
        json!({
            "players": self.names, "games": tally.games(), "wins": tally.wins, "draws": tally.draws, "losses": tally.losses,
            "score": tally.score(), "elo": elo.value, "elo_low": elo.low, "elo_high": elo.high, "distinct_games": self.outcome.distinct_games,
        })
    }

    fn row(&self) -> Vec<String> {
        let (tally, Elo { value, low, high }) = (&self.outcome.tally, self.outcome.tally.elo());
        let interval = match [low, high].map(|bound| bound.map(|bound| signed(bound, 0))) {
            [Some(low), Some(high)] => format!("{low} to {high}"),
            [Some(low), None] => format!("above {low}"),
            [None, Some(high)] => format!("below {high}"),
            [None, None] => "unbounded".into(),
        };
        let figures = [
            format!("{}%", decimal(100.0 * tally.score(), 1)),
            value.map(|elo| signed(elo, 0)).unwrap_or_default(),
            interval,
        ];
        [
            &self.names[..],
            &[tally.wins, tally.draws, tally.losses].map(thousands),
            &figures,
            &[thousands(self.outcome.distinct_games)],
        ]
        .concat()
    }
}

fn sprt_result(sprt: Sprt, outcome: &Outcome) -> (Value, String) {
    let (ratio, accepted) = (sprt.log_likelihood_ratio(&outcome.tally), sprt.accepted(&outcome.tally));
    let verdict = accepted.map_or("is undecided".into(), |higher| {
        format!("accepts Elo {}", if higher { sprt.elo1 } else { sprt.elo0 })
    });
    let (games, bound) = (counted(outcome.tally.games(), "game"), decimal(Sprt::bound(), 2));
    let json = json!({ "llr": ratio, "bound": Sprt::bound(), "accepted": accepted.map(|higher| if higher { "elo1" } else { "elo0" }) });
    (
        json,
        format!(
            "After {games}, the SPRT {verdict}: the log-likelihood ratio is {}, and its bounds are ±{bound}.",
            signed(ratio, 2)
        ),
    )
}
