//! Arrays as NumPy lays them out, and how a layout describes its own.

use std::collections::TryReserveError;
use std::sync::Arc;

use super::extra::ExportColumn;
use crate::data::export::rows::chunks::Joined;
use crate::data::export::rows::image::{Image, Row, each};
use crate::data::export::rows::options::RowOptions;
use crate::data::export::rows::sides::Sides;
use crate::data::store::Dataset;

/// A named array, whose first axis is its rows.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Array {
    /// Its name in a `.npz` file.
    pub name: &'static str,
    /// The length of each axis.
    pub shape: Vec<usize>,
    /// Its elements, with the last axis changing fastest.
    pub elements: Elements,
}

/// The elements of an [`Array`].
#[derive(Clone, Debug, PartialEq)]
pub enum Elements {
    /// NumPy's `bool`.
    Bool(Vec<bool>),
    /// NumPy's `int8`.
    I8(Vec<i8>),
    /// NumPy's `int32`.
    I32(Vec<i32>),
    /// NumPy's `int64`.
    I64(Vec<i64>),
    /// NumPy's `float32`.
    F32(Vec<f32>),
}

impl Array {
    pub(crate) fn reserve_rows(&mut self, rows: usize) -> Result<(), TryReserveError> {
        let count = rows.saturating_mul(self.shape[1..].iter().product());
        match &mut self.elements {
            Elements::Bool(elements) => elements.try_reserve_exact(count),
            Elements::I8(elements) => elements.try_reserve_exact(count),
            Elements::I32(elements) => elements.try_reserve_exact(count),
            Elements::I64(elements) => elements.try_reserve_exact(count),
            Elements::F32(elements) => elements.try_reserve_exact(count),
        }
    }

    /// Adds more rows of the same array.
    pub(crate) fn append(&mut self, more: Self) {
        self.shape[0] += more.shape[0];
        match (&mut self.elements, more.elements) {
            (Elements::Bool(elements), Elements::Bool(more)) => elements.extend(more),
            (Elements::I8(elements), Elements::I8(more)) => elements.extend(more),
            (Elements::I32(elements), Elements::I32(more)) => elements.extend(more),
            (Elements::I64(elements), Elements::I64(more)) => elements.extend(more),
            (Elements::F32(elements), Elements::F32(more)) => elements.extend(more),
            _ => unreachable!("an array has one type"),
        }
    }
}

impl Elements {
    /// NumPy's code for the type of [`to_le_bytes`](Self::to_le_bytes).
    pub(crate) fn dtype(&self) -> &'static str {
        match self {
            Self::Bool(_) => "|b1",
            Self::I8(_) => "|i1",
            Self::I32(_) => "<i4",
            Self::I64(_) => "<i8",
            Self::F32(_) => "<f4",
        }
    }

    /// The bytes in one element.
    pub(crate) fn width(&self) -> usize {
        match self {
            Self::Bool(_) | Self::I8(_) => 1,
            Self::I32(_) | Self::F32(_) => 4,
            Self::I64(_) => 8,
        }
    }

    pub(crate) fn to_le_bytes(&self) -> Vec<u8> {
        match self {
            Self::Bool(elements) => bytemuck::cast_slice(elements).to_vec(),
            Self::I8(elements) => bytemuck::cast_slice(elements).to_vec(),
            Self::I32(elements) => elements.iter().flat_map(|element| element.to_le_bytes()).collect(),
            Self::I64(elements) => elements.iter().flat_map(|element| element.to_le_bytes()).collect(),
            Self::F32(elements) => elements.iter().flat_map(|element| element.to_le_bytes()).collect(),
        }
    }
}

/// A row of a layout that is a set of arrays.
pub trait ArrayRow: Row {
    /// The arrays of a dataset, in order.
    fn arrays(
        dataset: &Dataset,
        options: RowOptions,
        sides: &Arc<Sides>,
        with: &[ExportColumn],
    ) -> Vec<ArrayOf<Self>>;

    /// The most rows that any game gives.
    fn most_in_a_game(options: RowOptions) -> usize;
}

/// Makes the elements of an array from rows, and from the move values that they refer to.
type Expand<R> = Box<dyn Fn(&[Image<R>], &[f32]) -> Elements + Send + Sync>;

/// One of the arrays of a layout.
pub struct ArrayOf<R> {
    pub name: &'static str,
    /// Empty if a row is one number.
    pub row_shape: &'static [usize],
    pub joined: Joined,
    expand: Expand<R>,
}

impl<R> ArrayOf<R> {
    pub fn new(
        name: &'static str,
        row_shape: &'static [usize],
        expand: fn(&[Image<R>], &[f32]) -> Elements,
    ) -> Self
    where
        R: 'static,
    {
        Self { name, row_shape, joined: Joined::Nothing, expand: Box::new(expand) }
    }

    /// An array that says where each row is in the split.
    pub fn of_sides(
        name: &'static str,
        row_shape: &'static [usize],
        sides: &Arc<Sides>,
        expand: fn(&[Image<R>], &Sides) -> Elements,
    ) -> Self
    where
        R: 'static,
    {
        let sides = sides.clone();
        Self {
            name,
            row_shape,
            joined: Joined::Nothing,
            expand: Box::new(move |images, _| expand(images, &sides)),
        }
    }

    pub fn joining(self, joined: Joined) -> Self {
        Self { joined, ..self }
    }

    pub fn symmetry() -> Self
    where
        R: 'static,
    {
        Self::new("symmetry", &[], |images, _| Elements::I32(each(images, |image| image.symmetry.into())))
    }

    pub fn dtype(&self) -> &'static str {
        (self.expand)(&[], &[]).dtype()
    }

    pub fn row_bytes(&self) -> usize {
        (self.expand)(&[], &[]).width() * self.row_shape.iter().product::<usize>()
    }

    pub fn of(&self, images: &[Image<R>], values: &[f32]) -> Array {
        let shape = [&[images.len()], self.row_shape].concat();
        Array { name: self.name, shape, elements: (self.expand)(images, values) }
    }
}
