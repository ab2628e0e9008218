//! The threads that the library runs on.
//!
//! Rayon's global pool is never used. A forked process, such as a data loader's worker, inherits a
//! pool without its threads, and the global one cannot be replaced.

use std::cell::Cell;
use std::{mem, process};

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

const MAX_THREADS: usize = 1024;

thread_local! {
    /// Each Python thread keeps its own, so that no call waits behind another.
    static KEPT: Cell<Option<Pool>> = const { Cell::new(None) };
}

struct Pool {
    workers: Option<ThreadPool>,
    threads: Option<usize>,
    process: u32,
}

impl Pool {
    fn start(threads: Option<usize>) -> PyResult<Self> {
        if threads.is_some_and(|threads| !(1..=MAX_THREADS).contains(&threads)) {
            return Err(PyValueError::new_err(format!("threads must be from 1 to {MAX_THREADS}")));
        }
        let workers = ThreadPoolBuilder::new()
            .num_threads(threads.unwrap_or(0))
            .build()
            .map_err(|cause| PyRuntimeError::new_err(format!("cannot start the threads: {cause}")))?;
        Ok(Self { workers: Some(workers), threads, process: process::id() })
    }

    fn is_inherited(&self) -> bool {
        self.process != process::id()
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        // Ending it would take locks that the parent's threads may have held at the fork.
        if self.is_inherited() {
            mem::forget(self.workers.take());
        }
    }
}

/// Lends a pool of this many threads, or of one for each core.
pub fn with_pool<T>(threads: Option<usize>, borrow: impl FnOnce(&ThreadPool) -> T) -> PyResult<T> {
    let kept = KEPT.take().filter(|pool| pool.threads == threads && !pool.is_inherited());
    let pool = kept.map_or_else(|| Pool::start(threads), Ok)?;
    let result = borrow(pool.workers.as_ref().expect("a pool has workers until it is dropped"));
    KEPT.set(Some(pool));
    Ok(result)
}
