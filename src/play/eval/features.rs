//! Board features that no symmetry changes. Stored models depend on their order.

use crate::base::simd::{Lanes, WIDEST};
use crate::rules::game::symmetry::images;
use crate::rules::game::{Game, Side};
use crate::rules::othello::Board;
use crate::rules::othello::bits::{
    self, COLUMN_A, COLUMN_H, CORNERS, QUADRANTS, neighbours, sideways, up_and_down,
};

const TOP_AND_BOTTOM: u64 = 0xff00_0000_0000_00ff;
const SIDES: u64 = 0x8181_8181_8181_8181;

/// The ten sets of squares that the symmetries map onto themselves.
const SQUARE_CLASSES: [u64; 10] = {
    // a1, b1, c1, d1, b2, c2, d2, c3, d3 and d4.
    let one_of_each = [0, 1, 2, 3, 9, 10, 11, 18, 19, 27];
    let mut classes = [0; 10];
    let mut class = 0;
    while class < classes.len() {
        let images = images(1 << one_of_each[class]);
        classes[class] =
            images[0] | images[1] | images[2] | images[3] | images[4] | images[5] | images[6] | images[7];
        class += 1;
    }
    classes
};

/// The edge squares beside a corner, and the squares diagonally beside one.
const C_SQUARES: u64 = SQUARE_CLASSES[1];
const X_SQUARES: u64 = SQUARE_CLASSES[4];

/// Where each feature stands among one side's. Discs by square class come first.
pub const MOBILITY: usize = 10;
pub const SAFE_MOBILITY: usize = 11;
const CORNER_MOVES: usize = 12;
pub const POTENTIAL_MOBILITY: usize = 13;
pub const FRONTIER: usize = 14;
const RISKY_X_SQUARES: usize = 15;
const RISKY_C_SQUARES: usize = 16;
pub const STABLE_EDGES: usize = 17;
pub const PER_SIDE: usize = 18;

/// After both sides' features: the quadrants with an odd number of empties, the empties with no
/// empty neighbour, a constant 1, and a value that tells whose move it is.
const ODD_QUADRANTS: usize = 2 * PER_SIDE;
const LONE_EMPTIES: usize = ODD_QUADRANTS + 1;
pub const CONSTANT: usize = LONE_EMPTIES + 1;
pub const SIDE: usize = CONSTANT + 1;
pub const COUNT: usize = SIDE + 1;

pub type Features = [i8; COUNT];

/// Edge discs that can never flip: those joined to their own corner, and those on a full edge.
#[inline(always)]
fn stable_edges<V: Lanes>(discs: V, empty: V) -> V {
    let mut stable = discs & CORNERS;
    for _ in 0..6 {
        stable = stable | discs & (sideways(stable) & TOP_AND_BOTTOM | up_and_down(stable) & SIDES);
    }
    for edge in [0xff, 0xff << 56, COLUMN_A, COLUMN_H] {
        stable = stable | discs & (empty & edge).zero_mask() & edge;
    }
    stable
}

/// Gives `set` each feature's place and value, up to the constant: those of `ours`, then of `theirs`,
/// then of the whole board.
#[inline(always)]
fn count<V: Lanes>(ours: V, theirs: V, mut set: impl FnMut(usize, V)) {
    let empty = !(ours | theirs);
    let by_open_corner = neighbours(empty & CORNERS);
    for (first, own, other) in [(0, ours, theirs), (PER_SIDE, theirs, ours)] {
        for (class, squares) in SQUARE_CLASSES.into_iter().enumerate() {
            set(first + class, (own & squares).popcount());
        }
        let moves = bits::moves(own, other);
        set(first + MOBILITY, moves.popcount());
        set(first + SAFE_MOBILITY, (moves & !by_open_corner).popcount());
        set(first + CORNER_MOVES, (moves & CORNERS).popcount());
        set(first + POTENTIAL_MOBILITY, (empty & neighbours(other)).popcount());
        set(first + FRONTIER, (own & neighbours(empty)).popcount());
        set(first + RISKY_X_SQUARES, (own & by_open_corner & X_SQUARES).popcount());
        set(first + RISKY_C_SQUARES, (own & by_open_corner & C_SQUARES).popcount());
        set(first + STABLE_EDGES, stable_edges(own, empty).popcount());
    }
    let mut odd_quadrants = empty.splat(0);
    for quadrant in QUADRANTS {
        odd_quadrants = odd_quadrants + ((empty & quadrant).popcount() & 1);
    }
    set(ODD_QUADRANTS, odd_quadrants);
    set(LONE_EMPTIES, (empty & !neighbours(empty)).popcount());
    set(CONSTANT, empty.splat(1));
}

/// The features of one position. `side` is the last.
#[inline(always)]
pub fn features(ours: u64, theirs: u64, side: i8) -> Features {
    let mut all = [side; COUNT];
    count(
        ours,
        theirs,
        #[inline(always)]
        |place, value| all[place] = value as i8,
    );
    all
}

/// The features of the position in each lane, with a side feature of zero.
#[inline(always)]
pub fn of_each_lane<V: Lanes>(ours: V, theirs: V) -> [Features; WIDEST] {
    // Eight features share a word, so that a lane is taken apart in few steps.
    let mut words = [ours.splat(0); COUNT / 8];
    count(
        ours,
        theirs,
        #[inline(always)]
        |place, value| words[place / 8] = words[place / 8] | value << (place % 8 * 8) as u32,
    );
    let mut all = [[0; COUNT]; WIDEST];
    for (eighth, word) in words.into_iter().enumerate() {
        let mut lanes = [0; WIDEST];
        word.store(&mut lanes);
        for (features, lane) in all.iter_mut().zip(lanes).take(V::WIDTH) {
            features.as_chunks_mut().0[eighth] = lane.to_le_bytes().map(u8::cast_signed);
        }
    }
    all
}

/// The features from Black's side. The side feature is 0 unless passes have upset the usual order:
/// then it is 1 with Black to move, and -1 with White. So a fit also suits the next turn.
#[inline(always)]
pub fn black_features(board: &Board) -> Features {
    let side = i8::from(board.to_move() == Side::Black) - i8::from(board.turn().is_multiple_of(2));
    features(board.discs(Side::Black).0, board.discs(Side::White).0, side)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::othello::naive::scattered_boards;

    #[test]
    fn no_symmetry_changes_a_feature() {
        for board in scattered_boards(500) {
            for (ours, theirs) in images(board.mover).into_iter().zip(images(board.waiter)) {
                assert_eq!(features(ours, theirs, 1), features(board.mover, board.waiter, 1), "{board}");
            }
        }
    }

    #[test]
    fn features_match_a_count_on_paper() {
        let board: Board =
            "XXX-X-O- X-----O- O------- ---OX--- ---XO--- -------- -------- -------- X".parse().unwrap();
        let counted = features(board.mover, board.waiter, 1);
        assert_eq!(counted[..PER_SIDE], [1, 2, 1, 1, 0, 0, 0, 0, 0, 2, 5, 5, 0, 21, 7, 0, 0, 4]);
        assert_eq!(counted[PER_SIDE..ODD_QUADRANTS], [0, 1, 1, 0, 1, 0, 0, 0, 0, 2, 4, 4, 0, 18, 5, 1, 1, 0]);
        assert_eq!(counted[ODD_QUADRANTS..], [2, 0, 1, 1]);
    }
}
