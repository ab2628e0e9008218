//! The library's errors as Python's exceptions.

use std::io;

use pyo3::exceptions::{PyKeyboardInterrupt, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use selfplay::Error;

/// The exception of the same kind, with the same message.
pub fn exception(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::Invalid(_) | Error::File { kind: io::ErrorKind::InvalidData, .. } => {
            PyValueError::new_err(message)
        }
        // pyo3 chooses the subclass of `OSError`, such as `FileNotFoundError`.
        Error::File { kind, .. } => io::Error::new(kind, message).into(),
        Error::Cancelled => PyKeyboardInterrupt::new_err(()),
        _ => PyRuntimeError::new_err(message),
    }
}

/// Lets `?` raise the library's errors.
pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T> OrRaise<T> for selfplay::Result<T> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(exception)
    }
}
