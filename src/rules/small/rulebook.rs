//! Every game by name, and the way from a name to code that is generic over games.

use std::fmt;
use std::str::FromStr;

use crate::base::error::{Error, Result, find_named};
use crate::rules::game::{Game, Next, Rules, Side};
use crate::rules::notation;
use crate::rules::othello::Board;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AnyGame {
    Othello,
    SmallOthello(u32),
    TicTacToe,
    Knights(u32),
}

/// Evaluates `$work` with `$start` the first position of the game `$game`, of that game's own type.
macro_rules! with_start {
    ($game:expr, |$start:ident| $work:expr) => {
        match $game {
            $crate::rules::small::rulebook::AnyGame::Othello => {
                let $start = $crate::rules::othello::Board::START;
                $work
            }
            $crate::rules::small::rulebook::AnyGame::SmallOthello(size) => {
                let $start = $crate::rules::othello::SmallBoard::start(size);
                $work
            }
            $crate::rules::small::rulebook::AnyGame::TicTacToe => {
                let $start = $crate::rules::small::tictactoe::TicTacToe::START;
                $work
            }
            $crate::rules::small::rulebook::AnyGame::Knights(size) => {
                let $start = $crate::rules::small::knights::Knights::start(size);
                $work
            }
        }
    };
}
pub(crate) use with_start;

impl AnyGame {
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::Othello, Self::SmallOthello(6), Self::SmallOthello(4), Self::TicTacToe]
            .into_iter()
            .chain((3..=8).map(Self::Knights))
    }

    pub fn name(self) -> String {
        with_start!(self, |start| start.name())
    }
}

impl FromStr for AnyGame {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        find_named("game", name, Self::all().map(|game| (game.name(), game)))
    }
}

/// A position of any of the games: Othello on 8x8, 6x6 or 4x4, tic-tac-toe, or knight placement.
///
/// ```
/// use selfplay::operations::GamePosition;
///
/// let position = GamePosition::from_moves("tictactoe", "b2a1")?;
/// assert_eq!(position.to_string(), "X---O---- O");
/// assert_eq!(position, GamePosition::from_board("tictactoe", "X-- -O- --- O")?);
/// assert_eq!(GamePosition::from(selfplay::othello::Board::START).rules(), "othello");
/// # Ok::<(), selfplay::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GamePosition {
    pub(crate) game: AnyGame,
    black: u64,
    white: u64,
    to_move: Side,
}

impl GamePosition {
    /// The position after a transcript such as `f5d6c3`, in the game that `--rules` calls `rules`.
    ///
    /// # Errors
    /// [`Error::Invalid`] for an unknown game or an illegal move.
    pub fn from_moves(rules: &str, moves: &str) -> Result<Self> {
        let game: AnyGame = rules.parse()?;
        with_start!(game, |start| Ok(Self::new(game, &notation::after_moves(start, moves)?)))
    }

    /// The position whose squares are given as `X`, `O` and `-`, followed by the side to move.
    ///
    /// # Errors
    /// [`Error::Invalid`] for an unknown game or an impossible position.
    pub fn from_board(rules: &str, board: &str) -> Result<Self> {
        let game: AnyGame = rules.parse()?;
        with_start!(game, |start| Ok(Self::new(game, &notation::parse_board(&start, board)?)))
    }

    /// The name of its game, as `--rules` takes it.
    pub fn rules(&self) -> String {
        self.game.name()
    }

    /// Whose turn it is, even if that side must pass.
    pub fn to_move(&self) -> Side {
        self.to_move
    }

    pub(crate) fn must_pass(&self) -> bool {
        with_start!(self.game, |start| self.typed(&start).next() == Next::Pass)
    }

    pub(crate) fn new<G: Rules>(game: AnyGame, position: &G) -> Self {
        Self {
            game,
            black: position.marks(Side::Black),
            white: position.marks(Side::White),
            to_move: position.to_move(),
        }
    }

    /// The position as its game's own type. `start` is that game's.
    pub(crate) fn typed<G: Rules>(&self, start: &G) -> G {
        debug_assert_eq!(start.name(), self.rules());
        start.with_marks(self.black, self.white, self.to_move).expect("it was made from a possible position")
    }
}

impl From<Board> for GamePosition {
    fn from(board: Board) -> Self {
        Self::new(AnyGame::Othello, &board)
    }
}

impl From<&Board> for GamePosition {
    fn from(board: &Board) -> Self {
        Self::from(*board)
    }
}

/// Writes the text that [`from_board`](Self::from_board) reads.
impl fmt::Display for GamePosition {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&with_start!(self.game, |start| notation::board_text(&self.typed(&start))))
    }
}
