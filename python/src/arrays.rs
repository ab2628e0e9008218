//! NumPy arrays of a batch of games, going out and coming in.

use numpy::ndarray::{Array, IntoDimension};
use numpy::prelude::*;
use numpy::{Element, PyArray, PyArray1, PyArray2, PyArray4, PyArrayDyn, PyUntypedArray};
use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple};
use selfplay::environment::{ActionMask, Observation, PASS};
use selfplay::game::{Game, Side};
use selfplay::othello::Board;

/// Room for `len` items. Where a plain `Vec` would abort the interpreter, it raises.
pub fn reserved<T>(len: usize) -> PyResult<Vec<T>> {
    let mut items = Vec::new();
    items.try_reserve_exact(len).map_err(|_| PyMemoryError::new_err(format!("no room for {len} boards")))?;
    Ok(items)
}

pub fn collected<T>(items: impl ExactSizeIterator<Item = T>) -> PyResult<Vec<T>> {
    let mut all = reserved(items.len())?;
    all.extend(items);
    Ok(all)
}

/// NumPy takes over the memory, with no copy.
pub fn shaped<T: Element, S: IntoDimension>(
    py: Python<'_>,
    shape: S,
    values: Vec<T>,
) -> Bound<'_, PyArray<T, S::Dim>> {
    Array::from_shape_vec(shape, values).expect("the shape fits the values").into_pyarray(py)
}

pub fn column<T: Element>(
    py: Python<'_>,
    values: impl ExactSizeIterator<Item = T>,
) -> PyResult<Bound<'_, PyArray1<T>>> {
    Ok(collected(values)?.into_pyarray(py))
}

pub fn observations(
    py: Python<'_>,
    rows: impl ExactSizeIterator<Item = Observation>,
) -> PyResult<Bound<'_, PyArray4<bool>>> {
    let shape = [rows.len(), 8, 8, 2];
    Ok(shaped(py, shape, collected(rows)?.into_flattened().into_flattened().into_flattened()))
}

pub fn masks(
    py: Python<'_>,
    rows: impl ExactSizeIterator<Item = ActionMask>,
) -> PyResult<Bound<'_, PyArray2<bool>>> {
    let shape = [rows.len(), size_of::<ActionMask>()];
    Ok(shaped(py, shape, collected(rows)?.into_flattened()))
}

/// 0 for Black and 1 for White.
pub fn current_player(board: &Board) -> i32 {
    board.to_move() as i32
}

/// What an argument must be.
pub struct Expected<'a> {
    pub name: &'a str,
    /// NumPy's letters for the kinds of dtype, such as `iu` for integers.
    pub kinds: &'a [u8],
    /// The number of games, if it is known.
    pub games: Option<usize>,
    /// The shape of one game's part.
    pub row: &'a [usize],
}

impl Expected<'_> {
    /// One integer for each game.
    pub fn integers(name: &str, games: Option<usize>) -> Expected<'_> {
        Expected { name, kinds: b"iu", games, row: &[] }
    }

    /// The values of anything that NumPy can make an array of, in row order.
    pub fn read<T: Element + Copy>(&self, value: &Bound<'_, PyAny>) -> PyResult<Vec<T>> {
        Ok(self.read_rows::<T, 1>(value)?.into_flattened())
    }

    /// As [`read`](Self::read), in runs as long as the last axis.
    pub fn read_rows<T: Element + Copy, const N: usize>(
        &self,
        value: &Bound<'_, PyAny>,
    ) -> PyResult<Vec<[T; N]>> {
        let py = value.py();
        let array = match value.cast::<PyUntypedArray>() {
            Ok(array) => array.clone(),
            Err(_) => py.import("numpy")?.call_method1("asarray", (value,))?.cast_into()?,
        };
        self.check(&array)?;
        let is_ready = array.is_c_contiguous() && array.is_aligned();
        let typed = match array.cast::<PyArrayDyn<T>>() {
            Ok(typed) if is_ready => typed.clone(),
            _ => array.call_method1("astype", (numpy::dtype::<T>(py), "C"))?.cast_into()?,
        };
        collected(typed.try_readonly()?.as_slice()?.as_chunks().0.iter().copied())
    }

    fn check(&self, array: &Bound<'_, PyUntypedArray>) -> PyResult<()> {
        let Self { name, kinds, games, row } = *self;
        let fits = |(len, rest): (&usize, &[usize])| games.is_none_or(|games| games == *len) && rest == row;
        if !array.shape().split_first().is_some_and(fits) {
            let games = games.map_or("N".to_owned(), |games| games.to_string());
            let row: String = row.iter().map(|len| format!(", {len}")).collect();
            let row = if row.is_empty() { "," } else { &row };
            let found = array.getattr("shape")?;
            let cause = format!("{name} must have shape ({games}{row}), one for each game, not {found}");
            return Err(PyValueError::new_err(cause));
        }
        // An empty list becomes an array of floats.
        if !array.is_empty() && !kinds.contains(&array.dtype().kind()) {
            let wanted = if kinds.contains(&b'f') { "numbers" } else { "integers" };
            let cause = format!("{name} must be {wanted}, one for each game, not {}", array.dtype());
            return Err(PyValueError::new_err(cause));
        }
        Ok(())
    }
}

