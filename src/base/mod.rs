//! What any program needs: errors, files, progress, random streams and instruction sets.

pub mod control;
pub mod cpu_time;
pub mod error;
pub mod files;
pub mod random;
pub mod shell;
pub mod simd;
pub mod workload;
