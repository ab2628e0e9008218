//! The discs that one move flips. The searches try moves one at a time, where this is quicker than
//! the kernels that find all of a position's moves.

/// The squares in each direction from a square: four towards higher indexes, then their opposites.
pub static RAYS: [[u64; 8]; 64] = {
    let mut rays = [[0; 8]; 64];
    let mut square = 0;
    while square < 64 {
        rays[square] = [
            ray(square, 0, 1),
            ray(square, 1, -1),
            ray(square, 1, 0),
            ray(square, 1, 1),
            ray(square, 0, -1),
            ray(square, -1, 1),
            ray(square, -1, 0),
            ray(square, -1, -1),
        ];
        square += 1;
    }
    rays
};

const fn ray(square: usize, down: i32, right: i32) -> u64 {
    let mut row = square as i32 / 8 + down;
    let mut column = square as i32 % 8 + right;
    let mut squares = 0;
    while 0 <= row && row < 8 && 0 <= column && column < 8 {
        squares |= 1 << (8 * row + column);
        row += down;
        column += right;
    }
    squares
}

/// The discs that a move on an empty square flips; none if it is illegal.
#[inline(always)]
pub fn flips(mover: u64, waiter: u64, square: usize) -> u64 {
    debug_assert!((mover | waiter) >> square & 1 == 0, "the square is taken");
    let rays = &RAYS[square % 64];
    let mut flips = 0;
    for direction in 0..4 {
        // A run of the waiter's discs is flipped if the first square past it, the outflank, is the mover's.
        let higher = rays[direction];
        let past_run = higher & !waiter;
        let outflank = past_run & past_run.wrapping_neg() & mover;
        flips |= higher & outflank.saturating_sub(1);

        let lower = rays[direction + 4];
        let past_run = lower & !waiter;
        let outflank = (1 << (past_run | 1).ilog2()) & lower & mover;
        flips |= lower & (outflank << 1).wrapping_neg();
    }
    flips
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::game::{Game, Rules};
    use crate::rules::othello::naive::{NaiveBoard, scattered_boards};

    #[test]
    fn flips_are_those_of_the_naive_board() {
        for board in scattered_boards(500) {
            let naive = NaiveBoard::from(board);
            for square in board.empties() {
                let expected = naive.place(square).discs(board.to_move()) & board.waiter;
                assert_eq!(
                    flips(board.mover, board.waiter, square.index().into()),
                    expected,
                    "{board} {square}"
                );
            }
        }
    }
}
