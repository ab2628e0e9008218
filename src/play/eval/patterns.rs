//! N-tuple patterns: a weight for each way that a small set of squares can be filled, shared by
//! all the set's images under the symmetries. Stored models depend on the shapes and their order.

use std::ops::Range;
use std::sync::LazyLock;

use super::features::{self, Features, PER_SIDE};
use crate::base::simd::{Lanes, WIDEST};
use crate::rules::game::symmetry::images;
use crate::rules::game::{Game, Side, Square};
use crate::rules::othello::{Board, bits};

const SHAPES: [&str; 13] = [
    "a1 b1 c1 d1 e1 f1 g1 h1 b2 g2",
    "a1 b1 c1 a2 b2 c2 a3 b3 c3",
    "a1 b1 c1 d1 e1 a2 b2 c2 d2 e2",
    "a2 b2 c2 d2 e2 f2 g2 h2",
    "a3 b3 c3 d3 e3 f3 g3 h3",
    "a4 b4 c4 d4 e4 f4 g4 h4",
    "a1 b2 c3 d4 e5 f6 g7 h8",
    "b1 c2 d3 e4 f5 g6 h7",
    "c1 d2 e3 f4 g5 h6",
    "d1 e2 f3 g4 h5",
    "e1 f2 g3 h4",
    "c3 d3 e3 c4 d4 e4 c5 d5 e5",
    "c2 d2 e2 f2 c3 d3 e3 f3",
];

/// The distinct images of all the shapes.
pub(super) const PLACEMENTS: usize = 54;

/// Features whose worth is far from linear. Each has a weight for every pair of the two sides'
/// values, up to [`PAIRED_VALUES`]. So has the number of discs: few are good, and none is a loss.
const PAIRED: [usize; 5] = [
    features::MOBILITY,
    features::SAFE_MOBILITY,
    features::POTENTIAL_MOBILITY,
    features::FRONTIER,
    features::STABLE_EDGES,
];
const PAIRS: usize = PAIRED.len() + 1;
const PAIRED_VALUES: usize = 32;

/// The number of sparse weights that one position uses.
pub const ACTIVE: usize = PLACEMENTS + PAIRS;

/// Rounded weights are whole numbers of these steps. Most then take one byte in a file, and not four.
const STEPS_PER_DISC: f32 = 64.0;

/// A code for each placement, padded to whole cache lines.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Codes([u16; PLACEMENTS.next_multiple_of(32)]);

struct PatternLayout {
    /// What the discs of one row add to each placement's code, which is in base 3.
    row_codes: Vec<[Codes; 256]>,
    /// Where each placement's shape starts in `slots`.
    starts: [usize; PLACEMENTS],
    /// The first weight of each placement's shape.
    first_weights: [u32; PLACEMENTS],
    /// The weight of each code, counted from the first of its shape. A code and its mirror images share one.
    slots: Vec<u16>,
    pattern_weights: usize,
}

static LAYOUT: LazyLock<PatternLayout> = LazyLock::new(PatternLayout::new);

impl PatternLayout {
    fn new() -> Self {
        let row_codes = vec![[Codes([0; _]); 256]; 8];
        let mut layout = Self {
            row_codes,
            starts: [0; PLACEMENTS],
            first_weights: [0; PLACEMENTS],
            slots: Vec::new(),
            pattern_weights: 0,
        };
        let mut placed = 0;
        for shape in SHAPES {
            let bits: Vec<u64> =
                shape.split(' ').map(|name| name.parse::<Square>().expect("a square").bit()).collect();
            let all_images: Vec<Vec<u64>> =
                (0..8).map(|image| bits.iter().map(|&bit| images(bit)[image]).collect()).collect();
            let cover = |squares: &[u64]| squares.iter().sum::<u64>();
            for (index, image) in all_images.iter().enumerate() {
                if all_images[..index].iter().all(|earlier| cover(earlier) != cover(image)) {
                    layout.place(placed, image);
                    placed += 1;
                }
            }
            let mirrors: Vec<_> =
                all_images.into_iter().filter(|image| cover(image) == cover(&bits)).collect();
            layout.add_weights(&bits, &mirrors);
        }
        assert_eq!(placed, PLACEMENTS);
        layout
    }

