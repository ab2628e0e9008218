//! `match` and `rate`.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use selfplay::arena::Sprt;
use selfplay::game::Side;
use selfplay::operations::{self, MatchRequest, RateRequest};

use crate::arguments::{Arguments, fill};
use crate::policy::PlayerArg;

#[pyfunction]
pub fn play_match(arguments: Arguments) -> PyResult<String> {
    let players = arguments.list::<PlayerArg>("players")?.into_iter().map(|player| player.0);
    let mut request = MatchRequest::new(players, arguments.get("games")?);
    fill!(request from arguments: rules, opening_moves, openings, seed, out, save, force);
    request.default_chart = false;
    request.sprt = arguments.get::<Option<[f64; 2]>>("sprt")?.map(|[elo0, elo1]| Sprt::new(elo0, elo1));
    request.colour = match arguments.get::<Option<String>>("colour")?.as_deref() {
        None => None,
        Some("black") => Some(Side::Black),
        Some("white") => Some(Side::White),
        Some(other) => return Err(PyValueError::new_err(format!("colour is black or white, not {other:?}"))),
    };
    arguments.run_to_json(|control| operations::play_match(&request, control))
}

#[pyfunction]
pub fn rate(arguments: Arguments) -> PyResult<String> {
    let mut request = RateRequest::new(arguments.get::<PlayerArg>("player")?.0);
    fill!(request from arguments: games, seed);
    arguments.run_to_json(|control| operations::rate(&request, control))
}
