//! An outside program that talks in lines, and is never left running.

use std::io::{self, BufReader, Read, Write};
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::command::EngineCommand;
use crate::base::control::Control;
use crate::base::cpu_time;
use crate::base::error::quoted;
use crate::base::files::read_line;

const LINE_LIMIT: usize = 4096;
/// How long a program has to leave by itself once its input is closed.
const GRACE: Duration = Duration::from_millis(300);
/// How often a wait for a line looks up to see whether it is cancelled.
const POLL: Duration = Duration::from_millis(50);

/// Why no line came.
pub enum Silence {
    TimedOut,
    Exited,
    Cancelled,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

static RUNNING: Mutex<Vec<Child>> = Mutex::new(Vec::new());

/// Ends every program. No more can be started, so the process must exit next.
pub fn end_all() {
    let mut running = lock(&RUNNING);
    for child in running.iter_mut() {
        let _ = end(child);
    }
    std::mem::forget(running);
}

/// An engine may be a script that starts the real one, so its whole group is ended.
fn end(child: &mut Child) -> io::Result<ExitStatus> {
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process_group};
        let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
    }
    let _ = child.kill();
    child.wait()
}

pub struct Process {
    id: u32,
    input: Option<ChildStdin>,
    output: Receiver<String>,
    /// The last line of its standard error.
    complaint: Arc<Mutex<String>>,
}

/// Reads on a thread of its own, until the source ends or `visit` gives `false`.
fn for_each_line(source: impl Read + Send + 'static, mut visit: impl FnMut(String) -> bool + Send + 'static) {
    let mut source = BufReader::new(source);
    thread::spawn(move || {
        while let Ok(Some(line)) = read_line(&mut source, LINE_LIMIT) {
            if !visit(line) {
                break;
            }
        }
    });
}

impl Process {
    pub fn start(EngineCommand { program, arguments }: &EngineCommand) -> io::Result<Self> {
        let mut command = Command::new(program);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut running = lock(&RUNNING);
        let mut child = command.spawn()?;
        let (sender, output) = sync_channel(64);
        let process = Self { id: child.id(), input: child.stdin.take(), output, complaint: Arc::default() };
        for_each_line(child.stdout.take().expect("piped"), move |line| sender.send(line).is_ok());
        let complaint = Arc::clone(&process.complaint);
        for_each_line(child.stderr.take().expect("piped"), move |line| {
            if !line.trim().is_empty() {
                *lock(&complaint) = line;
            }
            true
        });
        running.push(child);
        Ok(process)
    }

    /// A program that has gone is found out when its answer is read.
    pub fn send(&mut self, line: &str) {
        if let Some(input) = &mut self.input {
            let _ = input.write_all(format!("{line}\n").as_bytes());
        }
    }

    pub fn receive(&self, deadline: Instant, control: &Control) -> Result<String, Silence> {
        while !control.is_cancelled() {
            let left = deadline.checked_duration_since(Instant::now()).ok_or(Silence::TimedOut)?;
            match self.output.recv_timeout(left.min(POLL)) {
                Ok(line) => return Ok(line),
                Err(RecvTimeoutError::Disconnected) => return Err(Silence::Exited),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
        Err(Silence::Cancelled)
    }

    /// With those of the programs that it started. `None` where the system does not tell.
    pub fn cpu_seconds(&self) -> Option<f64> {
        cpu_time::of_process(self.id)
    }

    /// Ends a program that has closed its output, and says how it went.
    pub fn last_words(&mut self) -> String {
        thread::sleep(GRACE / 3);
        let status = self.end().map(|status| format!(" ({status})")).unwrap_or_default();
        match lock(&self.complaint).trim() {
            "" => status,
            complaint => format!("{status}, saying {}", quoted(complaint)),
        }
    }

    fn end(&mut self) -> Option<ExitStatus> {
        let mut running = lock(&RUNNING);
        let at = running.iter().position(|child| child.id() == self.id)?;
        end(&mut running.swap_remove(at)).ok()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.input = None;
        let deadline = Instant::now() + GRACE;
        let uncancelled = Control::default();
        while self.receive(deadline, &uncancelled).is_ok() {}
        self.end();
    }
}
