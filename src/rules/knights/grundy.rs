//! Solves knight placement by Sprague-Grundy values.
//!
//! The free squares split into components that no knight's move joins. Each is worth a heap in Nim,
//! and the mover loses exactly when the heaps' sizes XOR to zero. Only the smaller components'
//! values are needed: of the largest it is enough to ask whether it equals their XOR.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::attacks;
use crate::rules::game::symmetry::images_within;
use crate::rules::game::{Solution, Square, Squares};

/// A thread forgets what it knows at this many components, which take about 400 MB.
const MAX_KNOWN: usize = 14_000_000;

thread_local!(static SOLVER: RefCell<Solver> = RefCell::default());

pub fn mover_wins(free: u64) -> bool {
    SOLVER.with_borrow_mut(|solver| !solver.sum_equals(free, 0))
}

pub fn solve(free: u64) -> Solution {
    SOLVER.with_borrow_mut(|solver| {
        solver.nodes = 1;
        let mut moves: Vec<Square> = Squares(free).collect();
        // A move to a mirrored position wins with no search at all.
        moves.sort_by_key(|&square| (!is_mirrored(after(free, square)), after(free, square).count_ones()));
        let winning = if is_mirrored(free) {
            None
        } else {
            moves.iter().find(|&&square| solver.sum_equals(after(free, square), 0))
        };
        Solution {
            score: if winning.is_some() { 1 } else { -1 },
            best: winning.or(moves.first()).copied(),
            nodes: solver.nodes,
        }
    })
}

#[inline]
fn after(free: u64, square: Square) -> u64 {
    free & !square.bit() & !attacks(square.bit())
}

/// Squares moved to the top left, with their numbers of rows and columns. There must be one.
#[inline]
fn packed(squares: u64) -> (u64, u32, u32) {
    let columns = [32, 16, 8].into_iter().fold(squares, |bits, half| bits | bits >> half) as u8;
    let squares = squares >> (squares.trailing_zeros() / 8 * 8 + columns.trailing_zeros());
    (squares, 8 - squares.leading_zeros() / 8, 8 - columns.leading_zeros() - columns.trailing_zeros())
}

/// Whether the second player can answer every move with its image under a half turn. That needs
/// each image to be another free square, which the move does not attack.
#[inline]
fn is_mirrored(free: u64) -> bool {
    if free == 0 {
        return true;
    }
    let (free, rows, columns) = packed(free);
    let shift = 8 * (8 - rows) + 8 - columns;
    let image = |squares: u64| squares.reverse_bits() >> shift;
    image(free) == free && Squares(free).all(|square| after(free, square) & image(square.bit()) != 0)
}

#[derive(Default)]
struct Solver {
    /// For each component, up to translation and symmetry, a bit for each value that it may have.
    possible: FxHashMap<u64, u64>,
    nodes: u64,
}

impl Solver {
    /// Whether the free squares, in any number of components, have the Grundy value `value`.
    fn sum_equals(&mut self, free: u64, mut value: u32) -> bool {
        let mut rest = free & attacks(free);
        // A lone square is a heap of one.
        value ^= (free ^ rest).count_ones() % 2;
        let mut largest = 0u64;
        while rest != 0 {
            let mut component = rest & rest.wrapping_neg();
            while attacks(component) & rest & !component != 0 {
                component |= attacks(component) & rest;
            }
            rest ^= component;
            if component.count_ones() > largest.count_ones() {
                std::mem::swap(&mut component, &mut largest);
            }
            if component != 0 {
                value ^= (0..).find(|&value| self.equals(component, value)).expect("every game has a value");
            }
        }
        if largest == 0 { value == 0 } else { self.equals(largest, value) }
    }

    /// Whether one component has the Grundy value `value`: it does unless it has a lower one, or
    /// a move leads to that value.
    fn equals(&mut self, component: u64, value: u32) -> bool {
        self.nodes += 1;
        let (component, rows, columns) = packed(component);
        let key = images_within(component, rows, columns).into_iter().fold(u64::MAX, u64::min);
        let mut possible = self.possible.get(&key).copied().unwrap_or(u64::MAX);
        if possible == u64::MAX && is_mirrored(component) {
            possible = 1;
        }
        if possible >> value & 1 == 0 || possible == 1 << value {
            return possible == 1 << value;
        }

        let mut lower = Squares(possible & ((1 << value) - 1));
        if lower.any(|lower| self.equals(component, lower.index().into())) {
            return false;
        }
        let equal = !self.some_move_gives(component, value);
        if self.possible.len() >= MAX_KNOWN {
            self.possible.clear();
        }
        self.possible.insert(key, if equal { 1 << value } else { possible & (u64::MAX << value << 1) });
        equal
    }

    /// The cheapest moves are tried first: those that leave the fewest squares joined, and of
    /// those the ones that ask for a value of zero, which has no lower values to rule out.
    fn some_move_gives(&mut self, component: u64, value: u32) -> bool {
        let mut moves = [0u16; 64];
        let moves = &mut moves[..component.count_ones() as usize];
        for (entry, square) in moves.iter_mut().zip(Squares(component)) {
            let left = after(component, square);
            let joined = left & attacks(left);
            let needs_nonzero = value ^ ((left ^ joined).count_ones() % 2) != 0;
            let cost = 2 * joined.count_ones() as u16 + 3 * u16::from(needs_nonzero);
            *entry = cost << 8 | u16::from(square.index());
        }
        moves.sort_unstable();
        moves
            .iter()
            .filter_map(|&entry| Square::new(entry as u8))
            .any(|square| self.sum_equals(after(component, square), value))
    }
}
