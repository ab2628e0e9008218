//! What happens when the process is told to stop.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::console;
use crate::base::control::Control;
use crate::base::files;
use crate::play::player;

/// How long cancelled work has to save its state. A command that waits for input never returns.
const GRACE: Duration = Duration::from_millis(1500);

/// Whether the signal was SIGTERM, and not Ctrl-C.
static TERMINATED: AtomicBool = AtomicBool::new(false);

pub fn cancel_when_stopped(control: &Control) {
    let interrupted = control.clone();
    let _ = ctrlc::set_handler(move || cancel_and_end(&interrupted));

    // A hang-up is left alone, as taking it would undo `nohup`. SIGXFSZ is caught and dropped, so
    // that a write past the limit on file sizes fails with an error like any other.
    #[cfg(unix)]
    {
        use signal_hook::consts::{SIGTERM, SIGXFSZ};
        let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGTERM, SIGXFSZ]) else { return };
        let control = control.clone();
        std::thread::spawn(move || {
            if signals.forever().any(|signal| signal == SIGTERM) {
                TERMINATED.store(true, Ordering::SeqCst);
                cancel_and_end(&control);
            }
        });
    }
}

fn cancel_and_end(control: &Control) {
    control.cancel();
    std::thread::sleep(GRACE);
    end_as_signalled();
}

/// Outputs are always whole or absent, so only hidden files and outside engines are left to clear.
pub fn end_as_signalled() -> ! {
    // The work and the signal's thread may both get here. The second waits for the exit.
    static ENDING: Mutex<()> = Mutex::new(());
    let _first = ENDING.lock();
    files::abandon_staged_files();
    player::end_outside_engines();
    if TERMINATED.load(Ordering::SeqCst) {
        #[cfg(unix)]
        let _ = signal_hook::low_level::emulate_default_handler(signal_hook::consts::SIGTERM);
    }
    console::say(
        "\nInterrupted. No file is half-written, and long work resumes if you run the same command.",
    );
    std::process::exit(130)
}
