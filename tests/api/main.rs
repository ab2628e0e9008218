//! The library, called from outside the crate as a user's program calls it.

mod released;
