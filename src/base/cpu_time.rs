//! How much CPU time a thread or another program has used.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

/// A clock that counts from no particular moment.
#[derive(Clone, Copy)]
pub enum Stopwatch {
    /// It is quick to read, and runs on while the thread waits.
    Wall,
    /// The CPU time of the thread that reads it, at the cost of a system call. Unix alone has one.
    Thread,
    /// The same for all the threads of this process.
    Process,
}

impl Stopwatch {
    pub fn read(self) -> Duration {
        static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
        #[cfg(unix)]
        {
            use rustix::time::{ClockId, clock_gettime};
            let time = match self {
                Self::Wall => return ORIGIN.elapsed(),
                Self::Thread => clock_gettime(ClockId::ThreadCPUTime),
                Self::Process => clock_gettime(ClockId::ProcessCPUTime),
            };
            Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
        }
        #[cfg(not(unix))]
        ORIGIN.elapsed()
    }
}

/// The CPU seconds of a process and its descendants, from Linux's `/proc`.
pub fn of_process(id: u32) -> Option<f64> {
    /// `USER_HZ`, the unit of `/proc`.
    const TICKS_PER_SECOND: f64 = 100.0;
    /// From the state on: `utime`, `stime`, and the same for the children that have ended.
    const TIME_FIELDS: std::ops::Range<usize> = 11..15;

    let stat = std::fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
    // The program's name, in brackets, may hold anything.
    let fields: Vec<&str> = stat.rsplit_once(')')?.1.split_whitespace().collect();
    let ticks: f64 =
        fields.get(TIME_FIELDS)?.iter().map(|field| field.parse::<f64>().ok()).sum::<Option<_>>()?;
    let children = std::fs::read_to_string(format!("/proc/{id}/task/{id}/children")).unwrap_or_default();
    let of_children: f64 =
        children.split_whitespace().filter_map(|child| of_process(child.parse().ok()?)).sum();
    Some(ticks / TICKS_PER_SECOND + of_children)
}
