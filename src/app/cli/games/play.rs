//! `play`.

use std::io;

use serde_json::json;

use super::OnAnyGame;
use crate::app::cli::Context;
use crate::base::error::{Error, Result, printable, quoted};
use crate::base::files;
use crate::base::random::{Purpose, Stream};
use crate::play::any_game::{Scoring, Solver};
use crate::play::player::Player;
use crate::report::signed;
use crate::rules::game::notation::diagram;
use crate::rules::game::{Next, Rules, Side, Square, moves_along, notation};

const HELP: &str = "Type a square marked *, or hint, undo or quit.\n";
const LINE_LIMIT: usize = 1024;

#[derive(clap::Args)]
pub struct Play {
    /// Who moves first [default: human, or the computer if only White is human]
    #[arg(long, value_name = "PLAYER")]
    black: Option<String>,
    /// Who moves second [default: the computer, or human if only Black is a computer]
    #[arg(long, value_name = "PLAYER")]
    white: Option<String>,
    /// Start after these moves
    #[arg(long)]
    moves: Option<String>,
}

impl OnAnyGame for Play {
    fn run<G: Rules>(&self, context: &Context, start: G) -> Result<()> {
        let computer = Player::usual_opponent(&start);
        let facing = |other: &str| if other.trim() == "human" { computer } else { "human" };
        let black = self.black.as_deref().unwrap_or_else(|| self.white.as_deref().map_or("human", facing));
        let players: [Player; 2] = [black.parse()?, self.white.as_deref().unwrap_or(facing(black)).parse()?];
        let line = notation::line_from(start, self.moves.as_deref().unwrap_or(""))?;
        let mut session = Session {
            context,
            first: line.len(),
            line,
            players,
            stream: Stream::new(Purpose::Match, context.seed, 0),
        };
        session
            .players
            .iter()
            .filter(|player| !player.is_human())
            .try_for_each(|player| player.check(&session.position()))?;
        while session.take_turn()? {}
        session.finish()
    }
}

struct Session<'a, G> {
    context: &'a Context,
    players: [Player; 2],
    /// Every position so far, with forced passes made.
    line: Vec<G>,
    /// The length of the line that was given, which cannot be undone.
    first: usize,
    stream: Stream,
}

fn title<G: Rules>(side: Side) -> String {
    format!("{} ({})", ["Black", "White"][side as usize], G::letter(side))
}

impl<G: Rules> Session<'_, G> {
    fn position(&self) -> G {
        self.line[self.line.len() - 1]
    }

    fn say(&self, text: &str) -> Result<()> {
        self.context.console.converse(text)
    }

    /// Says whether the game goes on.
    fn take_turn(&mut self) -> Result<bool> {
        let position = self.position();
        let (player, moves) = (&self.players[position.to_move() as usize], position.legal_moves());
        if moves.0 == 0 {
            return Ok(false);
        } else if !player.is_human() {
            let chosen = player.choose_after(
                &position,
                &moves_along(&self.line),
                &mut self.stream,
                &self.context.control,
            )?;
            return chosen.map_or(Ok(false), |square| self.make(square));
        }
        self.say(&format!(
            "\n{}",
            diagram(&position, 1, |square| moves.contains(square).then(|| "*".into()))
        ))?;
        loop {
            self.say(&format!("{} to move: ", title::<G>(position.to_move())))?;
            let Some(typed) = read_line()? else { return Ok(false) };
            let reply = match typed.trim().to_lowercase().as_str() {
                "quit" | "q" | "exit" => return Ok(false),
                "undo" | "u" if self.undo() => return Ok(true),
                "undo" | "u" => "There is no move of yours to undo.\n".into(),
                "hint" | "h" => hint(&position),
                "" | "help" | "?" => HELP.into(),
                word => match word.parse() {
                    Ok(square) if moves.contains(square) => return self.make(square),
                    Ok(square) => format!("{square} is not a legal move. {HELP}"),
                    Err(_) => format!("{} is not a square. {HELP}", quoted(word)),
                },
            };
            self.say(&reply)?;
        }
    }

    fn make(&mut self, square: Square) -> Result<bool> {
        let (side, after) = (self.position().to_move(), self.position().place(square));
        self.say(&format!("{} plays {square}.\n", title::<G>(side)))?;
        if after.next() == Next::Pass {
            self.say(&format!("{} has no move, and passes.\n", title::<G>(side.opponent())))?;
        }
        self.line.push(after.after_forced_pass());
        Ok(true)
    }

    /// Goes back to the last position in which a person chose, if there is one.
    fn undo(&mut self) -> bool {
        let chose = |&at: &usize| self.players[self.line[at].to_move() as usize].is_human();
        (self.first - 1..self.line.len() - 1).rfind(chose).map(|at| self.line.truncate(at + 1)).is_some()
    }

    fn finish(&self) -> Result<()> {
        let position = self.position();
        let transcript = notation::transcript(&moves_along(&self.line));
        let score = if let Next::Over { black_score } = position.next() { Some(black_score) } else { None };
        let winner = score
            .and_then(|score| [Side::Black, Side::White].into_iter().find(|side| side.sign() * score > 0));
        let result = match (winner, score) {
            (Some(side), Some(score)) => {
                let margin = if position.name().starts_with("othello") {
                    format!(" by {}", score.abs())
                } else {
                    String::new()
                };
                format!(
                    "{}, {}, wins{margin}.",
                    title::<G>(side),
                    printable(&self.players[side as usize].to_string())
                )
            }
            (_, Some(_)) => "The game is drawn.".into(),
            (_, None) => "The game is unfinished.".into(),
        };
        let json = json!({ "transcript": transcript, "finished": score.is_some(), "black_score": score, "winner": winner.map(Side::name) });
        self.context.console.result(
            &json,
            &format!("\n{}{result}\nTranscript: {transcript}\n", diagram(&position, 1, |_| None)),
        )
    }
}

fn hint<G: Rules>(position: &G) -> String {
    let name = |square: Option<Square>| square.map(|square| square.to_string()).unwrap_or_default();
    if position.open().len() > G::CHEAP_TO_SOLVE {
        let adviser: Option<Player> = Player::usual_opponent(position).parse().ok();
        let best = adviser
            .and_then(|adviser| adviser.candidates(position, &[], &crate::Control::default()).ok()?.next());
        return format!("Try {}, as the computer would.\n", name(best));
    }
    let solution = Solver::new(Scoring::Exact).solve(position);
    format!(
        "Try {}: with perfect play it scores {} for you.\n",
        name(solution.best),
        signed(solution.score.into(), 0)
    )
}

fn read_line() -> Result<Option<String>> {
    files::read_line(&mut io::stdin().lock(), LINE_LIMIT)
        .map_err(|cause| Error::Failed(format!("cannot read standard input: {cause}")))
}
