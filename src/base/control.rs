//! How a caller watches, steers and stops long work.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::error::{Error, Result};
use super::simd::Simd;

/// A listener for the progress of an operation. Its methods are called from any thread, and each
/// does nothing unless it is overridden.
pub trait Progress: Send + Sync {
    /// A stage of `total` steps begins, such as `Playing` with one step a game.
    fn start(&self, stage: &str, total: u64) {
        let _ = (stage, total);
    }

    /// More steps of the present stage are done.
    fn advance(&self, steps: u64) {
        let _ = steps;
    }

    /// Something that a person should know, which does not stop the work.
    fn note(&self, message: &str) {
        let _ = message;
    }
}

/// What an operation needs besides its request: where to report progress, which instructions to
/// use, and whether to stop. None of these changes its result.
///
/// The default reports nothing and uses the fastest instructions. Clones are cancelled together, so
/// one thread can stop the work of another:
///
/// ```
/// use selfplay::Control;
///
/// let control = Control::default();
/// let handle = control.clone();
/// std::thread::spawn(move || handle.cancel()).join().unwrap();
/// assert!(control.is_cancelled());
/// ```
#[derive(Clone, Default)]
pub struct Control {
    progress: Option<Arc<dyn Progress>>,
    simd: Simd,
    cancelled: Arc<AtomicBool>,
}

impl Control {
    /// Reports to `progress`.
    #[must_use]
    pub fn with_progress(self, progress: Arc<dyn Progress>) -> Self {
        Self { progress: Some(progress), ..self }
    }

    /// Runs the kernels with these instructions.
    #[must_use]
    pub fn with_simd(self, simd: Simd) -> Self {
        Self { simd, ..self }
    }

    /// Makes every operation under this control return [`Error::Cancelled`] within a second. No file
    /// is left half-written, and the same request under a new control resumes the work.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    /// Every loop that can run for long calls this at least ten times a second.
    pub(crate) fn stop_if_cancelled(&self) -> Result<()> {
        if self.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// For work whose steps its caller counts in another way. It is cancelled with this one.
    pub(crate) fn without_progress(&self) -> Self {
        Self { progress: None, ..self.clone() }
    }

    pub(crate) fn simd(&self) -> Simd {
        self.simd
    }

    pub(crate) fn start(&self, stage: &str, total: u64) {
        if let Some(progress) = &self.progress {
            progress.start(stage, total);
        }
    }

    pub(crate) fn advance(&self, steps: u64) {
        if let Some(progress) = &self.progress {
            progress.advance(steps);
        }
    }

    pub(crate) fn note(&self, message: &str) {
        if let Some(progress) = &self.progress {
            progress.note(message);
        }
    }
}

impl fmt::Debug for Control {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Control")
            .field("simd", &self.simd)
            .field("cancelled", &self.is_cancelled())
            .finish_non_exhaustive()
    }
}
