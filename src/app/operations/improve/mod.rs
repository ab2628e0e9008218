//! `improve`.

#[cfg(feature = "report")]
mod publish;

use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use serde::Serialize;

use super::paths::{optional_path_as_text, path_as_text};
use crate::app::operations::defaults::with_defaults;
use crate::base::control::Control;
use crate::base::error::{Error, Result, check_range, message};
use crate::base::files::{self, Stored};
use crate::base::workload::Workload;
use crate::learn::improve::{History, Improver, LoopSettings, Round};
pub use crate::learn::improve::{RoundRow, Trainee};
use crate::play::model::Model;
use crate::play::player::{DEEPEST, MOST_EMPTIES};

/// What follows a loop from outside, and writes of it.
trait Observer {
    /// It is called after each round, and when a loop is taken up.
    fn update(&mut self, history: &History, control: &Control) -> Result<()>;

    /// Adds what it wrote to the result.
    fn finish(self: Box<Self>, improved: Improved) -> Improved;
}

/// Claims an observer's files before any game is played.
type OpenObserver = fn(&ImproveRequest, &LoopSettings) -> Result<Box<dyn Observer>>;

/// Those of this build.
const OBSERVERS: &[OpenObserver] = &[
    #[cfg(feature = "report")]
    publish::open,
];

/// How [`improve`] trains its player, and for how long.
#[derive(Args, Clone, Debug)]
#[non_exhaustive]
pub struct ImproveRequest {
    /// The best model's file. The loop keeps its state and its latest games in `FILE.rounds`, and resumes
    /// from them.
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// The player that the model is for: `model` or `expert`.
    #[arg(long, default_value_t = Trainee::Model, value_name = "NAME")]
    pub player: Trainee,
    /// Stop when the loop has this many rounds, with those of earlier runs. From 1 to 99,999.
    #[arg(long, default_value_t = 10, value_name = "N")]
    pub rounds: u32,
    /// Or play as many more rounds as fit in this time, and at least one.
    #[arg(long, value_name = "M", conflicts_with = "rounds")]
    pub minutes: Option<f64>,
    /// The games of each round, from 20 to 5 million.
    #[arg(long, default_value_t = 5000, value_name = "N")]
    pub games: u32,
    /// The plies that each move is searched, from 1 to 16.
    #[arg(long, default_value_t = 3, value_name = "D")]
    pub depth: u8,
    /// Solve the endings from this many empty squares, from 0 to 30.
    #[arg(long, default_value_t = 10, value_name = "N")]
    pub exact: u8,
    /// Fit each model to the games of this many latest rounds, from 1 to 100.
    #[arg(long, default_value_t = 4, value_name = "N")]
    pub window: u8,
    /// The games of the match that a new model must win, from 2 to a million.
    #[arg(long, default_value_t = 1000, value_name = "N")]
    pub match_games: u32,
    /// A model to start from. By default the first model knows nothing.
    #[arg(long, value_name = "FILE")]
    pub from: Option<PathBuf>,
    /// The report's folder. By default it is `FILE.report`.
    #[arg(long, value_name = "DIR")]
    pub report: Option<PathBuf>,
    /// The seed of every random choice.
    #[arg(long, default_value_t = 0, value_name = "N")]
    pub seed: u64,
    /// Replace a loop, a model or a report that is of another run.
    #[arg(long)]
    pub force: bool,
}

impl ImproveRequest {
    /// Ten rounds of 5,000 games at depth 3, which write their best model to the file `out`.
    pub fn new(out: impl Into<PathBuf>) -> Self {
        Self { out: out.into(), ..with_defaults(&["--out=out"]) }
    }

    pub(crate) fn check(&self) -> Result<()> {
        check_range("rounds", self.rounds, 1..=99_999)?;
        check_range("games", self.games, 20..=5_000_000)?;
        check_range("depth", self.depth, 1..=DEEPEST)?;
        check_range("exact", self.exact, 0..=MOST_EMPTIES)?;
        check_range("window", self.window, 1..=100)?;
        check_range("match_games", self.match_games, 2..=1_000_000)?;
        if !self.minutes.is_none_or(|minutes| minutes > 0.0 && minutes <= 1e7) {
            return Err(Error::Invalid(message!("{} must be above 0, and at most 1e7", "minutes")));
        }
        if self.from.as_ref() == Some(&self.out) {
            return Err(Error::file(&self.out, "is both an input and the output")
                .saying(message!("; choose another {}", "out")));
        }
        if self.report.is_some() && !cfg!(feature = "report") {
            return Err(Error::Invalid(message!("{} needs selfplay's feature `report`", "report")));
        }
        self.workload(0, 1).refuse_years()
    }

