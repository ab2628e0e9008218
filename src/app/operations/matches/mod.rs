//! Matches and round robins between players.

#[cfg(feature = "report")]
mod chart;
mod output;
mod result;
#[cfg(feature = "dataset")]
mod saved;

use std::path::PathBuf;

pub use result::{MatchPlayed, PairResult, PlayerRating, SprtResult};

use clap::Args;

use self::output::Output;
use crate::app::operations::defaults::with_defaults;
use crate::base::control::Control;
use crate::base::error::{Error, Message, Result, Setting, check_range, message};
use crate::play::arena::{self, Match, RoundRobin, Sprt};
use crate::play::player::Player;
use crate::rules::game::{Rules, Side};
use crate::rules::notation::Openings;
use crate::rules::small::rulebook::{AnyGame, with_start};

const MAX_PLAYERS: usize = 32;
const MAX_OPENING_MOVES: u8 = 60;

/// Those of this build, in the order in which they are written.
const OUTPUTS: &[Output] = &[
    #[cfg(feature = "dataset")]
    saved::OUTPUT,
    #[cfg(feature = "report")]
    chart::OUTPUT,
];

/// What [`play_match`] is to play.
#[derive(Args, Clone, Debug)]
#[non_exhaustive]
pub struct MatchRequest {
    /// Two players, or up to 32 for a round robin.
    #[arg(skip)]
    pub players: Vec<Player>,
    /// The games of each pair of players, from 1 to ten million.
    #[arg(long, value_name = "N")]
    pub games: u64,
    /// The game: `othello`, `othello6`, `othello4`, `tictactoe`, or `knights3` to `knights8`.
    #[arg(long, value_name = "GAME", default_value = "othello")]
    pub rules: String,
    /// The random moves with which each opening starts. By default 4 in `othello` and 0 elsewhere, and
    /// more where neither player varies its games and those would be too few.
    #[arg(long, value_name = "K")]
    pub opening_moves: Option<u8>,
    /// Take the openings from these transcripts, one a line, in place of random moves.
    #[arg(long, value_name = "FILE")]
    pub openings: Option<PathBuf>,
    /// The colour of each pair's first player: `black` or `white`. By default each opening is played with both.
    #[arg(long, visible_alias = "color")]
    pub colour: Option<Side>,
    /// Stop a match of two players once the first one's Elo is shown to be nearer one of these two.
    #[arg(long, value_name = "ELO0,ELO1", allow_hyphen_values = true)]
    pub sprt: Option<Sprt>,
    /// Draw the ratings: `.svg` or `.png`.
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// Whether a round robin with no `out` draws its ratings into `reports/`, as the command does.
    /// It is true by default, and does nothing without the `report` feature.
    #[arg(skip = true)]
    pub default_chart: bool,
    /// Write the games: `.pgn`, `.ggf`, or `.txt` for the moves alone.
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
    /// The seed of the openings, and of the players' choices among equal moves.
    #[arg(long, default_value_t = 0, value_name = "N")]
    pub seed: u64,
    /// Replace a chart or a file of games that holds something else.
    #[arg(long)]
    pub force: bool,
}

impl MatchRequest {
    /// A match of Othello with the command's defaults.
    pub fn new(players: impl IntoIterator<Item = Player>, games: u64) -> Self {
        Self { players: players.into_iter().collect(), games, ..with_defaults(&["--games=1"]) }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let refuse = |reason: Message| Err(Error::Invalid(reason));
        if !(2..=MAX_PLAYERS).contains(&self.players.len()) {
            return refuse(format!("a match has from 2 to {MAX_PLAYERS} players").into());
        } else if self.sprt.is_some() && self.is_round_robin() {
            return refuse(message!("{} tests one pair, so give two players", "sprt"));
        } else if self.sprt.is_some_and(|sprt| !sprt.is_valid()) {
            return refuse(message!(
                "{} needs its first Elo below its second, and both within ±1000",
                "sprt"
            ));
        } else if self.opening_moves.is_some() && self.openings.is_some() {
            return refuse(message!("give {} or {}, not both", "openings", "opening_moves"));
        } else if self.save.is_some() && !cfg!(feature = "dataset") {
            return refuse(message!("{} needs selfplay's feature `dataset`", "save"));
        } else if self.out.is_some() && !cfg!(feature = "report") {
            return refuse(message!("{} needs selfplay's feature `report`", "out"));
        }
        check_range("opening_moves", self.opening_moves, 0..=MAX_OPENING_MOVES)?;
        let game = self.game()?;
        arena::check_games(self.games)?;
        OUTPUTS.iter().try_for_each(|output| (output.check)(self))?;
        let terms = Match { sprt: self.sprt, ..Match::new(self.games) };
        let round_robin = RoundRobin { terms: &terms, players: &self.players };
        with_start!(game, |start| round_robin.check(&start))
    }

    fn game(&self) -> Result<AnyGame> {
        self.rules.parse().map_err(|cause: Error| cause.about(Setting::new("rules")))
    }

    fn is_round_robin(&self) -> bool {
        self.players.len() > 2
    }

    fn terms<G: Rules>(&self, start: G, control: &Control) -> Result<Match> {
        Ok(Match {
            games: self.games,
            opening_moves: self.opening_moves,
            openings: self.openings.as_ref().map(|file| Openings::load(start, file, control)).transpose()?,
            colour: self.colour,
            sprt: self.sprt,
            seed: self.seed,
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
    let game = request.game()?;
    let terms = with_start!(game, |start| request.terms(start, control))?;
    let opened = OUTPUTS.iter().filter_map(|output| (output.open)(request, &terms).transpose());
    let mut observers: Vec<_> = opened.collect::<Result<_>>()?;

    let round_robin = RoundRobin { terms: &terms, players: &request.players };
    let mut show = |players: [&Player; 2], game: &_| {
        observers.iter_mut().try_for_each(|observer| observer.add(players, game))
    };
    let pairs = with_start!(game, |start| round_robin.play(start, control, &mut show));
    let mut played = pairs.map(|pairs| MatchPlayed::new(request, &pairs));
    for observer in observers {
        played = observer.finish(played);
    }
    played
}
