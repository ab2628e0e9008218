//! What the page shows of a position, and the computer's reply in it.

use std::time::Instant;

use serde_json::{Value, json};

use super::catalogue::{Catalogue, Source};
use super::request::Query;
use crate::base::error::{Error, Result};
use crate::base::simd::Simd;
use crate::play::any_game::Scoring;
use crate::play::any_game::subtree::{self, Node};
use crate::report::tree::Drawing;
use crate::rules::game::{Next, Rules, Square, Squares, moves_along, notation, transcripts};
use crate::rules::othello::as_othello;
use crate::rules::rulebook::Visit;

/// The tree shows the position's children, and reaches this many moves back.
const ANCESTORS: usize = 1;

struct Asked<'a> {
    catalogue: &'a Catalogue,
    query: &'a Query,
    /// Only a reply has one.
    deadline: Option<Instant>,
}

pub fn view(catalogue: &Catalogue, query: &Query) -> Result<Value> {
    Asked { catalogue, query, deadline: None }.answer()
}

pub fn reply(catalogue: &Catalogue, query: &Query, deadline: Instant) -> Result<Value> {
    Asked { catalogue, query, deadline: Some(deadline) }.answer()
}

impl Visit for Asked<'_> {
    type Output = Result<Value>;

    fn visit<G: Rules>(self, start: G) -> Result<Value> {
        let line =
            notation::line_from(start, transcripts::without_name(self.query.get("moves").unwrap_or("")))?;
        match self.deadline {
            Some(deadline) => self.reply(&line, deadline),
            None => self.view(&line),
        }
    }
}

fn names(squares: impl IntoIterator<Item = Square>) -> Vec<String> {
    squares.into_iter().map(|square| square.to_string()).collect()
}

impl Asked<'_> {
    fn answer(self) -> Result<Value> {
        self.query.get("rules").map_or(Ok(self.catalogue.first_game), str::parse)?.with(self)
    }

    fn reply<G: Rules>(&self, line: &[G], deadline: Instant) -> Result<Value> {
        let (player, position) =
            (self.catalogue.player(&line[0], self.query.get("player"))?, &line[line.len() - 1]);
        if position.legal_moves().0 == 0 {
            return Err(Error::Invalid("the game is over".into()));
        }
        let mut stream = self.catalogue.next_stream();
        let square = match player.searcher().zip(as_othello(position)) {
            // It stops just after the request has been given up.
            Some((searcher, board)) => searcher
                .best_moves_until(board, Simd::default(), &|| deadline.elapsed().as_millis() > 100)
                .and_then(|best| stream.pick(best.moves)),
            None => {
                player.choose_after(position, &moves_along(line), &mut stream, &crate::Control::default())?
            }
        };
        Ok(json!({ "move": square.map(|square| square.to_string()) }))
    }

    fn view<G: Rules>(&self, line: &[G]) -> Result<Value> {
        let (position, first_shown) = (line[line.len() - 1], line.len().saturating_sub(ANCESTORS + 1));
        let (history, shown) = (moves_along(line), &line[first_shown..]);
        let mut nodes = subtree::build(shown, position.turn() + 1)?;
        nodes[0].square = first_shown.checked_sub(1).map(|last| history[last]);
        let selected = subtree::find(&nodes, shown).expect("the tree is built around it");

        let source = self.catalogue.source(&line[0], self.query.get("values"))?;
        let (scoring, estimates) = match source {
            Source::Model(_) => (Scoring::Exact, "a model's prediction"),
            Source::RandomGames(scoring) => (scoring, "the mean of random games"),
        };
        let all =
            subtree::values(&[&subtree::positions(&nodes), line].concat(), scoring, |position| {
                match (source, as_othello(position)) {
                    (Source::Model(model), Some(board)) => model.predict(board).black_score,
                    _ => subtree::random_playouts(position, scoring, self.catalogue.seed),
                }
            });
        let (values, along_line) = all.split_at(nodes.len());
        let worth = |value: &subtree::Value| json!({ "value": value.number(), "exact": matches!(value, subtree::Value::Exact(_)) });

        let legal = nodes[selected]
            .children
            .iter()
            .filter_map(|&child| Some((nodes[child].square?.to_string(), worth(&values[child]))));
        let cells = Squares(position.area())
            .map(|square| json!({ "square": square.to_string(), "owner": position.owner(square) }));
        let black_score =
            if let Next::Over { black_score } = position.next() { Some(black_score) } else { None };
        Ok(json!({
            "history": names(history.iter().copied()),
            "sides": line.iter().map(|position| (position.legal_moves().0 != 0).then(|| position.to_move())).collect::<Vec<_>>(),
            "cells": cells.collect::<Value>(),
            "moves": legal.collect::<serde_json::Map<_, _>>(),
            "black_score": black_score,
            "line": along_line.iter().map(worth).collect::<Value>(),
            "nodes": paths(&nodes, &history[..first_shown]),
            "tree": Drawing { nodes: &nodes, values, selected, estimates }.figure().svg,
        }))
    }
}

/// The moves from the start to each node.
fn paths<G: Rules>(nodes: &[Node<G>], to_root: &[Square]) -> Vec<Vec<String>> {
    let mut paths = vec![names(to_root.iter().copied()); nodes.len()];
    for (parent, node) in nodes.iter().enumerate() {
        for &child in &node.children {
            paths[child] = [paths[parent].clone(), names(nodes[child].square)].concat();
        }
    }
    paths
}