/// An action for each game, from the caller or from the policy of this name. The library checks that
/// they are legal.
pub fn actions(value: &Bound<'_, PyAny>, games: usize, policy: Option<&str>) -> PyResult<Vec<u8>> {
    let name = policy.map_or("actions".to_owned(), |policy| format!("the actions of {policy}"));
    let numbers: Vec<i64> = Expected::integers(&name, Some(games)).read(value)?;
    if let Some(game) = numbers.iter().position(|&number| u8::try_from(number).is_err()) {
        let whose = policy.map(|policy| format!("{policy}, in its batch's ")).unwrap_or_default();
        let cause = format!("{whose}game {game}: action {} is not from 0 to {PASS}", numbers[game]);
        return Err(PyValueError::new_err(cause));
    }
    Ok(numbers.iter().map(|&number| number as u8).collect())
}

/// A Python integer that must fit 64 bits. Out of range it is a `ValueError`, as any bad argument is.
pub fn unsigned(value: &Bound<'_, PyAny>, name: &str) -> PyResult<u64> {
    value.extract().map_err(|_: PyErr| {
        PyValueError::new_err(format!("{name} must be an integer from 0 to 2**64 - 1, not {value:?}"))
    })
}

/// A bitboard for each game. A signed array's sign is the bit of h8.
pub fn bitboards(value: &Bound<'_, PyAny>, name: &str, games: Option<usize>) -> PyResult<Vec<u64>> {
    let expected = Expected::integers(name, games);
    if !value.is_instance_of::<PyList>() && !value.is_instance_of::<PyTuple>() {
        return expected.read(value);
    }
    // NumPy would make floats of a list with integers on both sides of 2**63.
    let numbers: Vec<u64> = value.try_iter()?.map(|item| unsigned(&item?, name)).collect::<PyResult<_>>()?;
    expected.read(&numbers.into_pyarray(value.py()))
}

/// The side to move in each game, from one side or an array. By default it is Black. A dataset has
/// none for a finished game, which polars gives as `None`, and pandas as NaN.
pub fn sides(value: Option<&Bound<'_, PyAny>>, games: usize) -> PyResult<Vec<Option<Side>>> {
    let Some(value) = value else { return Ok(vec![Some(Side::Black); games]) };
    let array =
        value.py().import("numpy")?.call_method1("asarray", (value,))?.cast_into::<PyUntypedArray>()?;
    if array.ndim() == 0 {
        return Ok(vec![Some(value.extract::<SideArg>()?.0); games]);
    }
    let expected = Expected { name: "to_move", kinds: b"biuOUT", games: Some(games), row: &[] };
    if b"OUT".contains(&array.dtype().kind()) {
        expected.check(&array)?;
        let named = |side: Bound<'_, PyAny>| {
            let is_missing = side.is_none() || side.extract().is_ok_and(f64::is_nan);
            (!is_missing).then(|| Ok(side.extract::<SideArg>()?.0)).transpose()
        };
        return array.try_iter()?.map(|side| named(side?)).collect();
    }
    let numbers: Vec<i64> = expected.read(array.as_any())?;
    let side = |(game, number): (usize, i64)| match number {
        0 | 1 => Ok(Some(SideArg::BY_NUMBER[number as usize])),
        _ => Err(PyValueError::new_err(format!("game {game}: to_move must be 0 or 1, not {number}"))),
    };
    numbers.into_iter().enumerate().map(side).collect()
}

/// A colour, by its name or its number.
pub struct SideArg(pub Side);

impl SideArg {
    const BY_NUMBER: [Side; 2] = [Side::Black, Side::White];
}

impl FromPyObject<'_, '_> for SideArg {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let side = match value.extract::<&str>() {
            Ok(name) => Self::BY_NUMBER.into_iter().find(|side| side.name() == name),
            Err(_) => value.extract().ok().and_then(|number: usize| Self::BY_NUMBER.get(number).copied()),
        };
        let cause = || format!("a side is 'black' or 0, or 'white' or 1, not {:?}", *value);
        side.map(Self).ok_or_else(|| PyValueError::new_err(cause()))
    }
}
