//! A player's text, or a Python function, as a player.

use std::sync::Arc;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyString;
use selfplay::environment::{legal_action_mask, observation};
use selfplay::othello::Board;
use selfplay::player::Player;

use crate::arrays;
use crate::error::OrRaise;
use crate::work::on_calling_thread;

/// An argument that is a player. A policy can play only inside [`crate::work::run`].
pub struct PlayerArg(pub Player);

impl FromPyObject<'_, '_> for PlayerArg {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        player(value.py(), &Arc::new(value.to_owned().unbind())).map(Self)
    }
}

/// A policy's player shares `source`, and holds no reference of its own.
pub fn player(py: Python<'_>, source: &Arc<Py<PyAny>>) -> PyResult<Player> {
    let value = source.bind(py);
    if let Ok(text) = value.cast::<PyString>() {
        return text.to_str()?.parse().or_raise();
    }
    if !value.is_callable() {
        return Err(PyTypeError::new_err(format!(
            "a player is text, such as 'nleast', or a function of observation and legal_action_mask, not {}",
            value.get_type().name()?
        )));
    }
    let name = name_of(value)?;
    let policy = Policy { function: source.clone(), name: name.as_str().into() };
    Ok(Player::from_policy(&name, move |boards| {
        let policy = policy.clone();
        let boards = boards.to_vec();
        on_calling_thread(move |py| policy.call(py, &boards))
    }))
}

fn name_of(function: &Bound<'_, PyAny>) -> PyResult<String> {
    match function.getattr("__name__").and_then(|name| name.extract()) {
        Ok(name) => Ok(name),
        Err(_) => Ok(function.get_type().name()?.to_string()),
    }
}

#[derive(Clone)]
struct Policy {
    function: Arc<Py<PyAny>>,
    name: Arc<str>,
}

impl Policy {
    fn call(&self, py: Python<'_>, boards: &[Board]) -> PyResult<Vec<u8>> {
        let observations = arrays::observations(py, boards.iter().map(observation))?;
        let masks = arrays::masks(py, boards.iter().map(legal_action_mask))?;
        let actions = self.function.bind(py).call1((observations, masks))?;
        arrays::actions(&actions, boards.len(), Some(&self.name))
    }
}
