//! Indexes into a batch, as NumPy reads them.

use numpy::PyUntypedArray;
use numpy::prelude::*;
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::PySlice;

use crate::arrays::{Expected, collected};

/// A negative index counts from the end.
pub fn counted_from_start(index: i64, len: usize) -> PyResult<usize> {
    let place = if index < 0 { index + len as i64 } else { index };
    let place = usize::try_from(place).ok().filter(|&place| place < len);
    place.ok_or_else(|| PyIndexError::new_err(format!("index {index} is out of range for {len} boards")))
}

/// The places that a slice, an array of indexes or a mask selects.
pub fn places_of(index: &Bound<'_, PyAny>, len: usize) -> PyResult<Vec<usize>> {
    if let Ok(slice) = index.cast::<PySlice>() {
        let slice = slice.indices(len as isize)?;
        return collected(
            (0..slice.slicelength).map(|nth| (slice.start + nth as isize * slice.step) as usize),
        );
    }
    let array: Bound<PyUntypedArray> =
        index.py().import("numpy")?.call_method1("asarray", (index,))?.cast_into()?;
    if array.dtype().kind() == b'b' {
        let mask: Vec<u8> =
            Expected { name: "a mask", kinds: b"b", games: Some(len), row: &[] }.read(&array)?;
        return Ok((0..len).filter(|&place| mask[place] != 0).collect());
    }
    let indexes: Vec<i64> = Expected::integers("indexes", None).read(&array)?;
    indexes.into_iter().map(|index| counted_from_start(index, len)).collect()
}
