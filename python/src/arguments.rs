//! The arguments of a Python function, which has the signature, the defaults and the docstring.

use std::str::FromStr;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use selfplay::dataset::Shard;
use selfplay::{Control, Error};

use crate::error::OrRaise;
use crate::options::convert;
use crate::work;

/// A function's `locals()`.
#[derive(FromPyObject)]
pub struct Arguments<'py>(Bound<'py, PyDict>);

/// Sets some fields of a request from the arguments of the same names.
macro_rules! fill {
    ($request:ident from $arguments:ident: $($field:ident),+) => {
        $($request.$field = $arguments.get(stringify!($field))?;)+
    };
}
pub(crate) use fill;

impl<'py> Arguments<'py> {
    pub fn py(&self) -> Python<'py> {
        self.0.py()
    }

    pub fn get<T: FromPyObjectOwned<'py>>(&self, name: &str) -> PyResult<T> {
        convert(name, &self.0.as_any().get_item(name)?)
    }

    /// One value, any iterable of them, or `None` for none.
    pub fn list<T: FromPyObjectOwned<'py>>(&self, name: &str) -> PyResult<Vec<T>> {
        let value = self.0.as_any().get_item(name)?;
        match value.try_iter() {
            Ok(items) if !value.is_instance_of::<PyString>() => {
                items.map(|item| convert(name, &item?)).collect()
            }
            _ if value.is_none() => Ok(Vec::new()),
            _ => Ok(vec![convert(name, &value)?]),
        }
    }

    pub fn parsed<T: FromStr<Err = Error>>(&self, name: &str) -> PyResult<T> {
        self.get::<String>(name)?.parse().or_raise()
    }

    pub fn parsed_if_given<T: FromStr<Err = Error>>(&self, name: &str) -> PyResult<Option<T>> {
        self.get::<Option<String>>(name)?.map(|text| text.parse()).transpose().or_raise()
    }

    /// A list of texts, each of which may hold several with commas between, as on the command line.
    pub fn names(&self, name: &str) -> PyResult<Vec<String>> {
        let texts = self.list::<String>(name)?;
        Ok(texts.iter().flat_map(|text| text.split(',')).map(String::from).collect())
    }

    pub fn parsed_names<T: FromStr<Err = Error>>(&self, name: &str) -> PyResult<Vec<T>> {
        self.names(name)?.iter().map(|text| text.parse().or_raise()).collect()
    }

    /// `shard`, as `(I, N)` or `"I/N"`.
    pub fn shard(&self) -> PyResult<Option<Shard>> {
        if self.0.as_any().get_item("shard")?.is_instance_of::<PyString>() {
            return self.parsed_if_given("shard");
        }
        let pair: Option<[u32; 2]> = self.get("shard")?;
        pair.map(|[index, count]| Shard::new(index, count)).transpose().or_raise()
    }

    /// Runs an operation on as many threads as `threads` asks for.
    pub fn run<T: Send>(
        &self,
        operation: impl FnOnce(&Control) -> selfplay::Result<T> + Send,
    ) -> PyResult<T> {
        work::run(self.py(), self.get("threads")?, operation)
    }
}
