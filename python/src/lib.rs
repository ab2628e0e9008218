//! `selfplay._native`: the library's types and operations, as the Python package calls them.

#![forbid(unsafe_code)]

mod arrays;
mod board;
mod boards;
mod drawing;
mod environment;
mod error;
mod indexing;
mod policy;
mod pool;
mod progress;
mod work;

use std::ffi::OsString;

use pyo3::prelude::*;

/// Runs the `selfplay` command, and gives its exit status.
#[pyfunction]
fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| selfplay::cli::run_command(arguments))
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(run_command, module)?)?;
    module.add_class::<board::Board>()?;
    module.add_class::<boards::Boards>()?;
    module.add_class::<boards::Children>()?;
    module.add_class::<environment::State>()?;
    module.add_class::<environment::VecEnv>()?;
    Ok(())
}
