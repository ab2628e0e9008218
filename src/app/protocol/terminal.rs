//! A game in the terminal, between people and players.

use std::io::{Read, Write};

use serde::Serialize;

use super::commands::CommandReader;
use super::replies::{Replies, SessionEnd, ended_cleanly};
use crate::base::control::Control;
use crate::base::error::{Result, quoted};
use crate::base::random::{Purpose, Stream};
use crate::play::player::Player;
use crate::play::search::any_game::{GameSolver, Scoring};
use crate::rules::game::{Next, Rules, Side, Square, moves_along, until_cancelled};
use crate::rules::notation::{self, diagram};

const HELP: &str = "Type a square marked *, or hint, undo or quit.\n";

pub struct TerminalGame<G> {
    black: Player,
    white: Player,
    /// Every position so far, with forced passes made.
    line: Vec<G>,
    /// The length of the line that was given, which cannot be undone.
    given: usize,
    stream: Stream,
}

/// The result of the `play` command.
#[derive(Serialize)]
pub struct GamePlayed {
    pub transcript: String,
    pub finished: bool,
    pub black_score: Option<i32>,
    pub winner: Option<Side>,
}

/// What a person does at a turn.
enum Action {
    Move(Square),
    Undo { to: usize },
    Quit,
}

/// A side's name and letter, as in `Black (X)`.
pub fn side_title<G: Rules>(side: Side) -> String {
    let name = if side == Side::Black { "Black" } else { "White" };
    format!("{name} ({})", G::letter(side))
}

impl<G: Rules> TerminalGame<G> {
    /// A side that is not named faces the other: the computer against a person, and a person
    /// against the computer. With neither named, the person is Black.
    pub fn new(start: G, black: Option<&str>, white: Option<&str>, moves: &str, seed: u64) -> Result<Self> {
        let facing =
            |other: &str| if other.trim() == "human" { Player::usual_opponent(&start) } else { "human" };
        let black = black.or(white.map(facing)).unwrap_or("human");
        let white = white.unwrap_or(facing(black));
        let line = notation::line_from(start, moves)?;
        let stream = Stream::new(Purpose::Match, seed, 0);
        let game = Self { black: black.parse()?, white: white.parse()?, given: line.len(), line, stream };
        for player in [&game.black, &game.white] {
            if !player.is_human() {
                player.check(&game.position())?;
            }
        }
        Ok(game)
    }

    pub fn position(&self) -> G {
        self.line[self.line.len() - 1]
    }

    pub fn player(&self, side: Side) -> &Player {
        if side == Side::Black { &self.black } else { &self.white }
    }

    /// Plays until the game or the input ends, a person quits, or no one reads the output.
    pub fn play(
        &mut self,
        input: impl Read + Send + 'static,
        output: &mut dyn Write,
        control: &Control,
    ) -> Result<GamePlayed> {
        // Two computers leave the input to whoever reads it next.
        let has_person = self.black.is_human() || self.white.is_human();
        let commands = has_person.then(|| CommandReader::start(input));
        ended_cleanly(self.take_turns(commands.as_ref(), &mut Replies(output), control))?;

        let black_score = self.position().final_score();
        let has_won = |side: &Side| black_score.is_some_and(|score| side.sign() * score > 0);
        Ok(GamePlayed {
            transcript: notation::transcript(&moves_along(&self.line)),
            finished: black_score.is_some(),
            black_score,
            winner: [Side::Black, Side::White].into_iter().find(has_won),
        })
    }

    fn take_turns(
        &mut self,
        commands: Option<&CommandReader>,
        replies: &mut Replies,
        control: &Control,
    ) -> Result<(), SessionEnd> {
        while self.position().final_score().is_none() {
            let position = self.position();
            let player = if position.to_move() == Side::Black { &self.black } else { &self.white };
            let action = match commands {
                Some(commands) if player.is_human() => self.ask(commands, replies, control)?,
                _ => Action::Move(player.choose(
                    &position,
                    &moves_along(&self.line),
                    &mut self.stream,
                    control,
                )?),
            };
            match action {
                Action::Move(square) => self.make(square, replies)?,
                Action::Undo { to } => self.line.truncate(to + 1),
                Action::Quit => break,
            }
        }
        Ok(())
    }

    fn ask(
        &self,
        commands: &CommandReader,
        replies: &mut Replies,
        control: &Control,
    ) -> Result<Action, SessionEnd> {
        let position = self.position();
        let moves = position.legal_moves();
        let marked = diagram(&position, 1, |square| moves.contains(square).then(|| "*".into()));
        replies.send(&format!("\n{marked}"))?;
        loop {
            replies.send(&format!("{} to move: ", side_title::<G>(position.to_move())))?;
            let Some(typed) = commands.next(control)? else { return Ok(Action::Quit) };
            let reply = match typed.trim().to_lowercase().as_str() {
                "quit" | "q" | "exit" => return Ok(Action::Quit),
                "undo" | "u" => match self.last_choice_of_a_person() {
                    Some(to) => return Ok(Action::Undo { to }),
                    None => "There is no move of yours to undo.\n".into(),
                },
                "hint" | "h" => hint(&position, control)?,
                "" | "help" | "?" => HELP.into(),
                word => match word.parse() {
                    Ok(square) if moves.contains(square) => return Ok(Action::Move(square)),
                    Ok(square) => format!("{square} is not a legal move. {HELP}"),
                    Err(_) => format!("{} is not a square. {HELP}", quoted(word)),
                },
            };
            replies.send(&reply)?;
        }
    }

    fn make(&mut self, square: Square, replies: &mut Replies) -> Result<(), SessionEnd> {
        let side = self.position().to_move();
        let after = self.position().place(square);
        self.line.push(after.after_forced_pass());
        replies.send(&format!("{} plays {square}.\n", side_title::<G>(side)))?;
        if after.next() == Next::Pass {
            replies.send(&format!("{} has no move, and passes.\n", side_title::<G>(side.opponent())))?;
        }
        Ok(())
    }

    /// An index into the line.
    fn last_choice_of_a_person(&self) -> Option<usize> {
        (self.given - 1..self.line.len() - 1).rfind(|&at| self.player(self.line[at].to_move()).is_human())
    }
}

/// There must be a move.
fn hint<G: Rules>(position: &G, control: &Control) -> Result<String> {
    if position.open().len() > G::CHEAP_TO_SOLVE {
        let adviser: Player = Player::usual_opponent(position).parse()?;
        let best = adviser.candidates(position, &[], control)?.next().expect("there is a move");
        return Ok(format!("Try {best}, as the computer would.\n"));
    }
    let solution = until_cancelled(control, |stop| GameSolver::new(Scoring::Exact).solve(position, stop))?;
    let best = solution.best.expect("there is a move");
    let sign = if solution.score > 0 { "+" } else { "" };
    Ok(format!("Try {best}: with perfect play it scores {sign}{} for you.\n", solution.score))
}
