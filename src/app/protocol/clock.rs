//! One side's time in a game, and how much of it a move may take.

use std::time::Duration;

/// What is kept back from each move, for the pipe and the controller.
const LAG: Duration = Duration::from_millis(30);
/// The share of its due that a move may take, as controllers round their clocks.
const CAUTION: f64 = 0.8;
/// With this many empty squares, the rest of the game takes no time.
const INSTANT: usize = 12;

/// Byo-yomi: once the main time is gone, each `period` must cover this many moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Overtime {
    pub period: Duration,
    pub moves: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Clock {
    /// Of the main time, or of the present period of overtime.
    pub remaining: Duration,
    /// In overtime, the moves that are still due in this period. It is 0 in the main time.
    pub moves_due: u32,
    /// Added after each move.
    pub increment: Duration,
    pub overtime: Option<Overtime>,
}

impl Clock {
    /// How long to think with this many empty squares.
    pub fn allowance(&self, empties: usize) -> Duration {
        let due = if self.moves_due > 0 {
            self.remaining / self.moves_due
        } else {
            let moves = 2 + empties.saturating_sub(INSTANT) as u32 / 2;
            let of_main = (self.remaining / moves + self.increment).min(self.remaining / 2);
            of_main + self.overtime.map_or(Duration::ZERO, |overtime| overtime.period / overtime.moves)
        };
        due.mul_f64(CAUTION).saturating_sub(LAG)
    }

    /// Takes the time of one move, for a controller that does not say what is left.
    pub fn spend(&mut self, mut taken: Duration) {
        if let Some(overtime) = self.overtime.filter(|_| self.moves_due == 0 && taken >= self.remaining) {
            taken -= self.remaining;
            self.start_period(overtime);
        }
        self.remaining = self.remaining.saturating_sub(taken) + self.increment;
        match self.overtime {
            Some(overtime) if self.moves_due == 1 => self.start_period(overtime),
            _ => self.moves_due = self.moves_due.saturating_sub(1),
        }
    }

    fn start_period(&mut self, overtime: Overtime) {
        self.remaining = overtime.period;
        self.moves_due = overtime.moves;
    }
}

/// A number of seconds, from none to a year. One below zero is a clock that has run out.
pub fn seconds(text: &str) -> Option<Duration> {
    const YEAR: f64 = 365.0 * 86_400.0;
    let seconds = text.trim().parse::<f64>().ok().filter(|seconds| !seconds.is_nan())?;
    Some(Duration::from_secs_f64(seconds.clamp(0.0, YEAR)))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The referee keeps its own count, and every move takes its whole allowance and some lag.
    #[test]
    fn a_side_that_makes_every_move_never_runs_out() {
        let lag = Duration::from_millis(10);
        for (main, increment) in [(1, 0), (10, 0), (900, 0), (2, 5)] {
            let [mut left, increment] = [main, increment].map(Duration::from_secs);
            let mut clock = Clock { remaining: left, increment, ..Clock::default() };
            for empties in (1..=60).rev() {
                let taken = clock.allowance(empties) + if empties > INSTANT { lag } else { Duration::ZERO };
                left = left.checked_sub(taken).expect("time is left") + increment;
                clock.spend(taken);
            }
            assert_eq!(clock.remaining, left);
        }
    }

    #[test]
    fn overtime_starts_when_the_main_time_ends_and_is_renewed() {
        let second = Duration::from_secs(1);
        let overtime = Some(Overtime { period: 10 * second, moves: 2 });
        let mut clock = Clock { remaining: second, overtime, ..Clock::default() };
        clock.spend(4 * second);
        assert_eq!((clock.remaining, clock.moves_due), (7 * second, 1));
        assert!((5 * second..7 * second).contains(&clock.allowance(30)));
        clock.spend(second);
        assert_eq!((clock.remaining, clock.moves_due), (10 * second, 2));
    }
}
