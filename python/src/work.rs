//! The one way to call the library for anything that may take long or use threads.
//!
//! The work runs on a pool, without the GIL. The calling thread stays behind to show progress, to
//! take Ctrl-C, and to run any Python that the work asks for.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use selfplay::{Control, Error};

use crate::error::OrRaise;
use crate::pool::with_pool;
use crate::progress::{Display, Tally};

/// How often the calling thread looks for a signal and redraws.
const TICK: Duration = Duration::from_millis(100);

type Errand = Box<dyn FnOnce(Python<'_>) -> PyResult<()> + Send>;

enum Event {
    Errand(Errand),
    Finished,
}

thread_local! {
    /// On the thread that runs an operation, the way back to the thread that asked for it.
    static CALLER: RefCell<Option<Sender<Event>>> = const { RefCell::new(None) };
}

/// Runs `operation` on this many threads, or on one for each core.
///
/// An exception, from Ctrl-C or from [`on_calling_thread`], cancels it, and is raised unchanged once
/// the operation has saved its state and returned.
pub fn run<T: Send>(
    py: Python<'_>,
    threads: Option<usize>,
    operation: impl FnOnce(&Control) -> selfplay::Result<T> + Send,
) -> PyResult<T> {
    let (sender, events) = mpsc::channel();
    let tally = Arc::new(Tally::default());
    let control = Control::default().with_progress(tally.clone());
    let mut outcome = None;
    let operate = || {
        CALLER.set(Some(sender.clone()));
        outcome = Some(panic::catch_unwind(AssertUnwindSafe(|| operation(&control))));
        CALLER.set(None);
        let _ = sender.send(Event::Finished);
    };
    let attended = with_pool(threads, |pool| {
        pool.in_place_scope(|scope| {
            scope.spawn(|_| operate());
            attend(py, events, &tally, &control)
        })
    })?;
    let result = outcome.expect("the scope has ended").unwrap_or_else(|cause| panic::resume_unwind(cause));
    attended?;
    result.or_raise()
}

/// Waits until the work has finished, and gives the first exception that was raised meanwhile.
fn attend(py: Python<'_>, mut events: Receiver<Event>, tally: &Tally, control: &Control) -> PyResult<()> {
    let mut display = Display::default();
    let mut raised = Ok(());
    let mut last_tick = Instant::now();
    loop {
        let waiting = &mut events;
        match py.detach(move || waiting.recv_timeout(TICK)) {
            Ok(Event::Finished) => return raised.and(display.close(py, tally)),
            // Dropping an errand ends the wait for its answer.
            _ if raised.is_err() => continue,
            Ok(Event::Errand(errand)) => raised = errand(py),
            Err(_) => {}
        }
        if raised.is_ok() && last_tick.elapsed() >= TICK {
            last_tick = Instant::now();
            raised = py.check_signals().and_then(|()| display.update(py, tally));
        }
        if raised.is_err() {
            control.cancel();
        }
    }
}

/// From inside an operation, runs Python on the thread that called [`run`]. There Ctrl-C reaches it,
/// and that thread's own settings apply, such as `torch.no_grad()`.
///
/// Gives [`Error::Cancelled`] if this or an earlier call raised.
pub fn on_calling_thread<T: Send + 'static>(
    call: impl FnOnce(Python<'_>) -> PyResult<T> + Send + 'static,
) -> selfplay::Result<T> {
    let caller = CALLER
        .with_borrow(Option::clone)
        .ok_or_else(|| Error::Failed("Python cannot be called from this thread".into()))?;
    let (reply, answer) = mpsc::channel();
    let errand: Errand = Box::new(move |py| {
        let _ = reply.send(call(py)?);
        Ok(())
    });
    caller.send(Event::Errand(errand)).map_err(|_| Error::Cancelled)?;
    answer.recv().map_err(|_| Error::Cancelled)
}
