//! Studies of games small enough to check against the truth: move ordering, subtrees and tabular learning.

#[cfg(test)]
pub(crate) mod conformance;
#[cfg(feature = "cli")]
pub(crate) mod expectimax;
#[cfg(feature = "cli")]
pub(crate) mod learning;
#[cfg(feature = "cli")]
pub mod ordering;
#[cfg(feature = "cli")]
pub(crate) mod study;
#[cfg(feature = "cli")]
pub mod subtree;
