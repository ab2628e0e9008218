//! Legal moves and flips.
//!
//! A *run* is an unbroken line of the waiting side's discs that starts next to one of the mover's.
//! An empty square after a run is a legal move, and flips it.

use super::sweep::{AXES, BACKWARDS, FORWARDS, Stop, sweep};
use super::{Planes, SlicedBoards};
use crate::base::simd::Lanes;

/// The positions of a block, however they are stored.
pub trait Discs<V> {
    /// The games in which the side to move has a disc on `square`.
    fn mover(&self, square: usize) -> V;
    /// The games in which the other side has.
    fn waiter(&self, square: usize) -> V;
}

/// What a line had on its previous square.
#[derive(Clone, Copy)]
struct Behind<V> {
    run: V,
    mover: V,
}

/// Finds the mover's legal moves.
#[inline(always)]
pub fn find_moves<V: Lanes>(discs: &impl Discs<V>, moves: &mut Planes<V>) {
    follow_runs::<V, FORWARDS>(discs, moves, |_, _, _| {});
    follow_runs::<V, BACKWARDS>(discs, moves, |_, _, _| {});
}

/// Shows `keep` the games in which each square is in a run, on each axis where it can be. The sweep
/// forwards marks the squares after the runs in `moves`. The sweep back adds its own, and keeps those
/// that are empty.
#[inline(always)]
fn follow_runs<V: Lanes, const REVERSED: bool>(
    discs: &impl Discs<V>,
    moves: &mut Planes<V>,
    mut keep: impl FnMut(Stop, usize, V),
) {
    let lanes = moves[0];
    lanes.outlined(
        #[inline(always)]
        move || {
            let none = lanes.splat(0);
            sweep::<REVERSED, _>(
                Behind { run: none, mover: none },
                #[inline(always)]
                |stop, lines| {
                    let square = stop.square();
                    let mover = discs.mover(square);
                    let waiter = discs.waiter(square);
                    let mut after_run = if REVERSED { moves[square] } else { none };
                    for (axis, behind) in lines.iter_mut().enumerate() {
                        after_run = after_run | behind.run;
                        *behind = Behind { run: waiter & (behind.run | behind.mover), mover };
                        if stop.is_inner(axis) {
                            keep(stop, axis, behind.run);
                        }
                    }
                    moves[square] = if REVERSED { after_run & !(mover | waiter) } else { after_run };
                },
            );
        },
    );
}

/// The games that have any square of a set.
#[inline(always)]
pub fn any_square<V: Lanes>(squares: &Planes<V>) -> V {
    let mut any = squares[0].splat(0);
    for &plane in squares {
        any = any | plane;
    }
    any
}

/// For each square and axis, the games in which it is in a run. A run next to an empty square can only
/// have started at its other end, so the two directions of an axis share a plane.
pub struct SlicedRuns<V>([V; 2 * EDGE_ROW_PLANES + 6 * INNER_ROW_PLANES]);

/// Only the planes that can hold a run are stored, to save the first-level cache. Those are one for
/// each of the six inner squares of an edge row, and in other rows four for these and one for each end.
const EDGE_ROW_PLANES: usize = 6;
const INNER_ROW_PLANES: usize = 6 * AXES + 2;

#[inline(always)]
fn plane_index(stop: Stop, axis: usize) -> usize {
    debug_assert!(stop.is_inner(axis));
    if !stop.is_inner_row {
        return usize::from(stop.row == 7) * (EDGE_ROW_PLANES + 6 * INNER_ROW_PLANES) + stop.column - 1;
    }
    let in_row = match stop.column {
        0 => 0,
        7 => INNER_ROW_PLANES - 1,
        column => 1 + (column - 1) * AXES + axis,
    };
    EDGE_ROW_PLANES + (stop.row - 1) * INNER_ROW_PLANES + in_row
}

impl<V: Lanes> SlicedRuns<V> {
    #[inline(always)]
    pub fn new(lanes: V) -> Self {
        Self([lanes.splat(0); _])
    }

    /// Becomes the runs of `boards`, and finds their legal moves on the way.
    #[inline(always)]
    pub fn find(&mut self, boards: &SlicedBoards<V>, moves: &mut Planes<V>) {
        let planes = &mut self.0;
        follow_runs::<V, FORWARDS>(
            boards,
            moves,
            #[inline(always)]
            move |stop, axis, run| planes[plane_index(stop, axis)] = run,
        );
        let planes = &mut self.0;
        follow_runs::<V, BACKWARDS>(
            boards,
            moves,
            #[inline(always)]
            move |stop, axis, run| planes[plane_index(stop, axis)] = planes[plane_index(stop, axis)] | run,
        );
    }

    /// A step of a sweep that follows the runs from a placed disc. `rays` has, for each line, the games
    /// that placed or flipped its previous square. Adds those that flip this one to `gained`.
    #[inline(always)]
    pub(super) fn extend_rays(&self, stop: Stop, rays: &mut [V; AXES], placed: V, mut gained: V) -> V {
        for (axis, ray) in rays.iter_mut().enumerate() {
            if stop.is_inner(axis) {
                *ray = placed | (*ray & self.0[plane_index(stop, axis)]);
                gained = gained | *ray;
            } else {
                *ray = placed;
            }
        }
        gained
    }

    /// Makes the moves in `placed` on the boards whose runs these are, and spoils `placed`. A game has
    /// at most one, and with none it passes.
    #[inline(always)]
    pub fn play(&self, boards: &mut SlicedBoards<V>, placed: &mut Planes<V>) {
        self.flip::<FORWARDS>(boards, placed);
        self.flip::<BACKWARDS>(boards, placed);
    }

    /// The sweep forwards adds its flips to `gains`, which starts as the placed discs. The sweep back
    /// adds its own, and changes the boards.
    #[inline(always)]
    fn flip<const REVERSED: bool>(&self, boards: &mut SlicedBoards<V>, gains: &mut Planes<V>) {
        let lanes = gains[0];
        lanes.outlined(
            #[inline(always)]
            move || {
                sweep::<REVERSED, _>(
                    lanes.splat(0),
                    #[inline(always)]
                    |stop, rays| {
                        let square = stop.square();
                        let gained = gains[square];
                        if REVERSED {
                            let waiter = boards.waiter[square];
                            let gained = self.extend_rays(stop, rays, gained & !waiter, gained);
                            boards.waiter[square] = boards.mover[square] | gained;
                            boards.mover[square] = waiter & !gained;
                        } else {
                            gains[square] = self.extend_rays(stop, rays, gained, gained);
                        }
                    },
                );
            },
        );
    }
}
