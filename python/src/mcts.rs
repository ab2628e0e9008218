//! A Python function as the evaluator of a tree search, and the search of some boards.

use std::sync::Arc;

use numpy::{PyArray1, PyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use selfplay::Control;
use selfplay::mcts::{ACTIONS, Evaluations, Evaluator, Mcts};
use selfplay::othello::Board;

use crate::arrays::{self, Expected, column, shaped};
use crate::boards::BoardsArg;
use crate::error::OrRaise;
use crate::options::convert;
use crate::policy::network_inputs;
use crate::work::{self, on_calling_thread};

/// The search of a `selfplay.Mcts`. It shares `source`, and holds no reference of its own.
pub fn search_of(py: Python<'_>, source: &Arc<Py<PyAny>>) -> PyResult<Mcts> {
    let simulations = convert("simulations", &source.bind(py).getattr("simulations")?)?;
    let method: String = convert("method", &source.bind(py).getattr("method")?)?;
    Mcts::new(Network(source.clone()), simulations, method.parse().or_raise()?).or_raise()
}

struct Network(Arc<Py<PyAny>>);

impl Evaluator for Network {
    fn evaluate(&self, boards: &[Board], _: &Control) -> selfplay::Result<Evaluations> {
        let source = self.0.clone();
        let boards = boards.to_vec();
        on_calling_thread(move |py| {
            let answer = source.bind(py).call_method1("evaluate", network_inputs(py, &boards)?)?;
            let [logits, value]: [Bound<PyAny>; 2] = answer
                .extract()
                .map_err(|_: PyErr| PyValueError::new_err("evaluate must return (logits, value)"))?;
            let numbers = |name, row| Expected { name, kinds: b"fiu", games: Some(boards.len()), row };
            Ok(Evaluations {
                logits: numbers("the logits of evaluate", &[ACTIONS]).read_rows(&logits)?,
                values: numbers("the value of evaluate", &[]).read(&value)?,
            })
        })
    }
}

#[derive(IntoPyObject)]
pub struct Searched<'py> {
    action: Bound<'py, PyArray1<i64>>,
    policy: Bound<'py, PyArray2<f32>>,
    value: Bound<'py, PyArray1<f32>>,
    visits: Bound<'py, PyArray2<i32>>,
}

/// With the seed of its noise, it explores.
#[pyfunction]
pub fn search<'py>(
    py: Python<'py>,
    mcts: Py<PyAny>,
    boards: BoardsArg,
    noise: Option<&Bound<'py, PyAny>>,
    threads: Option<usize>,
) -> PyResult<Searched<'py>> {
    let mcts = search_of(py, &Arc::new(mcts))?;
    let noise = noise.map(|seed| arrays::unsigned(seed, "seed")).transpose()?;
    let found = work::run(py, threads, |control| mcts.search(&boards, noise, control))?;
    let shape = [found.len(), ACTIONS];
    Ok(Searched {
        action: column(py, found.iter().map(|found| found.action.into()))?,
        policy: shaped(py, shape, Vec::from_iter(found.iter().map(|found| found.policy)).into_flattened()),
        value: column(py, found.iter().map(|found| found.value))?,
        visits: shaped(
            py,
            shape,
            Vec::from_iter(found.iter().map(|found| found.visits.map(u32::cast_signed))).into_flattened(),
        ),
    })
}
