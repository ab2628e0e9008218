//! Solving and matches.
