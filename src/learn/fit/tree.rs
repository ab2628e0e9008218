//! `tree`: a fully grown CART classifier on the disc columns, with Gini impurity.
//!
//! `linfa-trees` breaks ties by hash-map order, so two fits of it differ.

use crate::base::random::mix;
use crate::base::simd::{Simd, with_lanes};
use crate::learn::row::Row;
use crate::play::eval::discs::{COLUMNS, Discs};
use crate::play::eval::predictor::{Node, Predictor};

pub fn fit(rows: &[Row], simd: Simd) -> Predictor {
    // Splits keep this order, so each class's rows are always adjacent.
    let mut rows: Vec<(Discs, i8)> = rows.iter().map(|row| (row.discs, row.last_score)).collect();
    rows.sort_by_key(|row| row.1);
    let mut nodes = Vec::new();
    grow(rows, &mut nodes, simd);
    Predictor::Tree(nodes)
}

/// A column is used once on a path, so this recurses at most 128 deep.
fn grow(rows: Vec<(Discs, i8)>, nodes: &mut Vec<Node>, simd: Simd) {
    let at = nodes.len();
    let commonest =
        rows.chunk_by(|a, b| a.1 == b.1).min_by_key(|class| rows.len() - class.len()).unwrap_or(&rows);
    nodes.push(Node::Leaf(commonest[0].1));
    if commonest.len() == rows.len() {
        return;
    }
    let Some(column) = with_lanes!(simd, |_| best_column(&rows, mix(at as u64) as usize % COLUMNS)) else {
        return;
    };
    let (present, absent) = rows.into_iter().partition(|row| row.0.has(column));
    grow(absent, nodes, simd);
    nodes[at] = Node::Split { column: column as u8, present: nodes.len() as u32 };
    grow(present, nodes, simd);
}

/// The column that leaves the least impurity, if any divides the rows. Small nodes have many ties,
/// so the search starts at a column that varies, lest one corner of the board win them all.
#[inline(always)]
fn best_column(rows: &[(Discs, i8)], first: usize) -> Option<usize> {
    let [mut present, mut present_squares, mut absent_squares] = [[0.0f64; COLUMNS]; 3];
    for class in rows.chunk_by(|a, b| a.1 == b.1) {
        let mut counts = [0i32; COLUMNS];
        class.iter().for_each(|row| row.0.ones().for_each(|column| counts[column] += 1));
        for (column, count) in counts.map(f64::from).into_iter().enumerate() {
            present[column] += count;
            present_squares[column] += count * count;
            absent_squares[column] += (class.len() as f64 - count).powi(2);
        }
    }
    let mut best = (0.0, None);
    for column in (first..COLUMNS).chain(0..first) {
        // Not a number, and so never the best, where one side is empty.
        let purity = present_squares[column] / present[column]
            + absent_squares[column] / (rows.len() as f64 - present[column]);
        if purity > best.0 {
            best = (purity, Some(column));
        }
    }
    best.1
}
