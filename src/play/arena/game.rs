//! One game of a match.

use std::time::Duration;

use super::statistics::Fingerprint;
use crate::base::control::Control;
use crate::base::cpu_time::Stopwatch;
use crate::base::error::Result;
use crate::base::random::{Purpose, Stream, mix};
use crate::play::player::{MoveError, Player};
use crate::play::search::expert::GameTable;
use crate::play::search::mcts::Tree;
use crate::rules::game::{Next, Rules, Side, Square, Squares, symmetry};

/// A game that has started. Forced passes are made at once.
pub struct GameInPlay<G> {
    /// Its index in the match.
    pub number: u64,
    pub position: G,
    history: Vec<Square>,
    /// The position that the players were given.
    after_opening: G,
    /// The position after `ending_from` moves, or the latest before that.
    before_ending: G,
    ending_from: usize,
    /// The first player's.
    colour: Side,
    stream: Stream,
    /// The first player's, and the second's.
    memories: [GameTable; 2],
    pub trees: [Tree; 2],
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
    fingerprint: Fingerprint,
}

impl GameResult {
    /// Of the moves and the colours.
    pub fn hash(&self) -> u64 {
        self.moves.iter().fold(self.colour as u64, |hash, square| mix(hash) ^ square.bit())
    }
}

/// Of the games of one opening, of which there must be one.
pub fn fingerprint_of(games: &[GameResult]) -> Fingerprint {
    let together = hash_of(games.iter().map(|game| game.fingerprint.games));
    Fingerprint { games: together, ..games[0].fingerprint }
}

fn hash_of(words: impl IntoIterator<Item = u64>) -> u64 {
    words.into_iter().fold(1, |hash, word| mix(hash ^ word))
}

impl<G: Rules> GameInPlay<G> {
    /// The game after its opening. `colour` is the first player's, and `seed` the match's.
    pub fn new(start: G, opening: &[Square], colour: Side, seed: u64, number: u64) -> Self {
        let mut game = Self {
            number,
            position: start,
            history: Vec::with_capacity(start.open().len()),
            after_opening: start,
            before_ending: start,
            ending_from: opening.len().max(2 * start.open().len() / 3),
            colour,
            stream: Stream::new(Purpose::Match, seed, number),
            memories: Default::default(),
            trees: Default::default(),
            thinking: Default::default(),
            score: None,
            forfeit: None,
        };
        game.pass_or_end();
        for &square in opening {
            game.place(square);
        }
        game.after_opening = game.position;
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

    /// Whether the player moves at random this time.
    pub fn explores(&mut self, player: &Player) -> bool {
        player.explores(&mut self.stream)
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
        if self.history.len() <= self.ending_from {
            self.before_ending = self.position;
        }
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

    /// A game is known by who won it and by its position two thirds of the way through, in any symmetry.
    /// Players who solve their endings draw among equal moves there, and that makes no new game.
    fn fingerprint(&self, score: i32) -> Fingerprint {
        let marks = |position: &G| [Side::Black, Side::White].map(|side| position.marks(side));
        let size = self.position.size();
        let [black, white] =
            marks(&self.before_ending).map(|marks| symmetry::images_within(marks, size, size));
        let [black, white] = (0..8).map(|image| [black[image], white[image]]).fold([u64::MAX; 2], Ord::min);
        Fingerprint {
            opening: hash_of(marks(&self.after_opening).into_iter().chain(self.after_opening.state())),
            games: hash_of([black, white, self.colour as u64, score.signum() as u64]),
        }
    }

    /// The game must be over.
    pub fn result(self) -> GameResult {
        let score = self.score.expect("the game is over");
        let fingerprint = self.fingerprint(score);
        let Self { colour, history, thinking, forfeit, .. } = self;
        GameResult { score, colour, moves: history, thinking, forfeit, fingerprint }
    }
}
