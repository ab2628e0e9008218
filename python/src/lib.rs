//! `selfplay._native`: the library's types and operations, as the Python package calls them.

#![forbid(unsafe_code)]

mod analysis;
mod arguments;
mod arrays;
mod board;
mod boards;
mod datasets;
mod drawing;
mod environment;
mod error;
mod indexing;
mod learning;
mod matches;
mod model;
mod policy;
mod pool;
mod progress;
mod reading;
mod solving;
mod work;

use std::ffi::OsString;

use pyo3::prelude::*;

/// Runs the `selfplay` command, and gives its exit status.
#[pyfunction]
fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| selfplay::cli::run_command(arguments))
}

#[pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        analysis::analyse,
        board::Board,
        boards::{Boards, Children},
        datasets::{export, generate, import_games, label, merge, verify},
        environment::{State, VecEnv},
        learning::{compare, improve, train},
        matches::{play_match, rate},
        model::Model,
        reading::{Batches, dataset_arrays, dataset_contents, table_files},
        run_command,
        solving::solve,
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.add("__version__", env!("CARGO_PKG_VERSION"))
    }
}
