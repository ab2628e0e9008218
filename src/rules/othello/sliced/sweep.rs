//! Sweeps over the squares, which follow every line of the board at once.
//!
//! Each square lies on four lines: a row, a column and two diagonals. A sweep from `a1` to `h8` walks
//! along all of them, and a sweep back walks along them the other way. Each row is unrolled, so what
//! a line remembers stays in a register, and the edges cost nothing.

use super::eight_times;

/// Rows, columns, rising diagonals and falling diagonals.
pub const AXES: usize = 4;

pub const FORWARDS: bool = false;
pub const BACKWARDS: bool = true;

/// A square, as a sweep comes to it.
#[derive(Clone, Copy)]
pub struct Stop {
    pub row: usize,
    pub column: usize,
    /// Kept apart from `row`, so that it is a constant in the loop over the inner rows.
    pub is_inner_row: bool,
}

impl Stop {
    #[inline(always)]
    pub fn square(self) -> usize {
        8 * self.row + self.column
    }

    /// Whether the square has two neighbours on an axis, without which it cannot be flipped along it.
    #[inline(always)]
    pub fn is_inner(self, axis: usize) -> bool {
        let is_inner_column = matches!(self.column, 1..=6);
        match axis {
            0 => is_inner_column,
            1 => self.is_inner_row,
            _ => self.is_inner_row && is_inner_column,
        }
    }
}

/// Visits the 64 squares in order, each with the state of its four lines. A line starts as `start`.
#[inline(always)]
pub fn sweep<const REVERSED: bool, T: Copy>(start: T, mut visit: impl FnMut(Stop, &mut [T; AXES])) {
    let mut lines = [[start; AXES]; 8];
    sweep_row::<REVERSED, T>(0, false, start, &mut lines, &mut visit);
    for row in 1..7 {
        sweep_row::<REVERSED, T>(row, true, start, &mut lines, &mut visit);
    }
    sweep_row::<REVERSED, T>(7, false, start, &mut lines, &mut visit);
}

/// `lines` has the states that the squares of the previous row left, and gets this row's.
#[inline(always)]
fn sweep_row<const REVERSED: bool, T: Copy>(
    row: usize,
    is_inner_row: bool,
    start: T,
    lines: &mut [[T; AXES]; 8],
    visit: &mut impl FnMut(Stop, &mut [T; AXES]),
) {
    let above = *lines;
    eight_times(
        #[inline(always)]
        |column| {
            lines[column] = [
                if column == 0 { start } else { lines[column - 1][0] },
                above[column][1],
                if column == 7 { start } else { above[column + 1][2] },
                if column == 0 { start } else { above[column - 1][3] },
            ];
            let stop = if REVERSED {
                Stop { row: 7 - row, column: 7 - column, is_inner_row }
            } else {
                Stop { row, column, is_inner_row }
            };
            visit(stop, &mut lines[column]);
        },
    );
}
