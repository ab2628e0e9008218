//! `train`.

#[cfg(feature = "cli")]
pub(crate) mod job;
mod metrics;
mod predictions;
#[cfg(feature = "report")]
mod publish;
mod request;
mod rows;
#[cfg(feature = "cli")]
pub(crate) mod shards;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;

pub use self::metrics::MetricRow;
pub use self::predictions::Predictions;
pub use self::request::TrainRequest;
pub use self::rows::{DifferenceRow, SliceRow};
use super::generate::with_mean_scores;
use super::paths::{optional_path_as_text, paths_as_text};
use crate::base::control::Control;
use crate::base::error::{Result, message};
use crate::base::workload::Workload;
use crate::data::generate::PairingSummary;
pub use crate::data::split::SplitBy;
use crate::data::store::{Dataset, Run};
use crate::learn::spec::experiment::Experiment;
use crate::learn::spec::model::ModelSpec;
use crate::learn::spec::options::TrainingOptions;
pub use crate::learn::spec::options::{Alpha, Target};
pub use crate::learn::spec::turns::TurnRange;
pub use crate::learn::stats::verdict::Verdict;
use crate::learn::train::census::TrainingGames;
use crate::learn::train::predictions::PredictionTable;
use crate::learn::train::results::Results;
use crate::learn::train::test_table::TestTable;
use crate::learn::train::{FittedModels, train_models};
use crate::play::model::Model;
use crate::play::search::endgame::seconds_to_solve;
use crate::rules::othello::MAX_TURNS;

/// The models that [`train`] fitted, and how well each predicts.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Trained {
    /// The number of games in all the datasets.
    pub games: u64,
    /// How many of them differ in their moves, under any symmetry. Above two million it is an estimate.
    /// It is `None` for a table of samples whose games are unknown.
    pub distinct_games: Option<u64>,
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
    /// Each model against the best at each turn.
    pub differences: Vec<DifferenceRow>,
    /// Each model's error by pairing, by final margin and by year, in the groups that have 30 test games.
    pub slices: Vec<SliceRow>,
    /// Why the test errors may flatter the models, such as games that mostly repeat each other.
    pub warnings: Vec<String>,
    /// The models by name. `floor` has none, nor has one that was given as predictions or could
    /// be fitted at no turn.
    #[serde(skip)]
    pub models: BTreeMap<String, Model>,
    #[serde(skip)]
    pub(crate) experiment: Experiment,
    #[serde(skip)]
    pub(crate) results: Results,
    #[serde(skip)]
    training_games: TrainingGames,
    #[serde(skip)]
    test_table: Arc<TestTable>,
}

impl Trained {
    /// The content of `predictions.parquet`: each test row that was measured, with every model's prediction.
    pub fn predictions_parquet(&self) -> Vec<u8> {
        self.test_table.to_parquet()
    }

    fn new(experiment: Experiment, fitted: FittedModels, control: &Control) -> Self {
        let FittedModels { results, models, training_games, test_table } = fitted;
        let warnings = results.warnings();
        for warning in &warnings {
            control.note(&format!("warning: {warning}"));
        }
        Self {
            games: results.games,
            distinct_games: results.distinct_games.map(|distinct| distinct.count),
            pairings: results.pairings.clone(),
            data: Vec::new(),
            report: None,
            metrics: metrics::rows(&results),
            differences: rows::differences(&results),
            slices: rows::slices(&results),
            warnings,
            models: models.into_iter().map(|model| (model.name().to_owned(), model)).collect(),
            experiment,
            results,
            training_games,
            test_table: Arc::new(test_table),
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
/// [`Invalid`](crate::Error::Invalid) for an unknown name, a setting out of range, or work that would take
/// years. [`File`](crate::Error::File) if a dataset cannot be read or repeats another's games, or if the
/// report's folder holds another run, an edited file or another writer's lock.
/// Predictions that are missing, repeated or not finite are [`Invalid`](crate::Error::Invalid) in
/// memory, and an error that names the file otherwise.
/// [`Cancelled`](crate::Error::Cancelled) leaves any earlier report as it was.
pub fn train(request: &TrainRequest, control: &Control) -> Result<Trained> {
    request.check()?;
    let datasets: Vec<Dataset> = request.data.iter().map(Dataset::open).collect::<Result<_>>()?;
    let runs: Vec<Run> = datasets.iter().map(|dataset| dataset.run().clone()).collect();
    let mut options = request.options(runs[0].every())?;
    let columns = request.columns.clone().unwrap_or_default();
    let own: Vec<PredictionTable> = request
        .predictions
        .iter()
        .map(|predictions| predictions.load(&columns, control))
        .collect::<Result<_>>()?;
    options.models.extend(own.iter().map(|table| table.model.clone()));
    options.models = ModelSpec::ordered(options.models)?;
    let experiment = Experiment { datasets: runs, options };
    match &request.out {
        #[cfg(feature = "report")]
        Some(out) => publish::fit_and_publish(request, out, &datasets, &own, experiment, control),
        #[cfg(not(feature = "report"))]
        Some(_) => {
            Err(crate::base::error::Error::Invalid("a report needs selfplay's feature `report`".into()))
        }
        None => fit(&datasets, &own, experiment, false, control),
    }
}

fn fit(
    datasets: &[Dataset],
    own: &[PredictionTable],
    experiment: Experiment,
    curve: bool,
    control: &Control,
) -> Result<Trained> {
    let workload = workload(&experiment.datasets, &experiment.options);
    workload.refuse_years()?;
    workload.announce_hours(control);
    let fitted = train_models(datasets, &experiment.options, own, curve, control)?;
    let data = datasets.iter().map(|dataset| dataset.path().to_owned()).collect();
    Ok(Trained { data, ..Trained::new(experiment, fitted, control) })
}

/// The two passes over the games, in each fold. A network answers for its own time, and the other fits
/// take a bounded sample.
fn workload(runs: &[Run], options: &TrainingOptions) -> Workload {
    const PASSES: f64 = 2.0;
    const SECONDS_PER_ROW: f64 = 2e-8;
    let stride = options.stride();
    let passes = PASSES * f64::from(options.split.folds.unwrap_or(1));
    let empties_of_samples =
        || (0..MAX_TURNS).filter(|empties| (MAX_TURNS - empties).is_multiple_of(stride.into()));

    let mut cpu_seconds = 0.0;
    for run in runs {
        let mut per_game = SECONDS_PER_ROW * empties_of_samples().count() as f64;
        // Samples that the dataset does not hold are solved again.
        if options.target == Target::ExactScore && !stride.is_multiple_of(run.every()) {
            let most = usize::from(run.exact_empties().unwrap_or(0));
            per_game +=
                empties_of_samples().filter(|&empties| empties <= most).map(seconds_to_solve).sum::<f64>();
        }
        cpu_seconds += passes * per_game * run.game_count() as f64;
    }
    Workload {
        subject: "this training",
        cpu_seconds,
        advice: message!("leave out {}, or take fewer games", "every"),
    }
}
