//! Which rows of weights a position uses. Stored models depend on the shapes and their order.

use std::sync::LazyLock;

use crate::play::eval::position::Discs;
use crate::rules::game::Square;
use crate::rules::game::symmetry::images;
use crate::rules::othello::MAX_TURNS;

/// One for each symmetry of the board.
pub const VIEWS: usize = 8;

/// What the first view sees of the discs.
const DISC_SHAPES: [&str; 6] = [
    "a1 b1 c1 a2 b2 c2 a3 b3",
    "a1 b1 c1 d1 e1 f1 g1 h1",
    "a2 b2 c2 d2 e2 f2 g2 h2",
    "c1 d1 e1 f1 c2 d2 e2 f2",
    "c2 d2 e2 f2 c3 d3 e3 f3",
    "a1 b2 c3 d4 e5 f6 g7 h8",
];
const ROWS_PER_SHAPE: usize = 3usize.pow(8);
const DISC_CODES: usize = DISC_SHAPES.len() * VIEWS;

/// What it sees of each side's legal moves: an eighth of the board.
const MOVE_SHAPE: &str = "a1 b1 c1 d1 b2 c2 d2 c3 d3";
const ROWS_PER_SIDE: usize = 1 << 9;

/// Higher counts share the last row.
const MOBILITIES: usize = 24;
const DISC_COUNTS: usize = 12;

const FIRST_OF_OUR_MOVES: usize = DISC_SHAPES.len() * ROWS_PER_SHAPE;
const FIRST_OF_THEIR_MOVES: usize = FIRST_OF_OUR_MOVES + ROWS_PER_SIDE;
const FIRST_OF_MOBILITY: usize = FIRST_OF_THEIR_MOVES + ROWS_PER_SIDE;
const FIRST_OF_DISC_COUNTS: usize = FIRST_OF_MOBILITY + MOBILITIES * MOBILITIES;
pub const FIRST_OF_TURNS: usize = FIRST_OF_DISC_COUNTS + DISC_COUNTS * DISC_COUNTS;
pub const ROWS: usize = FIRST_OF_TURNS + MAX_TURNS;

/// What each byte of a bitboard adds to `CODES` codes, for each row of the board.
type ByteCodes<const CODES: usize> = [[[u16; CODES]; 256]; 8];

/// The tables that turn bitboards into rows.
#[repr(C, align(64))]
pub struct Encoder {
    discs: ByteCodes<DISC_CODES>,
    moves: ByteCodes<VIEWS>,
}

/// A position's rows.
pub struct Inputs {
    /// For each of the disc shapes and each side's moves, its row in each view.
    pub local: [[u16; VIEWS]; DISC_SHAPES.len() + 2],
    /// Those that every view has: the mobilities, the disc counts and the turn.
    pub shared: [u16; 3],
}

impl Encoder {
    pub fn get() -> &'static Self {
        static ENCODER: LazyLock<Box<Encoder>> = LazyLock::new(|| {
            let mut encoder = Box::new(Encoder { discs: [[[0; _]; _]; _], moves: [[[0; _]; _]; _] });
            for (index, shape) in DISC_SHAPES.into_iter().enumerate() {
                add_shape(&mut encoder.discs, index * VIEWS, shape, 3);
            }
            add_shape(&mut encoder.moves, 0, MOVE_SHAPE, 2);
            encoder
        });
        &ENCODER
    }

    /// The mover must have a move. `moves` has each side's.
    #[inline(always)]
    pub fn encode(&self, discs: Discs, moves: Discs) -> Inputs {
        // A code is in balanced ternary, with 1 for the mover's disc and -1 for the waiter's. So an
        // empty shape has the middle row of its table.
        const MIDDLES: [u16; DISC_CODES] = {
            let mut middles = [0; DISC_CODES];
            let mut at = 0;
            while at < DISC_CODES {
                middles[at] = (at / VIEWS * ROWS_PER_SHAPE + ROWS_PER_SHAPE / 2) as u16;
                at += 1;
            }
            middles
        };
        let ours = add_codes(MIDDLES, &self.discs, discs.mover);
        let theirs = add_codes([0; _], &self.discs, discs.waiter);
        let mut local = [[0; VIEWS]; DISC_SHAPES.len() + 2];
        for (at, code) in local.as_flattened_mut()[..DISC_CODES].iter_mut().enumerate() {
            *code = ours[at].wrapping_sub(theirs[at]);
        }
        local[DISC_SHAPES.len()] = add_codes([FIRST_OF_OUR_MOVES as u16; _], &self.moves, moves.mover);
        local[DISC_SHAPES.len() + 1] = add_codes([FIRST_OF_THEIR_MOVES as u16; _], &self.moves, moves.waiter);

        let shared = [
            (FIRST_OF_MOBILITY + pair_of_counts(moves, MOBILITIES)) as u16,
            (FIRST_OF_DISC_COUNTS + pair_of_counts(discs, DISC_COUNTS)) as u16,
            (FIRST_OF_TURNS + discs.turn()) as u16,
        ];
        Inputs { local, shared }
    }
}

/// Makes each square of `shape` a digit of a code in this base, with a code for each view.
fn add_shape<const CODES: usize>(table: &mut ByteCodes<CODES>, first_code: usize, shape: &str, base: u16) {
    for (digit, name) in (0..).zip(shape.split(' ')) {
        let square: Square = name.parse().expect("a square");
        for (view, image) in images(square.bit()).into_iter().enumerate() {
            let row = image.trailing_zeros() as usize / 8;
            let column = image.trailing_zeros() % 8;
            for byte in (0..256).filter(|byte| byte >> column & 1 == 1) {
                table[row][byte][first_code + view] += base.pow(digit);
            }
        }
    }
}

#[inline(always)]
fn add_codes<const CODES: usize>(
    mut sums: [u16; CODES],
    table: &ByteCodes<CODES>,
    bits: u64,
) -> [u16; CODES] {
    for (row, by_byte) in table.iter().enumerate() {
        let codes = &by_byte[usize::from((bits >> (8 * row)) as u8)];
        for at in 0..CODES {
            sums[at] = sums[at].wrapping_add(codes[at]);
        }
    }
    sums
}

#[inline(always)]
fn pair_of_counts(sets: Discs, counts: usize) -> usize {
    let ours = (sets.mover.count_ones() as usize).min(counts - 1);
    let theirs = (sets.waiter.count_ones() as usize).min(counts - 1);
    ours * counts + theirs
}
