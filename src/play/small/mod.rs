//! Studies of games small enough to check against the truth: move ordering, subtrees and tabular learning.

#[cfg(test)]
pub(crate) mod conformance;
pub(crate) mod expectimax;
pub(crate) mod learning;
pub mod ordering;
pub(crate) mod study;
pub mod subtree;
