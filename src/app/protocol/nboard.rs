//! The NBoard protocol, version 2. It has no error reply, so a bad command gets a `status` line.

use std::time::Instant;

use super::commands::CommandReader;
use super::{EngineSeat, Replies, SessionEnd};
use crate::base::error::{Error, Result, printable, quoted};
use crate::data::import::ggf::Records;
use crate::play::player::{DEEPEST, Searcher, Worth};
use crate::rules::game::notation::Replay;
use crate::rules::game::{Game, Square, Stop};
use crate::rules::othello::Board;

/// A GUI may ask for depth 60, meaning the best that we can do in reasonable time.
const DEEPEST_ASKED: u8 = 12;
const _: () = assert!(DEEPEST_ASKED <= DEEPEST);

/// How the built-in model searches for the hints of a player that has no search of its own.
const HINT_DEPTH: u8 = 4;
const HINT_EXACT: u8 = 12;

struct NBoardSession<'a> {
    seat: EngineSeat<'a>,
    game: Replay<Board>,
    /// The player's own search, or for a player with none, the one that gives hints.
    searcher: Searcher,
}

pub fn serve(seat: EngineSeat, commands: &CommandReader, replies: &mut Replies) -> Result<(), SessionEnd> {
    let control = seat.control;
    let searcher =
        seat.player.searcher().cloned().unwrap_or_else(|| Searcher::new(None, HINT_DEPTH, HINT_EXACT));
    let mut session = NBoardSession { seat, game: Replay::new(Board::START), searcher };
    while let Some(line) = commands.next(control)?.filter(|line| line.trim() != "quit") {
        let answer = session.answer(&line, &commands.stop(control));
        control.stop_if_cancelled()?;
        let lines =
            answer.unwrap_or_else(|cause| vec![format!("status error: {}", printable(&cause.to_string()))]);
        for line in lines {
            replies.send(&format!("{line}\n"))?;
        }
    }
    Ok(())
}

/// The first word, and the rest.
fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim())
}

fn count(text: &str) -> Result<usize> {
    text.parse()
        .ok()
        .filter(|&count| count > 0)
        .ok_or_else(|| Error::Invalid(format!("{} is not a number above 0", quoted(text))))
}

fn move_name(square: Option<Square>) -> String {
    square.map_or("PA".into(), |square| square.to_string().to_uppercase())
}

impl NBoardSession<'_> {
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
        let board = self.game.pending();
        if board.moves().is_empty() || self.seat.player.searcher().is_none() {
            let square = self.seat.choose(&board, &self.game.moves)?;
            return Ok(vec![format!("=== {}", move_name(square))]);
        }
        let started = Instant::now();
        let Some(best) = self.searcher.best_moves_until(&board, self.seat.control.simd(), stop) else {
            return Ok(Vec::new());
        };
        let square = move_name(self.seat.stream.pick(best.moves));
        Ok(vec![format!("=== {square}/{:.2}/{:.2}", best.discs, started.elapsed().as_secs_f64())])
    }

    fn hint(&self, count: usize, stop: Stop) -> Vec<String> {
        let rate =
            |board| self.searcher.rate_moves(&board, self.seat.control.simd(), stop).unwrap_or_default();
        let line = |square, discs: f64, exact| {
            let depth = if exact { "100%".into() } else { self.searcher.depth.to_string() };
            format!("search {} {discs:.2} 0 {depth}", move_name(square))
        };
        let board = self.game.pending();
        if board.moves().is_empty() {
            // A pass is worth what the opponent's best move is, turned round. Subtracting gives no minus zero.
            let pass = |Worth { discs, exact, .. }| line(None, 0.0 - discs, exact);
            return rate(board.pass()).into_iter().take(1).map(pass).collect();
        }
        let play = |Worth { square, discs, exact }| line(Some(square), discs, exact);
        rate(board).into_iter().take(count).map(play).collect()
    }
}
