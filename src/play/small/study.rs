//! One run of learning into a table's file, which it saves as it goes.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::Serialize;

use super::expectimax::best_win_rate;
use crate::base::control::Control;
use crate::base::error::{Message, Result, message};
use crate::base::files::{OutputLock, Stored};
use crate::base::workload::Workload;
use crate::play::model::tabular::{Checkpoint, MAX_MOVES, StudyTable, UnfinishedRun};
use crate::play::player::Player;
use crate::rules::game::{Rules, Side};
use crate::rules::othello::as_othello;

/// On 8x8 Othello, later positions almost never recur.
const OPENING_DISCS: u8 = 14;

/// After the one that measures the table as it is found.
const CHECKPOINTS: u8 = 20;
const FEWEST_TRIAL_GAMES: u64 = 20;
const MOST_TRIAL_GAMES: u64 = 2000;

/// Roughly what the learner's own side of a game costs, for each square of the board.
const SECONDS_PER_SQUARE: f64 = 3e-7;

const SHORTEST_SAVING_INTERVAL: Duration = Duration::from_secs(1);
/// The run learns for this many times as long as the last save took, before it saves again.
const WORK_PER_SAVE: u32 = 20;

pub struct Study<'a, G> {
    pub start: G,
    /// The colours to learn. With two, the games alternate.
    pub sides: &'a [Side],
    /// Whom the trials are played against, and the games too unless `against_itself`.
    pub opponent: &'a Player,
    pub against_itself: bool,
    pub games: u64,
    /// Moves are recorded until the board holds this many.
    pub discs: Option<u8>,
    pub seed: u64,
    pub out: &'a Path,
    pub force: bool,
}

/// A table's trials against one opponent.
pub struct LearningCurve {
    pub rules: String,
    pub opponent: String,
    /// Black's, then White's. A side that the table has not played against it is left out.
    pub sides: Vec<SideCurve>,
}

pub struct SideCurve {
    pub side: Side,
    pub checkpoints: Vec<Checkpoint>,
    /// The most that any player could win, where that is known.
    pub best_win_rate: Option<f64>,
}

/// The result of the `study` command.
#[derive(Serialize)]
pub struct Studied {
    pub games: u64,
    pub entries: usize,
    pub trials: Vec<LastTrial>,
    pub file: String,
    pub chart: String,
}

#[derive(Serialize)]
pub struct LastTrial {
    pub side: Side,
    pub opponent: String,
    pub games: u64,
    pub wins: u64,
    pub draws: u64,
    pub best_win_rate: Option<f64>,
}

/// A study whose table is locked and read.
pub struct OpenStudy<'a, G> {
    study: &'a Study<'a, G>,
    lock: OutputLock,
    table: StudyTable,
    run: UnfinishedRun,
    next_save: Instant,
}

