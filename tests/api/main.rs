//! The library, called from outside the crate as a user's program calls it.

mod datasets;
mod importing;
mod layers;
mod learning;
mod playing;
mod predicting;
