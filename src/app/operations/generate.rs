//! `generate`.

use std::path::PathBuf;

use serde::{Serialize, Serializer};

use crate::base::control::Control;
use crate::base::error::Result;
use crate::data::generate::{PairingSummary, Settings, Summary};
use crate::data::store::{self, DEFAULT_PART_GAMES, Run, Shard, Source};
use crate::play::player::Player;
use crate::rules::notation::Openings;
use crate::rules::othello::Board;

/// What [`generate`] plays, and where the games go.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GenerateRequest {
    /// The number of games in the whole run, over all shards.
    pub games: u64,
    /// The dataset's folder. With `None`, nothing is written.
    pub out: Option<PathBuf>,
    /// The seed of every random choice.
    pub seed: u64,
    /// The players who take Black. Each meets each of White's in turn.
    pub black: Vec<Player>,
    /// The players who take White.
    pub white: Vec<Player>,
    /// A board is sampled after every this many turns, from 1 to 60.
    pub every: u8,
    /// The number of first moves that are random, from 0 to 60.
    pub opening_moves: u8,
    /// A file of transcripts that the games start from. Any random moves come after.
    pub openings: Option<PathBuf>,
    /// The samples with at most this many empty squares, from 0 to 30, get their exact score.
    pub exact_empties: Option<u8>,
    /// The games in each file of the dataset.
    pub part_games: u64,
    /// Plays only this share of the games.
    pub shard: Option<Shard>,
    /// Replaces a dataset that holds another run.
    pub force: bool,
}

impl GenerateRequest {
    /// Writes the games of the five default players into the folder `out`.
    pub fn new(games: u64, out: impl Into<PathBuf>) -> Self {
        Self { out: Some(out.into()), ..Self::summary_only(games) }
    }

    /// Plays the same games, and keeps only each pairing's results.
    pub fn summary_only(games: u64) -> Self {
        let Settings { seed, black, white, every, opening_moves, exact_empties, .. } = Settings::default();
        Self {
            games,
            out: None,
            seed,
            black,
            white,
            every,
            opening_moves,
            openings: None,
            exact_empties,
            part_games: DEFAULT_PART_GAMES,
            shard: None,
            force: false,
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let run = self.run_of(self.settings());
        // With no parts to write, their number has no limit.
        if self.out.is_some() {
            run.check_part_count()?;
        }
        run.check_settings()?;
        run.playable_settings()?.check_players()?;
        run.workload().refuse_years()
    }

    /// The run that is asked for. This reads the openings.
    pub(crate) fn run(&self, control: &Control) -> Result<Run> {
        self.check()?;
        let mut settings = self.settings();
        if let Some(file) = &self.openings {
            settings.openings = Some(Openings::load(Board::START, file, control)?);
        }
        Ok(self.run_of(settings))
    }

    /// Without the openings.
    fn settings(&self) -> Settings {
        Settings {
            seed: self.seed,
            black: self.black.clone(),
            white: self.white.clone(),
            every: self.every,
            opening_moves: self.opening_moves,
            openings: None,
            exact_empties: self.exact_empties,
        }
    }

    fn run_of(&self, settings: Settings) -> Run {
        Run {
            games: self.games,
            part_games: self.part_games,
            shard: self.shard.and_then(Shard::unless_whole),
            source: Source::Played(settings),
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
/// [`Invalid`](crate::Error::Invalid) for a setting out of range, or games that would take years.
/// [`File`](crate::Error::File) if the openings cannot be read, or the folder holds another run, has
/// another writer or cannot be written. [`Cancelled`](crate::Error::Cancelled) keeps the finished parts.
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
