//! What the searches, learners and drawings need to know of a game, beyond how to play it.

use std::fmt::Debug;
use std::hash::Hash;

use super::{Game, Next, Side, Square, Squares, Stop, symmetry};
use crate::base::error::{Error, Result};

/// A position up to symmetry, from the side to move. Stored tables and books depend on it.
pub type Key = [u64; 2];

/// The result of perfect play.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Solution {
    /// For the side to move.
    pub score: i32,
    /// A move that reaches it, unless that side has none.
    pub best: Option<Square>,
    pub nodes: u64,
}

/// Solves a position, unless it is stopped.
pub type OwnSolver<G> = fn(&G, Stop) -> Option<Solution>;

/// A board smaller than 8x8 lies in the top left of the bitboard, so its squares keep their names.
pub trait Rules: Game + Eq + Hash + Debug + 'static {
    /// The letters of Black's and White's marks.
    const LETTERS: [char; 2] = ['X', 'O'];
    /// With up to this many open squares, a position is solved in milliseconds.
    const CHEAP_TO_SOLVE: usize;
    /// With more open squares than this, solving is refused.
    const SOLVABLE: usize = 64;
    /// The game's own solver, if it has a better one than alpha-beta.
    const OWN_SOLVER: Option<OwnSolver<Self>> = None;
    /// Whether a game is won by a margin, and not only won.
    const HAS_MARGIN: bool = false;

    /// As `--rules` takes it.
    fn name(&self) -> String;

    /// The number of rows and of columns.
    fn size(&self) -> u32;

    fn marks(&self, side: Side) -> u64;

    /// Another position of this game, if it is a possible one.
    fn with_marks(&self, black: u64, white: u64, to_move: Side) -> Result<Self>;

    /// The game's own simple worth of a position with moves, for the side to move, or `None` to
    /// search on. A win is worth 1,000. There must be a value when no depth is left.
    fn evaluate(&self, depth_left: u8) -> Option<i32>;

    /// How promising the move that led here looks, for the side that made it.
    fn promise(&self) -> i32 {
        -(self.legal_moves().len() as i32)
    }

    /// A finished game's score from Black's side, as a solver counts it.
    fn exact_score(&self, black_score: i32) -> i32 {
        black_score
    }

    /// Roughly how long one core takes to solve this position by the solver of any game.
    fn seconds_to_solve(&self) -> f64 {
        2e-7 * 2.3f64.powi(self.open().len() as i32)
    }

    /// The squares that could still be played on.
    fn open(&self) -> Squares {
        self.empties()
    }

    /// All that decides the rest of the game, from the side to move.
    fn state(&self) -> [u64; 2] {
        [self.marks(self.to_move()), self.marks(self.to_move().opponent())]
    }

    /// The number of moves made so far, passes aside.
    fn turn(&self) -> u8 {
        (self.marks(Side::Black) | self.marks(Side::White)).count_ones() as u8
    }

    /// About how many moves a side has in the middle of a game.
    fn branching(&self) -> f64 {
        10.0
    }

    /// The depth at which the lines from here number ten to the power `digits`.
    fn deepest(&self, digits: u8) -> u8 {
        /// With this few open squares, every line can be followed to its end.
        const FEW: usize = 16;
        if self.open().len() <= FEW {
            return u8::MAX;
        }
        (f64::from(digits) / self.branching().log10()) as u8
    }

    fn letter(side: Side) -> char {
        Self::LETTERS[side as usize]
    }

    fn area(&self) -> u64 {
        let row = 0xff >> (8 - self.size());
        (row * 0x0101_0101_0101_0101) >> (64 - 8 * self.size())
    }

    fn empties(&self) -> Squares {
        Squares(self.area() & !(self.marks(Side::Black) | self.marks(Side::White)))
    }

    fn owner(&self, square: Square) -> Option<Side> {
        [Side::Black, Side::White].into_iter().find(|&side| Squares(self.marks(side)).contains(square))
    }

    fn key(&self) -> Key {
        let [ours, theirs] = self.state().map(|bits| symmetry::images_within(bits, self.size(), self.size()));
        (0..8).map(|image| [ours[image], theirs[image]]).fold([u64::MAX; 2], Key::min)
    }

    fn legal_moves(&self) -> Squares {
        if let Next::Moves(moves) = self.next() { moves } else { Squares::EMPTY }
    }

    /// The position in which the next move is made.
    fn after_forced_pass(&self) -> Self {
        if self.next() == Next::Pass { self.pass() } else { *self }
    }

    /// The one square that was played to reach `next`.
    fn move_to(&self, next: &Self) -> Squares {
        self.empties() - next.empties()
    }

    /// Plays to the end. `choose` is asked only where there is a move, and its error ends the game.
    fn play_out<E>(&self, mut choose: impl FnMut(&Self) -> Result<Square, E>) -> Result<Ending<Self>, E> {
        let mut position = *self;
        loop {
            position = match position.next() {
                Next::Over { black_score } => return Ok(Ending { position, black_score }),
                Next::Pass => position.pass(),
                Next::Moves(_) => position.place(choose(&position)?),
            };
        }
    }

    /// Black's final score, if the game is over.
    fn final_score(&self) -> Option<i32> {
        if let Next::Over { black_score } = self.next() { Some(black_score) } else { None }
    }

    /// Makes a move if it is legal, and any forced pass before or after it.
    fn play(&self, square: Square) -> Result<Self> {
        let position = self.after_forced_pass();
        let moves = position.legal_moves();
        if moves.contains(square) {
            Ok(position.place(square).after_forced_pass())
        } else if moves.is_empty() {
            Err(Error::invalid(format!("{square} comes after the end of the game")))
        } else {
            Err(Error::invalid(format!("{square} is not a legal move for {}", position.to_move().name())))
        }
    }
}

/// A finished game.
pub struct Ending<G> {
    pub position: G,
    pub black_score: i32,
}

/// The moves that lead from each position of a line to the next.
pub fn moves_along<G: Rules>(line: &[G]) -> Vec<Square> {
    line.windows(2).flat_map(|pair| pair[0].move_to(&pair[1])).collect()
}
