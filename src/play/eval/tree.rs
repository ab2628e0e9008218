//! A decision tree on the disc columns.

use super::discs::{COLUMNS, DiscColumns};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TreeNode {
    /// A classifier's leaf.
    Leaf(i8),
    /// A regressor's leaf.
    Mean(f32),
    /// Goes to node `present` if the column is 1, and otherwise to the next node.
    Split { column: u8, present: u32 },
}

/// The root is the first node.
#[derive(Clone, Debug, PartialEq)]
pub struct DecisionTree {
    pub nodes: Vec<TreeNode>,
}

impl DecisionTree {
    pub fn predict(&self, discs: DiscColumns) -> f64 {
        let mut index = 0;
        loop {
            index = match self.nodes[index] {
                TreeNode::Leaf(score) => return score.into(),
                TreeNode::Mean(score) => return score.into(),
                TreeNode::Split { column, present } if discs.has(column.into()) => present as usize,
                TreeNode::Split { .. } => index + 1,
            };
        }
    }

    /// Whether every split leads to a later node, so that a descent ends at a leaf.
    pub fn is_sound(&self) -> bool {
        let leads_on = |(index, node): (usize, &TreeNode)| match *node {
            TreeNode::Leaf(_) => true,
            TreeNode::Mean(score) => score.is_finite(),
            TreeNode::Split { column, present } => {
                usize::from(column) < COLUMNS && (index + 1..self.nodes.len()).contains(&(present as usize))
            }
        };
        !self.nodes.is_empty() && self.nodes.iter().enumerate().all(leads_on)
    }
}
