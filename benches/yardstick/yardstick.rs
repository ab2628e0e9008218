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

/// The value of a move, kept exact so that ties are.
#[derive(Clone, Copy)]
struct Fraction {
    sum: i32,
    parts: i32,
}

impl Fraction {
    /// Less than any other.
    const LOWEST: Self = Self { sum: -1, parts: 0 };

    fn whole(sum: i32) -> Self {
        Self { sum, parts: 1 }
    }
}

/// The moves after which the position has the highest `value`.
fn highest<R: Rules>(game: &R, value: impl Fn(R) -> Fraction) -> u64 {
    let mut chosen = 0;
    let mut best = Fraction::LOWEST;
    for bit in each_bit(game.moves()) {
        let value = value(game.after(bit));
        let gain = value.sum * best.parts - best.sum * value.parts;
        if gain > 0 {
            chosen = 0;
        }
        if gain >= 0 {
            chosen |= bit;
            best = value;
        }
    }
    chosen
}

/// The mean number of moves that the waiting side will have after the mover's move or pass.
fn mean_mobility(game: impl Rules) -> Fraction {
    let moves = game.moves();
    if moves == 0 {
        return Fraction::whole(count(game.passed().moves()));
    }
    let sum = each_bit(moves).map(|bit| count(game.after(bit).moves())).sum();
    Fraction { sum, parts: count(moves) }
}

fn weighted_deficit(game: &impl Rules) -> i32 {
    WEIGHTS.iter().map(|&(weight, squares)| weight * deficit(game, squares)).sum()
}

fn candidates<R: Rules>(player: Player, game: &R) -> u64 {
    match player {
        Player::Random => game.moves(),
        Player::Nhand => highest(game, |next| Fraction::whole(deficit(&next, u64::MAX))),
        Player::Table => highest(game, |next| Fraction::whole(weighted_deficit(&next))),
        Player::Nleast => highest(game, |next| Fraction::whole(-count(next.moves()))),
        Player::Nmost => highest(game, mean_mobility),
    }
}

/// Plays a game, and gives Black's final lead. `random` is the state of a multiplicative generator.
fn play<R: Rules>(black: Player, white: Player, random: &mut u64) -> i32 {
    let mut game = R::start();
    let mut black_moves = true;
    let mut just_passed = false;
    loop {
        let moves = candidates(if black_moves { black } else { white }, &game);
        if moves != 0 {
            *random = random.wrapping_mul(0xf135_7aea_2e62_a9c5);
            let rank = ((*random >> 32) * u64::from(moves.count_ones())) >> 32;
            game = game.after(R::nth_bit(moves, rank as u32));
        } else if just_passed {
            let deficit = deficit(&game, u64::MAX);
            return if black_moves { -deficit } else { deficit };
        } else {
            game = game.passed();
        }
        just_passed = moves == 0;
        black_moves = !black_moves;
    }
}

fn mean_score<R: Rules>(players: &[Player], games: usize) -> f64 {
    let mut random = 0x2545_f491_4f6c_dd1d;
    let mut total = 0;
    for index in 0..games {
        // One pairing after another, which suits the branch predictor best.
        let pairing = index * players.len().pow(2) / games;
        let black = players[pairing / players.len()];
        let white = players[pairing % players.len()];
        total += i64::from(play::<R>(black, white, &mut random));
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