    fn place(&mut self, placement: usize, squares: &[u64]) {
        self.starts[placement] = self.slots.len();
        self.first_weights[placement] = self.pattern_weights as u32;
        for (digit, bit) in (0..).zip(squares) {
            let row = bit.trailing_zeros() as usize / 8;
            let column = bit.trailing_zeros() % 8;
            for byte in (0..256).filter(|byte| byte >> column & 1 == 1) {
                self.row_codes[row][byte].0[placement] += 3u16.pow(digit);
            }
        }
    }

    /// `mirrors` are the orders in which the symmetries that fix the shape put its squares.
    fn add_weights(&mut self, squares: &[u64], mirrors: &[Vec<u64>]) {
        let power =
            |bit: &u64| 3usize.pow(squares.iter().position(|square| square == bit).unwrap_or(0) as u32);
        let powers: Vec<Vec<usize>> =
            mirrors.iter().map(|mirror| mirror.iter().map(power).collect()).collect();
        let start = self.slots.len();
        let first_weight = self.pattern_weights;
        for code in 0..3usize.pow(squares.len() as u32) {
            match powers.iter().map(|powers| mirrored(code, powers)).find(|&twin| twin < code) {
                Some(twin) => self.slots.push(self.slots[start + twin]),
                None => {
                    self.slots.push((self.pattern_weights - first_weight) as u16);
                    self.pattern_weights += 1;
                }
            }
        }
    }
}

/// `code` with each of its base-3 digits moved to the place that is worth that digit's power.
fn mirrored(mut code: usize, powers: &[usize]) -> usize {
    let mut moved = 0;
    for power in powers {
        moved += code % 3 * power;
        code /= 3;
    }
    moved
}

/// The number of sparse weights.
pub fn weight_count() -> usize {
    LAYOUT.pattern_weights + PAIRS * PAIRED_VALUES * PAIRED_VALUES
}

/// For each of a position's slots, the range of weights that it is in. The placements of a shape share one.
pub fn slot_ranges() -> [Range<usize>; ACTIVE] {
    // A board with no discs uses the first slot of every shape.
    let firsts = PatternInputs::new(&Board::from_discs(0, 0, Side::Black)).slots.map(|slot| slot as usize);
    firsts.map(|first| first..firsts.into_iter().find(|&next| next > first).unwrap_or_else(weight_count))
}

/// What a disc on each square adds to each placement's code.
pub(super) fn square_codes(square: usize) -> &'static [u16] {
    &LAYOUT.row_codes[square / 8][1 << (square % 8)].0[..PLACEMENTS]
}

/// Where each placement's codes start among [`unfolded_slots`].
pub(super) fn starts() -> [usize; PLACEMENTS] {
    LAYOUT.starts
}

/// The weight of every code, mirror images repeated, and then those of the paired features.
pub(super) fn unfolded_slots() -> impl Iterator<Item = usize> {
    let PatternLayout { starts, first_weights, slots, .. } = &*LAYOUT;
    // Only the last placement of a shape has any codes before the next one's.
    let ends = starts[1..].iter().copied().chain([slots.len()]);
    let of_codes = starts.iter().zip(ends).zip(first_weights).flat_map(|((&start, end), &first)| {
        slots[start..end].iter().map(move |&slot| first as usize + usize::from(slot))
    });
    of_codes.chain(LAYOUT.pattern_weights..weight_count())
}

/// Where the paired features start among [`unfolded_slots`].
pub(super) fn paired_start() -> usize {
    LAYOUT.slots.len()
}

