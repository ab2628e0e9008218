//! `analyse`.

use std::path::PathBuf;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use selfplay::operations::{self, AnalyseRequest};

use crate::arguments::{Arguments, fill, to_json};

/// Gives the command's JSON for each game.
#[pyfunction]
pub fn analyse(arguments: Arguments) -> PyResult<Vec<String>> {
    let file: Option<PathBuf> = arguments.get("file")?;
    let moves: Option<String> = arguments.get("moves")?;
    let mut request = match (file, moves) {
        (Some(file), None) => AnalyseRequest::of_file(file),
        (None, Some(moves)) => AnalyseRequest::of_moves(&moves),
        _ => return Err(PyTypeError::new_err("analyse() takes either a file or moves")),
    };
    fill!(request from arguments: game, out, force);
    request.player = arguments.parsed("player")?;
    arguments.run(|control| operations::analyse(&request, control))?.iter().map(to_json).collect()
}