impl<G: Rules> Study<'_, G> {
    pub fn open(&self, control: &Control) -> Result<OpenStudy<'_, G>> {
        self.opponent.check_alone(&self.start)?;
        self.workload(self.games).refuse_years()?;
        let lock = OutputLock::claim(self.out)?;
        let usual_discs = if as_othello(&self.start).is_some() { OPENING_DISCS } else { 64 };
        let mut table = StudyTable::resume(self.out, self.force, |table| self.conflict(table))?
            .unwrap_or_else(|| StudyTable::new(&self.start, self.discs.unwrap_or(usual_discs)));

        let mut run = UnfinishedRun { settings: self.settings(), games_played: 0, checkpoints_passed: 0 };
        match table.unfinished.take() {
            Some(earlier)
                if earlier.settings == run.settings && earlier.checkpoints_passed <= CHECKPOINTS + 1 =>
            {
                control.note(&format!("Resuming after {} of {} games", earlier.games_played, self.games));
                run = earlier;
            }
            Some(earlier) => control.note(&format!(
                "The table has an unfinished run ({}), which ends here; what it learned is kept",
                earlier.settings
            )),
            None => {}
        }
        self.workload(self.games.saturating_sub(run.games_played)).announce_hours(control);
        Ok(OpenStudy { study: self, lock, table, run, next_save: Instant::now() + SHORTEST_SAVING_INTERVAL })
    }

    fn conflict(&self, table: &StudyTable) -> Option<Message> {
        if table.rules != self.start.name() {
            return Some(format!("is a table for {}, not {}", table.rules, self.start.name()).into());
        }
        let wanted = self.discs.filter(|&wanted| wanted != table.max_marks)?;
        Some(format!("is a table of {} discs, not {wanted}", table.max_marks).into())
    }

    /// All that decides the run's games, beside the table itself. Unfinished tables store it.
    fn settings(&self) -> String {
        let side = if let [side] = self.sides { side.name() } else { "both" };
        let opponent = if self.against_itself { "self".into() } else { self.opponent.identity() };
        format!("--side {side} --games {} --seed {} --opponent {opponent}", self.games, self.seed)
    }

    fn workload(&self, games: u64) -> Workload {
        let learning = SECONDS_PER_SQUARE * self.start.open().len() as f64;
        let trial_games = self.trial_games() * u64::from(CHECKPOINTS + 1) * self.sides.len() as u64;
        Workload {
            subject: "these games",
            cpu_seconds: (games + trial_games) as f64
                * (learning + self.opponent.seconds_per_game(&self.start)),
            advice: message!("lower {}, or choose a quicker {}", "games", "opponent"),
        }
    }

    /// The trials of a short run, or against a slow opponent, must not outweigh it.
    fn trial_games(&self) -> u64 {
        (self.games / u64::from(CHECKPOINTS)).clamp(FEWEST_TRIAL_GAMES, MOST_TRIAL_GAMES)
    }

    /// Most is learned early, so the checkpoints are denser there.
    fn games_before(&self, checkpoint: u8) -> u64 {
        self.games * u64::from(checkpoint).pow(4) / u64::from(CHECKPOINTS).pow(4)
    }
}

impl<G: Rules> OpenStudy<'_, G> {
    /// Plays the rest of the run, and has `draw` save the curve. The run is marked as finished only
    /// after that, so that whatever fails, the same study goes on from there.
    pub fn finish(
        mut self,
        control: &Control,
        draw: impl FnOnce(&LearningCurve) -> Result<PathBuf>,
    ) -> Result<Studied> {
        let drawn = self.learn(control).and_then(|()| {
            let curve = self.curve();
            Ok((draw(&curve)?, curve))
        });
        let (chart, curve) = match drawn {
            Ok(drawn) => drawn,
            Err(cause) => return self.save_unfinished().and(Err(cause)),
        };
        self.lock.save(&self.table.to_file_bytes())?;
        if self.table.moves.len() >= MAX_MOVES {
            control.note("The table is full: it still learns, but takes no new moves");
        }
        let studied = curve.sides.iter().filter(|curve| self.study.sides.contains(&curve.side));
        Ok(Studied {
            games: self.table.games,
            entries: self.table.moves.len(),
            trials: studied.filter_map(SideCurve::last_trial).collect(),
            file: self.study.out.to_string_lossy().into_owned(),
            chart: chart.to_string_lossy().into_owned(),
        })
    }

    /// Each game depends on the last, so only the trials use more than one thread.
    fn learn(&mut self, control: &Control) -> Result<()> {
        let study = self.study;
        control.start("Learning", study.games);
        control.advance(self.run.games_played);
        for checkpoint in self.run.checkpoints_passed..=CHECKPOINTS {
            while self.run.games_played < study.games_before(checkpoint) {
                study.learn_from_game(&mut self.table, self.run.games_played, control)?;
                self.run.games_played += 1;
                control.advance(1);
                if Instant::now() >= self.next_save {
                    self.save_unfinished()?;
                }
            }
            if checkpoint == 0 || study.games_before(checkpoint) > study.games_before(checkpoint - 1) {
                let trial = |&side: &Side| study.trial(&self.table, side, study.trial_games(), control);
                let trials: Vec<Checkpoint> = study.sides.iter().map(trial).collect::<Result<_>>()?;
                self.table.history.extend(trials);
            }
            self.run.checkpoints_passed = checkpoint + 1;
        }
        Ok(())
    }

    fn save_unfinished(&mut self) -> Result<()> {
        let started = Instant::now();
        self.table.unfinished = Some(self.run.clone());
        let bytes = self.table.to_file_bytes();
        self.table.unfinished = None;
        self.lock.save(&bytes)?;
        self.next_save = Instant::now() + SHORTEST_SAVING_INTERVAL.max(WORK_PER_SAVE * started.elapsed());
        Ok(())
    }

    fn curve(&self) -> LearningCurve {
        let Study { start, opponent, .. } = self.study;
        let name = opponent.to_string();
        let mut sides = Vec::new();
        for side in [Side::Black, Side::White] {
            let is_shown = |checkpoint: &&Checkpoint| checkpoint.side == side && checkpoint.opponent == name;
            let checkpoints: Vec<Checkpoint> = self.table.history.iter().filter(is_shown).cloned().collect();
            if !checkpoints.is_empty() {
                let best_win_rate = if opponent.is_random() { best_win_rate(start, side) } else { None };
                sides.push(SideCurve { side, checkpoints, best_win_rate });
            }
        }
        LearningCurve { rules: start.name(), opponent: name, sides }
    }
}

