//! Serves a player to GUIs and match tools, over GTP or NBoard.

mod gtp;
mod nboard;

use std::io::{BufReader, ErrorKind, Read, Write};
use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::{Duration, Instant};

use crate::base::error::{Error, Result, find_named};
use crate::base::files::read_line;
use crate::base::random::{Purpose, Stream};
use crate::base::simd::Simd;
use crate::play::player::Player;
use crate::rules::game::Square;
use crate::rules::othello::Board;

/// Far above a game of GGF. The rest of a longer line is dropped.
const LINE_LIMIT: usize = 1 << 16;

/// A script sends `ping` right behind a search that it wants, so a short one is let finish.
const PING_GRACE: Duration = Duration::from_millis(500);

#[derive(Clone, Copy)]
pub enum Protocol {
    Gtp,
    NBoard,
}

impl FromStr for Protocol {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        find_named("protocol", name, [("gtp", Self::Gtp), ("nboard", Self::NBoard)])
    }
}

/// What both protocols work on.
struct Seat<'a> {
    player: &'a Player,
    stream: Stream,
    simd: Simd,
    /// The moves from the start, which an outside engine needs.
    history: Vec<Square>,
}

impl Seat<'_> {
    fn choose(&mut self, board: &Board) -> Result<Option<Square>> {
        self.player.choose_after(
            board,
            &self.history,
            &mut self.stream,
            &crate::Control::default().with_simd(self.simd),
        )
    }
}

/// The commands, read ahead on its own thread, so that a search can see what waits behind it.
struct Input {
    lines: Receiver<String>,
    /// How many of the waiting lines are `ping` or `quit`.
    interruptions: Arc<AtomicUsize>,
}

fn interrupts(line: &str) -> bool {
    matches!(line.split_whitespace().next(), Some("ping" | "quit"))
}

impl Input {
    fn start(source: impl Read + Send + 'static) -> Self {
        let ((sender, lines), interruptions) = (sync_channel(1024), Arc::<AtomicUsize>::default());
        let arrivals = Arc::clone(&interruptions);
        std::thread::spawn(move || {
            let mut input = BufReader::new(source);
            while let Ok(Some(line)) = read_line(&mut input, LINE_LIMIT) {
                arrivals.fetch_add(interrupts(&line).into(), Relaxed);
                if sender.send(line).is_err() {
                    break;
                }
            }
        });
        Self { lines, interruptions }
    }

    fn next(&self) -> Option<String> {
        let line = self.lines.recv().ok()?;
        self.interruptions.fetch_sub(interrupts(&line).into(), Relaxed);
        Some(line)
    }

    /// Says whether a search that starts now should give up.
    fn stop(&self) -> impl Fn() -> bool + Sync + use<> {
        let (started, waiting) = (Instant::now(), Arc::clone(&self.interruptions));
        move || waiting.load(Relaxed) > 0 && started.elapsed() > PING_GRACE
    }
}

/// Answers `input` until it ends, or says `quit`.
pub fn serve(
    protocol: Protocol,
    player: &Player,
    seed: u64,
    simd: Simd,
    (input, mut output): (impl Read + Send + 'static, impl Write),
) -> Result<()> {
    player.check(&Board::START)?;
    let seat = Seat { player, stream: Stream::new(Purpose::Match, seed, 0), simd, history: Vec::new() };
    let input = Input::start(input);
    let mut say = |text: &str| output.write_all(text.as_bytes()).and_then(|()| output.flush());
    let served = match protocol {
        Protocol::Gtp => gtp::serve(seat, &input, &mut say),
        Protocol::NBoard => nboard::serve(seat, &input, &mut say),
    };
    match served {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Error::Failed(format!("cannot write to standard output: {cause}")))
        }
        _ => Ok(()),
    }
}
