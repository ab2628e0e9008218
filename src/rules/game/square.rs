//! A square, and a set of squares.

use std::fmt::{self, Write};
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
        let (column, row) = (column.to_ascii_lowercase().wrapping_sub(b'a'), row.wrapping_sub(b'1'));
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
            .ok_or_else(|| Error::Invalid(format!("{} is not a square from a1 to h8", quoted(name))))
    }
}

/// A set of squares, as a bitboard with `a1` in bit 0. It iterates in index order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Squares(pub u64);

impl Squares {
    /// Whether `square` is in the set.
    pub const fn contains(self, square: Square) -> bool {
        self.0 & square.bit() != 0
    }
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
