//! Progress, counted on the library's threads and shown from Python's.

use std::mem;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use pyo3::prelude::*;
use selfplay::Progress;

#[derive(Clone)]
struct Stage {
    name: String,
    total: u64,
}

/// What the work has reported.
#[derive(Default)]
pub struct Tally {
    stage: Mutex<Option<Stage>>,
    done: AtomicU64,
    notes: Mutex<Vec<String>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Progress for Tally {
    fn start(&self, stage: &str, total: u64) {
        *lock(&self.stage) = Some(Stage { name: stage.to_owned(), total });
        self.done.store(0, Ordering::Relaxed);
    }

    fn advance(&self, steps: u64) {
        self.done.fetch_add(steps, Ordering::Relaxed);
    }

    fn note(&self, message: &str) {
        lock(&self.notes).push(message.to_owned());
    }
}

/// A `selfplay._progress.Display`, made only once there is something to show.
#[derive(Default)]
pub struct Display<'py>(Option<Bound<'py, PyAny>>);

impl<'py> Display<'py> {
    pub fn update(&mut self, py: Python<'py>, tally: &Tally) -> PyResult<()> {
        self.show_notes(py, tally)?;
        let stage = lock(&tally.stage).clone();
        if let Some(Stage { name, total }) = stage {
            self.opened(py)?.call_method1("update", (name, tally.done.load(Ordering::Relaxed), total))?;
        }
        Ok(())
    }

    pub fn close(mut self, py: Python<'py>, tally: &Tally) -> PyResult<()> {
        self.show_notes(py, tally)?;
        if let Some(display) = self.0 {
            display.call_method0("clear")?;
        }
        Ok(())
    }

    fn show_notes(&mut self, py: Python<'py>, tally: &Tally) -> PyResult<()> {
        let notes = mem::take(&mut *lock(&tally.notes));
        for note in notes {
            self.opened(py)?.call_method1("note", (note,))?;
        }
        Ok(())
    }

    fn opened(&mut self, py: Python<'py>) -> PyResult<&Bound<'py, PyAny>> {
        let display = match self.0.take() {
            Some(display) => display,
            None => py.import("selfplay._progress")?.call_method0("Display")?,
        };
        Ok(self.0.insert(display))
    }
}
