//! The operations that fit and compare models.

use std::collections::BTreeMap;
use std::path::PathBuf;

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use selfplay::operations::{self, CompareRequest, ImproveRequest, Predictions, TrainRequest};

use crate::arguments::{Arguments, fill, to_json};
use crate::model::Model;

#[derive(FromPyObject)]
enum PredictionsSource<'py> {
    File(PathBuf),
    #[pyo3(from_item_all)]
    Columns {
        game: PyReadonlyArray1<'py, i64>,
        turn: PyReadonlyArray1<'py, i64>,
        prediction: PyReadonlyArray1<'py, f64>,
    },
}

impl PredictionsSource<'_> {
    fn named(self, name: String) -> Predictions {
        match self {
            Self::File(path) => Predictions::from_file(name, path),
            Self::Columns { game, turn, prediction } => Predictions::from_columns(
                name,
                game.as_array().to_vec(),
                turn.as_array().to_vec(),
                prediction.as_array().to_vec(),
            ),
        }
    }
}

/// Gives the command's JSON, and the models by name.
#[pyfunction]
pub fn train(arguments: Arguments) -> PyResult<(String, BTreeMap<String, Model>)> {
    let mut request = TrainRequest::new(arguments.list::<PathBuf>("data")?);
    fill!(request from arguments: out, every, turns, skip_opening, target);
    fill!(request from arguments: test_fraction, split, split_seed, folds, curve, png, seed, force);
    request.models = arguments.names("models")?;
    let is_alpha_chosen = arguments.get::<String>("alpha").is_ok_and(|alpha| alpha == "auto");
    request.alpha = if is_alpha_chosen { None } else { Some(arguments.get("alpha")?) };
    let sources = arguments.list::<(String, PredictionsSource)>("prediction_sources")?;
    request.predictions = sources.into_iter().map(|(name, source)| source.named(name)).collect();

    let trained = arguments.run(|control| operations::train(&request, control))?;
    let json = to_json(&trained)?;
    Ok((json, trained.models.into_iter().map(|(name, model)| (name, model.into())).collect()))
}

#[pyfunction]
pub fn compare(arguments: Arguments) -> PyResult<String> {
    let mut request =
        CompareRequest::new(arguments.list::<PathBuf>("reports")?, arguments.get::<PathBuf>("out")?);
    fill!(request from arguments: on, png, seed, force);
    arguments.run_to_json(|control| operations::compare(&request, control))
}

#[pyfunction]
pub fn improve(arguments: Arguments) -> PyResult<String> {
    let mut request = ImproveRequest::new(arguments.get::<PathBuf>("out")?);
    fill!(request from arguments: rounds, minutes, games, depth, exact, window, match_games, report, seed, force);
    request.player = arguments.parsed("player")?;
    request.from = arguments.get("from_")?;
    arguments.run_to_json(|control| operations::improve(&request, control))
}
