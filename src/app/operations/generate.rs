//! `generate`.

use std::path::PathBuf;

use clap::Args;
use serde::{Serialize, Serializer};

use super::defaults::with_defaults;
use crate::base::control::Control;
use crate::base::error::{Error, Result, check_range, message};
use crate::data::generate::{BASIC_PLAYERS, GAMES_TOGETHER, MAX_GAMES, PairingSummary, Settings, Summary};
use crate::data::store::{self, DEFAULT_PART_GAMES, Provenance, Run, Shard};
use crate::play::player::Player;
use crate::rules::notation::Openings;
use crate::rules::othello::Board;

/// They give 24 million lines. The number cannot follow that of the games, as a dataset may be extended.
const VARYING_MOVES: u8 = 10;

/// Under this name, clap takes the whole list for one value. An engine's command may hold commas.
type PlayerList = Vec<Player>;

/// What [`generate`] plays, and where the games go.
#[derive(Args, Clone, Debug)]
#[non_exhaustive]
pub struct GenerateRequest {
    /// The number of games, over all shards.
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = game_count)]
    pub games: u64,
    /// The dataset's folder. An interrupted run resumes, and more games extend it.
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// The players of both colours, who meet in every pairing.
    ///
    /// A player is `name[:key=value]...`, as in `nleast:depth=2:epsilon=0.1` or `table:file=mine.csv`.
    #[arg(long, value_name = "LIST", value_parser = Player::list, conflicts_with_all = ["black", "white"])]
    pub players: Option<PlayerList>,
    /// Black's players, unless the players of both colours are given.
    #[arg(long, value_name = "LIST", value_parser = Player::list, default_value = BASIC_PLAYERS)]
    pub black: PlayerList,
    /// White's players, likewise.
    #[arg(long, value_name = "LIST", value_parser = Player::list, default_value = BASIC_PLAYERS)]
    pub white: PlayerList,
    /// Sample the board after every this many turns, from 1 to 60.
    #[arg(long, default_value_t = 10, value_name = "N")]
    pub every: u8,
    /// Play this many first moves at random, from 0 to 60. By default there are none, or 10 if some
    /// pairing would only repeat its game and there is no list of openings.
    #[arg(long, value_name = "N")]
    pub opening_moves: Option<u8>,
    /// Start the games from these transcripts, one a line. Any random moves come after.
    #[arg(long, value_name = "FILE")]
    pub openings: Option<PathBuf>,
    /// Add `exact_score` to the samples with at most this many empty squares, from 0 to 30.
    #[arg(long, value_name = "N")]
    pub exact_empties: Option<u8>,
    /// The games in each file of the dataset. With `mcts` or a policy, whose games are slow, 100000 stands for 1024.
    #[arg(long, default_value_t = DEFAULT_PART_GAMES, value_name = "N")]
    pub part_games: u64,
    /// Play only the I-th of N equal shares of the games, counted from 1.
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
    /// The seed of every random choice.
    #[arg(long, default_value_t = 0, value_name = "N")]
    pub seed: u64,
    /// Replace a dataset that holds another run.
    #[arg(long)]
    pub force: bool,
}

fn game_count(text: &str) -> Result<u64> {
    text.parse()
        .map_err(|_| Error::Invalid(message!("{} must be a whole number from 1 to {MAX_GAMES}", "games")))
}

impl GenerateRequest {
    /// Writes the games of the five default players into the folder `out`.
    pub fn new(games: u64, out: impl Into<PathBuf>) -> Self {
        Self { out: Some(out.into()), ..Self::summary_only(games) }
    }

    /// Plays the same games, and keeps only each pairing's results.
    pub fn summary_only(games: u64) -> Self {
        Self { games, ..with_defaults(&["--games=1"]) }
    }

    pub(crate) fn check(&self) -> Result<()> {
        check_range("games", self.games, 1..=MAX_GAMES)?;
        let run = self.run_of(self.settings());
        // With no parts to write, their number has no limit.
        if self.out.is_some() {
            run.check_part_count()?;
        }
        run.check_settings()?;
        run.playable_settings()?.check_players()?;
        run.playable_settings()?.check_names()?;
        run.workload().refuse_years()
    }

