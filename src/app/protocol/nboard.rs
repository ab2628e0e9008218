//! The NBoard protocol, version 2. It has no error reply, so a bad command gets a `status` line.

use std::io;
use std::time::Instant;

use super::{Input, Seat};
use crate::base::error::{Error, Result, printable, quoted};
use crate::data::import::ggf::Records;
use crate::play::endgame::Stop;
use crate::play::player::{BestMoves, DEEPEST, Searcher, Worth};
use crate::rules::game::notation::Replay;
use crate::rules::game::{Game, Square};
use crate::rules::othello::Board;

/// A GUI may ask for depth 60, meaning the best that we can do in reasonable time.
const DEEPEST_ASKED: u8 = 12;
const _: () = assert!(DEEPEST_ASKED <= DEEPEST);

struct Session<'a> {
    seat: Seat<'a>,
    game: Replay<Board>,
    /// The player's own search, or for a player with none, the one that gives hints.
    searcher: Searcher,
}

pub fn serve(seat: Seat, input: &Input, say: &mut dyn FnMut(&str) -> io::Result<()>) -> io::Result<()> {
    let searcher = seat.player.searcher().cloned().unwrap_or_else(|| Searcher::new(None, 4, 12));
    let mut session = Session { seat, game: Replay::new(Board::START), searcher };
    while let Some(line) = input.next().filter(|line| line.trim() != "quit") {
        let lines = session.answer(&line, &input.stop());
        let lines =
            lines.unwrap_or_else(|cause| vec![format!("status error: {}", printable(&cause.to_string()))]);
        lines.iter().try_for_each(|line| say(&format!("{line}\n")))?;
    }
    Ok(())
}

fn first_word(text: &str) -> (&str, &str) {
    text.trim().split_once(char::is_whitespace).map_or((text.trim(), ""), |(word, rest)| (word, rest.trim()))
}

fn count(text: &str) -> Result<usize> {
    text.parse()
        .ok()
        .filter(|&count| count > 0)
        .ok_or_else(|| Error::Invalid(format!("{} is not a number above 0", quoted(text))))
}

fn name(square: Option<Square>) -> String {
    square.map_or("PA".into(), |square| square.to_string().to_uppercase())
}

impl Session<'_> {
    fn answer(&mut self, line: &str, stop: Stop) -> Result<Vec<String>> {
        let (command, rest) = first_word(line);
        match (command, first_word(rest)) {
            ("nboard", _) => return Ok(vec!["set myname selfplay".into()]),
            ("ping", (number, _)) => return Ok(vec![format!("pong {}", printable(number))]),
            ("learn", _) => return Ok(vec!["learned".into()]),
            ("go", _) => return self.go(stop),
            ("hint", (moves, _)) => return Ok(self.hint(count(moves)?, stop)),
            ("set", ("game", text)) => self.set_game(text)?,
            ("set", ("depth", depth)) => self.searcher.depth = count(depth)?.min(DEEPEST_ASKED.into()) as u8,
            ("move", (played, _)) => self.game.push(played.split('/').next().unwrap_or(played))?,
            _ => {}
        }
        Ok(Vec::new())
    }

    fn set_game(&mut self, text: &str) -> Result<()> {
        let record =
            Records::new(text).next().ok_or_else(|| Error::Invalid("set game needs a game in GGF".into()))?;
        let start = record.start()?.ok_or_else(|| Error::Invalid("the board must be 8x8".into()))?;
        self.game = record.replay(start).map_err(|(_, cause)| cause)?;
        Ok(())
    }

    /// The move is only told: the GUI sends it back if it is played.
    fn go(&mut self, stop: Stop) -> Result<Vec<String>> {
        let (board, started) = (self.game.pending(), Instant::now());
        if board.moves().0 == 0 || self.seat.player.searcher().is_none() {
            self.seat.history.clone_from(&self.game.moves);
            return Ok(vec![format!("=== {}", name(self.seat.choose(&board)?))]);
        }
        let answer = |BestMoves { moves, discs: value }| {
            format!(
                "=== {}/{value:.2}/{:.2}",
                name(self.seat.stream.pick(moves)),
                started.elapsed().as_secs_f64()
            )
        };
        Ok(Vec::from_iter(self.searcher.best_moves_until(&board, self.seat.simd, stop).map(answer)))
    }

    fn hint(&self, count: usize, stop: Stop) -> Vec<String> {
        let board = self.game.pending();
        // Before a pass, the value is that of the opponent's best move, turned round.
        let (mover, passes) = if board.moves().0 == 0 { (board.pass(), true) } else { (board, false) };
        let line = |Worth { square, discs, exact }| {
            let depth = if exact { "100%".into() } else { self.searcher.depth.to_string() };
            let discs = if passes { 0.0 - discs } else { discs };
            format!("search {} {discs:.2} 0 {depth}", name((!passes).then_some(square)))
        };
        let rated = self.searcher.rate_moves(&mover, self.seat.simd, stop).unwrap_or_default();
        rated.into_iter().take(if passes { 1 } else { count }).map(line).collect()
    }
}
