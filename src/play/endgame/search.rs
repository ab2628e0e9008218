//! The exact search. It has only null windows: it asks whether the mover's score is above `alpha`,
//! and gives a bound on the same side of `alpha` as the score.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use super::Stop;
use super::last_moves::{self, NO_SCORE, final_score};
use super::ordering::{Child, Children, PER_REPLY};
use super::stability::stable;
use super::table::{Entry, Table};
use crate::base::simd::{Lanes, Simd, with_lanes};
use crate::play::eval::{DISC, Evaluator, Tracked};
use crate::play::midgame::Midgame;
use crate::rules::game::{Side, Squares};
use crate::rules::othello::{Board, bits};

// From these numbers of empty squares up, each technique saves more than it costs.
const TABLE_FROM: u32 = 9;
const LOOK_UP_CHILDREN_FROM: u32 = 13;
const MODEL_FROM: u32 = 14;
const THREADS_FROM: u32 = 16;

/// The model's search for ordering is a ply deeper for each few empty squares, up to a limit.
const EMPTIES_PER_PLY: u32 = 4;
const DEEPEST_ORDERING: u32 = 6;
/// A reply counts as much against a move as this many discs of the model's value.
const DISCS_PER_REPLY: u64 = 2;

#[derive(Clone, Copy)]
pub struct Endgame<'a> {
    pub table: &'a Table,
    pub simd: Simd,
    pub parallel: bool,
    pub stop: Stop<'a>,
    pub nodes: u64,
}

/// The best bound found among some moves, and its move.
type Best = (i32, u8);

