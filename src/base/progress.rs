//! How long work tells its caller where it is.

/// A listener for progress. Its methods are called from any thread.
pub trait Progress: Sync {
    /// A stage of `total` steps begins.
    fn start(&self, stage: &str, total: u64);
    fn advance(&self, steps: u64);
    /// Something that the user should know, which does not stop the work.
    fn note(&self, message: &str);
}

/// Listens to nothing.
impl Progress for () {
    fn start(&self, _: &str, _: u64) {}
    fn advance(&self, _: u64) {}
    fn note(&self, _: &str) {}
}
