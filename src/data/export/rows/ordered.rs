//! Work that is done on many threads, and written in order.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::base::error::{Error, Result};

/// A task's place in the order of writing.
struct Turn {
    /// Hears when the task before has been written, and is cut off if that one failed.
    previous: Receiver<()>,
    next: Sender<()>,
}

struct Queue<I> {
    tasks: I,
    /// Of the task that was last handed out.
    last_written: Receiver<()>,
}

impl<I: Iterator> Queue<I> {
    fn next(&mut self) -> Option<(I::Item, Turn)> {
        let task = self.tasks.next()?;
        let (next, written) = channel();
        Some((task, Turn { previous: std::mem::replace(&mut self.last_written, written), next }))
    }
}

/// Each thread takes a task, encodes it into a buffer of its own, and waits for its turn to write.
/// The error is that of the first task to fail. No closure may use rayon, whose threads wait here.
pub fn run<Task, Buffer: Default>(
    most_threads: usize,
    tasks: impl Iterator<Item = Result<Task>> + Send,
    encode: impl Fn(Task, &mut Buffer) -> Result<()> + Sync,
    write: impl FnMut(&mut Buffer) -> Result<()> + Send,
) -> Result<()> {
    let (start, last_written) = channel();
    start.send(()).expect("the receiver is here");
    let queue = Mutex::new(Queue { tasks, last_written });
    let write = Mutex::new(write);
    let outcomes = rayon::broadcast(|thread| {
        let mut buffer = Buffer::default();
        while thread.index() < most_threads {
            let Some((task, turn)) = lock(&queue).next() else { break };
            let encoded = task.and_then(|task| encode(task, &mut buffer));
            if turn.previous.recv().is_err() {
                break;
            }
            encoded?;
            (*lock(&write))(&mut buffer)?;
            let _ = turn.next.send(());
        }
        Ok::<(), Error>(())
    });
    outcomes.into_iter().collect()
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tasks_are_written_in_order_up_to_the_first_that_fails() {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(5).build().unwrap();
        let encode = |task: u32, buffer: &mut u32| {
            *buffer = task;
            if task >= 700 { Err(Error::failed(task.to_string())) } else { Ok(()) }
        };
        let mut written = Vec::new();
        let write = |buffer: &mut u32| {
            written.push(*buffer);
            Ok(())
        };
        let outcome = pool.install(|| run(4, (0..1000).map(Ok), encode, write));
        assert_eq!(outcome.unwrap_err().to_string(), "700");
        assert!(written.into_iter().eq(0..700));
    }
}
