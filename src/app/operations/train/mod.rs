//! `train`.

#[cfg(feature = "cli")]
pub(crate) mod job;
mod metrics;
#[cfg(feature = "report")]
mod publish;
#[cfg(feature = "cli")]
pub(crate) mod shards;

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;

pub use self::metrics::MetricRow;
use super::generate::with_mean_scores;
use super::paths::{optional_path_as_text, paths_as_text};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::workload::Workload;
use crate::data::dataset::{Dataset, Run};
use crate::data::generate::PairingSummary;
use crate::learn;
use crate::learn::kinds::ModelKind;
use crate::learn::options::{Alpha, Experiment, Target, TrainingOptions};
use crate::learn::results::Results;
use crate::play::endgame::seconds_to_solve;
use crate::play::eval::Model;
use crate::rules::othello::MAX_TURNS;

/// What [`train`] fits, to which games, and where its report goes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TrainRequest {
    /// The datasets' folders. Their games are pooled, and no two may share a game.
    pub data: Vec<PathBuf>,
    /// The report's folder. With `None`, nothing is written.
    pub out: Option<PathBuf>,
    /// The models, such as `ridge`. An empty list means the default ones, which a later release may
    /// add to.
    pub models: Vec<String>,
    /// The games are sampled after every this many turns, from 1 to 60. With `None`, they are
    /// sampled as the first dataset is.
    pub every: Option<u8>,
    /// The share of the games that is held out for testing, above 0 and below 1.
    pub test_fraction: f64,
    /// What stays whole on one side of the split: `game` or `position`.
    pub split: String,
    /// Ridge's penalty. With `None`, it is chosen on validation games.
    pub alpha: Option<f64>,
    /// The column to predict: `last_score` or `exact_score`.
    pub target: String,
    /// Adds learning curves to the report.
    pub curve: bool,
    /// Also writes each of the report's charts as PNG.
    pub png: bool,
    /// The seed of the subsamples and the rollouts. The split follows each dataset's own seed.
    pub seed: u64,
    /// Replaces a report that is of another run, or was edited.
    pub force: bool,
}

impl TrainRequest {
    /// Fits the default models to these datasets, and writes no report.
    pub fn new(data: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        let defaults = TrainingOptions::default();
        Self {
            data: data.into_iter().map(Into::into).collect(),
            out: None,
            models: Vec::new(),
            every: None,
            test_fraction: defaults.test_fraction,
            split: defaults.split.to_string(),
            alpha: Some(1.0),
            target: defaults.target.name().into(),
            curve: false,
            png: false,
            seed: 0,
            force: false,
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.data.is_empty() {
            return Err(Error::Invalid("there must be a dataset to train on".into()));
        }
        self.options(TrainingOptions::default().every)?;
        Ok(())
    }

    /// `stored_every` is the sampling interval of the first dataset.
    pub(crate) fn options(&self, stored_every: u8) -> Result<TrainingOptions> {
        let options = TrainingOptions {
            models: ModelKind::parse_list(&self.models)?,
            every: self.every.unwrap_or(stored_every),
            test_fraction: self.test_fraction,
            split: self.split.parse()?,
            alpha: self.alpha.map_or(Alpha::Auto, Alpha::Fixed),
            target: self.target.parse()?,
            seed: self.seed,
        };
        options.check()?;
        Ok(options)
    }
}

/// The models that [`train`] fitted, and how well each predicts.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Trained {
    /// The number of games in all the datasets.
    pub games: u64,
    /// How each pairing's games ended.
    #[serde(serialize_with = "with_mean_scores")]
    pub pairings: Vec<PairingSummary>,
    /// The datasets' folders.
    #[serde(serialize_with = "paths_as_text")]
    pub data: Vec<PathBuf>,
    /// The report's folder, if there is one.
    #[serde(serialize_with = "optional_path_as_text")]
    pub report: Option<PathBuf>,
    /// A row for each turn, model and split, in that order.
    pub metrics: Vec<MetricRow>,
    /// The models by name. `floor` has none, nor has a model that could be fitted at no turn.
    #[serde(skip)]
    pub models: BTreeMap<String, Model>,
    #[serde(skip)]
    pub(crate) experiment: Experiment,
    #[serde(skip)]
    pub(crate) results: Results,
}

