//! Placing a player on the ladder.

use clap::Args;
use serde::Serialize;

use crate::app::operations::defaults::with_defaults;
use crate::base::control::Control;
use crate::base::error::{Result, message};
use crate::base::workload::Workload;
use crate::play::arena::check_games;
use crate::play::arena::ladder::{self, RUNGS};
use crate::play::player::Player;
use crate::rules::othello::Board;

/// Whom [`rate`] is to rate.
#[derive(Args, Clone, Debug)]
#[non_exhaustive]
pub struct RateRequest {
    /// Any player of 8x8 Othello, such as `nleast:depth=2` or an outside engine.
    pub player: Player,
    /// The games to play in all. By default, as many as take about a minute on two cores, up to 10,000.
    #[arg(long, value_name = "N")]
    pub games: Option<u64>,
    /// The seed of the openings, and of the players' choices among equal moves.
    #[arg(long, default_value_t = 0, value_name = "N")]
    pub seed: u64,
}

impl RateRequest {
    /// A request with the command's defaults.
    pub fn new(player: Player) -> Self {
        Self { player, ..with_defaults(&["random"]) }
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.games.map(check_games).transpose()?;
        self.player.check(&Board::START)?;
        self.workload().refuse_years()
    }

    fn workload(&self) -> Workload {
        Workload {
            subject: "these games",
            cpu_seconds: self.games.unwrap_or(ladder::FEWEST_IN_A_MATCH) as f64
                * self.player.seconds_per_game(&Board::START),
            advice: message!("lower {}, or choose a quicker player", "games"),
        }
    }
}

/// What [`rate`] found. It serialises to the command's JSON.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Rated {
    /// The player's name.
    pub player: String,
    /// Its rating, on a scale where `random` has 0.
    pub elo: f64,
    /// The lower end of the 95% interval.
    pub elo_low: f64,
    /// The upper end.
    pub elo_high: f64,
    /// The games played.
    pub games: u64,
    /// The games that it lost because its outside engine resigned or went wrong.
    pub forfeits: u64,
    /// The rungs that it played, weakest first.
    pub opponents: Vec<RungResult>,
}

/// The rated player's games against one rung of the ladder.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RungResult {
    /// The rung's name.
    pub player: String,
    /// The rung's fixed rating.
    pub elo: f64,
    /// The games played.
    pub games: u64,
    /// The games that the rated player won.
    pub wins: u64,
    /// The games that were drawn.
    pub draws: u64,
    /// The games that it lost.
    pub losses: u64,
    /// Its points a game, from 0 to 1.
    pub score: f64,
}

/// Places a player on a fixed ladder of opponents, from `random` to `expert`.
///
/// ```
/// use selfplay::Control;
/// use selfplay::operations::{RateRequest, rate};
///
/// let mut request = RateRequest::new("nleast".parse()?);
/// request.games = Some(200);
/// let rated = rate(&request, &Control::default())?;
/// assert!(0.0 < rated.elo_low && rated.elo_high < 600.0);
/// # Ok::<(), selfplay::Error>(())
/// ```
///
/// # Errors
/// [`Invalid`](crate::Error::Invalid) for a player who cannot play Othello, or games that would take years.
/// [`Failed`](crate::Error::Failed) if an outside engine cannot be started.
/// [`Cancelled`](crate::Error::Cancelled) if `control` is cancelled; nothing is stored.
pub fn rate(request: &RateRequest, control: &Control) -> Result<Rated> {
    request.check()?;
    request.workload().announce_hours(control);
    let placement = ladder::place(&request.player, request.games, request.seed, control)?;

    let played = RUNGS.iter().zip(&placement.tallies).filter(|(_, tally)| tally.games() > 0);
    let opponents: Vec<RungResult> = played
        .map(|(rung, tally)| RungResult {
            player: rung.player.into(),
            elo: rung.elo,
            games: tally.games(),
            wins: tally.wins,
            draws: tally.draws,
            losses: tally.losses,
            score: tally.score(),
        })
        .collect();
    let games = opponents.iter().map(|opponent| opponent.games).sum();
    let forfeits = placement.forfeits;
    if let Some(reason) = placement.first_forfeit {
        control.note(&format!(
            "warning: {forfeits} of {games} games were lost by forfeit; in the first, {reason}"
        ));
    }
    Ok(Rated {
        player: request.player.to_string(),
        elo: placement.rating.elo,
        elo_low: placement.rating.low,
        elo_high: placement.rating.high,
        games,
        forfeits,
        opponents,
    })
}
