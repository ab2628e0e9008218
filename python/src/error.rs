//! The library's errors as Python's exceptions.

use std::io;

use pyo3::exceptions::{PyKeyboardInterrupt, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use selfplay::Error;

/// A setting as a keyword argument. Python reserves two of their names.
pub fn keyword(setting: &str) -> String {
    if matches!(setting, "from" | "with") { format!("{setting}_") } else { setting.to_owned() }
}

/// The exception of the same kind, with the same message in Python's spelling.
pub fn exception(error: Error) -> PyErr {
    let message = error.message().spelled(&|setting| keyword(setting.name()));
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
