//! Reading a dataset: its counts, its files, and its arrays for a network.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use pyo3::prelude::*;
use pyo3::types::PyDict;
use selfplay::dataset::{Array, Batching, Dataset, Elements, Selection, ShuffledBatches};

use crate::arguments::{Arguments, fill};
use crate::arrays::shaped;
use crate::error::OrRaise;
use crate::work;

#[derive(IntoPyObject)]
pub struct Contents {
    games: u64,
    samples: u64,
    has_values: bool,
}

#[pyfunction]
pub fn dataset_contents(py: Python<'_>, path: PathBuf) -> PyResult<Contents> {
    let dataset = py.detach(|| Dataset::open(path)).or_raise()?;
    Ok(Contents {
        games: dataset.game_count(),
        samples: dataset.sample_count(),
        has_values: dataset.has_values(),
    })
}

/// The Parquet files of a table, with their checksums checked.
#[pyfunction]
pub fn table_files(py: Python<'_>, path: PathBuf, table: &str) -> PyResult<Vec<PathBuf>> {
    work::run(py, None, |control| Dataset::open(path)?.table_files(table.parse()?, control))
}

#[pyfunction]
pub fn dataset_arrays<'py>(path: PathBuf, arguments: Arguments<'py>) -> PyResult<Bound<'py, PyDict>> {
    let selection = selection(&arguments)?;
    let arrays = arguments.run(|control| Dataset::open(path)?.arrays(&selection, control))?;
    to_dict(arguments.py(), arrays)
}

/// One shuffled pass over a dataset, as `Dataset.batches` gives it.
#[pyclass(frozen, module = "selfplay._native")]
pub struct Batches(Mutex<ShuffledBatches>);

#[pymethods]
impl Batches {
    #[new]
    fn new(path: PathBuf, arguments: Arguments) -> PyResult<Self> {
        let selection = selection(&arguments)?;
        let mut batching = Batching::new(arguments.get("rows")?);
        fill!(batching from arguments: seed);
        batching.shard = arguments.shard()?;
        let batches = arguments.py().detach(|| Dataset::open(path)?.batches(&selection, &batching));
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

fn selection(arguments: &Arguments) -> PyResult<Selection> {
    let mut selection = Selection::new(arguments.parsed("layout")?);
    fill!(selection from arguments: every, test_fraction, folds, split_seed, augment, skip_opening);
    selection.split = arguments.parsed_if_given("split")?;
    selection.split_by = arguments.parsed("split_by")?;
    selection.with = arguments.parsed_names("with_")?;
    Ok(selection)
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
