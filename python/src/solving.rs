//! `solve`, with its results as arrays.

use numpy::{PyArray1, PyArray2};
use pyo3::prelude::*;
use selfplay::environment::PASS;
use selfplay::operations::{self, SolveRequest, Solved};

use crate::arrays::{column, shaped};
use crate::boards::BoardsArg;
use crate::options::{Options, convert};

const ACTIONS: usize = PASS as usize + 1;

#[derive(IntoPyObject)]
pub struct SolvedArrays<'py> {
    score: Bound<'py, PyArray1<i32>>,
    best: Bound<'py, PyArray1<i64>>,
    score_low: Bound<'py, PyArray1<i32>>,
    score_high: Bound<'py, PyArray1<i32>>,
    exact: Bound<'py, PyArray1<bool>>,
    depth: Bound<'py, PyArray1<u8>>,
    nodes: Bound<'py, PyArray1<u64>>,
    move_values: Option<Bound<'py, PyArray2<f32>>>,
}

#[pyfunction]
pub fn solve<'py>(boards: &Bound<'py, PyAny>, options: Options<'py>) -> PyResult<SolvedArrays<'py>> {
    let boards: BoardsArg = convert("boards", boards)?;
    let mut request: SolveRequest = options.request()?;
    request.positions = boards.iter().map(|&board| board.into()).collect();
    let solved = options.run(|control| operations::solve(&request, control))?;

    let py = options.py();
    let all_values = || shaped(py, [solved.len(), ACTIONS], solved.iter().flat_map(move_values).collect());
    Ok(SolvedArrays {
        score: column(py, solved.iter().map(|solved| solved.score))?,
        best: column(
            py,
            solved.iter().map(|solved| solved.best.map_or(PASS.into(), |square| square.index().into())),
        )?,
        score_low: column(py, solved.iter().map(|solved| solved.score_low))?,
        score_high: column(py, solved.iter().map(|solved| solved.score_high))?,
        exact: column(py, solved.iter().map(|solved| solved.exact))?,
        depth: column(py, solved.iter().map(|solved| solved.depth.unwrap_or(0)))?,
        nodes: column(py, solved.iter().map(|solved| solved.nodes))?,
        move_values: request.all_moves.then(all_values),
    })
}

/// Each action's score, and NaN where it is illegal.
fn move_values(solved: &Solved) -> [f32; ACTIONS] {
    let mut values = [f32::NAN; ACTIONS];
    for solved_move in solved.moves.iter().flatten() {
        values[usize::from(solved_move.square.index())] = solved_move.score as f32;
    }
    if solved.best.is_none() {
        values[usize::from(PASS)] = solved.score as f32;
    }
    values
}
