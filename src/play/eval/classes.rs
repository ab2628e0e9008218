//! A linear function of the discs for each final score. The highest is the prediction.

use serde::{Deserialize, Serialize};

use super::discs::{COLUMNS, Discs};

/// Classes are summed this many at a time, which keeps the sums in registers.
const BLOCK: usize = 32;

/// Room for every final score, from -64 to 64.
pub type Values = [[f32; BLOCK]; 129usize.div_ceil(BLOCK)];

/// Some classes' weights on each column, and then their intercepts.
type Block = [[f32; BLOCK]];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClassWeights {
    pub scores: Vec<i8>,
    /// One [`Block`] after another.
    weights: Vec<[f32; BLOCK]>,
}

/// The columns of a board that are 1, and then the intercept's.
pub struct ActiveColumns {
    columns: [u8; COLUMNS + 1],
    len: usize,
}

impl ActiveColumns {
    #[inline(always)]
    pub fn new(discs: Discs) -> Self {
        let mut active = Self { columns: [COLUMNS as u8; COLUMNS + 1], len: 1 };
        discs.ones().for_each(|column| {
            active.columns[active.len - 1] = column as u8;
            active.len += 1;
        });
        active
    }

    #[inline(always)]
    fn iter(&self) -> impl Iterator<Item = usize> {
        self.columns[..self.len].iter().map(|&column| column.into())
    }
}

impl ClassWeights {
    /// `weight` takes a column and a class. Column [`COLUMNS`] is the intercept.
    pub fn new(scores: Vec<i8>, weight: impl Fn(usize, usize) -> f64) -> Self {
        let padded = |column, class| if class < scores.len() { weight(column, class) as f32 } else { 0.0 };
        let block =
            |first| (0..=COLUMNS).map(move |column| std::array::from_fn(|at| padded(column, first + at)));
        Self { weights: (0..scores.len()).step_by(BLOCK).flat_map(block).collect(), scores }
    }

    pub fn weight(&self, column: usize, class: usize) -> f64 {
        self.weights[class / BLOCK * (COLUMNS + 1) + column][class % BLOCK].into()
    }

    /// Adds each class's value to its weights on the active columns.
    #[inline(always)]
    pub fn add(&mut self, active: &ActiveColumns, values: &Values) {
        // Working on copies shows the compiler that nothing overlaps, so that it vectorises.
        for (block, &values) in self.weights.chunks_exact_mut(COLUMNS + 1).zip(values) {
            for column in active.iter() {
                let mut sums = values;
                add_each(&mut sums, &block[column]);
                block[column] = sums;
            }
        }
    }

    /// Each class's value.
    #[inline(always)]
    pub fn evaluate(&self, active: &ActiveColumns) -> Values {
        let mut values = Values::default();
        for (values, block) in values.iter_mut().zip(self.weights.chunks_exact(COLUMNS + 1)) {
            *values = sum_of(block, active);
        }
        values
    }

    #[inline(always)]
    pub fn predict(&self, discs: Discs) -> i8 {
        let values = self.evaluate(&ActiveColumns::new(discs));
        let values = &values.as_flattened()[..self.scores.len()];
        self.scores
            [(0..values.len()).fold(0, |best, class| if values[class] > values[best] { class } else { best })]
    }

    pub fn is_sound(&self) -> bool {
        (1..=129).contains(&self.scores.len())
            && self.weights.len() == self.scores.len().div_ceil(BLOCK) * (COLUMNS + 1)
    }
}

#[inline(always)]
fn sum_of(block: &Block, active: &ActiveColumns) -> [f32; BLOCK] {
    let mut sums = [0.0; BLOCK];
    for column in active.iter() {
        add_each(&mut sums, &block[column]);
    }
    sums
}

#[inline(always)]
fn add_each(sums: &mut [f32; BLOCK], values: &[f32; BLOCK]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
}
