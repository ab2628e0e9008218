//! A batch of positions.

use std::ops::Deref;
use std::sync::Arc;

use numpy::{IntoPyArray, PyArray1, PyArray2, PyArray4};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple};
use selfplay::environment::{Observation, after_action, children, legal_action_mask, observation};
use selfplay::game::Side;
use selfplay::othello;

use crate::arrays::{self, Expected, collected, column, reserved};
use crate::board::{Board, is_over};
use crate::indexing::{counted_from_start, places_of};

/// An argument that is a `Boards`, one `Board`, or any iterable of them.
#[derive(Clone, PartialEq)]
pub struct BoardsArg(Arc<Vec<othello::Board>>);

impl Deref for BoardsArg {
    type Target = [othello::Board];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl FromPyObject<'_, '_> for BoardsArg {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if let Ok(batch) = value.cast::<Boards>() {
            return Ok(batch.get().0.clone());
        }
        if let Ok(board) = value.cast::<Board>() {
            return Ok(Self(Arc::new(vec![board.get().0])));
        }
        let refusal = |found: &Bound<'_, PyAny>| -> PyResult<PyErr> {
            let found = found.get_type().name()?;
            Ok(PyTypeError::new_err(format!(
                "boards must be a Boards, or one Board or a list of them, not {found}"
            )))
        };
        let Some(items) = value.try_iter().ok().filter(|_| !value.is_instance_of::<PyString>()) else {
            return Err(refusal(&value)?);
        };
        let mut boards = Vec::new();
        for item in items {
            let item = item?;
            let Ok(board) = item.cast::<Board>() else { return Err(refusal(&item)?) };
            boards.push(board.get().0);
        }
        Ok(Self(Arc::new(boards)))
    }
}

fn no_side() -> selfplay::Error {
    selfplay::Error::Invalid("to_move is missing".into())
}

/// An immutable batch of boards, made from a list of `Board`.
///
/// It is indexed as a NumPy array is. Its attributes are `Board`'s, as arrays with a row a board.
#[pyclass(module = "selfplay", frozen, eq, sequence)]
#[derive(PartialEq)]
pub struct Boards(BoardsArg);

impl From<Vec<othello::Board>> for Boards {
    fn from(boards: Vec<othello::Board>) -> Self {
        Self(BoardsArg(Arc::new(boards)))
    }
}

impl Boards {
    fn joined(first: &[othello::Board], second: &[othello::Board]) -> PyResult<Self> {
        let mut boards = reserved(first.len() + second.len())?;
        boards.extend_from_slice(first);
        boards.extend_from_slice(second);
        Ok(boards.into())
    }

    /// An error names its game.
    fn build(len: usize, board_of: impl Fn(usize) -> selfplay::Result<othello::Board>) -> PyResult<Self> {
        let mut boards = reserved(len)?;
        for game in 0..len {
            boards.push(
                board_of(game).map_err(|cause| PyValueError::new_err(format!("game {game}: {cause}")))?,
            );
        }
        Ok(boards.into())
    }
}

#[pymethods]
impl Boards {
    #[new]
    fn new(boards: BoardsArg) -> Self {
        Self(boards)
    }

