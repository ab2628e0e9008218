//! The operations that write and check datasets. Each gives its command's JSON.

use std::path::PathBuf;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use selfplay::operations::{
    self, ExportRequest, GenerateRequest, ImportRequest, LabelRequest, MergeRequest, VerifyRequest,
};

use crate::arguments::{Arguments, fill};

#[pyfunction]
pub fn generate(arguments: Arguments) -> PyResult<String> {
    let mut request = GenerateRequest::new(arguments.get("games")?, arguments.get::<PathBuf>("out")?);
    fill!(request from arguments: seed, every, opening_moves, openings, exact_empties, force);
    request.part_games = arguments.get::<Option<u64>>("part_games")?.unwrap_or(request.part_games);
    request.shard = arguments.shard()?;

    let both = arguments.players_if_given("players")?;
    let black = arguments.players_if_given("black")?;
    let white = arguments.players_if_given("white")?;
    if both.is_some() && (black.is_some() || white.is_some()) {
        return Err(PyValueError::new_err("give players, or black and white, not both"));
    }
    request.black = black.or_else(|| both.clone()).unwrap_or(request.black);
    request.white = white.or(both).unwrap_or(request.white);
    arguments.run_to_json(|control| operations::generate(&request, control))
}

#[pyfunction]
pub fn import_games(arguments: Arguments) -> PyResult<String> {
    let mut request =
        ImportRequest::new(arguments.list::<PathBuf>("files")?, arguments.get::<PathBuf>("out")?);
    fill!(request from arguments: every, skip_bad, keep_duplicates, seed, force);
    request.format = arguments.parsed_if_given("format")?;
    arguments.run_to_json(|control| operations::import(&request, control))
}

#[pyfunction]
pub fn label(arguments: Arguments) -> PyResult<String> {
    let data: PathBuf = arguments.get("data")?;
    let out: PathBuf = arguments.get("out")?;
    let mut request = LabelRequest::new(data, arguments.parsed("player")?, out);
    fill!(request from arguments: every, part_games, force);
    request.shard = arguments.shard()?;
    arguments.run_to_json(|control| operations::label(&request, control))
}

#[pyfunction]
pub fn export(arguments: Arguments) -> PyResult<String> {
    let mut request = ExportRequest::new(arguments.get::<PathBuf>("data")?, arguments.get::<PathBuf>("out")?);
    fill!(request from arguments: every, test_fraction, split_seed, augment, skip_opening, force);
    request.layout = arguments.parsed_if_given("layout")?;
    request.split = arguments.parsed_if_given("split")?;
    request.with = arguments.parsed_names("with_")?;
    arguments.run_to_json(|control| operations::export(&request, control))
}

#[pyfunction]
pub fn merge(arguments: Arguments) -> PyResult<String> {
    let mut request = MergeRequest::new(arguments.list::<PathBuf>("data")?, arguments.get::<PathBuf>("out")?);
    fill!(request from arguments: force);
    arguments.run_to_json(|control| operations::merge(&request, control))
}

#[pyfunction]
pub fn verify(arguments: Arguments) -> PyResult<String> {
    let request = VerifyRequest::new(arguments.get::<PathBuf>("data")?);
    arguments.run_to_json(|control| operations::verify(&request, control))
}
