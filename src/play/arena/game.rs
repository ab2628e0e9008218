//! One game of a match.

use std::time::Duration;

use crate::base::control::Control;
use crate::base::cpu_time::Stopwatch;
use crate::base::error::Result;
use crate::base::random::{Purpose, Stream, mix};
use crate::play::player::{MoveError, Player};
use crate::play::search::expert::GameTable;
use crate::rules::game::{Next, Rules, Side, Square, Squares};

/// A game that has started. Forced passes are made at once.
pub struct GameInPlay<G> {
    /// Its index in the match.
    pub number: u64,
    pub position: G,
    history: Vec<Square>,
    /// The first player's.
    colour: Side,
    stream: Stream,
    /// The first player's, and the second's.
    memories: [GameTable; 2],
    /// How long each has thought, on this thread.
    pub thinking: [Duration; 2],
    /// The first player's, once the game is over.
    score: Option<i32>,
    forfeit: Option<String>,
}

/// A finished game, from the first player's side.
pub struct GameResult {
    /// Above zero for a win.
    pub score: i32,
    /// The first player's.
    pub colour: Side,
    pub moves: Vec<Square>,
    /// The first player's, and the second's.
    pub thinking: [Duration; 2],
    /// Why the loser gave up, if it did.
    pub forfeit: Option<String>,
}

impl GameResult {
    /// Of the moves and the colours.
    pub fn hash(&self) -> u64 {
        self.moves.iter().fold(self.colour as u64, |hash, square| mix(hash) ^ square.bit())
    }
}

impl<G: Rules> GameInPlay<G> {
    /// The game after its opening. `colour` is the first player's, and `seed` the match's.
    pub fn new(start: G, opening: &[Square], colour: Side, seed: u64, number: u64) -> Self {
        let mut game = Self {
            number,
            position: start,
            history: Vec::with_capacity(start.open().len()),
            colour,
            stream: Stream::new(Purpose::Match, seed, number),
            memories: Default::default(),
            thinking: Default::default(),
            score: None,
            forfeit: None,
        };
        game.pass_or_end();
        for &square in opening {
            game.place(square);
        }
        game
    }

    /// Who is to move: 0 for the first player and 1 for the second. `None` once the game is over.
    pub fn seat_to_move(&self) -> Option<usize> {
        self.score.is_none().then(|| usize::from(self.position.to_move() != self.colour))
    }

    pub fn play_to_end(
        mut self,
        players: [&Player; 2],
        stopwatch: Stopwatch,
        control: &Control,
    ) -> Result<GameResult> {
        control.stop_if_cancelled()?;
        let mut before = stopwatch.read();
        while let Some(seat) = self.seat_to_move() {
            self.play_move(players[seat], control)?;
            let after = stopwatch.read();
            self.thinking[seat] += after - before;
            before = after;
        }
        control.advance(1);
        Ok(self.result())
    }

    /// Frees what the players remember of it.
    pub fn forget(&mut self) {
        self.memories = Default::default();
    }

    /// Asks the player who is to move.
    pub fn play_move(&mut self, player: &Player, control: &Control) -> Result<()> {
        let memory = &mut self.memories[usize::from(self.position.to_move() != self.colour)];
        match player.choose_or_forfeit(&self.position, &self.history, memory, &mut self.stream, control) {
            Ok(square) => self.place(square.expect("there is a move")),
            Err(MoveError::Forfeit(reason)) => {
                self.score = Some(if self.position.to_move() == self.colour { -1 } else { 1 });
                self.forfeit = Some(reason);
            }
            Err(MoveError::Fatal(cause)) => return Err(cause),
        }
        Ok(())
    }

    /// Plays one of some legal moves, drawing from the stream as [`play_move`](Self::play_move) does.
    pub fn play_one_of(&mut self, candidates: Squares) {
        let square = self.stream.pick(candidates).expect("there is a move");
        self.place(square);
    }

    fn place(&mut self, square: Square) {
        self.history.push(square);
        self.position = self.position.place(square);
        self.pass_or_end();
    }

    fn pass_or_end(&mut self) {
        loop {
            match self.position.next() {
                Next::Moves(_) => return,
                Next::Pass => self.position = self.position.pass(),
                Next::Over { black_score } => {
                    self.score = Some(self.colour.sign() * black_score);
                    return;
                }
            }
        }
    }

    /// The game must be over.
    pub fn result(self) -> GameResult {
        let Self { colour, history, thinking, score, forfeit, .. } = self;
        GameResult { score: score.expect("the game is over"), colour, moves: history, thinking, forfeit }
    }
}
