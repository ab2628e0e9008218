//! What happens when the process is told to stop.

use super::console;
use crate::base::files;
use crate::play::player;

/// Outputs are always whole or absent, so only hidden files and outside engines are left to clear.
fn tidy_up() {
    files::abandon_staged_files();
    player::end_outside_engines();
}

pub fn tidy_up_when_stopped() {
    let _ = ctrlc::set_handler(|| {
        tidy_up();
        console::say(
            "\nInterrupted. No file is half-written, and long work resumes if you run the same command.",
        );
        std::process::exit(130);
    });
    // A hang-up is left alone, as taking it would undo `nohup`.
    #[cfg(unix)]
    if let Ok(mut signals) = signal_hook::iterator::Signals::new([signal_hook::consts::SIGTERM]) {
        std::thread::spawn(move || {
            for signal in signals.forever() {
                tidy_up();
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        });
    }
}
