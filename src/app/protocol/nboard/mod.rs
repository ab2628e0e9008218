//! The NBoard protocol, version 2. It has no error reply, so a bad command gets a `status` line.

mod game;

use std::time::{Duration, Instant};

use self::game::SetGame;
use super::commands::CommandReader;
use super::engine::Engine;
use super::replies::{Replies, SessionEnd};
use crate::base::error::{Error, Result, printable, quoted};
use crate::play::player::review::{GameReview, PlayedMove, USUAL_LIMIT};
use crate::play::player::{DEEPEST, MoveValuer, Searcher};
use crate::play::search::expert::{GameTable, Limit, MoveValue, Query, SearchResult};
use crate::rules::game::{Game, Rules, Stop};
use crate::rules::othello::Board;
use crate::rules::othello::plies::{Plies, nboard_name};

/// A GUI may ask for depth 60, meaning the best that we can do in reasonable time.
const DEEPEST_OF_MODEL: u8 = 12;
const DEEPEST_OF_EXPERT: u8 = 20;
const _: () = assert!(DEEPEST_OF_MODEL <= DEEPEST);
/// `expert` solves a position with this many more empty squares than its depth in about the same time.
const SOLVING_REACH: u8 = 6;

/// How the built-in model searches for the hints of a player that has no search of its own.
const HINT_DEPTH: u8 = 4;
const HINT_EXACT: u8 = 12;

/// A search for hints that takes longer than this tells of each stage.
const SILENCE: Duration = Duration::from_millis(250);

/// Sends one line.
type Say<'a> = &'a mut dyn FnMut(String);

struct NBoardSession<'a> {
    engine: Engine<'a>,
    game: SetGame,
    /// The player's own search, or for a player with none, the one that gives hints.
    adviser: MoveValuer,
}