/// The weights that the paired features use, counted from the first such weight.
#[inline(always)]
pub(super) fn paired_slots(board: &Board, features: &Features, can_wipe_out: bool) -> [usize; PAIRS] {
    let slot = |table: usize, ours: usize, theirs: usize| {
        (table * PAIRED_VALUES + ours.min(PAIRED_VALUES - 1)) * PAIRED_VALUES + theirs.min(PAIRED_VALUES - 1)
    };
    // Discs that one move can take all of count as none.
    let theirs = if can_wipe_out { 0 } else { board.waiter.count_ones() };
    let mut slots = [slot(PAIRED.len(), board.mover.count_ones() as usize, theirs as usize); PAIRS];
    for (table, feature) in PAIRED.into_iter().enumerate() {
        slots[table] = slot(table, features[feature] as usize, features[PER_SIDE + feature] as usize);
    }
    slots
}

/// A position as the model sees it, from the side to move. One set of weights thus serves both
/// colours, and neighbouring turns.
#[derive(Debug, PartialEq)]
pub struct PatternInputs {
    pub slots: [u32; ACTIVE],
    /// The side feature is 1 with Black to move and -1 with White, so its weight is Black's edge.
    pub features: Features,
}

impl PatternInputs {
    #[inline(always)]
    pub fn new(board: &Board) -> Self {
        let features = features::features(board.mover, board.waiter, board.to_move().sign() as i8);
        Self::with_features(board, features, bits::can_wipe_out(board.mover, board.waiter))
    }

    /// Visits the index and the inputs of each board. Their features are counted a vector at a time.
    #[inline(always)]
    pub fn for_each<V: Lanes>(lanes: V, boards: &[Board], mut visit: impl FnMut(usize, Self)) {
        for (first, boards) in (0..).step_by(V::WIDTH).zip(boards.chunks(V::WIDTH)) {
            let mut movers = [0; WIDEST];
            let mut waiters = [0; WIDEST];
            for (lane, board) in boards.iter().enumerate() {
                movers[lane] = board.mover;
                waiters[lane] = board.waiter;
            }
            let mover = lanes.load(&movers);
            let waiter = lanes.load(&waiters);
            let all_features = features::of_each_lane(mover, waiter);
            let mut safe_discs = [0; WIDEST];
            bits::outside_runs(mover, waiter).store(&mut safe_discs);
            for (lane, board) in boards.iter().enumerate() {
                let mut features = all_features[lane];
                features[features::SIDE] = board.to_move().sign() as i8;
                let can_wipe_out = safe_discs[lane] == 0 && bits::can_wipe_out(board.mover, board.waiter);
                visit(first + lane, Self::with_features(board, features, can_wipe_out));
            }
        }
    }

    #[inline(always)]
    fn with_features(board: &Board, features: Features, can_wipe_out: bool) -> Self {
        let layout = &*LAYOUT;
        let Codes(mut codes) = Codes([0; _]);
        for (row, row_codes) in layout.row_codes[..8].iter().enumerate() {
            let ours = &row_codes[usize::from(board.mover.to_le_bytes()[row])].0;
            let theirs = &row_codes[usize::from(board.waiter.to_le_bytes()[row])].0;
            for (placement, code) in codes.iter_mut().enumerate() {
                *code = code.wrapping_add(ours[placement]).wrapping_add(theirs[placement] << 1);
            }
        }
        let mut slots = [0; ACTIVE];
        for (placement, start) in layout.starts.iter().enumerate() {
            let slot = layout.slots[start + usize::from(codes[placement])];
            slots[placement] = layout.first_weights[placement] + u32::from(slot);
        }
        for (slot, paired) in slots[PLACEMENTS..].iter_mut().zip(paired_slots(board, &features, can_wipe_out))
        {
            *slot = (layout.pattern_weights + paired) as u32;
        }
        Self { slots, features }
    }
}

/// The weights for a few neighbouring turns.
#[derive(Clone, Debug, PartialEq)]
pub struct PatternWeights {
    /// Shared by the turns. Empty if only finished games were seen.
    pub sparse: Vec<f32>,
    pub turns: Vec<TurnWeights>,
}

/// One turn's own weights on the features.
#[derive(Clone, Debug, PartialEq)]
pub struct TurnWeights {
    pub turn: u8,
    pub dense: Vec<f32>,
}

