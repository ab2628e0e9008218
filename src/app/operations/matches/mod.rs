//! Matches and round robins between players.

#[cfg(feature = "report")]
mod chart;
#[cfg(not(feature = "report"))]
#[path = "no_chart.rs"]
mod chart;
mod result;
#[cfg(feature = "dataset")]
mod saved;
#[cfg(not(feature = "dataset"))]
#[path = "not_saved.rs"]
mod saved;

use std::path::PathBuf;

pub use result::{MatchPlayed, PairResult, PlayerRating, SprtResult};

use self::chart::RatingsChart;
use self::saved::SavedGames;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::play::arena::{self, Match, RoundRobin, Sprt};
use crate::play::player::Player;
use crate::rules::game::{Rules, Side};
use crate::rules::notation::Openings;
use crate::rules::othello::as_othello;
use crate::rules::small::rulebook::{AnyGame, with_start};

const MAX_PLAYERS: usize = 32;
const MAX_OPENING_MOVES: u8 = 60;

/// What [`play_match`] is to play.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MatchRequest {
    /// Two players, or up to 32 for a round robin.
    pub players: Vec<Player>,
    /// The games of each pair, from 1 to ten million.
    pub games: u64,
    /// The game: `othello` (the default), `othello6`, `othello4`, `tictactoe`, or `knights3` to `knights8`.
    pub rules: String,
    /// The random moves with which each opening starts. By default 4 in `othello`, and 0 elsewhere.
    pub opening_moves: Option<u8>,
    /// A file of openings, to use in place of random moves.
    pub openings: Option<PathBuf>,
    /// The colour of each pair's first player. By default each opening is played with both.
    pub colour: Option<Side>,
    /// A test that ends a match of two players as soon as it is decided.
    pub sprt: Option<Sprt>,
    /// The seed of the openings, and of the players' choices among equal moves.
    pub seed: u64,
    /// Where to draw the ratings, as `.svg` or `.png`. It needs the `report` feature.
    pub out: Option<PathBuf>,
    /// Whether a round robin with no `out` draws its ratings into `reports/`, as the command does.
    /// It is true by default, and does nothing without the `report` feature.
    pub default_chart: bool,
    /// Where to write the games, as `.txt`, `.pgn` or `.ggf`. It needs the `dataset` feature.
    pub save: Option<PathBuf>,
    /// Whether `out` and `save` may replace a file that holds something else.
    pub force: bool,
}

impl MatchRequest {
    /// A match of Othello with the command's defaults.
    pub fn new(players: impl IntoIterator<Item = Player>, games: u64) -> Self {
        Self {
            players: players.into_iter().collect(),
            games,
            rules: AnyGame::Othello.name(),
            opening_moves: None,
            openings: None,
            colour: None,
            sprt: None,
            seed: 0,
            out: None,
            default_chart: true,
            save: None,
            force: false,
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let refuse = |reason: &str| Err(Error::Invalid(reason.into()));
        if !(2..=MAX_PLAYERS).contains(&self.players.len()) {
            return refuse(&format!("a match has from 2 to {MAX_PLAYERS} players"));
        } else if self.sprt.is_some() && self.is_round_robin() {
            return refuse("--sprt tests one pair, so give two players");
        } else if self.sprt.is_some_and(|sprt| !sprt.is_valid()) {
            return refuse("--sprt needs its first Elo below its second, and both within ±1000");
        } else if self.opening_moves.is_some_and(|moves| moves > MAX_OPENING_MOVES) {
            return refuse(&format!("--opening-moves must be at most {MAX_OPENING_MOVES}"));
        } else if self.opening_moves.is_some() && self.openings.is_some() {
            return refuse("give --openings or --opening-moves, not both");
        }
        arena::check_games(self.games)?;
        if let Some(out) = &self.out {
            RatingsChart::check_name(out)?;
        }
        if let Some(save) = &self.save {
            SavedGames::check_name(save, self.rules.parse()?)?;
        }
        let terms = Match { sprt: self.sprt, ..Match::new(self.games) };
        let round_robin = RoundRobin { terms: &terms, players: &self.players };
        with_start!(self.rules.parse::<AnyGame>()?, |start| round_robin.check(&start))
    }

    fn is_round_robin(&self) -> bool {
        self.players.len() > 2
    }

    fn terms<G: Rules>(&self, start: G, control: &Control) -> Result<Match> {
        let usual = Match::new(self.games);
        let usual_opening = if as_othello(&start).is_some() { usual.opening_moves } else { 0 };
        Ok(Match {
            opening_moves: self.opening_moves.unwrap_or(usual_opening),
            openings: self.openings.as_ref().map(|file| Openings::load(start, file, control)).transpose()?,
            colour: self.colour,
            sprt: self.sprt,
            seed: self.seed,
            ..usual
        })
    }
}

/// Plays every pair of the players against each other. Unless a player has a clock, only the result's
/// `cpu_seconds` depends on more than the request.
///
/// ```
/// use selfplay::operations::{MatchRequest, play_match};
/// use selfplay::{Control, player::Player};
///
/// let mut request = MatchRequest::new(Player::list("perfect,random")?, 100);
/// request.rules = "tictactoe".into();
/// let played = play_match(&request, &Control::default())?;
/// assert_eq!(played.pairs[0].losses, 0);
/// # Ok::<(), selfplay::Error>(())
/// ```
///
/// # Errors
/// [`Error::Invalid`] for a setting out of range, a player who cannot play the game, or games that
/// would take years. [`Error::File`] if the openings cannot be read or an output cannot be written.
/// [`Error::Failed`] if an outside engine cannot be started; one that goes wrong later only loses
/// that game. [`Error::Cancelled`] if `control` is cancelled; nothing is stored, so the same
/// request starts again.
pub fn play_match(request: &MatchRequest, control: &Control) -> Result<MatchPlayed> {
    request.check()?;
    let game: AnyGame = request.rules.parse()?;
    let terms = with_start!(game, |start| request.terms(start, control))?;
    let chart = RatingsChart::open(request, &terms)?;

    let round_robin = RoundRobin { terms: &terms, players: &request.players };
    let mut saved = request.save.as_deref().map(|path| SavedGames::open(path, request)).transpose()?;
    let mut save =
        |players: [&Player; 2], game: &_| saved.as_mut().map_or(Ok(()), |saved| saved.add(players, game));
    let pairs = with_start!(game, |start| round_robin.play(start, control, &mut save));
    let pairs = match saved {
        Some(saved) => saved.finish(pairs)?,
        None => pairs?,
    };
    let mut played = MatchPlayed::new(request, &pairs);
    if let Some(chart) = chart {
        played.chart = Some(chart.save(&request.rules, &played.ratings)?);
    }
    Ok(played)
}
