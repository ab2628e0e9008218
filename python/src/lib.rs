//! `selfplay._native`: the library's types and operations, as the Python package calls them.

#![forbid(unsafe_code)]

mod arrays;
mod board;
mod boards;
mod drawing;
mod environment;
mod error;
mod indexing;
mod mcts;
mod model;
mod operations;
mod options;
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
        board::Board,
        boards::{Boards, Children},
        environment::{State, VecEnv},
        mcts::search,
        model::Model,
        operations::{
            analyse, compare, export, generate, import_games, improve, label, merge, play_match, rate,
            select, store_games, train, verify,
        },
        options::options_of,
        reading::{Batches, dataset_arrays, dataset_contents, table_files},
        run_command,
        solving::solve,
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.add("__version__", env!("CARGO_PKG_VERSION"))
    }
}
