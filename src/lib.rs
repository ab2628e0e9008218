mod error;
mod files;
mod random;
mod simd;

pub mod game;
pub mod generate;
pub mod othello;
pub mod player;
pub mod record;

pub use error::{Error, Result};
pub use simd::Simd;
