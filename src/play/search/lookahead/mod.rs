//! Finds the best moves of many boards at once, by averaging over the lines that follow each.
//!
//! The positions of one ply, from all the boards, are sorted by their number of moves, so that those
//! which share a vector run out of moves together. Inner plies are expanded and stored as bitboards.
//! The last ply, which has nine tenths of the positions, is scored bit-sliced and never stored.

mod known;
mod last_ply;
mod positions;

use std::ops::Range;

use known::KnownMoves;
use positions::{Positions, Sorted};

use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::simd::{Lanes, WIDEST, Words, with_lanes};
use crate::play::eval::table::Table;
use crate::rules::othello::{Board, bits};

/// Positions are expanded this many at a time, which keeps each ply's arrays in the cache.
const CHUNK: usize = 768;

/// That of `nmost`. A shallower search costs little more than a look-up. A deeper one adds floats in the order of the
/// squares, so a position's images may differ.
const REMEMBERED: Search = Search { goal: Goal::Mobility, plies: 2 };

/// What is scored at the end of a line, for the side to move there.
#[derive(Clone, Debug, PartialEq)]
pub enum Goal {
    /// The weight of its discs minus the opponent's.
    Weights(Table),
    /// Its number of legal moves.
    Mobility,
}

impl Goal {
    /// The score in two's complement.
    #[inline(always)]
    fn score<V: Lanes>(&self, mover: V, waiter: V) -> V {
        match self {
            Self::Weights(table) => table.lead(mover, waiter),
            Self::Mobility => bits::moves(mover, waiter).popcount(),
        }
    }

    /// The value of a line whose mover has no move, `plies` short of its end. `None` passes.
    fn value_when_stuck(&self, mover: u64, waiter: u64, plies: u8) -> Option<f64> {
        let mover_is_scored = plies.is_multiple_of(2);
        match self {
            Self::Weights(table) if mover_is_scored => Some(table.lead(mover, waiter).cast_signed() as f64),
            Self::Weights(table) => Some(table.lead(waiter, mover).cast_signed() as f64),
            Self::Mobility => mover_is_scored.then_some(0.0),
        }
    }
}

/// A goal, and the length of the lines. After an even number of plies the player is the side
/// scored, and maximises; after an odd number the opponent is, and the player minimises.
#[derive(Clone, Debug, PartialEq)]
pub struct Search {
    pub goal: Goal,
    pub plies: u8,
}

impl Search {
    /// Whether it is that of a basic player at depth 1.
    pub fn is_basic(&self) -> bool {
        match self.goal {
            Goal::Weights(_) => self.plies == 1,
            Goal::Mobility => self.plies <= 2,
        }
    }
}

/// A position to choose a move in.
#[derive(Clone, Copy)]
pub struct Root {
    pub mover: u64,
    pub waiter: u64,
    /// All its legal moves.
    pub moves: u64,
}

impl From<&Board> for Root {
    fn from(board: &Board) -> Self {
        Self { mover: board.mover, waiter: board.waiter, moves: board.moves().0 }
    }
}

/// The working memory of one ply.
#[derive(Default)]
struct Ply {
    /// In the order in which they were made.
    positions: Positions,
    sorted: Sorted,
    /// For each sorted position, its best moves at the root, and its sum of scores at the last ply.
    results: Words,
    /// The value of each sorted position.
    sorted_values: Vec<f64>,
    /// The value of each of `positions`, and zero where there is no position.
    values: Vec<f64>,
}

/// The working memory of a search, which serves one search after another.
#[derive(Default)]
pub struct Lookahead {
    plies: Plies,
    known: KnownMoves,
}

impl Lookahead {
    /// The best moves of each root, in order. A few hundred roots or more make the best use of it.
    pub fn best_moves(
        &mut self,
        search: &Search,
        roots: impl ExactSizeIterator<Item = Root>,
        control: &Control,
    ) -> Result<&[u64]> {
        let plies = &mut self.plies;
        if *search != REMEMBERED {
            return plies.best_moves(search, roots, control);
        }
        self.known.best_moves(roots, control.simd(), |unknown| {
            plies.best_moves(search, unknown.iter().copied(), control)
        })
    }