pub fn serve(engine: Engine, commands: &CommandReader, replies: &mut Replies) -> Result<(), SessionEnd> {
    let control = engine.control;
    let stand_in = || MoveValuer::Model(Searcher::new(None, HINT_DEPTH, HINT_EXACT));
    let adviser = engine.valuer.clone().unwrap_or_else(stand_in);
    let mut session = NBoardSession { engine, game: SetGame::untimed_start(), adviser };
    while let Some(line) = commands.next(control)?.filter(|line| line.trim() != "quit") {
        let mut sent = Ok(());
        let mut say = |reply: String| {
            if sent.is_ok() && !control.is_cancelled() {
                sent = replies.send(&format!("{reply}\n"));
            }
        };
        if let Err(cause) = session.answer(&line, &commands.stop(control), &mut say) {
            say(format!("status error: {}", printable(&cause.to_string())));
        }
        control.stop_if_cancelled()?;
        sent?;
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
        .ok_or_else(|| Error::invalid(format!("{} is not a number above 0", quoted(text))))
}

impl NBoardSession<'_> {
    fn answer(&mut self, line: &str, stop: Stop, say: Say) -> Result<()> {
        let (command, rest) = first_word(line);
        match (command, first_word(rest)) {
            ("nboard", _) => say("set myname selfplay".into()),
            ("ping", (number, _)) => say(format!("pong {}", printable(number))),
            ("learn", _) => say("learned".into()),
            ("go", _) => self.go(stop, say)?,
            ("hint", (moves, _)) => self.hint(count(moves)?, stop, say)?,
            ("analyze", _) => self.analyse(stop, say)?,
            ("set", ("game", text)) => {
                self.game = SetGame::parse(text)?;
                self.engine.memory = GameTable::default();
                self.game.playable()?;
            }
            ("set", ("depth", depth)) => self.set_depth(count(depth)?),
            ("move", (played, _)) => self.game.playable()?.play(played)?,
            _ => {}
        }
        Ok(())
    }

    fn set_depth(&mut self, depth: usize) {
        match &mut self.adviser {
            MoveValuer::Model(searcher) => searcher.depth = depth.min(DEEPEST_OF_MODEL.into()) as u8,
            MoveValuer::Expert(expert) => {
                let depth = depth.min(DEEPEST_OF_EXPERT.into()) as u8;
                let own = self.engine.own_limit();
                expert.limit =
                    Limit { time: own.time, ..Limit::depth(depth, own.exact.max(depth + SOLVING_REACH)) };
            }
        }
        if let Some(valuer) = &mut self.engine.valuer {
            valuer.clone_from(&self.adviser);
        }
    }

    /// The move is only told: the GUI sends it back if it is played.
    fn go(&mut self, stop: Stop, say: Say) -> Result<()> {
        let game = self.game.playable()?;
        let board = game.replay.pending();
        let started = Instant::now();
        let Some(choice) =
            self.engine.choose(&board, &game.replay.moves, game.clock(board.to_move()), stop)?
        else {
            return Ok(());
        };
        game.thought_for = started.elapsed();
        let name = nboard_name(choice.square);
        say(match choice.discs {
            Some(discs) => format!("=== {name}/{discs:.2}/{:.2}", game.thought_for.as_secs_f64()),
            None => format!("=== {name}"),
        });
        Ok(())
    }

    fn hint(&mut self, lines: usize, stop: Stop, say: Say) -> Result<()> {
        let pending = self.game.playable()?.replay.pending();
        let board = pending.after_forced_pass();
        if board.moves().is_empty() {
            return Ok(());
        }
        let lines = if board == pending { lines.min(board.moves().len()) } else { 1 };
        let query = Query { board, lines, also: None, with_lines: true };

        let mut told = Vec::new();
        let mut tell = |result: SearchResult| {
            let news: Vec<String> = result.moves.iter().map(|found| search_line(&pending, found)).collect();
            if news != told {
                news.iter().cloned().for_each(&mut *say);
                told = news;
            }
        };
        let started = Instant::now();
        let mut listen = |found: &mut dyn FnMut() -> SearchResult| {
            if started.elapsed() > SILENCE {
                tell(found());
            }
        };
        let simd = self.engine.control.simd();
        if let Some(result) =
            self.adviser.search(query, &mut self.engine.memory, simd, stop, Some(&mut listen))
        {
            tell(result);
        }
        Ok(())
    }

    /// Tells Black's value of each position, from the last to the first. The protocol's text says the
    /// mover's, but NBoard's own engine sends Black's, and its window plots that. A position is known
    /// by the number of moves before it, and there passes count.
    fn analyse(&mut self, stop: Stop, say: Say) -> Result<()> {
        let replay = &self.game.playable()?.replay;
        let valuer = match &self.adviser {
            MoveValuer::Expert(expert) if expert.limit.is_default => {
                MoveValuer::Expert(expert.with_limit(USUAL_LIMIT))
            }
            adviser => adviser.clone(),
        };
        let mut review = GameReview::new(valuer, &PlayedMove::all_of(replay.start(), &replay.moves));
        let plies = Plies::of(replay.start(), replay.moves.iter().copied()).expect("the moves were played");
        let plies =
            &plies.squares[..plies.squares.iter().rposition(Option::is_some).map_or(0, |last| last + 1)];

        // A pass leaves the value as it is after it.
        let mut value = 0.0;
        for (moves_made, ply) in plies.iter().enumerate().rev() {
            if ply.is_some() {
                let Some(analysed) = review.step(self.engine.control.simd(), stop) else { break };
                if moves_made + 1 == plies.len() {
                    say(format!(
                        "analysis {} {:.2}",
                        plies.len(),
                        analysed.for_black(analysed.played_value())
                    ));
                }
                value = analysed.for_black(analysed.value);
            }
            say(format!("analysis {moves_made} {value:.2}"));
        }
        Ok(())
    }
}

/// `found` is a move of the position after any pass that is pending.
fn search_line(pending: &Board, found: &MoveValue) -> String {
    let plies = Plies::of(*pending, found.line.iter().copied()).expect("a line is legal");
    let last_move = plies.squares.iter().rposition(Option::is_some).expect("a line has a move");
    let line: String = plies.squares[..=last_move].iter().map(|&ply| nboard_name(ply)).collect();
    // Subtracting gives no minus zero.
    let discs = if pending.moves().is_empty() { 0.0 - found.discs } else { found.discs };
    let depth = if found.exact { "100%".into() } else { found.depth.to_string() };
    format!("search {line} {discs:.2} 0 {depth}")
}
