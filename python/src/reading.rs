//! Reading a dataset: its counts, its files, and its arrays for a network.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use pyo3::prelude::*;
use pyo3::types::PyDict;
use selfplay::dataset::{Array, Batching, Dataset, Elements, ShuffledBatches};
use selfplay::operations::ExportRequest;

use crate::arrays::shaped;
use crate::error::OrRaise;
use crate::options::{Options, convert};
use crate::work;

#[derive(IntoPyObject)]
pub struct Contents {
    games: u64,
    samples: u64,
    has_values: bool,
    has_policies: bool,
}

#[pyfunction]
pub fn dataset_contents(py: Python<'_>, path: PathBuf) -> PyResult<Contents> {
    let dataset = py.detach(|| Dataset::open(path)).or_raise()?;
    Ok(Contents {
        games: dataset.game_count(),
        samples: dataset.sample_count(),
        has_values: dataset.has_values(),
        has_policies: dataset.has_policies(),
    })
}

/// The Parquet files of a table, with their checksums checked.
#[pyfunction]
pub fn table_files(py: Python<'_>, path: PathBuf, table: &str) -> PyResult<Vec<PathBuf>> {
    work::run(py, None, |control| Dataset::open(path)?.table_files(table.parse()?, control))
}

/// The arrays that an export with these options would write.
#[pyfunction]
pub fn dataset_arrays(options: Options<'_>) -> PyResult<Bound<'_, PyDict>> {
    let request: ExportRequest = options.request()?;
    let arrays =
        options.run(|control| Dataset::open(&request.data)?.arrays(&request.selection(), control))?;
    to_dict(options.py(), arrays)
}

/// One shuffled pass over a dataset, as `Dataset.batches` gives it.
#[pyclass(frozen, module = "selfplay._native")]
pub struct Batches(Mutex<ShuffledBatches>);

#[pymethods]
impl Batches {
    #[new]
    fn new(
        options: Options,
        rows: &Bound<PyAny>,
        seed: &Bound<PyAny>,
        shard: Option<&str>,
    ) -> PyResult<Self> {
        let request: ExportRequest = options.request()?;
        let mut batching = Batching::new(convert("rows", rows)?);
        batching.seed = convert("seed", seed)?;
        batching.shard = shard.map(str::parse).transpose().or_raise()?;
        let batches =
            options.py().detach(|| Dataset::open(&request.data)?.batches(&request.selection(), &batching));
        Ok(Self(Mutex::new(batches.or_raise()?)))
    }

    fn __iter__(this: Bound<'_, Self>) -> Bound<'_, Self> {
        this
    }

    fn __next__<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyDict>>> {
        // A consumer written in C, such as `list`, would not look for Ctrl-C itself.
        py.check_signals()?;
        let batch = py.detach(|| self.0.lock().unwrap_or_else(PoisonError::into_inner).next());
        batch.map(|arrays| to_dict(py, arrays.or_raise()?)).transpose()
    }
}

fn to_dict(py: Python<'_>, arrays: Vec<Array>) -> PyResult<Bound<'_, PyDict>> {
    let dict = PyDict::new(py);
    for Array { name, shape, elements, .. } in arrays {
        let array = match elements {
            Elements::Bool(elements) => shaped(py, shape, elements).into_any(),
            Elements::I8(elements) => shaped(py, shape, elements).into_any(),
            Elements::I32(elements) => shaped(py, shape, elements).into_any(),
            Elements::I64(elements) => shaped(py, shape, elements).into_any(),
            Elements::F32(elements) => shaped(py, shape, elements).into_any(),
        };
        dict.set_item(name, array)?;
    }
    Ok(dict)
}