impl SideCurve {
    fn last_trial(&self) -> Option<LastTrial> {
        let Checkpoint { side, opponent, played, wins, draws, .. } = self.checkpoints.last()?.clone();
        Some(LastTrial { side, opponent, games: played, wins, draws, best_win_rate: self.best_win_rate })
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicU64, Ordering};

    use super::*;
    use crate::base::control::Progress;
    use crate::base::error::Error;
    use crate::rules::small::tictactoe::TicTacToe;

    const GAMES: u64 = 300;

    fn run(out: &Path, control: &Control, drawn: Result<PathBuf>) -> Result<Studied> {
        let study = Study {
            start: TicTacToe::START,
            sides: &[Side::Black, Side::White],
            opponent: &"nleast:epsilon=0.3".parse()?,
            against_itself: false,
            games: GAMES,
            discs: None,
            seed: 5,
            out,
            force: false,
        };
        study.open(control)?.finish(control, |_| drawn)
    }

    /// Cancels once the run has played this many games in all.
    fn cancelling_at(games: u64) -> Control {
        struct Canceller {
            control: Control,
            at: u64,
            played: AtomicU64,
        }
        impl Progress for Canceller {
            fn advance(&self, steps: u64) {
                if self.played.fetch_add(steps, Ordering::Relaxed) + steps >= self.at {
                    self.control.cancel();
                }
            }
        }
        let control = Control::default();
        control.clone().with_progress(Arc::new(Canceller { control, at: games, played: AtomicU64::new(0) }))
    }

    #[test]
    fn a_run_that_is_cancelled_or_cannot_draw_goes_on_to_the_table_of_an_unbroken_one() {
        let folder = tempfile::tempdir().unwrap();
        let whole = folder.path().join("whole");
        let broken = folder.path().join("broken");
        for earlier_games in [0, GAMES] {
            run(&whole, &Control::default(), Ok(PathBuf::new())).unwrap();
            // There are checkpoints at 0, 1, 2, 4 and 300 games, and none at 3 or 150.
            for games in [0, 1, 3, 4, 150, GAMES] {
                assert!(matches!(
                    run(&broken, &cancelling_at(games), Ok(PathBuf::new())),
                    Err(Error::Cancelled)
                ));
                assert_eq!(StudyTable::read(&broken).unwrap().games, earlier_games + games);
            }
            assert!(
                run(&broken, &Control::default(), Err(Error::Failed("the disk is full".into()))).is_err()
            );
            assert_eq!(
                run(&broken, &Control::default(), Ok(PathBuf::new())).unwrap().games,
                earlier_games + GAMES
            );
            assert_eq!(std::fs::read(&broken).unwrap(), std::fs::read(&whole).unwrap());
        }
    }

    #[test]
    fn a_released_table_is_written_back_as_it_was_read() {
        let path = Path::new("tests/fixtures/tictactoe-v1.study");
        assert_eq!(StudyTable::read(path).unwrap().to_file_bytes(), std::fs::read(path).unwrap());
    }
}