    /// The mean score of the lines from each root, in order.
    pub fn mean_scores(
        &mut self,
        search: &Search,
        roots: impl ExactSizeIterator<Item = Root>,
        control: &Control,
    ) -> Result<&[f64]> {
        let plies = first_plies(&mut self.plies.all, search);
        with_lanes!(control.simd(), |_| plies[0].positions.set_to_roots(roots));
        evaluate(&search.goal, plies, control)?;
        Ok(&plies[0].values)
    }
}

#[derive(Default)]
struct Plies {
    all: Vec<Ply>,
    best_moves: Vec<u64>,
}

impl Plies {
    fn best_moves(
        &mut self,
        search: &Search,
        roots: impl ExactSizeIterator<Item = Root>,
        control: &Control,
    ) -> Result<&[u64]> {
        let (top, below) = first_plies(&mut self.all, search).split_first_mut().expect("a search has a ply");
        with_lanes!(control.simd(), |_| top.positions.set_to_roots(roots));
        top.sorted.sort(&top.positions);
        top.results.reset(top.sorted.padded_len());

        if below.is_empty() {
            last_ply::lowest_children(&search.goal, &top.sorted, &mut top.results, control.simd());
        } else {
            let maximises = search.plies.is_multiple_of(2);
            for parents in chunks(top.sorted.len()) {
                evaluate_children(&search.goal, &top.sorted, parents.clone(), below, control)?;
                let values = &below[0].values;
                with_lanes!(control.simd(), |lanes| {
                    top.sorted.keep_best(lanes, parents, values, maximises, &mut top.results);
                });
            }
        }
        let results = &*top.results;
        self.best_moves.clear();
        self.best_moves.extend(top.sorted.places.iter().map(|&place| results[place as usize]));
        Ok(&self.best_moves)
    }
}

fn first_plies<'a>(plies: &'a mut Vec<Ply>, search: &Search) -> &'a mut [Ply] {
    let depth = usize::from(search.plies);
    if plies.len() < depth {
        plies.resize_with(depth, Ply::default);
    }
    &mut plies[..depth]
}

fn chunks(len: usize) -> impl Iterator<Item = Range<usize>> {
    let step = len.div_ceil(len.div_ceil(CHUNK).max(1)).next_multiple_of(WIDEST).max(WIDEST);
    (0..len).step_by(step).map(move |start| start..len.min(start + step))
}

/// Fills the first of `plies` with the children of some parents, and evaluates them.
fn evaluate_children(
    goal: &Goal,
    above: &Sorted,
    parents: Range<usize>,
    plies: &mut [Ply],
    control: &Control,
) -> Result<()> {
    with_lanes!(control.simd(), |lanes| above.expand(lanes, parents, &mut plies[0].positions));
    evaluate(goal, plies, control)
}

/// Gives each position of the first ply the mean score of its lines, taken node by node. A line has as many
/// plies as `plies` has entries.
fn evaluate(goal: &Goal, plies: &mut [Ply], control: &Control) -> Result<()> {
    control.stop_if_cancelled()?;
    let simd = control.simd();
    let plies_left = plies.len() as u8;
    let (ply, below) = plies.split_first_mut().expect("a line has a ply");
    ply.sorted.sort(&ply.positions);
    ply.sorted_values.resize(ply.sorted.padded_len(), 0.0);

    if below.is_empty() {
        ply.results.reset(ply.sorted.padded_len());
        last_ply::sums(goal, &ply.sorted, &mut ply.results, simd);
        // The sums are integers, so equal means are equal `f64`s and a tie here is exact.
        with_lanes!(simd, |_| ply.sorted.divide(&ply.results, &mut ply.sorted_values));
    } else {
        for parents in chunks(ply.sorted.len()) {
            evaluate_children(goal, &ply.sorted, parents.clone(), below, control)?;
            let values = &below[0].values;
            with_lanes!(simd, |lanes| ply.sorted.average(lanes, parents, values, &mut ply.sorted_values));
        }
        for place in ply.sorted.stuck() {
            let value = goal.value_when_stuck(ply.sorted.mover[place], ply.sorted.waiter[place], plies_left);
            if let Some(value) = value {
                ply.sorted_values[place] = value;
            }
        }
    }

    ply.sorted_values[ply.sorted.len()..].fill(0.0);
    ply.values.clear();
    ply.values.extend(ply.sorted.places.iter().map(|&place| ply.sorted_values[place as usize]));
    Ok(())
}
