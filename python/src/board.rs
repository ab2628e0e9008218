//! One position.

use std::collections::BTreeMap;

use numpy::{PyArray1, PyArray3};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyString, PyTuple};
use selfplay::environment::{PASS, after_action, children, legal_action_mask, observation};
use selfplay::game::{Game, Next, Side, Square};
use selfplay::othello;

use crate::arrays::{self, SideArg};
use crate::drawing;
use crate::error::OrRaise;

/// An Othello position: the discs, and the side to move. `Board()` is the start.
///
/// It is immutable, hashable and picklable, and draws itself in a notebook.
#[pyclass(module = "selfplay", frozen, eq, hash)]
#[derive(PartialEq, Hash)]
pub struct Board(pub othello::Board);

#[pymethods]
impl Board {
    #[new]
    fn start() -> Self {
        Self(othello::Board::START)
    }

    /// The position after a transcript, such as "f5d6c3", or after a list of moves, such as `[37, 43]` or
    /// `["f5", "d6"]`. Passes may be written or left out.
    #[staticmethod]
    fn from_moves(moves: &Bound<'_, PyAny>) -> PyResult<Self> {
        let transcript = match moves.extract::<String>() {
            Ok(text) => text,
            Err(_) => {
                moves.try_iter()?.map(|item| move_name(&item?)).collect::<PyResult<Vec<_>>>()?.join(" ")
            }
        };
        othello::Board::from_moves(&transcript).map(Self).or_raise()
    }

    /// Reads what `str(board)` gives: 64 of X (Black), O and -, row by row, then the side to move.
    #[staticmethod]
    fn from_string(text: &str) -> PyResult<Self> {
        text.parse().map(Self).or_raise()
    }

    /// A board from each side's discs, with a1 in bit 0. `to_move` is "black" or 0, or "white" or 1.
    #[staticmethod]
    #[pyo3(signature = (black, white, to_move = SideArg(Side::Black)))]
    #[pyo3(text_signature = "(black, white, to_move='black')")]
    fn from_bitboards(
        black: &Bound<'_, PyAny>,
        white: &Bound<'_, PyAny>,
        to_move: SideArg,
    ) -> PyResult<Self> {
        let black = arrays::unsigned(black, "black")?;
        let white = arrays::unsigned(white, "white")?;
        othello::Board::new(black, white, to_move.0).map(Self).or_raise()
    }

    /// Black's discs, as a bitboard.
    #[getter]
    fn black(&self) -> u64 {
        self.0.discs(Side::Black).0
    }

    /// White's discs, as a bitboard.
    #[getter]
    fn white(&self) -> u64 {
        self.0.discs(Side::White).0
    }

    /// "black" or "white", even if that side must pass.
    #[getter]
    fn to_move(&self) -> &'static str {
        self.0.to_move().name()
    }

    /// The side to move: 0 for Black and 1 for White.
    #[getter]
    fn current_player(&self) -> i32 {
        arrays::current_player(&self.0)
    }

    /// The number of discs placed so far.
    #[getter]
    fn turn(&self) -> u8 {
        self.0.turn()
    }

    /// Black's discs minus White's.
    #[getter]
    fn black_lead(&self) -> i32 {
        self.0.black_lead()
    }

    /// Whether neither side can move.
    #[getter]
    fn terminated(&self) -> bool {
        is_over(&self.0)
    }

    /// The discs by row, column and owner, with the mover's first: (8, 8, 2), bool.
    #[getter]
    fn observation<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray3<bool>> {
        arrays::shaped(py, [8, 8, 2], observation(&self.0).as_flattened().as_flattened().to_vec())
    }

    /// Whether each action is legal: (65,), bool. With no move, only 64 is.
    #[getter]
    fn legal_action_mask<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<bool>> {
        PyArray1::from_slice(py, &legal_action_mask(&self.0))
    }

    /// The names of the squares that the side to move can play, such as "d3".
    fn legal_moves(&self) -> Vec<String> {
        self.0.moves().map(|square| square.to_string()).collect()
    }

    /// The board after a move, and after any pass that the move forces. `move` is a square's name,
    /// "pass", or an action. Raises `ValueError` if it is not legal.
    fn play(&self, r#move: &Bound<'_, PyAny>) -> PyResult<Self> {
        let action = action_of(r#move)?;
        match Square::new(action) {
            Some(square) => self.0.play(square),
            None => after_action(&self.0, action),
        }
        .map(Self)
        .or_raise()
    }

    /// The board after each legal action, as an environment steps: a forced pass is an action of its
    /// own. A finished game has none.
    fn children(&self) -> BTreeMap<u8, Self> {
        children(&self.0).map(|child| (child.action, Self(child.board))).collect()
    }

    /// The board as rows of text, with * on each legal move, and then the score.
    fn diagram(&self) -> String {
        self.0.diagram() + &drawing::caption(&self.0)
    }

    fn _repr_svg_(&self) -> String {
        drawing::svg(&self.0)
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self) -> String {
        format!("Board.from_string('{}')", self.0)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let rebuild = py.get_type::<Self>().getattr("from_bitboards")?;
        (rebuild, (self.black(), self.white(), self.current_player())).into_pyobject(py)
    }
}

pub fn is_over(board: &othello::Board) -> bool {
    matches!(board.next(), Next::Over { .. })
}

fn action_of(value: &Bound<'_, PyAny>) -> PyResult<u8> {
    if let Ok(name) = value.cast::<PyString>() {
        let name = name.to_str()?;
        let is_pass = name.eq_ignore_ascii_case("pass");
        return if is_pass { Ok(PASS) } else { name.parse().map(Square::index).or_raise() };
    }
    let cause = || format!("a move is a square's name, or an action from 0 to {PASS}, not {value:?}");
    match value.extract() {
        Ok(action) if !value.is_instance_of::<PyBool>() => Ok(action),
        _ => Err(PyValueError::new_err(cause())),
    }
}

/// A move of a list, which is a name or an action, as a transcript has it.
fn move_name(item: &Bound<'_, PyAny>) -> PyResult<String> {
    if let Ok(name) = item.extract() {
        return Ok(name);
    }
    let action: i64 = item.extract()?;
    match u8::try_from(action).ok().and_then(Square::new) {
        Some(square) => Ok(square.to_string()),
        None if action == i64::from(PASS) => Ok("pass".into()),
        None => Err(PyValueError::new_err(format!("action {action} is not from 0 to {PASS}"))),
    }
}