impl Trained {
    fn new(experiment: Experiment, fitted: learn::FittedModels) -> Self {
        let learn::FittedModels { results, models } = fitted;
        Self {
            games: results.games,
            pairings: results.pairings.clone(),
            data: Vec::new(),
            report: None,
            metrics: metrics::rows(&results),
            models: models.into_iter().map(|model| (model.name().to_owned(), model)).collect(),
            experiment,
            results,
        }
    }
}

/// Fits models that predict how a game will end, and measures each on games that it never saw.
///
/// ```
/// use selfplay::operations::{TrainRequest, train};
/// use selfplay::{Control, eval::Model};
///
/// let mut request = TrainRequest::new(["data/example"]);
/// request.models = vec!["ridge".into()];
/// let trained = train(&request, &Control::default())?;
/// for row in trained.metrics.iter().filter(|row| row.split == "test") {
///     println!("turn {}: {:?}", row.turn, row.mae);
/// }
///
/// let folder = tempfile::tempdir().unwrap();
/// let file = folder.path().join("ridge.model");
/// trained.models["ridge"].save(&file)?;
/// assert_eq!(Model::load(&file)?, trained.models["ridge"]);
/// # Ok::<(), selfplay::Error>(())
/// ```
///
/// # Errors
///
/// [`Invalid`](Error::Invalid) for an unknown name, a setting out of range, or work that would take
/// years. [`File`](Error::File) if a dataset cannot be read or repeats another's games, or if the
/// report's folder holds another run, an edited file or another writer's lock.
/// [`Cancelled`](Error::Cancelled) leaves any earlier report as it was.
pub fn train(request: &TrainRequest, control: &Control) -> Result<Trained> {
    request.check()?;
    let datasets: Vec<Dataset> = request.data.iter().map(Dataset::open).collect::<Result<_>>()?;
    let runs: Vec<Run> = datasets.iter().map(|dataset| dataset.run().clone()).collect();
    let options = request.options(runs[0].every())?;
    let experiment = Experiment { datasets: runs, options };
    match &request.out {
        #[cfg(feature = "report")]
        Some(out) => publish::fit_and_publish(request, out, &datasets, experiment, control),
        #[cfg(not(feature = "report"))]
        Some(_) => Err(Error::Invalid("a report needs selfplay's feature `report`".into())),
        None => fit(&datasets, experiment, false, control),
    }
}

fn fit(datasets: &[Dataset], experiment: Experiment, curve: bool, control: &Control) -> Result<Trained> {
    let workload = workload(&experiment.datasets, &experiment.options);
    workload.refuse_years()?;
    workload.announce_hours(control);
    let fitted = learn::train_models(datasets, &experiment.options, curve, control)?;
    let data = datasets.iter().map(|dataset| dataset.path().to_owned()).collect();
    Ok(Trained { data, ..Trained::new(experiment, fitted) })
}

/// The two passes over the games. The fits take a bounded sample, and so never take hours.
fn workload(runs: &[Run], options: &TrainingOptions) -> Workload {
    const PASSES: f64 = 2.0;
    const SECONDS_PER_ROW: f64 = 2e-8;
    let empties_of_samples =
        || (0..MAX_TURNS).filter(|empties| (MAX_TURNS - empties).is_multiple_of(options.every.into()));

    let mut cpu_seconds = 0.0;
    for run in runs {
        let mut per_game = SECONDS_PER_ROW * empties_of_samples().count() as f64;
        // Samples that the dataset does not hold are solved again.
        if options.target == Target::ExactScore && !options.every.is_multiple_of(run.every()) {
            let most = usize::from(run.exact_empties().unwrap_or(0));
            per_game +=
                empties_of_samples().filter(|&empties| empties <= most).map(seconds_to_solve).sum::<f64>();
        }
        cpu_seconds += PASSES * per_game * run.game_count() as f64;
    }
    Workload { subject: "this training", cpu_seconds, advice: "leave out --every, or take fewer games" }
}
