//! A player's text, a Python function or an `Mcts`, as a player.

use std::sync::Arc;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple};
use selfplay::environment::{legal_action_mask, observation};
use selfplay::othello::Board;
use selfplay::player::Player;

use crate::arrays;
use crate::error::OrRaise;
use crate::mcts::search_of;
use crate::options::convert;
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
    if value.is_instance(&py.import("selfplay")?.getattr("Mcts")?)? {
        let name: String = convert("name", &value.getattr("name")?)?;
        return Ok(Player::from_mcts(&name, search_of(py, source)?));
    }
    if !value.is_callable() {
        return Err(PyTypeError::new_err(format!(
            "a player is text, such as 'nleast', an Mcts, or a function of observation and legal_action_mask, not {}",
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

/// The players of some lists, in which text may itself be a list. One function is one player, however often it is
/// given.
pub fn player_lists<'py>(lists: &[Option<Vec<Bound<'py, PyAny>>>]) -> PyResult<Vec<Option<Vec<Player>>>> {
    let mut known: Vec<(Bound<PyAny>, Player)> = Vec::new();
    let mut players_of = |value: &Bound<'py, PyAny>| -> PyResult<Vec<Player>> {
        if let Ok(text) = value.cast::<PyString>() {
            return Player::list(text.to_str()?).or_raise();
        }
        let earlier = known.iter().find(|(other, _)| other.eq(value).unwrap_or(false));
        let player = earlier.map_or_else(
            || Ok(value.extract::<PlayerArg>()?.0),
            |(_, player)| PyResult::Ok(player.clone()),
        )?;
        known.push((value.clone(), player.clone()));
        Ok(vec![player])
    };
    let mut of_list =
        |list: &Vec<_>| Ok(list.iter().map(&mut players_of).collect::<PyResult<Vec<_>>>()?.concat());
    lists.iter().map(|list| list.as_ref().map(&mut of_list).transpose()).collect()
}

/// The observations and the masks of legal actions.
pub fn network_inputs<'py>(py: Python<'py>, boards: &[Board]) -> PyResult<Bound<'py, PyTuple>> {
    let observations = arrays::observations(py, boards.iter().map(observation))?;
    (observations, arrays::masks(py, boards.iter().map(legal_action_mask))?).into_pyobject(py)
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
        let actions = self.function.bind(py).call1(network_inputs(py, boards)?)?;
        arrays::actions(&actions, boards.len(), Some(&self.name))
    }
}
