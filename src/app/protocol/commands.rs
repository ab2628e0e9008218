//! Lines of input, read ahead on their own thread, so that a search can see what waits behind it
//! and a wait can be cancelled.

use std::io::{self, BufReader, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::{Duration, Instant};

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::files::read_line;

/// Far above a game of GGF. The rest of a longer line is dropped.
const LINE_LIMIT: usize = 1 << 16;
const MOST_WAITING: usize = 1024;

/// A script sends `ping` right behind a search that it wants, so a short one is let finish.
const PING_GRACE: Duration = Duration::from_millis(500);

/// How often a wait for a line looks up to see whether it is cancelled.
const POLL: Duration = Duration::from_millis(100);

pub struct CommandReader {
    lines: Receiver<io::Result<String>>,
    /// How many of the waiting lines are `ping` or `quit`.
    interruptions: Arc<AtomicUsize>,
}

fn interrupts(line: &str) -> bool {
    matches!(line.split_whitespace().next(), Some("ping" | "quit"))
}

impl CommandReader {
    pub fn start(source: impl Read + Send + 'static) -> Self {
        let (sender, lines) = sync_channel(MOST_WAITING);
        let interruptions = Arc::new(AtomicUsize::new(0));
        let arrivals = Arc::clone(&interruptions);
        std::thread::spawn(move || {
            let mut input = BufReader::new(source);
            while let Some(line) = read_line(&mut input, LINE_LIMIT).transpose() {
                let has_failed = line.is_err();
                arrivals.fetch_add(line.as_deref().is_ok_and(interrupts).into(), Relaxed);
                if sender.send(line).is_err() || has_failed {
                    break;
                }
            }
        });
        Self { lines, interruptions }
    }

    /// `None` at the end of the input.
    pub fn next(&self, control: &Control) -> Result<Option<String>> {
        loop {
            control.stop_if_cancelled()?;
            match self.lines.recv_timeout(POLL) {
                Ok(Ok(line)) => {
                    self.interruptions.fetch_sub(interrupts(&line).into(), Relaxed);
                    return Ok(Some(line));
                }
                Ok(Err(cause)) => return Err(Error::failed(format!("cannot read standard input: {cause}"))),
                Err(RecvTimeoutError::Disconnected) => return Ok(None),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }

    /// Says whether a search that starts now should give up.
    pub fn stop<'a>(&'a self, control: &'a Control) -> impl Fn() -> bool + Sync + 'a {
        let started = Instant::now();
        let waiting = &*self.interruptions;
        move || control.is_cancelled() || (waiting.load(Relaxed) > 0 && started.elapsed() > PING_GRACE)
    }
}