pub(crate) fn to_steps(weight: f32) -> i16 {
    (weight * STEPS_PER_DISC).round() as i16
}

pub(crate) fn from_steps(steps: i16) -> f32 {
    f32::from(steps) / STEPS_PER_DISC
}

impl PatternWeights {
    /// Black's final score. A finished game needs no weights: its board is the answer.
    #[inline(always)]
    pub fn predict(&self, board: &Board) -> f64 {
        self.predict_from(board, &PatternInputs::new(board))
    }

    /// As [`predict`](Self::predict), with the board's inputs at hand.
    #[inline(always)]
    pub fn predict_from(&self, board: &Board, inputs: &PatternInputs) -> f64 {
        let PatternInputs { slots, features } = inputs;
        let is_over = features[features::MOBILITY] == 0 && features[PER_SIDE + features::MOBILITY] == 0;
        let Some(dense) = self.dense(board.turn()).filter(|_| !is_over) else {
            return board.black_lead().into();
        };
        let sparse: f32 = slots.iter().map(|&slot| self.sparse[slot as usize]).sum();
        let dense: f32 =
            features.iter().zip(dense).map(|(&feature, weight)| f32::from(feature) * weight).sum();
        f64::from((sparse + dense).clamp(-64.0, 64.0) * f32::from(features[features::SIDE]))
    }

    /// The feature weights of the nearest turn.
    #[inline(always)]
    pub(super) fn dense(&self, turn: u8) -> Option<&[f32]> {
        let nearest = self.turns.iter().min_by_key(|weights| weights.turn.abs_diff(turn))?;
        Some(&nearest.dense)
    }

    /// With each sparse weight a whole number of steps.
    pub fn rounded(mut self) -> Self {
        for weight in &mut self.sparse {
            *weight = from_steps(to_steps(*weight));
        }
        self
    }

    pub fn is_sound(&self) -> bool {
        let has_sparse = self.turns.is_empty() || self.sparse.len() == weight_count();
        has_sparse && self.turns.iter().all(|weights| weights.dense.len() == features::COUNT)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::simd::{Simd, with_lanes};
    use crate::rules::othello::naive::scattered_boards;

    fn sorted_slots(black: u64, white: u64) -> [u32; ACTIVE] {
        let mut slots = PatternInputs::new(&Board::from_discs(black, white, Side::Black)).slots;
        slots.sort_unstable();
        slots
    }

    #[test]
    fn all_eight_images_of_a_board_use_the_same_weights() {
        for board in scattered_boards(300) {
            let slots = sorted_slots(board.mover, board.waiter);
            assert!(slots.iter().all(|&slot| (slot as usize) < weight_count()));
            for (black, white) in images(board.mover).into_iter().zip(images(board.waiter)) {
                assert_eq!(sorted_slots(black, white), slots, "{board}");
            }
        }
    }

    #[test]
    fn boards_have_the_same_inputs_together_as_alone_at_every_level() {
        let mut boards = scattered_boards(301);
        // Black can take White's only disc.
        boards.push(Board::from_discs(1, 2, Side::Black));
        for simd in Simd::available() {
            let mut together = Vec::new();
            with_lanes!(simd, |lanes| PatternInputs::for_each(lanes, &boards, |_, inputs| together
                .push(inputs)));
            assert_eq!(together, Vec::from_iter(boards.iter().map(PatternInputs::new)), "{simd}");
        }
    }

    #[test]
    fn only_mirror_images_share_a_weight() {
        // By Burnside's lemma, a mirror with c cycles on n squares leaves (3^n + 3^c) / 2 classes.
        let mirrored =
            [(10, 5), (9, 6), (8, 4), (8, 4), (8, 4), (8, 4), (7, 4), (6, 3), (5, 3), (4, 2), (9, 6), (8, 4)];
        let classes: usize =
            mirrored.iter().map(|&(squares, cycles)| (3usize.pow(squares) + 3usize.pow(cycles)) / 2).sum();
        assert_eq!(LAYOUT.pattern_weights, classes + 3usize.pow(10));
    }
}
