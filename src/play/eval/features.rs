//! Board features that no symmetry changes. Stored models depend on their order.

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
fn stable_edges(discs: u64, occupied: u64) -> u64 {
    let full =
        [0xff, 0xff << 56, COLUMN_A, COLUMN_H].map(|edge| if occupied & edge == edge { edge } else { 0 });
    let mut stable = discs & CORNERS;
    for _ in 0..6 {
        stable |= discs & (sideways(stable) & TOP_AND_BOTTOM | up_and_down(stable) & SIDES);
    }
    stable | discs & (full[0] | full[1] | full[2] | full[3])
}

/// The features of `ours`, then of `theirs`, then of the whole board.
#[inline(always)]
pub fn features(ours: u64, theirs: u64, side: i8) -> Features {
    let empty = !(ours | theirs);
    let by_open_corner = neighbours(empty & CORNERS);
    let count = |bits: u64| bits.count_ones() as i8;
    let mut all = [0; COUNT];
    for (features, (own, other)) in all.chunks_exact_mut(PER_SIDE).zip([(ours, theirs), (theirs, ours)]) {
        for (feature, class) in features.iter_mut().zip(SQUARE_CLASSES) {
            *feature = count(own & class);
        }
        let moves = bits::moves(own, other);
        features[MOBILITY] = count(moves);
        features[SAFE_MOBILITY] = count(moves & !by_open_corner);
        features[CORNER_MOVES] = count(moves & CORNERS);
        features[POTENTIAL_MOBILITY] = count(empty & neighbours(other));
        features[FRONTIER] = count(own & neighbours(empty));
        features[RISKY_X_SQUARES] = count(own & by_open_corner & X_SQUARES);
        features[RISKY_C_SQUARES] = count(own & by_open_corner & C_SQUARES);
        features[STABLE_EDGES] = count(stable_edges(own, !empty));
    }
    for quadrant in QUADRANTS {
        all[ODD_QUADRANTS] += count(empty & quadrant) % 2;
    }
    all[LONE_EMPTIES] = count(empty & !neighbours(empty));
    all[CONSTANT] = 1;
    all[SIDE] = side;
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
