//! The game that a GUI has set, with its clocks.

use std::time::Duration;

use crate::app::protocol::clock::{Clock, seconds};
use crate::base::error::{Error, Result};
use crate::data::import::ggf::Records;
use crate::rules::game::{Game, Side};
use crate::rules::notation::Replay;
use crate::rules::othello::Board;

pub struct TimedGame {
    pub replay: Replay<Board>,
    /// Black's and White's.
    clocks: [Option<Clock>; 2],
    /// How long we thought about the next move, for a GUI that sends it back without its time.
    pub thought_for: Duration,
}

/// What a GUI may set.
pub enum SetGame {
    Othello(Box<TimedGame>),
    /// A game that we do not play, and why.
    Other(&'static str),
}

impl SetGame {
    pub fn parse(text: &str) -> Result<Self> {
        let record =
            Records::new(text).next().ok_or_else(|| Error::Invalid("set game needs a game in GGF".into()))?;
        let Some(start) = record.start()? else { return Ok(Self::Other("the board must be 8x8")) };
        if record.is_anti() {
            return Ok(Self::Other("anti-Othello is not played"));
        }
        let replay = record.replay(start).map_err(|(_, cause)| cause)?;
        let clock_of = |own_key, move_key| {
            let mut clock = first_clock(record.value(own_key).or(record.value("TI"))?)?;
            for played in record.values(move_key) {
                clock.spend(time_taken(played).unwrap_or_default());
            }
            Some(clock)
        };
        let clocks = [clock_of("TB", "B"), clock_of("TW", "W")];
        Ok(Self::Othello(Box::new(TimedGame { replay, clocks, thought_for: Duration::ZERO })))
    }

    pub fn untimed_start() -> Self {
        let replay = Replay::new(Board::START);
        Self::Othello(Box::new(TimedGame { replay, clocks: [None; 2], thought_for: Duration::ZERO }))
    }

    pub fn playable(&mut self) -> Result<&mut TimedGame> {
        match self {
            Self::Othello(game) => Ok(game),
            Self::Other(reason) => Err(Error::Invalid((*reason).into())),
        }
    }
}

impl TimedGame {
    pub fn clock(&self, side: Side) -> Option<Clock> {
        self.clocks[side as usize]
    }

    /// Plays a move as GGF writes it: `F5`, or with a value and a time, `F5/-1.5/0.25`.
    pub fn play(&mut self, played: &str) -> Result<()> {
        let side = self.replay.position().to_move();
        let moves_before = self.replay.moves.len();
        self.replay.push(played.split('/').next().unwrap_or(played))?;
        let thought_for = std::mem::take(&mut self.thought_for);
        let is_pass = self.replay.moves.len() == moves_before;
        if !is_pass && let Some(clock) = &mut self.clocks[side as usize] {
            clock.spend(time_taken(played).unwrap_or(thought_for));
        }
        Ok(())
    }
}

/// GGF writes a clock as `15:00/0:05/2:00`: the main time, an increment, and an extension that is only
/// for a side that has already lost on time. A main time of 0 is no limit.
fn first_clock(text: &str) -> Option<Clock> {
    let mut parts = text.split('/').map(duration);
    let remaining = parts.next()?.filter(|main| !main.is_zero())?;
    Some(Clock { remaining, increment: parts.next().flatten().unwrap_or_default(), ..Clock::default() })
}

fn time_taken(played: &str) -> Option<Duration> {
    duration(played.split('/').nth(2)?)
}

/// `90`, `1:30` or `0:01:30`, with anything after a comma left out.
fn duration(text: &str) -> Option<Duration> {
    let figures = text.split(',').next()?.splitn(3, ':');
    figures.map(seconds).try_fold(Duration::ZERO, |sum, figure| Some(60 * sum + figure?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seconds_left(properties: &str) -> [Option<f64>; 2] {
        let mut set = SetGame::parse(&format!("(;GM[Othello]{properties};)")).unwrap();
        set.playable().unwrap().clocks.map(|clock| Some(clock?.remaining.as_secs_f64()))
    }

    #[test]
    fn a_clock_is_its_setting_less_the_times_of_the_moves() {
        assert_eq!(seconds_left("TI[1:00]B[F5//2.5]W[D6/1.0/0:10]B[C3]"), [Some(57.5), Some(50.0)]);
        assert_eq!(seconds_left("TB[1:00:00/0:05/2:00]TW[30]B[F5//1]"), [Some(3604.0), Some(30.0)]);
        for untimed in ["", "TI[0]", "TI[0//1:00]", "TI[soon]", "TI[NaN]"] {
            assert_eq!(seconds_left(untimed), [None; 2], "{untimed}");
        }
    }
}
