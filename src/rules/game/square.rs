//! A square, and a set of squares.

use std::fmt::{self, Write};
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Not, Sub, SubAssign};
use std::str::FromStr;

use crate::base::error::{Error, Result, quoted};

/// A square of an 8x8 grid. `a1` is the top left and has index 0; the index is 8 x row + column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Square(u8);

impl Square {
    /// The square with this index, if it is under 64.
    pub const fn new(index: u8) -> Option<Self> {
        if index < 64 { Some(Self(index)) } else { None }
    }

    /// The index, from 0 to 63.
    pub const fn index(self) -> u8 {
        self.0
    }

    /// A bitboard of this square alone.
    pub const fn bit(self) -> u64 {
        1 << self.0
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        let &[column, row] = name.as_bytes() else { return None };
        let column = column.to_ascii_lowercase().wrapping_sub(b'a');
        let row = row.wrapping_sub(b'1');
        (column < 8 && row < 8).then(|| Self(8 * row + column))
    }

    pub(crate) const fn name(self) -> [u8; 2] {
        [b'a' + self.0 % 8, b'1' + self.0 / 8]
    }
}

impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.name().into_iter().try_for_each(|letter| f.write_char(letter.into()))
    }
}

/// Reads `a1` to `h8`, in either case.
impl FromStr for Square {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::named(name)
            .ok_or_else(|| Error::invalid(format!("{} is not a square from a1 to h8", quoted(name))))
    }
}

/// A set of squares, as a bitboard with `a1` in bit 0. It iterates in index order.
///
/// `&`, `|`, `^`, `-` and `!` give the intersection, the union, the symmetric difference, the
/// difference and the complement within the 8x8 grid.
///
/// ```
/// use selfplay::game::{Side, Squares};
/// use selfplay::othello::Board;
///
/// let board = Board::START;
/// let empty = !(board.discs(Side::Black) | board.discs(Side::White));
/// assert_eq!(empty.len(), 60);
/// assert!((board.moves() - empty).is_empty());
///
/// let mut column_d = Squares(0x0808_0808_0808_0808);
/// column_d &= board.moves();
/// assert_eq!(column_d, Squares::from("d3".parse::<selfplay::game::Square>()?));
/// # Ok::<(), selfplay::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Squares(pub u64);

impl Squares {
    /// The set with no square.
    pub const EMPTY: Self = Self(0);

    /// Whether the set has no square.
    pub const fn is_empty(&self) -> bool {
        self.0 == 0
    }

    /// Whether `square` is in the set.
    pub const fn contains(self, square: Square) -> bool {
        self.0 & square.bit() != 0
    }
}

/// The set of this square alone.
impl From<Square> for Squares {
    #[inline]
    fn from(square: Square) -> Self {
        Self(square.bit())
    }
}

/// The squares of the 8x8 grid that are not in the set.
impl Not for Squares {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(!self.0)
    }
}

/// Implements an operator on two sets, and its assigning form.
macro_rules! set_operator {
    ($(#[$doc:meta])* $operator:ident::$method:ident, $assigning:ident::$assign:ident, $bits:expr) => {
        $(#[$doc])*
        impl $operator for Squares {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                let bits: fn(u64, u64) -> u64 = $bits;
                Self(bits(self.0, other.0))
            }
        }

        $(#[$doc])*
        impl $assigning for Squares {
            #[inline]
            fn $assign(&mut self, other: Self) {
                *self = self.$method(other);
            }
        }
    };
}

set_operator! {
    /// The squares that are in both sets.
    BitAnd::bitand, BitAndAssign::bitand_assign, |left, right| left & right
}
set_operator! {
    /// The squares that are in either set.
    BitOr::bitor, BitOrAssign::bitor_assign, |left, right| left | right
}
set_operator! {
    /// The squares that are in just one of the sets.
    BitXor::bitxor, BitXorAssign::bitxor_assign, |left, right| left ^ right
}
set_operator! {
    /// The squares of the left set that are not in the right.
    Sub::sub, SubAssign::sub_assign, |left, right| left & !right
}

impl Iterator for Squares {
    type Item = Square;

    #[inline]
    fn next(&mut self) -> Option<Square> {
        let square = Square::new(self.0.trailing_zeros() as u8)?;
        self.0 &= self.0 - 1;
        Some(square)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = self.0.count_ones() as usize;
        (len, Some(len))
    }
}

impl FromIterator<Square> for Squares {
    fn from_iter<I: IntoIterator<Item = Square>>(squares: I) -> Self {
        Self(squares.into_iter().fold(0, |bits, square| bits | square.bit()))
    }
}

impl ExactSizeIterator for Squares {}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::base::random::Stream;

    #[test]
    fn the_operators_agree_with_those_of_a_standard_set() {
        let standard = |squares: Squares| squares.collect::<BTreeSet<Square>>();
        let mut stream = Stream::for_test(0);
        for _ in 0..50 {
            let left = Squares(stream.bits());
            let right = Squares(stream.bits());
            assert_eq!(standard(left & right), &standard(left) & &standard(right));
            assert_eq!(standard(left | right), &standard(left) | &standard(right));
            assert_eq!(standard(left ^ right), &standard(left) ^ &standard(right));
            assert_eq!(standard(left - right), &standard(left) - &standard(right));
            assert_eq!(standard(!left), &standard(Squares(u64::MAX)) - &standard(left));

            let mut assigned = [left; 4];
            assigned[0] &= right;
            assigned[1] |= right;
            assigned[2] ^= right;
            assigned[3] -= right;
            assert_eq!(assigned, [left & right, left | right, left ^ right, left - right]);
            assert!((left & !left).is_empty() && !left.is_empty());
        }
    }
}