impl Endgame<'_> {
    /// `discs` has the mover's first, and `moves` are the mover's. `None` if it was stopped.
    #[inline]
    pub fn search(&mut self, discs: [u64; 2], moves: u64, alpha: i32) -> Option<i32> {
        match (discs[0] | discs[1]).count_zeros() {
            ..4 => Some(self.plain(discs)),
            4..TABLE_FROM => Some(self.shallow(discs, moves, alpha)),
            _ => self.deep(discs, moves, alpha),
        }
    }

    /// Only a search that starts with under four empty squares comes here.
    fn plain(&mut self, [mover, waiter]: [u64; 2]) -> i32 {
        self.nodes += 1;
        let after = |square: crate::rules::game::Square| {
            let flips = last_moves::flips(mover, waiter, square.index().into());
            -self.plain([waiter ^ flips, mover | flips | square.bit()])
        };
        match Squares(bits::moves(mover, waiter)).map(after).max() {
            Some(best) => best,
            None if bits::moves(waiter, mover) == 0 => final_score(mover, waiter),
            None => -self.plain([waiter, mover]),
        }
    }

    #[inline(always)]
    fn shallow(&mut self, discs: [u64; 2], moves: u64, alpha: i32) -> i32 {
        match (discs[0] | discs[1]).count_zeros() {
            4 => self.last_four(discs, alpha),
            _ => self.fewest_replies_first(discs, moves, alpha),
        }
    }

    #[inline]
    fn last_four(&mut self, discs: [u64; 2], alpha: i32) -> i32 {
        with_lanes!(self.simd, |_| last_moves::four_empties(discs, alpha, &mut self.nodes))
    }

    #[inline]
    fn fewest_replies_first(&mut self, discs: [u64; 2], moves: u64, alpha: i32) -> i32 {
        self.nodes += 1;
        with_lanes!(self.simd, |lanes| {
            if let Some(ceiling) = stability_cut(discs, alpha) {
                return ceiling;
            } else if moves == 0 {
                return match bits::moves(discs[1], discs[0]) {
                    0 => final_score(discs[0], discs[1]),
                    theirs => -self.fewest_replies_first([discs[1], discs[0]], theirs, -alpha - 1),
                };
            }
            let (mut children, mut best) = (Children::<8>::new(lanes, discs, moves), NO_SCORE);
            while best <= alpha {
                let Some(child) = children.take_best() else { break };
                best = best.max(-self.shallow(child.discs, child.moves, -alpha - 1));
            }
            best
        })
    }

    fn deep(&mut self, discs: [u64; 2], moves: u64, alpha: i32) -> Option<i32> {
        self.nodes += 1;
        with_lanes!(self.simd, |lanes| self.with_table(lanes, discs, moves, alpha))
    }

    #[inline(always)]
    fn with_table<V: Lanes>(&mut self, lanes: V, discs: [u64; 2], moves: u64, alpha: i32) -> Option<i32> {
        if let Some(ceiling) = stability_cut(discs, alpha) {
            return Some(ceiling);
        } else if moves == 0 {
            return match bits::moves(discs[1], discs[0]) {
                0 => Some(final_score(discs[0], discs[1])),
                theirs => Some(-self.deep([discs[1], discs[0]], theirs, -alpha - 1)?),
            };
        }
        let (place, empties) = (self.table.place(discs), (discs[0] | discs[1]).count_zeros());
        let known = place.get();
        let mut children = Children::<64>::new(lanes, discs, moves);
        if known.low > alpha {
            return Some(known.low);
        } else if known.high <= alpha {
            return Some(known.high);
        } else if empties >= MODEL_FROM && (self.stop)() {
            return None;
        }

        let mut best = if empties >= LOOK_UP_CHILDREN_FROM { self.known_cut(&children, alpha) } else { None }
            .unwrap_or((NO_SCORE, Entry::NO_MOVE));
        if best.0 <= alpha
            && let Some(child) = children.take(known.best)
        {
            best = self.try_child(child, alpha)?;
        }
        if best.0 <= alpha && empties >= MODEL_FROM && children.len > 1 {
            self.add_model_costs(discs, &mut children, empties)?;
        }
        while best.0 <= alpha {
            // Where the first move fails, all will probably have to be searched.
            if self.parallel && empties >= THREADS_FROM && best.0 != NO_SCORE {
                best = best.max(self.try_in_parallel(&mut children, alpha)?);
                break;
            }
            let Some(child) = children.take_best() else { break };
            best = best.max(self.try_child(child, alpha)?);
        }
        let (score, best) = best;
        place.set(
            if score > alpha { Entry { low: score, best, ..known } } else { Entry { high: score, ..known } },
            empties,
        );
        Some(score)
    }

    #[inline(always)]
    fn try_child(&mut self, child: Child, alpha: i32) -> Option<Best> {
        Some((-self.search(child.discs, child.moves, -alpha - 1)?, child.square))
    }

    /// A move that the table already shows to be good enough.
    #[inline(always)]
    fn known_cut(&self, children: &Children<64>, alpha: i32) -> Option<Best> {
        let mut best = (NO_SCORE, Entry::NO_MOVE);
        for at in 0..children.len {
            let child = children.get(at);
            best = best.max((-self.table.place(child.discs).get().high, child.square));
        }
        (best.0 > alpha).then_some(best)
    }

    #[inline(always)]
    fn add_model_costs(
        &mut self,
        [mover, waiter]: [u64; 2],
        children: &mut Children<64>,
        empties: u32,
    ) -> Option<()> {
        let depth = ((empties - MODEL_FROM) / EMPTIES_PER_PLY).min(DEEPEST_ORDERING) as u8;
        let side = if empties.is_multiple_of(2) { Side::Black } else { Side::White };
        let parent = Tracked::new(Board::from_mover(mover, waiter, side));
        let mut midgame = Midgame::new(Evaluator::built_in(), self.simd, self.stop);
        for at in 0..children.len {
            if !children.is_taken(at) {
                let child = children.get(at);
                let theirs =
                    midgame.value(&parent.after(1 << child.square, waiter ^ child.discs[0]), depth)?;
                children
                    .add_cost(at, (theirs + 64 * DISC) as u64 * PER_REPLY / (DISCS_PER_REPLY * DISC as u64));
            }
        }
        self.nodes += midgame.nodes;
        Some(())
    }

    #[inline(never)]
    fn try_in_parallel(&mut self, children: &mut Children<64>, alpha: i32) -> Option<Best> {
        let waiting: Vec<Child> = std::iter::from_fn(|| children.take_best()).collect();
        let (cut, nodes, next) = (AtomicBool::new(false), AtomicU64::new(0), AtomicU64::new(0));
        let stop = || cut.load(Relaxed) || (self.stop)();
        // Whichever task starts next takes the best move that is left, so the order is kept.
        let task = |_| {
            let child = waiting[next.fetch_add(1, Relaxed) as usize];
            let mut helper = Endgame { stop: &stop, nodes: 0, ..*self };
            let found = if cut.load(Relaxed) { None } else { helper.try_child(child, alpha) };
            cut.fetch_or(found.is_some_and(|found| found.0 > alpha), Relaxed);
            nodes.fetch_add(helper.nodes, Relaxed);
            found
        };
        let found: Vec<Option<Best>> = (0..waiting.len()).into_par_iter().with_max_len(1).map(task).collect();
        self.nodes += nodes.into_inner();
        let best = found.iter().flatten().copied().max().unwrap_or((NO_SCORE, Entry::NO_MOVE));
        (best.0 > alpha || found.iter().all(Option::is_some)).then_some(best)
    }
}

/// The most that the mover can score, if the opponent's stable discs hold that to `alpha` or less.
#[inline(always)]
fn stability_cut([mover, waiter]: [u64; 2], alpha: i32) -> Option<i32> {
    let empties = !(mover | waiter);
    let ceiling = |discs: u64| 64 - 2 * discs.count_ones() as i32;
    // Few discs are stable while many squares are empty, so the count is seldom worth making.
    let hopeful = alpha >= 2 * empties.count_ones() as i32 && ceiling(waiter) <= alpha;
    if hopeful { Some(ceiling(stable(waiter, empties))).filter(|&ceiling| ceiling <= alpha) } else { None }
}
