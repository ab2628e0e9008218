//! The moves that a request names.

use super::request::Query;
use crate::base::error::Result;
use crate::rules::game::Rules;
use crate::rules::notation::{self, without_name};

/// The request's start, and the position after each of the moves under `key`.
pub fn line_of<G: Rules>(usual_start: G, query: &Query, key: &str) -> Result<Vec<G>> {
    let start = match query.get("board") {
        None | Some("") => usual_start,
        Some(board) => notation::parse_board(&usual_start, board)?,
    };
    notation::line_from(start, without_name(query.get(key).unwrap_or("")))
}
