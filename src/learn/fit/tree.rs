//! `tree`: a fully grown CART classifier on the disc columns, with Gini impurity.
//!
//! `linfa-trees` breaks ties by hash-map order, so two fits of it differ.

use super::{Fit, Hyperparameters};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::random::mix;
use crate::base::simd::with_lanes;
use crate::learn::observation::Observation;
use crate::play::eval::discs::COLUMNS;
use crate::play::eval::predictor::Predictor;
use crate::play::eval::tree::{DecisionTree, TreeNode};

pub fn fit(rows: &[Observation], _: &Hyperparameters, control: &Control) -> Result<Fit> {
    // Splits keep this order, so each class's rows are always adjacent.
    let mut rows = rows.to_vec();
    rows.sort_by_key(|row| row.label);
    let mut nodes = Vec::new();
    grow(rows, &mut nodes, control)?;
    Ok(Predictor::Tree(DecisionTree { nodes }).into())
}

#[inline(always)]
fn by_class(rows: &[Observation]) -> impl Iterator<Item = &[Observation]> {
    rows.chunk_by(|a, b| a.label == b.label)
}

/// A column is used once on a path, so this recurses at most 128 deep.
fn grow(rows: Vec<Observation>, nodes: &mut Vec<TreeNode>, control: &Control) -> Result<()> {
    control.stop_if_cancelled()?;
    let index = nodes.len();
    let commonest = by_class(&rows).min_by_key(|class| rows.len() - class.len()).unwrap_or(&rows);
    nodes.push(TreeNode::Leaf(commonest[0].label));
    if commonest.len() == rows.len() {
        return Ok(());
    }
    // Small nodes have many ties. Were the search always to start at a1, that corner would win them.
    let first_column = mix(index as u64) as usize % COLUMNS;
    let Some(column) = with_lanes!(control.simd(), |_| best_column(&rows, first_column)) else {
        return Ok(());
    };
    let (present, absent) = rows.into_iter().partition(|row| row.discs.has(column));
    grow(absent, nodes, control)?;
    nodes[index] = TreeNode::Split { column: column as u8, present: nodes.len() as u32 };
    grow(present, nodes, control)
}

/// The column that leaves the least impurity, if any divides the rows. Of equal ones, the first
/// from `first_column` on.
#[inline(always)]
fn best_column(rows: &[Observation], first_column: usize) -> Option<usize> {
    let mut present = [0.0; COLUMNS];
    let mut present_squares = [0.0; COLUMNS];
    let mut absent_squares = [0.0; COLUMNS];
    for class in by_class(rows) {
        let counts = column_counts(class);
        for column in 0..COLUMNS {
            let count = f64::from(counts[column]);
            let absent = class.len() as f64 - count;
            present[column] += count;
            present_squares[column] += count * count;
            absent_squares[column] += absent * absent;
        }
    }
    // Not a number, and so never the best, where one side is empty.
    let mut purities = [0.0; COLUMNS];
    for column in 0..COLUMNS {
        let absent = rows.len() as f64 - present[column];
        purities[column] = present_squares[column] / present[column] + absent_squares[column] / absent;
    }

    let mut best = None;
    let mut best_purity = 0.0;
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
