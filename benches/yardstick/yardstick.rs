//! selfplay's five players on other Othello crates, one game at a time and writing nothing.
//!
//! `yardstick othello|magpie random|mix GAMES` prints Black's mean score, which the benchmark
//! checks against selfplay's.

use std::process::ExitCode;

use bitintr::Pdep;
use magpie::othello::{Bitboard, Board, Position, Stone};

/// A position, from the side to move.
trait Rules: Sized {
    fn start() -> Self;
    /// The mover's discs, and the opponent's.
    fn discs(&self) -> [u64; 2];
    fn moves(&self) -> u64;
    fn after(&self, bit: u64) -> Self;
    fn passed(&self) -> Self;
    fn nth_bit(bits: u64, rank: u32) -> u64;
}

impl Rules for othello::Game {
    fn start() -> Self {
        Self::default()
    }
    fn discs(&self) -> [u64; 2] {
        self.get()
    }
    fn moves(&self) -> u64 {
        self.available_moves()
    }
    fn after(&self, bit: u64) -> Self {
        self.make_move(bit.trailing_zeros() as usize).expect("a legal move")
    }
    fn passed(&self) -> Self {
        let mut game = self.clone();
        game.pass_move();
        game
    }
    fn nth_bit(bits: u64, rank: u32) -> u64 {
        (1 << rank).pdep(bits)
    }
}

/// Unlike `othello`, this uses no `pdep` or `pext`, which are slow on AMD before Zen 3.
#[derive(Clone, Copy)]
struct Magpie([u64; 2]);

impl Magpie {
    fn of(board: &Board) -> Self {
        Self([Stone::Black, Stone::White].map(|stone| board.bits_for(stone).raw()))
    }

    fn board(&self) -> Board {
        let mut board = Board::empty();
        board.place_stone_unchecked(Stone::Black, Bitboard::from(self.0[0]));
        board.place_stone_unchecked(Stone::White, Bitboard::from(self.0[1]));
        board
    }
}

impl Rules for Magpie {
    fn start() -> Self {
        Self::of(&Board::standard())
    }
    fn discs(&self) -> [u64; 2] {
        self.0
    }
    fn moves(&self) -> u64 {
        self.board().moves_for(Stone::Black).raw()
    }
    fn after(&self, bit: u64) -> Self {
        let mut board = self.board();
        board.play(Stone::Black, Position::try_from(bit).expect("one bit"));
        Self::of(&board).passed()
    }
    fn passed(&self) -> Self {
        Self([self.0[1], self.0[0]])
    }
    fn nth_bit(bits: u64, rank: u32) -> u64 {
        each_bit(bits).nth(rank as usize).expect("a rank below the count")
    }
}

#[derive(Clone, Copy)]
enum Player {
    Random,
    Nhand,
    Table,
    Nleast,
    Nmost,
}

/// Each weight of the default table, with its squares.
const WEIGHTS: [(i32, u64); 6] = [
    (-8, 0x0042_0000_0000_4200),
    (-6, 0x4281_0000_0000_8142),
    (4, 0x1800_0081_8100_0018),
    (6, 0x2400_9924_2499_0024),
    (8, 0x0000_2400_0024_0000),
    (10, 0x8100_0000_0000_0081),
];

fn each_bit(bits: u64) -> impl Iterator<Item = u64> {
    let rests = std::iter::successors(Some(bits), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest & rest.wrapping_neg())
}

fn count(bits: u64) -> i32 {
    bits.count_ones() as i32
}

/// The opponent's discs within `squares`, less the mover's.
fn deficit(game: &impl Rules, squares: u64) -> i32 {
    count(game.discs()[1] & squares) - count(game.discs()[0] & squares)
}

/// The moves whose `value`, a fraction of the position after each, is highest.
fn highest<R: Rules>(game: &R, value: impl Fn(R) -> (i32, i32)) -> u64 {
    let keep = |(chosen, (top, top_parts)), bit| {
        let (sum, parts) = value(game.after(bit));
        match sum * top_parts - top * parts {
            1.. => (bit, (sum, parts)),
            0 => (chosen | bit, (sum, parts)),
            _ => (chosen, (top, top_parts)),
        }
    };
    each_bit(game.moves()).fold((0, (-1, 0)), keep).0
}

fn candidates<R: Rules>(player: Player, game: &R) -> u64 {
    match player {
        Player::Random => game.moves(),
        Player::Nhand => highest(game, |next| (deficit(&next, u64::MAX), 1)),
        Player::Table => highest(game, |next| {
            (WEIGHTS.iter().map(|&(weight, squares)| weight * deficit(&next, squares)).sum(), 1)
        }),
        Player::Nleast => highest(game, |next| (-count(next.moves()), 1)),
        Player::Nmost => highest(game, |next| match next.moves() {
            0 => (count(next.passed().moves()), 1),
            replies => {
                (each_bit(replies).map(|reply| count(next.after(reply).moves())).sum(), count(replies))
            }
        }),
    }
}

fn mean_score<R: Rules>(players: &[Player], games: usize) -> f64 {
    let (mut random, mut total) = (0x2545_f491_4f6c_dd1d_u64, 0);
    for index in 0..games {
        // One pairing after another, which suits the branch predictor best.
        let pairing = index * players.len().pow(2) / games;
        let mut sides = [(players[pairing / players.len()], 1), (players[pairing % players.len()], -1)];
        let (mut game, mut stuck) = (R::start(), false);
        loop {
            (game, stuck) = match candidates(sides[0].0, &game) {
                0 if stuck => break,
                0 => (game.passed(), true),
                moves => {
                    random = random.wrapping_mul(0xf135_7aea_2e62_a9c5);
                    let rank = ((random >> 32) * u64::from(moves.count_ones())) >> 32;
                    (game.after(R::nth_bit(moves, rank as u32)), false)
                }
            };
            sides.reverse();
        }
        total -= i64::from(sides[0].1 * deficit(&game, u64::MAX));
    }
    total as f64 / games as f64
}

fn run(arguments: &[String]) -> Option<f64> {
    use Player::*;
    let [peer, work, games] = arguments else { return None };
    let players: &[Player] = match work.as_str() {
        "random" => &[Random],
        "mix" => &[Random, Nhand, Table, Nleast, Nmost],
        _ => return None,
    };
    match peer.as_str() {
        "othello" => Some(mean_score::<othello::Game>(players, games.parse().ok()?)),
        "magpie" => Some(mean_score::<Magpie>(players, games.parse().ok()?)),
        _ => None,
    }
}

fn main() -> ExitCode {
    let Some(score) = run(&std::env::args().skip(1).collect::<Vec<_>>()) else {
        eprintln!("usage: yardstick othello|magpie random|mix GAMES");
        return ExitCode::from(2);
    };
    println!("{score}");
    ExitCode::SUCCESS
}
