//! Plays positions out by policies.
//!
//! Playouts that have made the same moves so far are one line, whose moves are scored once. They are dealt
//! among those moves evenly, by one random number, which is less noisy than a draw for each. A line has a
//! random stream of its own, so the order in which lines are played changes nothing.

use std::cmp::Reverse;

use super::candidates::Candidates;
use super::endings::Endings;
use super::policy::{CERTAIN, Policy, Rule, STAGES, stage_of};
use super::scorer::Scorer;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::random::{Purpose, Stream, mix};
use crate::base::simd::with_lanes;
use crate::rules::game::{Game, Rules, Side};
use crate::rules::othello::Board;

/// The lines that are scored together: enough to fill the bit-sliced kernels, and to stay in the cache.
const BATCH: usize = 512;

/// Who is playing, as indexes among some policies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Matchup {
    pub black: u8,
    pub white: u8,
}

impl Matchup {
    #[inline(always)]
    pub fn of(self, side: Side) -> usize {
        usize::from(if side == Side::Black { self.black } else { self.white })
    }
}

#[derive(Clone, Copy)]
struct Line {
    board: Board,
    stream: Stream,
    /// The index of the endings that it counts towards.
    tally: u32,
    playouts: u16,
    matchup: Matchup,
}

pub struct Lines<'a> {
    policies: &'a [Policy],
    /// For each stage of each policy, the lines in which it is to choose.
    waiting: Vec<Vec<Line>>,
    endings: Vec<Endings>,
}

impl<'a> Lines<'a> {
    /// For this many separate tallies of endings.
    pub fn new(policies: &'a [Policy], tallies: usize) -> Self {
        let waiting = vec![Vec::new(); policies.len() * STAGES.len()];
        Self { policies, waiting, endings: vec![Endings::default(); tallies] }
    }

    pub fn start(&mut self, tally: usize, board: Board, matchup: Matchup, playouts: u16) {
        let pair = u16::from_le_bytes([matchup.black, matchup.white]);
        let stream = Stream::new(Purpose::Playout, mix(board.mover) ^ board.waiter, pair.into());
        self.queue(Line { board, stream, tally: tally as u32, playouts, matchup });
    }

    pub fn play_out(mut self, control: &Control) -> Result<Vec<Endings>> {
        let mut candidates = Candidates::default();
        let mut scorer = Scorer::default();
        let mut batch = Vec::new();
        while let Some(queue) = self.next_queue() {
            control.stop_if_cancelled()?;
            let rule = &self.policies[queue / STAGES.len()].rules[queue % STAGES.len()];
            let lines = &mut self.waiting[queue];
            batch.clear();
            batch.extend(lines.drain(lines.len().saturating_sub(BATCH)..));
            candidates.set(batch.iter().map(|line| line.board), control.simd());
            let scores = scorer.scores(&rule.terms, &candidates, control)?;
            with_lanes!(control.simd(), |_| {
                for (&line, moves) in batch.iter().zip(candidates.ranges()) {
                    if moves.is_empty() {
                        self.pass(line);
                    } else {
                        self.deal(line, rule, &scores[moves.clone()], &candidates, moves.start);
                    }
                }
            });
        }
        Ok(self.endings)
    }

    /// The longest of the earliest stage, so that the later ones fill up first.
    fn next_queue(&self) -> Option<usize> {
        let queues = (0..self.waiting.len()).filter(|&queue| !self.waiting[queue].is_empty());
        queues.min_by_key(|&queue| (queue % STAGES.len(), Reverse(self.waiting[queue].len())))
    }

    #[inline(always)]
    fn queue(&mut self, line: Line) {
        if line.board.empties().is_empty() {
            return self.finish(line);
        }
        let policy = line.matchup.of(line.board.to_move());
        self.waiting[policy * STAGES.len() + stage_of(&line.board)].push(line);
    }

    #[inline(always)]
    fn finish(&mut self, line: Line) {
        self.endings[line.tally as usize].add(line.board.black_lead(), line.playouts);
    }

    #[inline(always)]
    fn pass(&mut self, line: Line) {
        let line = Line { board: line.board.pass(), ..line };
        if line.board.moves().is_empty() { self.finish(line) } else { self.queue(line) }
    }

    /// The playouts are evenly spaced points among the moves' odds. The line's moves start at `first`.
    #[inline(always)]
    fn deal(&mut self, mut line: Line, rule: &Rule, scores: &[f32], candidates: &Candidates, first: usize) {
        let odds = rule.odds(scores);
        let mut point = line.stream.below(CERTAIN) * odds.unit;
        let mut reached = 0;
        if line.playouts == 1 {
            // Most lines are of this kind, and a count has no branch to mispredict.
            let mut passed = 0;
            for &score in scores {
                reached += odds.of(score);
                passed += usize::from(reached <= point);
            }
            return self.queue(Line { board: candidates.after(&line.board, first + passed), ..line });
        }
        for (index, &score) in (first..).zip(scores) {
            reached += odds.of(score) * u64::from(line.playouts);
            let mut playouts = 0;
            while point < reached {
                playouts += 1;
                point += CERTAIN * odds.unit;
            }
            if playouts > 0 {
                let stream = Stream::new(Purpose::Playout, line.stream.0, candidates.placed[index]);
                self.queue(Line { board: candidates.after(&line.board, index), stream, playouts, ..line });
            }
        }
    }
}