    /// The run that is asked for. This reads the openings.
    pub(crate) fn run(&self, control: &Control) -> Result<Run> {
        self.check()?;
        let mut settings = self.settings();
        if let Some(file) = &self.openings {
            settings.openings = Some(Openings::load(Board::START, file, control)?);
        } else if self.opening_moves.is_none()
            && settings.has_repeating_pairing()
            && !self.extends_unopened_games()
        {
            settings.opening_moves = VARYING_MOVES;
            control.note(&format!(
                "Some players never vary, so each game opens with {VARYING_MOVES} random moves"
            ));
        }
        Ok(self.run_of(settings))
    }

    /// Whether the folder holds games with no random opening, which more games must match.
    fn extends_unopened_games(&self) -> bool {
        let stored = self.out.as_deref().filter(|_| !self.force).and_then(store::stored_run);
        stored.is_some_and(|run| run.opening_turns() == 0)
    }

    /// Without the openings.
    fn settings(&self) -> Settings {
        Settings {
            seed: self.seed,
            black: self.players.as_ref().unwrap_or(&self.black).clone(),
            white: self.players.as_ref().unwrap_or(&self.white).clone(),
            every: self.every,
            opening_moves: self.opening_moves.unwrap_or(0),
            openings: None,
            exact_empties: self.exact_empties,
        }
    }

    fn run_of(&self, settings: Settings) -> Run {
        let wants_small_parts = settings.plays_together() && self.part_games == DEFAULT_PART_GAMES;
        Run {
            games: self.games,
            part_games: if wants_small_parts { GAMES_TOGETHER as u64 } else { self.part_games },
            shard: self.shard.and_then(Shard::unless_whole),
            source: Provenance::Played(settings),
        }
    }
}

/// How the games of [`generate`] or [`merge`](super::merge()) ended.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Generated {
    /// The number of games, with those that an earlier call left.
    pub games: u64,
    /// The results of each pairing, black-major.
    #[serde(serialize_with = "with_mean_scores")]
    pub pairings: Vec<PairingSummary>,
    /// The name of the instruction set that was used.
    pub simd: String,
}

impl Generated {
    pub(super) fn new(summary: Summary, control: &Control) -> Self {
        Self { games: summary.games(), pairings: summary.pairings, simd: control.simd().to_string() }
    }
}

/// Serialises pairings as the commands print them.
pub(super) fn with_mean_scores<S: Serializer>(pairings: &[PairingSummary], to: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Printed<'a> {
        black: &'a str,
        white: &'a str,
        games: u64,
        black_wins: u64,
        draws: u64,
        mean_score: Option<f64>,
    }
    to.collect_seq(pairings.iter().map(|pairing| Printed {
        black: &pairing.black,
        white: &pairing.white,
        games: pairing.games,
        black_wins: pairing.black_wins,
        draws: pairing.draws,
        mean_score: pairing.mean_score(),
    }))
}

/// Plays games into a dataset. The sound parts that the folder already holds are kept, so the same
/// request resumes an interrupted run, and one with more games extends it.
///
/// ```
/// use selfplay::operations::{GenerateRequest, generate};
/// use selfplay::{Control, dataset::Dataset, player::Player};
///
/// let folder = tempfile::tempdir().unwrap();
/// let mut request = GenerateRequest::new(1000, folder.path());
/// request.black = Player::list("table")?;
/// let generated = generate(&request, &Control::default())?;
/// assert_eq!(generated.pairings[0].black, "table");
/// assert_eq!(Dataset::open(folder.path())?.game_count(), 1000);
/// # Ok::<(), selfplay::Error>(())
/// ```
///
/// # Errors
///
/// [`Invalid`](Error::Invalid) for a setting out of range, or games that would take years.
/// [`File`](Error::File) if the openings cannot be read, or the folder holds another run, has
/// another writer or cannot be written. [`Cancelled`](Error::Cancelled) keeps the finished parts.
pub fn generate(request: &GenerateRequest, control: &Control) -> Result<Generated> {
    let run = request.run(control)?;
    run.workload().announce_hours(control);
    let summary = match &request.out {
        Some(out) => store::play_into(&run, out, request.force, control)?,
        None => {
            control.start("Playing", run.game_count());
            run.playable_settings()?.summarise_under(run.game_range(), control)?
        }
    };
    Ok(Generated::new(summary, control))
}