    /// `from` is the checksum of the first model.
    fn settings(&self, from: Option<String>) -> LoopSettings {
        let Self { player, seed, games, depth, exact, window, match_games, .. } = *self;
        LoopSettings { player, seed, games, depth, exact, window, match_games, from }
    }

    /// What is left to do after some rounds, for this many threads.
    fn workload(&self, rounds_played: usize, threads: usize) -> Workload {
        let per_round = self.settings(None).seconds_per_round();
        let cpu_seconds = match self.minutes {
            Some(minutes) => per_round.max(60.0 * minutes * threads as f64),
            None => per_round * (self.rounds as usize).saturating_sub(rounds_played) as f64,
        };
        let advice = message!("lower {}, {}, {}, {} or {}", "depth", "exact", "games", "rounds", "minutes");
        Workload { subject: "these rounds", cpu_seconds, advice }
    }

    /// `latest` is the last round that this call has played since it `started`.
    fn wants_another(&self, history: &History, latest: Option<&Round>, started: Instant) -> bool {
        match self.minutes {
            Some(minutes) => {
                latest.is_none_or(|round| started.elapsed().as_secs_f64() + round.seconds <= 60.0 * minutes)
            }
            None => history.rounds.len() < self.rounds as usize,
        }
    }
}

/// What the rounds of [`improve`] achieved.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Improved {
    /// The best model's file.
    #[serde(serialize_with = "path_as_text")]
    pub file: PathBuf,
    /// The report's folder, if there is one.
    #[serde(serialize_with = "optional_path_as_text")]
    pub report: Option<PathBuf>,
    /// Every round of the loop, with those of earlier calls.
    pub rounds: Vec<RoundRow>,
}

/// Trains a player by self-play. Each round plays searched games, fits a model to them, and keeps
/// it if it beats the best so far. Each is saved as it ends, so the same request resumes the loop.
///
/// ```
/// use selfplay::operations::{ImproveRequest, improve};
/// use selfplay::{Control, eval::Model};
///
/// let folder = tempfile::tempdir().unwrap();
/// let mut request = ImproveRequest::new(folder.path().join("mine.model"));
/// request.rounds = 1;
/// request.games = 100;
/// request.match_games = 20;
/// let improved = improve(&request, &Control::default())?;
/// assert!(improved.rounds[0].kept);
/// assert_eq!(Model::load(&improved.file)?.name(), "patterns");
/// # Ok::<(), selfplay::Error>(())
/// ```
///
/// # Errors
///
/// [`Invalid`](Error::Invalid) for a setting out of range, or rounds that would take years.
/// [`File`](Error::File) if `from` cannot be read, or an output holds another run, has another writer
/// or cannot be written. [`Cancelled`](Error::Cancelled) keeps the finished rounds.
pub fn improve(request: &ImproveRequest, control: &Control) -> Result<Improved> {
    request.check()?;
    let out = &request.out;
    if out.file_name().is_none() || out.is_dir() {
        return Err(Error::io(out, ErrorKind::IsADirectory, "is a folder, and the output must be a file"));
    }
    files::check_not_an_input(out, request.from.as_deref().into_iter())?;
    let from = request.from.as_deref().map(Model::read_with_checksum).transpose()?;
    let settings = request.settings(from.as_ref().map(|from| from.checksum.clone()));
    let first = from.map_or_else(Model::untrained, |from| from.value);

    let mut observers: Vec<_> =
        OBSERVERS.iter().map(|open| open(request, &settings)).collect::<Result<_>>()?;
    let mut update =
        |history: &History| observers.iter_mut().try_for_each(|observer| observer.update(history, control));
    let mut improver =
        Improver::open(out, &settings, &first, request.from.as_deref(), request.force, control)?;
    let rounds_played = improver.history().rounds.len();
    if rounds_played > 0 {
        control.note(&format!("Keeping the rounds already played, up to round {rounds_played}"));
        // A kill may have left the report a round behind.
        update(improver.history())?;
    }
    request.workload(rounds_played, rayon::current_num_threads()).announce_hours(control);

    let started = Instant::now();
    let mut latest = None;
    while request.wants_another(improver.history(), latest.as_ref(), started) {
        let round = improver.play_round()?;
        update(improver.history())?;
        control.note(&news(&round));
        latest = Some(round);
    }
    let improved = Improved { file: out.clone(), report: None, rounds: improver.history().rows() };
    Ok(observers.into_iter().fold(improved, |improved, observer| observer.finish(improved)))
}

fn news(round: &Round) -> String {
    let gain = round.gain.value.round() as i64;
    let fate = if round.kept { "kept" } else { "dropped" };
    let rating = round.rating.map(|rating| format!("; the best is rated {}", rating.value.round() as i64));
    format!(
        "Round {}: the new model gains {gain:+} Elo, and is {fate}{}",
        round.number,
        rating.unwrap_or_default()
    )
}
