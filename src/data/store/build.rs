//! Fills a dataset's folder, so that a run stopped at any moment can be taken up again.
//!
//! The manifest lists only parts that are whole, and is replaced in one step. Whatever it does not
//! list, or lists with another checksum, is made again.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::labelling::Labelling;
use super::manifest::{Manifest, Part};
use super::reading::PartReader;
use super::run::Run;
use super::tables::games::last_scores;
use super::writing::{GroupRows, MOST_WORKERS, PartWriter};
use super::{existing, stored};
use crate::base::control::Control;
use crate::base::error::{Error, Result, shown};
use crate::base::files::Folder;
use crate::data::generate::Summary;
use crate::data::record::{self, GameRecord, Games, Roster, Sample};
use crate::play::player::PolicyRow;

/// Saving the manifest after every part would take quadratic time.
const SAVE_INTERVAL: Duration = Duration::from_millis(250);

/// Plays a run into `out`, keeping the sound parts that are already there.
pub fn play_into(run: &Run, out: &Path, force: bool, control: &Control) -> Result<Summary> {
    let settings = run.playable_settings()?;
    run.check()?;
    let build =
        Build { run, labelling: None, roster: &settings.roster(), out, force, stage: "Playing", control };
    let writers = if settings.plays_together() { Writers::ThisThread } else { Writers::AllThreads };
    build.fill_on(
        writers,
        || (),
        |(), games, writer| {
            let mut summary = run.empty_summary();
            let part = writer.write(games, |games, GroupRows { columns, .. }| {
                settings.play_columns(games, control, columns)?;
                summary.add_all(columns.first_game, last_scores(columns).map(i32::from));
                Ok(())
            })?;
            Ok(MadePart { part, summary })
        },
    )
}

/// Games that were read from files: their records, or else the samples of a table.
#[derive(Clone, Copy)]
pub struct ImportedGames<'a> {
    pub records: &'a [GameRecord],
    /// In order of game and turn.
    pub samples: &'a [Sample],
    pub policies: &'a [PolicyRow],
    pub roster: &'a Roster,
}

pub fn write_imported(
    run: &Run,
    imported: ImportedGames,
    out: &Path,
    force: bool,
    control: &Control,
) -> Result<()> {
    let ImportedGames { records, samples, policies, roster } = imported;
    let run = &existing::keeping_form(run, out, force);
    let games_of = |games: &Range<u64>| {
        if run.has_moves() {
            let records = records[games.start as usize..games.end as usize].to_vec();
            let before = |game| policies.partition_point(|row| row.game < game);
            let policies = policies[before(games.start)..before(games.end)].to_vec();
            return record::replay(games.start, records, run.every(), control.simd())
                .map(|games| Games { policies, ..games });
        }
        let before = |game| samples.partition_point(|sample| sample.game < game);
        let samples = samples[before(games.start)..before(games.end)].to_vec();
        Ok(Games { first_game: games.start, samples, ..Games::default() })
    };
    let build = Build { run, labelling: None, roster, out, force, stage: "Writing", control };
    build.fill(|games, writer| {
        let part = writer.write(games, |games, rows| {
            rows.columns.fill_from(&games_of(&games)?);
            control.advance(games.end - games.start);
            Ok(())
        })?;
        Ok(MadePart { part, summary: run.empty_summary() })
    })?;
    Ok(())
}

/// A run, and the folder that is to hold it.
pub struct Build<'a> {
    pub run: &'a Run,
    pub labelling: Option<&'a Labelling>,
    pub roster: &'a Roster,
    pub out: &'a Path,
    pub force: bool,
    /// The name of the work, for its progress.
    pub stage: &'a str,
    pub control: &'a Control,
}

#[derive(Clone, Copy)]
enum Writers {
    AllThreads,
    ThisThread,
}

pub struct MadePart {
    pub part: Part,
    pub summary: Summary,
}

/// The parts that are finished, and their results.
struct Finished {
    manifest: Manifest,
    summary: Summary,
}

impl Finished {
    fn add(&mut self, made: MadePart) {
        self.summary.merge(&made.summary);
        self.manifest.insert(made.part);
    }
}

