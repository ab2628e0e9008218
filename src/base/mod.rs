//! What any program needs: errors, files, progress, random streams and instruction sets.

pub mod error;
pub mod files;
pub mod progress;
pub mod random;
pub mod simd;
