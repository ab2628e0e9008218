//! A board as a network sees it: planes of discs, and 65 actions.

use crate::base::error::{Error, Result};
use crate::rules::game::{Game, Next, Rules, Square};
use crate::rules::othello::Board;

/// The action that passes. Every other action is a square's index, from 0 for a1 to 63 for h8.
pub const PASS: u8 = 64;

/// The discs by row, column and owner. Owner 0 is the side to move.
pub type Observation = [[[bool; 2]; 8]; 8];

/// Whether each action is legal.
pub type ActionMask = [bool; 65];

/// The discs of a board, from the side to move.
///
/// ```
/// use selfplay::{environment::observation, othello::Board};
///
/// let e4 = observation(&Board::START)[3][4];
/// assert_eq!(e4, [true, false]);
/// ```
pub fn observation(board: &Board) -> Observation {
    observation_of(board.mover, board.waiter)
}

/// The legal actions. A side with no move can only pass, and so can either side of a finished game,
/// so that a mask is never empty.
pub fn legal_action_mask(board: &Board) -> ActionMask {
    mask_of(board.moves().0)
}

/// Each legal action, and the board that it leads to. A forced pass is an action of its own, and a
/// finished game has no children.
///
/// ```
/// use selfplay::{environment::children, othello::Board};
///
/// let actions: Vec<u8> = children(&Board::START).map(|child| child.action).collect();
/// assert_eq!(actions, [19, 26, 37, 44]);
/// ```
pub fn children(board: &Board) -> impl Iterator<Item = Child> + use<> {
    let board = *board;
    let moves = board.moves().map(move |square| Child { action: square.index(), board: board.place(square) });
    let pass = (board.next() == Next::Pass).then(|| Child { action: PASS, board: board.pass() });
    moves.chain(pass)
}

/// A legal action, and the board after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Child {
    /// A square's index, or [`PASS`].
    pub action: u8,
    /// The other side is to move in it, even if that side must pass.
    pub board: Board,
}

/// The board after a legal action. The other side is to move in it, even if that side must pass.
/// A finished game takes only [`PASS`], and stays as it is.
///
/// ```
/// use selfplay::environment::{PASS, after_action};
/// use selfplay::othello::Board;
///
/// assert_eq!(after_action(&Board::START, 37)?, Board::from_moves("f5")?);
/// assert!(after_action(&Board::START, PASS).is_err());
/// # Ok::<(), selfplay::Error>(())
/// ```
///
/// # Errors
/// [`Error::Invalid`] if the action is not legal.
pub fn after_action(board: &Board, action: u8) -> Result<Board> {
    if !is_legal(board.moves().0, action) {
        return Err(Error::invalid(refusal(board, action)));
    }
    Ok(match Square::new(action) {
        Some(square) => board.place(square),
        None => board.after_forced_pass(),
    })
}

/// Whether an action is among `moves`, or is a pass while there is none.
#[inline]
pub(crate) fn is_legal(moves: u64, action: u8) -> bool {
    if action < PASS { moves >> action & 1 == 1 } else { action == PASS && moves == 0 }
}

/// Why an action is not legal.
#[cold]
pub(crate) fn refusal(board: &Board, action: u8) -> String {
    let name = match Square::new(action) {
        Some(square) => square.to_string(),
        None if action == PASS => "a pass".to_owned(),
        None => return format!("action {action} is not from 0 to {PASS}"),
    };
    let side = board.to_move().name();
    let legal = match board.next() {
        Next::Moves(moves) => {
            let actions: Vec<String> = moves.map(|square| square.index().to_string()).collect();
            format!("{side} can play {}", actions.join(", "))
        }
        Next::Pass => format!("{side} must pass, with action {PASS}"),
        Next::Over { .. } => format!("the game is over, and takes only action {PASS}"),
    };
    format!("action {action} ({name}) is not legal: {legal}")
}

/// The bits of each byte, lowest first.
static BITS: [[bool; 8]; 256] = {
    let mut table = [[false; 8]; 256];
    let mut index = 0;
    while index < 8 * 256 {
        table[index / 8][index % 8] = (index / 8) >> (index % 8) & 1 == 1;
        index += 1;
    }
    table
};

/// Four squares' owners, from a byte with the mover's four bits below the waiter's.
static OWNERS: [[[bool; 2]; 4]; 256] = {
    let mut table = [[[false; 2]; 4]; 256];
    let mut index = 0;
    while index < 4 * 256 {
        let bits = BITS[index / 4];
        table[index / 4][index % 4] = [bits[index % 4], bits[index % 4 + 4]];
        index += 1;
    }
    table
};

#[inline]
pub(crate) fn observation_of(mover: u64, waiter: u64) -> Observation {
    const LEFT_HALF: u64 = 0x0f0f_0f0f_0f0f_0f0f;
    let left = (mover & LEFT_HALF | (waiter & LEFT_HALF) << 4).to_le_bytes();
    let right = (mover >> 4 & LEFT_HALF | waiter & !LEFT_HALF).to_le_bytes();
    let mut rows = [[[false; 2]; 8]; 8];
    for (row, cells) in rows.iter_mut().enumerate() {
        cells[..4].copy_from_slice(&OWNERS[usize::from(left[row])]);
        cells[4..].copy_from_slice(&OWNERS[usize::from(right[row])]);
    }
    rows
}

#[inline]
pub(crate) fn mask_of(moves: u64) -> ActionMask {
    let mut mask = [false; 65];
    for (cells, row) in mask.chunks_exact_mut(8).zip(moves.to_le_bytes()) {
        cells.copy_from_slice(&BITS[usize::from(row)]);
    }
    mask[usize::from(PASS)] = moves == 0;
    mask
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::othello::naive::{NaiveBoard, scattered_boards};

    #[test]
    fn planes_masks_and_children_match_the_naive_board() {
        for board in scattered_boards(500) {
            let naive = NaiveBoard::from(board);
            let owners = [naive.to_move(), naive.to_move().opponent()].map(Some);
            for (planes, cell) in observation(&board).as_flattened().iter().zip(naive.cells) {
                assert_eq!(*planes, owners.map(|owner| owner == cell), "{board}");
            }

            let mut expected: Vec<_> =
                naive.moves().into_iter().map(|square| (square.index(), naive.place(square))).collect();
            if naive.next() == Next::Pass {
                expected.push((PASS, naive.pass()));
            }
            let found: Vec<_> = children(&board).map(|child| (child.action, child.board.into())).collect();
            assert_eq!(found, expected, "{board}");

            if expected.is_empty() {
                expected.push((PASS, naive));
            }
            let mask = legal_action_mask(&board);
            for action in 0..=u8::MAX {
                let after = expected.iter().find(|(legal, _)| *legal == action).map(|&(_, after)| after);
                assert_eq!(after_action(&board, action).ok().map(NaiveBoard::from), after, "{board}");
                assert_eq!(mask.get(usize::from(action)) == Some(&true), after.is_some(), "{board}");
            }
        }
    }
}
