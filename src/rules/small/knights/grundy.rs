//! Solves knight placement by Sprague-Grundy values.
//!
//! The free squares split into components that no knight's move joins. Each is worth a heap in Nim,
//! and the mover loses exactly when the heaps' sizes XOR to zero. Only the smaller components'
//! values are needed: of the largest it is enough to ask whether it equals their XOR.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::attacks;
use crate::rules::game::symmetry::images_within;
use crate::rules::game::{NEVER, Solution, Square, Squares, Stop};

/// A thread forgets what it knows at this many components, which take about 400 MB.
const MAX_KNOWN: usize = 14_000_000;
/// A smaller component is solved too soon for it to be worth asking whether to stop.
const ASK_TO_STOP_FROM: u32 = 12;

thread_local! {
    /// For each component, up to translation and symmetry, a bit for each value that it may have.
    static POSSIBLE_VALUES: RefCell<FxHashMap<u64, u64>> = RefCell::default();
}

pub fn mover_wins(free: u64) -> bool {
    POSSIBLE_VALUES.with_borrow_mut(|possible| {
        let mut search = GrundySearch { possible, stop: NEVER, nodes: 0 };
        search.sum_equals(free, 0) == Some(false)
    })
}

/// `None` if it was stopped.
pub fn solve(free: u64, stop: Stop) -> Option<Solution> {
    let mut moves: Vec<Square> = Squares(free).collect();
    // A move to a mirrored position wins with no search at all.
    moves.sort_by_key(|&square| (!is_mirrored(after(free, square)), after(free, square).count_ones()));
    POSSIBLE_VALUES.with_borrow_mut(|possible| {
        let mut search = GrundySearch { possible, stop, nodes: 1 };
        if !is_mirrored(free) {
            for &square in &moves {
                if search.sum_equals(after(free, square), 0)? {
                    return Some(Solution { score: 1, best: Some(square), nodes: search.nodes });
                }
            }
        }
        Some(Solution { score: -1, best: moves.first().copied(), nodes: search.nodes })
    })
}

#[inline]
fn after(free: u64, square: Square) -> u64 {
    free & !square.bit() & !attacks(square.bit())
}

/// Squares that have been moved to the top left, and the size of the box round them.
struct Packed {
    squares: u64,
    rows: u32,
    columns: u32,
}

impl Packed {
    #[inline]
    fn new(squares: u64) -> Self {
        debug_assert_ne!(squares, 0);
        let used_columns = [32, 16, 8].into_iter().fold(squares, |bits, half| bits | bits >> half) as u8;
        let first_row = squares.trailing_zeros() / 8;
        let first_column = used_columns.trailing_zeros();
        let squares = squares >> (8 * first_row + first_column);
        Self {
            squares,
            rows: 8 - squares.leading_zeros() / 8,
            columns: 8 - used_columns.leading_zeros() - first_column,
        }
    }
}

/// Whether the second player can answer every move with its image under a half turn. That needs
/// each image to be another free square, which the move does not attack.
#[inline]
fn is_mirrored(free: u64) -> bool {
    if free == 0 {
        return true;
    }
    let Packed { squares: free, rows, columns } = Packed::new(free);
    let shift = 8 * (8 - rows) + 8 - columns;
    let image = |squares: u64| squares.reverse_bits() >> shift;
    image(free) == free && Squares(free).all(|square| after(free, square) & image(square.bit()) != 0)
}

/// The squares that knights' moves join to the lowest of `squares`.
#[inline]
fn first_component(squares: u64) -> u64 {
    let mut component = squares & squares.wrapping_neg();
    while attacks(component) & squares & !component != 0 {
        component |= attacks(component) & squares;
    }
    component
}

/// Each method gives `None` if the search was stopped.
struct GrundySearch<'a> {
    possible: &'a mut FxHashMap<u64, u64>,
    stop: Stop<'a>,
    nodes: u64,
}

impl GrundySearch<'_> {
    /// Whether the free squares, in any number of components, have the Grundy value `value`.
    fn sum_equals(&mut self, free: u64, mut value: u32) -> Option<bool> {
        let mut joined = free & attacks(free);
        // A lone square is a heap of one.
        value ^= (free ^ joined).count_ones() % 2;
        let mut largest = 0u64;
        while joined != 0 {
            let mut component = first_component(joined);
            joined ^= component;
            if component.count_ones() > largest.count_ones() {
                std::mem::swap(&mut component, &mut largest);
            }
            if component != 0 {
                value ^= self.value_of(component)?;
            }
        }
        if largest == 0 { Some(value == 0) } else { self.equals(largest, value) }
    }

    fn value_of(&mut self, component: u64) -> Option<u32> {
        let mut value = 0;
        while !self.equals(component, value)? {
            value += 1;
        }
        Some(value)
    }

    /// Whether one component has the Grundy value `value`: it does unless it has a lower one, or
    /// a move leads to that value.
    fn equals(&mut self, component: u64, value: u32) -> Option<bool> {
        debug_assert_eq!(first_component(component), component);
        self.nodes += 1;
        let Packed { squares: component, rows, columns } = Packed::new(component);
        let key = images_within(component, rows, columns).into_iter().fold(u64::MAX, u64::min);
        let mut possible = self.possible.get(&key).copied().unwrap_or(u64::MAX);
        if possible == u64::MAX && is_mirrored(component) {
            possible = 1;
        }
        let asked = 1 << value;
        if possible & asked == 0 || possible == asked {
            return Some(possible == asked);
        }
        if component.count_ones() >= ASK_TO_STOP_FROM && (self.stop)() {
            return None;
        }

        for lower in 0..value {
            if possible >> lower & 1 != 0 && self.equals(component, lower)? {
                return Some(false);
            }
        }
        let is_equal = !self.some_move_gives(component, value)?;
        if self.possible.len() >= MAX_KNOWN {
            self.possible.clear();
        }
        let higher = u64::MAX << value << 1;
        self.possible.insert(key, if is_equal { asked } else { possible & higher });
        Some(is_equal)
    }

    /// The cheapest moves are tried first: those that leave the fewest squares joined, and of
    /// those the ones that ask for a value of zero, which has no lower values to rule out.
    fn some_move_gives(&mut self, component: u64, value: u32) -> Option<bool> {
        let mut keys = [0u16; 64];
        let keys = &mut keys[..component.count_ones() as usize];
        for (key, square) in keys.iter_mut().zip(Squares(component)) {
            let left = after(component, square);
            let joined = left & attacks(left);
            let needs_nonzero = value ^ ((left ^ joined).count_ones() % 2) != 0;
            let cost = 2 * joined.count_ones() as u16 + 3 * u16::from(needs_nonzero);
            *key = cost << 8 | u16::from(square.index());
        }
        keys.sort_unstable();
        for square in keys.iter().filter_map(|&key| Square::new(key as u8)) {
            if self.sum_equals(after(component, square), value)? {
                return Some(true);
            }
        }
        Some(false)
    }
}
