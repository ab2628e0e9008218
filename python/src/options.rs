//! A request from a Python function's arguments, and the description of those arguments.

use std::ffi::OsString;
use std::path::PathBuf;

use pyo3::exceptions::{PyOverflowError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyString};
use selfplay::arguments::{self, Argument, Parameter, Request, ValueKind};
use selfplay::operations::{
    AnalyseRequest, CompareRequest, ExportRequest, GenerateRequest, ImportRequest, ImproveRequest,
    LabelRequest, MatchRequest, MergeRequest, RateRequest, SelectRequest, SolveRequest, TrainRequest,
    VerifyRequest,
};
use selfplay::{Control, Error};
use serde::Serialize;

use crate::error::{OrRaise, keyword};
use crate::work;

const THREADS: &str = "threads";

/// A function's arguments by name. One that is `None` is left at its default.
#[derive(FromPyObject)]
pub struct Options<'py>(Bound<'py, PyDict>);

impl<'py> Options<'py> {
    pub fn py(&self) -> Python<'py> {
        self.0.py()
    }

    pub fn request<R: Request>(&self) -> PyResult<R> {
        let parameters = Parameter::all_of::<R>();
        let mut given = Vec::new();
        for (name, value) in self.0.iter() {
            let name: String = name.extract()?;
            match parameters.iter().find(|parameter| keyword(parameter.name()) == name) {
                Some(parameter) if !value.is_none() => given.extend(argument(parameter, &name, &value)?),
                None if name != THREADS => {
                    return Err(PyTypeError::new_err(format!("got an unexpected keyword argument '{name}'")));
                }
                _ => {}
            }
        }
        arguments::parse(&given).or_raise()
    }

    /// Runs an operation on as many threads as were asked for.
    pub fn run<T: Send>(
        &self,
        operation: impl FnOnce(&Control) -> selfplay::Result<T> + Send,
    ) -> PyResult<T> {
        let threads = self.0.get_item(THREADS)?.map(|threads| convert(THREADS, &threads)).transpose()?;
        work::run(self.py(), threads.flatten(), operation)
    }

    /// Runs an operation on its request, and gives the command's JSON.
    pub fn perform<R: Sync, T: Serialize + Send>(
        &self,
        operation: fn(&R, &Control) -> selfplay::Result<T>,
        request: R,
    ) -> PyResult<String> {
        to_json(&self.run(|control| operation(&request, control))?)
    }
}

pub fn to_json(result: &impl Serialize) -> PyResult<String> {
    serde_json::to_string(result).map_err(|cause| Error::Failed(cause.to_string().into())).or_raise()
}

fn argument(parameter: &Parameter, name: &str, value: &Bound<PyAny>) -> PyResult<Option<Argument>> {
    let items = match value.try_iter() {
        Ok(items) if parameter.takes_list() && !value.is_instance_of::<PyString>() => items.collect(),
        _ => Ok(vec![value.clone()]),
    }?;
    // No added column or condition is a fine choice. No models or players must not pass for the default ones.
    if items.is_empty() && ["with", "where"].contains(&parameter.name()) {
        return Ok(None);
    } else if items.is_empty() {
        return Err(PyValueError::new_err(format!("{name} cannot be empty")));
    }
    let values = items.iter().map(|item| text(parameter.kind(), name, item)).collect::<PyResult<_>>()?;
    Ok(Some(Argument { parameter: parameter.clone(), values }))
}

/// One value, as it would be typed.
fn text(kind: ValueKind, name: &str, value: &Bound<PyAny>) -> PyResult<OsString> {
    let kind = match kind {
        ValueKind::NumberOrText if value.is_instance_of::<PyString>() => ValueKind::Text,
        other => other,
    };
    Ok(match kind {
        ValueKind::Switch => convert::<bool>(name, value)?.to_string().into(),
        // A mask must not pass for a list of the numbers 0 and 1.
        ValueKind::Integer if value.is_instance_of::<PyBool>() => {
            return Err(PyTypeError::new_err(format!(
                "argument '{name}': it takes whole numbers, not {value}"
            )));
        }
        ValueKind::Integer => convert::<u64>(name, value)?.to_string().into(),
        ValueKind::Real | ValueKind::NumberOrText => convert::<f64>(name, value)?.to_string().into(),
        ValueKind::Path => convert::<PathBuf>(name, value)?.into(),
        ValueKind::Players | ValueKind::Text => convert::<String>(name, value)?.into(),
    })
}

/// Extracts a value, and names the argument in any error of type or range.
pub fn convert<'py, T: FromPyObjectOwned<'py>>(name: &str, value: &Bound<'py, PyAny>) -> PyResult<T> {
    let py = value.py();
    value.extract::<T>().map_err(Into::into).map_err(|error: PyErr| {
        if error.is_instance_of::<PyOverflowError>(py) {
            PyValueError::new_err(format!("{name}={value} is out of range"))
        } else if error.is_instance_of::<PyTypeError>(py) {
            PyTypeError::new_err(format!("argument '{name}': {}", error.value(py)))
        } else {
            error
        }
    })
}

/// One argument of an operation, for its signature and its docstring.
#[derive(IntoPyObject)]
pub struct Described {
    name: String,
    annotation: String,
    default: Option<String>,
    help: String,
}

/// The arguments that a function of the package takes from its request.
#[pyfunction]
pub fn options_of(function: &str) -> PyResult<Vec<Described>> {
    let parameters = match function {
        "analyse" => Parameter::all_of::<AnalyseRequest>(),
        "arrays" | "batches" => {
            let mut parameters = Parameter::all_of::<ExportRequest>();
            parameters.retain(|parameter| !["data", "out", "force"].contains(&parameter.name()));
            parameters
        }
        "compare" => Parameter::all_of::<CompareRequest>(),
        "export" => Parameter::all_of::<ExportRequest>(),
        "generate" => Parameter::all_of::<GenerateRequest>(),
        "import_games" => Parameter::all_of::<ImportRequest>(),
        "improve" => Parameter::all_of::<ImproveRequest>(),
        "label" => Parameter::all_of::<LabelRequest>(),
        "match" => Parameter::all_of::<MatchRequest>(),
        "merge" => Parameter::all_of::<MergeRequest>(),
        "rate" => Parameter::all_of::<RateRequest>(),
        "select" => Parameter::all_of::<SelectRequest>(),
        "solve" => Parameter::all_of::<SolveRequest>(),
        "train" => Parameter::all_of::<TrainRequest>(),
        "verify" => Parameter::all_of::<VerifyRequest>(),
        _ => return Err(PyValueError::new_err(format!("{function} has no request"))),
    };
    Ok(parameters.iter().map(describe).collect())
}

fn describe(parameter: &Parameter) -> Described {
    let (one, default) = match parameter.kind() {
        ValueKind::Switch => ("bool", Some("false".into())),
        ValueKind::Integer => ("int", parameter.default()),
        ValueKind::Real => ("float", parameter.default()),
        ValueKind::Path => ("StrPath", parameter.default()),
        ValueKind::NumberOrText => ("float | str", parameter.default()),
        ValueKind::Players | ValueKind::Text => ("str", parameter.default()),
    };
    let list = if parameter.takes_list() { format!(" | Iterable[{one}]") } else { String::new() };
    let none = if default.is_none() { " | None" } else { "" };
    Described {
        name: keyword(parameter.name()),
        annotation: format!("{one}{list}{none}"),
        default,
        help: parameter.help(),
    }
}
