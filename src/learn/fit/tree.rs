//! `tree`: CART on the disc columns. A classifier splits by Gini impurity, and a regressor by
//! squared error.
//!
//! `linfa-trees` breaks ties by hash-map order, so two fits of it differ.

use super::{Fit, Hyperparameters, Task};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::random::mix;
use crate::base::simd::with_lanes;
use crate::learn::stats::observation::Observation;
use crate::play::eval::discs::COLUMNS;
use crate::play::eval::tree::{DecisionTree, TreeNode};
use crate::play::model::predictor::Predictor;

pub fn fit(rows: &[Observation], settings: &Hyperparameters, control: &Control) -> Result<Fit> {
    // Splits keep this order, so each class's rows are always adjacent.
    let mut rows = rows.to_vec();
    rows.sort_by_key(|row| row.label);
    let mut grower = Grower { settings, control, nodes: Vec::new() };
    grower.grow(rows, 0)?;
    Ok(Predictor::Tree(DecisionTree { nodes: grower.nodes }).into())
}

#[inline(always)]
fn by_class(rows: &[Observation]) -> impl Iterator<Item = &[Observation]> {
    rows.chunk_by(|a, b| a.label == b.label)
}

struct Grower<'a> {
    settings: &'a Hyperparameters,
    control: &'a Control,
    nodes: Vec<TreeNode>,
}

impl Grower<'_> {
    /// A column is used once on a path, so this recurses at most 128 deep.
    fn grow(&mut self, rows: Vec<Observation>, depth: usize) -> Result<()> {
        self.control.stop_if_cancelled()?;
        let settings = self.settings;
        let index = self.nodes.len();
        self.nodes.push(leaf(&rows, settings.task));
        let is_pure = rows[0].label == rows[rows.len() - 1].label;
        if is_pure || depth == settings.depth {
            return Ok(());
        }
        // Small nodes have many ties. Were the search always to start at a1, that corner would win them.
        let first_column = mix(index as u64) as usize % COLUMNS;
        let best =
            with_lanes!(self.control.simd(), |_| best_column(&purities(&rows, settings), first_column));
        let Some(column) = best else { return Ok(()) };

        let (present, absent) = rows.into_iter().partition(|row| row.discs.has(column));
        self.grow(absent, depth + 1)?;
        self.nodes[index] = TreeNode::Split { column: column as u8, present: self.nodes.len() as u32 };
        self.grow(present, depth + 1)
    }
}

fn leaf(rows: &[Observation], task: Task) -> TreeNode {
    match task {
        Task::Classify => {
            let commonest = by_class(rows).min_by_key(|class| rows.len() - class.len()).unwrap_or(rows);
            TreeNode::Leaf(commonest[0].label)
        }
        Task::Regress => TreeNode::Mean((label_sum(rows) / rows.len() as f64) as f32),
    }
}

#[inline(always)]
fn label_sum(rows: &[Observation]) -> f64 {
    rows.iter().map(|row| i64::from(row.label)).sum::<i64>() as f64
}

/// For each column, a figure that is higher the less impurity its split leaves, and -1 if a side
/// would have too few rows.
#[inline(always)]
fn purities(rows: &[Observation], settings: &Hyperparameters) -> [f64; COLUMNS] {
    let mut present = [0.0; COLUMNS];
    let mut present_sums = [0.0; COLUMNS];
    let mut present_squares = [0.0; COLUMNS];
    let mut absent_squares = [0.0; COLUMNS];
    for class in by_class(rows) {
        let counts = column_counts(class);
        for column in 0..COLUMNS {
            let count = f64::from(counts[column]);
            let absent = class.len() as f64 - count;
            present[column] += count;
            present_sums[column] += count * f64::from(class[0].label);
            present_squares[column] += count * count;
            absent_squares[column] += absent * absent;
        }
    }
    // A regressor squares each side's sum of labels, where a classifier squares its count of each class.
    if settings.task == Task::Regress {
        let total = label_sum(rows);
        present_squares = present_sums.map(|sum| sum * sum);
        absent_squares = present_sums.map(|sum| (total - sum) * (total - sum));
    }

    let mut purities = [0.0; COLUMNS];
    for column in 0..COLUMNS {
        let absent = rows.len() as f64 - present[column];
        let purity = present_squares[column] / present[column] + absent_squares[column] / absent;
        purities[column] = if present[column].min(absent) >= settings.leaf as f64 { purity } else { -1.0 };
    }
    purities
}

/// The purest column, if any can divide the rows. Of equal ones, the first from `first_column` on.
#[inline(always)]
fn best_column(purities: &[f64; COLUMNS], first_column: usize) -> Option<usize> {
    let mut best = None;
    let mut best_purity = -1.0;
    for offset in 0..COLUMNS {
        let column = (first_column + offset) % COLUMNS;
        if purities[column] > best_purity {
            best = Some(column);
            best_purity = purities[column];
        }
    }
    best
}

/// How many of the rows have a 1 in each column.
#[inline(always)]
fn column_counts(rows: &[Observation]) -> [i32; COLUMNS] {
    let mut counts = [[0; 32]; COLUMNS / 32];
    for row in rows {
        let words = [row.discs.black, row.discs.black >> 32, row.discs.white, row.discs.white >> 32];
        for (counts, word) in counts.iter_mut().zip(words) {
            for (bit, count) in counts.iter_mut().enumerate() {
                *count += (word as i32 >> bit) & 1;
            }
        }
    }
    bytemuck::cast(counts)
}