impl Build<'_> {
    /// Calls `make` for each part that the folder lacks, on several threads.
    pub fn fill(
        &self,
        make: impl Fn(Range<u64>, &mut PartWriter) -> Result<MadePart> + Sync,
    ) -> Result<Summary> {
        self.fill_with(|| (), |(), games, writer| make(games, writer))
    }

    /// As [`fill`](Self::fill), with some state for each thread. A thread's parts come in game order.
    pub fn fill_with<State>(
        &self,
        new_state: impl Fn() -> State + Sync,
        make: impl Fn(&mut State, Range<u64>, &mut PartWriter) -> Result<MadePart> + Sync,
    ) -> Result<Summary> {
        self.fill_on(Writers::AllThreads, new_state, make)
    }

    fn fill_on<State>(
        &self,
        writers: Writers,
        new_state: impl Fn() -> State + Sync,
        make: impl Fn(&mut State, Range<u64>, &mut PartWriter) -> Result<MadePart> + Sync,
    ) -> Result<Summary> {
        let Self { run, control, .. } = *self;
        run.check()?;
        control.stop_if_cancelled()?;
        let mut folder = Folder::claim(self.out)?;
        let finished = self.take_over(&mut folder)?;
        let kept: HashSet<u64> = finished.manifest.parts.iter().map(|part| part.first_game).collect();
        let missing: Vec<_> = run.part_ranges().filter(|games| !kept.contains(&games.start)).collect();
        let kept_games = finished.manifest.stored_games();
        if kept_games > 0 {
            control.note(&format!("Keeping the {kept_games} games already in {}", shown(self.out)));
        }
        if missing.is_empty() {
            return Ok(finished.summary);
        }

        control.start(self.stage, run.game_count() - kept_games);
        let queue =
            PartQueue { missing: missing.into_iter(), finished, saved: Instant::now(), failure: None };
        let queue = Mutex::new(queue);
        let lock = || queue.lock().unwrap_or_else(PoisonError::into_inner);
        let wanted = self.empty_manifest();
        let write = || {
            let mut state = new_state();
            let mut writer = PartWriter::new(&folder, &wanted, self.roster, control);
            loop {
                let Some(games) = lock().next_part() else { break };
                let made = make(&mut state, games, &mut writer);
                lock().record(made, &folder);
            }
        };
        match writers {
            // The other threads help the writers to play their games.
            Writers::AllThreads => {
                drop(rayon::broadcast(|thread| (thread.index() < MOST_WORKERS).then(write)))
            }
            Writers::ThisThread => write(),
        }
        let PartQueue { finished, failure, .. } = queue.into_inner().unwrap_or_else(PoisonError::into_inner);
        // The parts that were finished before a failure are worth keeping.
        let saved = stored::write(&finished.manifest, &folder);
        match failure {
            Some(failure) => Err(failure),
            None => saved.map(|()| finished.summary),
        }
    }

    fn empty_manifest(&self) -> Manifest {
        Manifest { run: self.run.clone(), labelling: self.labelling.cloned(), parts: Vec::new() }
    }

    /// Leaves the folder with a manifest of this run, and only the sound parts that it lists.
    fn take_over(&self, folder: &mut Folder) -> Result<Finished> {
        let finished = self.keep_sound(existing::parts(self.out, &self.empty_manifest(), self.force)?)?;
        existing::check_room(self.out, &finished.manifest)?;
        if !stored::read(self.out).is_ok_and(|found| found == finished.manifest) {
            stored::write(&finished.manifest, folder)?;
        }
        existing::remove_unlisted_parts(folder, &finished.manifest)?;
        Ok(finished)
    }

    fn keep_sound(&self, mut listed: Vec<Part>) -> Result<Finished> {
        let Self { run, control, .. } = *self;
        let manifest = self.empty_manifest();
        listed.retain(|part| manifest.includes(part));
        if !listed.is_empty() {
            control.start("Checking", listed.len() as u64);
        }
        let reader = PartReader { folder: self.out, run };
        let finished = Mutex::new(Finished { manifest, summary: run.empty_summary() });
        listed.into_par_iter().try_for_each(|part| {
            match reader.summarise_intact(&part, control) {
                Ok(summary) => {
                    finished.lock().unwrap_or_else(PoisonError::into_inner).add(MadePart { part, summary });
                }
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                Err(_) => {
                    let files = part.files().map(|file| file.file.as_str()).collect::<Vec<_>>().join(" and ");
                    control.note(&format!("Rebuilding {files}: one is damaged or missing"));
                }
            }
            control.advance(1);
            Ok(())
        })?;
        Ok(finished.into_inner().unwrap_or_else(PoisonError::into_inner))
    }
}

/// What the writing threads share.
struct PartQueue {
    missing: std::vec::IntoIter<Range<u64>>,
    finished: Finished,
    saved: Instant,
    /// The first, after which no part is begun.
    failure: Option<Error>,
}

impl PartQueue {
    fn next_part(&mut self) -> Option<Range<u64>> {
        if self.failure.is_some() { None } else { self.missing.next() }
    }

    fn record(&mut self, made: Result<MadePart>, folder: &Folder) {
        if let Err(failure) = made.and_then(|made| self.add(made, folder)) {
            self.failure.get_or_insert(failure);
        }
    }

    fn add(&mut self, made: MadePart, folder: &Folder) -> Result<()> {
        self.finished.add(made);
        let thousands_of_parts = self.finished.manifest.parts.len() as u32 / 1000;
        if self.saved.elapsed() >= SAVE_INTERVAL * (1 + thousands_of_parts) {
            stored::write(&self.finished.manifest, folder)?;
            self.saved = Instant::now();
        }
        Ok(())
    }
}
