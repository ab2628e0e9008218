//! Results in; charts and pages out.

pub mod draw;
pub mod pages;
