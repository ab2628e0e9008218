//! Some choices as a table: a row for each legal move, and a column for each weight.

use std::ops::Range;

use crate::base::control::Control;
use crate::base::error::Result;
use crate::play::model::playout::candidates::Candidates;
use crate::play::model::playout::features::{Feature, Term};
use crate::play::model::playout::policy::Choice;
use crate::play::model::playout::scorer::Scorer;

/// Each value is measured from that of the move that was made, whose row is thus zero.
pub struct Design {
    pub features: Vec<Feature>,
    pub width: usize,
    /// Row after row.
    values: Vec<f64>,
    /// The rows of each choice.
    pub choices: Vec<Range<usize>>,
}

impl Design {
    /// The values come from the kernels that play, given one weight at a time.
    pub fn new(choices: &[Choice], features: Vec<Feature>, control: &Control) -> Result<Self> {
        let mut candidates = Candidates::default();
        candidates.set(choices.iter().map(|choice| choice.board), control.simd());
        let unit_terms = features.iter().flat_map(|&feature| {
            let unit = move |one: usize| (0..feature.width()).map(|at| f32::from(at == one)).collect();
            (0..feature.width()).map(move |one| Term { feature, weights: unit(one) })
        });
        let width = unit_terms.clone().count();
        let mut values = vec![0.0; candidates.len() * width];
        let mut scorer = Scorer::default();
        for (column, term) in unit_terms.enumerate() {
            let scores = scorer.scores(&[term], &candidates, control)?;
            for (choice, rows) in choices.iter().zip(candidates.ranges()) {
                let taken = scores[rows.start + choice.taken];
                for row in rows {
                    values[row * width + column] = f64::from(scores[row] - taken);
                }
            }
        }
        Ok(Self { features, width, values, choices: candidates.ranges().collect() })
    }

    #[inline]
    pub fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.width..][..self.width]
    }

    /// The columns of one of its features.
    pub fn columns(&self, feature: Feature) -> Range<usize> {
        let earlier = self.features.iter().take_while(|&&other| other != feature);
        let first = earlier.map(|other| other.width()).sum();
        first..first + feature.width()
    }

    /// Some of its features, in the order given.
    pub fn only(&self, features: Vec<Feature>) -> Self {
        let columns: Vec<usize> = features.iter().flat_map(|&feature| self.columns(feature)).collect();
        let rows = (0..self.choices.last().map_or(0, |rows| rows.end)).map(|row| self.row(row));
        let values = rows.flat_map(|row| columns.iter().map(|&column| row[column])).collect();
        Self { features, width: columns.len(), values, choices: self.choices.clone() }
    }
}
