//! The operations whose results are their commands' JSON.

use std::collections::BTreeMap;
use std::path::PathBuf;

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use selfplay::dataset::Split;
use selfplay::mcts::ACTIONS;
use selfplay::operations::{
    self, GameTable, GenerateRequest, ImportRequest, MatchRequest, Predictions, RateRequest,
    StoreGamesRequest, TrainRequest,
};

use crate::arrays::Expected;
use crate::model::Model;
use crate::options::{Options, convert, to_json};
use crate::policy::{PlayerArg, player_lists};
use crate::work;

/// A function has no text, so `options` names a player who stands in for each list that is given: those of both
/// colours, Black's and White's.
#[pyfunction]
pub fn generate(lists: [Option<Vec<Bound<'_, PyAny>>>; 3], options: Options) -> PyResult<String> {
    let mut request: GenerateRequest = options.request()?;
    let [players, black, white] = player_lists(&lists)?.try_into().expect("there is a list for each");
    request.players = players;
    request.black = black.unwrap_or(request.black);
    request.white = white.unwrap_or(request.white);
    options.perform(operations::generate, request)
}

/// The arguments of `Dataset.from_games`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct GivenGames<'py> {
    moves: Bound<'py, PyAny>,
    players: Vec<[String; 2]>,
    policy: Option<Bound<'py, PyAny>>,
    search_value: Option<Bound<'py, PyAny>>,
    out: PathBuf,
    every: Bound<'py, PyAny>,
    seed: Bound<'py, PyAny>,
    force: bool,
}

#[pyfunction]
pub fn store_games(py: Python<'_>, given: GivenGames) -> PyResult<()> {
    const TURNS: usize = 60;
    let moves =
        Expected { name: "moves", kinds: b"iu", games: None, row: &[TURNS] }.read_rows(&given.moves)?;
    let games = Some(moves.len());
    let numbers = |name, row| Expected { name, kinds: b"fiu", games, row };
    let mut request = StoreGamesRequest::new(moves, given.out);
    if let Some(policy) = &given.policy {
        let rows: Vec<[f32; ACTIONS]> = numbers("policy", &[TURNS, ACTIONS]).read_rows(policy)?;
        request.policy = rows.as_chunks().0.to_vec();
    }
    if let Some(values) = &given.search_value {
        request.search_value = numbers("search_value", &[TURNS]).read_rows(values)?;
    }
    request.players = given.players;
    request.every = convert("every", &given.every)?;
    request.seed = convert("seed", &given.seed)?;
    request.force = given.force;
    work::run(py, None, |control| operations::store_games(&request, control))
}

/// A `table` of names and rows takes the place of the files.
#[pyfunction]
pub fn import_games(options: Options, table: Option<(Vec<String>, Vec<Vec<String>>)>) -> PyResult<String> {
    let mut request: ImportRequest = options.request()?;
    if let Some((names, rows)) = table {
        request.files.clear();
        request.table = Some(GameTable::new(names, rows));
    }
    options.perform(operations::import, request)
}

#[pyfunction]
pub fn select(options: Options) -> PyResult<String> {
    options.perform(operations::select, options.request()?)
}

#[pyfunction]
pub fn label(options: Options) -> PyResult<String> {
    options.perform(operations::label, options.request()?)
}

#[pyfunction]
pub fn export(options: Options) -> PyResult<String> {
    options.perform(operations::export, options.request()?)
}

#[pyfunction]
pub fn merge(options: Options) -> PyResult<String> {
    options.perform(operations::merge, options.request()?)
}

#[pyfunction]
pub fn verify(options: Options) -> PyResult<String> {
    options.perform(operations::verify, options.request()?)
}

#[pyfunction]
pub fn compare(options: Options) -> PyResult<String> {
    options.perform(operations::compare, options.request()?)
}

#[pyfunction]
pub fn improve(options: Options) -> PyResult<String> {
    options.perform(operations::improve, options.request()?)
}

/// Gives the command's JSON for each game.
#[pyfunction]
pub fn analyse(options: Options) -> PyResult<Vec<String>> {
    let request = options.request()?;
    options.run(|control| operations::analyse(&request, control))?.iter().map(to_json).collect()
}

#[pyfunction]
pub fn play_match(players: Vec<PlayerArg>, options: Options) -> PyResult<String> {
    let mut request: MatchRequest = options.request()?;
    request.players = players.into_iter().map(|player| player.0).collect();
    request.default_chart = false;
    options.perform(operations::play_match, request)
}

/// A policy has no text, so `options` names a player who stands in for it.
#[pyfunction]
pub fn rate(player: PlayerArg, options: Options) -> PyResult<String> {
    let mut request: RateRequest = options.request()?;
    request.player = player.0;
    options.perform(operations::rate, request)
}

#[derive(FromPyObject)]
pub enum PredictionsArg<'py> {
    File(PathBuf),
    #[pyo3(from_item_all)]
    Columns {
        game: PyReadonlyArray1<'py, i64>,
        turn: PyReadonlyArray1<'py, i64>,
        prediction: PyReadonlyArray1<'py, f64>,
        /// Empty, as is the next, if the caller gave no such column.
        is_test: PyReadonlyArray1<'py, bool>,
        fold: PyReadonlyArray1<'py, i64>,
    },
}

impl PredictionsArg<'_> {
    fn named(self, name: String) -> Predictions {
        match self {
            Self::File(path) => Predictions::from_file(name, path),
            Self::Columns { game, turn, prediction, is_test, fold } => Predictions::from_columns(
                name,
                game.as_array().to_vec(),
                turn.as_array().to_vec(),
                prediction.as_array().to_vec(),
            )
            .with_splits(
                is_test
                    .as_array()
                    .iter()
                    .map(|&is_test| if is_test { Split::Test } else { Split::Train })
                    .collect(),
            )
            .with_folds(fold.as_array().to_vec()),
        }
    }
}

#[derive(IntoPyObject)]
pub struct Trained {
    json: String,
    models: BTreeMap<String, Model>,
    /// As Parquet.
    predictions: Vec<u8>,
}

#[pyfunction]
pub fn train(predictions: Vec<(String, PredictionsArg)>, options: Options) -> PyResult<Trained> {
    let mut request: TrainRequest = options.request()?;
    request.predictions = predictions.into_iter().map(|(name, source)| source.named(name)).collect();
    let trained = options.run(|control| operations::train(&request, control))?;
    Ok(Trained {
        json: to_json(&trained)?,
        predictions: options.py().detach(|| trained.predictions_parquet()),
        models: trained.models.into_iter().map(|(name, model)| (name, model.into())).collect(),
    })
}