    /// Boards from arrays of each side's discs. `to_move` is one side, or an array of
    /// 0 and 1 or of "black" and "white".
    #[staticmethod]
    #[pyo3(signature = (black, white, to_move = None))]
    fn from_bitboards(
        black: &Bound<'_, PyAny>,
        white: &Bound<'_, PyAny>,
        to_move: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Self> {
        let black = arrays::bitboards(black, "black", None)?;
        let white = arrays::bitboards(white, "white", Some(black.len()))?;
        let sides = arrays::sides(to_move, black.len())?;
        Self::build(black.len(), |game| {
            let board = othello::Board::new(black[game], white[game], sides[game].unwrap_or(Side::Black))?;
            if sides[game].is_none() && !is_over(&board) { Err(no_side()) } else { Ok(board) }
        })
    }

    /// The boards of an observation, (N, 8, 8, 2), such as a policy is given. An observation does not
    /// tell the colours, so Black is to move unless `to_move` says otherwise.
    #[staticmethod]
    #[pyo3(signature = (observation, to_move = None))]
    fn from_observation(
        observation: &Bound<'_, PyAny>,
        to_move: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Self> {
        let expected = Expected { name: "observation", kinds: b"biuf", games: None, row: &[8, 8, 2] };
        let cells: Vec<f32> = expected.read(observation)?;
        let (rows, _) = cells.as_chunks::<{ size_of::<Observation>() }>();
        let sides = arrays::sides(to_move, rows.len())?;
        Self::build(rows.len(), |game| {
            if rows[game].iter().any(|&cell| cell != 0.0 && cell != 1.0) {
                return Err(selfplay::Error::Invalid("an observation holds only 0 and 1".into()));
            }
            let to_move = sides[game].ok_or_else(no_side)?;
            let discs = |side: Side| -> u64 {
                let plane = usize::from(side != to_move);
                (0..64).map(|square| u64::from(rows[game][2 * square + plane] == 1.0) << square).sum()
            };
            othello::Board::new(discs(Side::Black), discs(Side::White), to_move)
        })
    }

    /// Black's discs, as bitboards: (N,), uint64.
    #[getter]
    fn black<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<u64>>> {
        column(py, self.0.iter().map(|board| board.discs(Side::Black).0))
    }

    /// White's discs, as bitboards: (N,), uint64.
    #[getter]
    fn white<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<u64>>> {
        column(py, self.0.iter().map(|board| board.discs(Side::White).0))
    }

    /// The side to move, 0 for Black and 1 for White: (N,), int32.
    #[getter]
    fn current_player<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<i32>>> {
        column(py, self.0.iter().map(arrays::current_player))
    }

    /// The number of discs placed so far: (N,), int32.
    #[getter]
    fn turn<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<i32>>> {
        column(py, self.0.iter().map(|board| board.turn().into()))
    }

    /// Black's discs minus White's: (N,), int32.
    #[getter]
    fn black_lead<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<i32>>> {
        column(py, self.0.iter().map(othello::Board::black_lead))
    }

    /// Whether neither side can move: (N,), bool.
    #[getter]
    fn terminated<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<bool>>> {
        column(py, self.0.iter().map(is_over))
    }

    /// The discs by row, column and owner, with the mover's first: (N, 8, 8, 2), bool.
    #[getter]
    fn observation<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray4<bool>>> {
        arrays::observations(py, self.0.iter().map(observation))
    }

    /// Whether each action is legal: (N, 65), bool. With no move, only 64 is.
    #[getter]
    fn legal_action_mask<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<bool>>> {
        arrays::masks(py, self.0.iter().map(legal_action_mask))
    }

    /// The boards after an action each. A forced pass is an action of its own, and a finished game
    /// takes only 64 and stays as it is. Raises `ValueError` for an illegal action.
    fn step(&self, actions: &Bound<'_, PyAny>) -> PyResult<Self> {
        let actions = arrays::actions(actions, self.0.len(), None)?;
        Self::build(self.0.len(), |game| after_action(&self.0[game], actions[game]))
    }

    /// The board after each legal action of each board, in order of parent and then of action. A forced
    /// pass is an action of its own, and a finished game has no children.
    fn children(&self, py: Python<'_>) -> PyResult<Children> {
        let count = |board: &othello::Board| board.moves().len().max(1);
        let most = self.0.iter().map(count).sum();
        let mut boards = reserved(most)?;
        let mut parents = reserved(most)?;
        let mut actions = reserved(most)?;
        for (parent, board) in (0..).zip(self.0.iter()) {
            for child in children(board) {
                boards.push(child.board);
                parents.push(parent);
                actions.push(child.action.into());
            }
        }
        Ok(Children {
            boards: Py::new(py, Self::from(boards))?,
            parent: parents.into_pyarray(py).unbind(),
            action: actions.into_pyarray(py).unbind(),
        })
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn __getitem__<'py>(&self, index: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let py = index.py();
        if let Ok(place) = index.extract() {
            return Ok(Bound::new(py, Board(self.0[counted_from_start(place, self.0.len())?]))?.into_any());
        }
        let places = places_of(index, self.0.len())?;
        let boards = collected(places.iter().map(|&place| self.0[place]))?;
        Ok(Bound::new(py, Self::from(boards))?.into_any())
    }

    fn __iter__<'py>(slf: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        let builtins = slf.py().import("builtins")?;
        let places = builtins.call_method1("range", (slf.get().0.len(),))?;
        builtins.call_method1("map", (slf.getattr("__getitem__")?, places))
    }

    fn __add__(&self, other: BoardsArg) -> PyResult<Self> {
        Self::joined(&self.0, &other)
    }

    fn __radd__(&self, other: BoardsArg) -> PyResult<Self> {
        Self::joined(&other, &self.0)
    }

    fn __repr__(&self) -> String {
        format!("<Boards of {}>", self.0.len())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let rebuild = py.get_type::<Self>().getattr("from_bitboards")?;
        (rebuild, (self.black(py)?, self.white(py)?, self.current_player(py)?)).into_pyobject(py)
    }
}

/// The children of a batch of boards, with a row for each.
#[pyclass(module = "selfplay", frozen, get_all)]
pub struct Children {
    /// The boards after the actions.
    boards: Py<Boards>,
    /// The index of each one's parent in the batch: int64.
    parent: Py<PyArray1<i64>>,
    /// The action that leads to each: int64.
    action: Py<PyArray1<i64>>,
}

#[pymethods]
impl Children {
    #[new]
    fn new(boards: Py<Boards>, parent: Py<PyArray1<i64>>, action: Py<PyArray1<i64>>) -> Self {
        Self { boards, parent, action }
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        (&self.boards, &self.parent, &self.action).into_pyobject(py)
    }

    fn __repr__(&self) -> String {
        format!("<Children of {}>", self.boards.get().0.len())
    }
}
