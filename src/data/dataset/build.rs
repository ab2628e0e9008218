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

use super::manifest::{self, Manifest, Part};
use super::{Run, parquet, part};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::files::{self, Folder};
use crate::base::simd::Simd;
use crate::data::generate::Summary;
use crate::data::import::Haul;
use crate::data::record::{self, Games};
use crate::rules::othello::MAX_TURNS;

/// Bounds memory on a large machine. The other threads help the writers to play their games.
const MAX_WRITERS: usize = 24;

/// Saving the manifest after every part would take quadratic time.
const SAVE_INTERVAL: Duration = Duration::from_millis(250);

pub fn play_into(run: &Run, out: &Path, force: bool, control: &Control) -> Result<Summary> {
    generate(run, out, force, control.simd(), control)
}

/// Plays a run into `out`, keeping the sound parts that are already there.
pub fn generate(run: &Run, out: &Path, force: bool, simd: Simd, control: &Control) -> Result<Summary> {
    let settings = run.settings().ok_or_else(|| Error::Invalid("imported games cannot be played".into()))?;
    run.check()?;
    let roster = settings.roster();
    build(run, out, force, ("Playing", control), |range| {
        let mut summary = run.empty_summary();
        let part = part::write(out, (run, &roster), range, |range| {
            let games = settings.play_with_progress(range, simd, &|games| control.advance(games))?;
            summary.add_all(games.first_game, games.records.iter().map(|record| record.last_score().into()));
            Ok(games)
        })?;
        Ok((part, summary))
    })
}

/// Writes imported games into `out`. The samples of a table must be in order of game and turn.
pub fn store(run: &Run, haul: &Haul, out: &Path, force: bool, simd: Simd, control: &Control) -> Result<()> {
    let games = |games: Range<u64>| {
        control.advance(games.end - games.start);
        if run.has_moves() {
            let records = haul.records[games.start as usize..games.end as usize].to_vec();
            return record::replay(games.start, records, run.every(), simd);
        }
        let [start, end] =
            [games.start, games.end].map(|game| haul.samples.partition_point(|sample| sample.game < game));
        Ok(Games { first_game: games.start, records: Vec::new(), samples: haul.samples[start..end].to_vec() })
    };
    let make = |range| Ok((part::write(out, (run, &haul.roster), range, games)?, run.empty_summary()));
    build(run, out, force, ("Writing", control), make).map(drop)
}

/// Makes `out` hold `run`, calling `make` for each part that it lacks.
pub fn build(
    run: &Run,
    out: &Path,
    force: bool,
    (stage, control): (&str, &Control),
    make: impl Fn(Range<u64>) -> Result<(Part, Summary)> + Sync,
) -> Result<Summary> {
    run.check()?;
    let mut folder = Folder::claim(out)?;
    let (manifest, summary) = keep_sound_parts(run, earlier_parts(&folder, run, force)?, out, control);
    let kept: HashSet<u64> = manifest.parts.iter().map(|part| part.first_game).collect();
    let missing: Vec<_> = run.part_ranges().filter(|range| !kept.contains(&range.start)).collect();
    let (kept_games, games) = (manifest.stored_games(), run.game_count());
    check_room(&folder, run)?;
    if Manifest::read(out).ok().as_ref() != Some(&manifest) {
        manifest.write(out)?;
    }
    remove_unlisted_parts(&mut folder, &manifest)?;
    if kept_games > 0 {
        control.note(&format!("Keeping the {kept_games} games already in {}", out.display()));
    }
    if missing.is_empty() {
        return Ok(summary);
    }

    control.start(stage, games - kept_games);
    let queue = Mutex::new(Queue {
        missing: missing.into_iter(),
        manifest,
        summary,
        saved: Instant::now(),
        failure: None,
    });
    let lock = || queue.lock().unwrap_or_else(PoisonError::into_inner);
    rayon::broadcast(|thread| {
        while thread.index() < MAX_WRITERS {
            let Some(range) = lock().take() else { break };
            let made = make(range);
            lock().finish(made, out);
        }
    });
    let queue = queue.into_inner().unwrap_or_else(PoisonError::into_inner);
    let saved = queue.manifest.write(out);
    queue.failure.map_or(saved, Err).map(|()| queue.summary)
}

/// What the writing threads share.
struct Queue {
    missing: std::vec::IntoIter<Range<u64>>,
    manifest: Manifest,
    summary: Summary,
    saved: Instant,
    failure: Option<Error>,
}

impl Queue {
    fn take(&mut self) -> Option<Range<u64>> {
        self.missing.next().filter(|_| self.failure.is_none())
    }

    fn finish(&mut self, made: Result<(Part, Summary)>, out: &Path) {
        let recorded = made.and_then(|(part, summary)| {
            self.summary.merge(&summary);
            let place = self.manifest.parts.partition_point(|earlier| earlier.first_game < part.first_game);
            self.manifest.parts.insert(place, part);
            if self.saved.elapsed() >= SAVE_INTERVAL * (1 + self.manifest.parts.len() as u32 / 1000) {
                self.manifest.write(out)?;
                self.saved = Instant::now();
            }
            Ok(())
        });
        self.failure = self.failure.take().or(recorded.err());
    }
}

/// The parts that an earlier go at this run listed. Anything else in the way is an error.
fn earlier_parts(folder: &Folder, run: &Run, force: bool) -> Result<Vec<Part>> {
    let (out, path) = (folder.path(), folder.path().join(manifest::FILE));
    let conflict = if path.exists() {
        match Manifest::read(out) {
            Ok(earlier) => {
                // The count may rise. It may fall too, if that drops no finished game.
                let keeps_all = earlier.parts.last().is_none_or(|last| last.range().end <= run.games);
                let games = if keeps_all { run.games } else { earlier.run.games };
                match (Run { games, ..earlier.run }).differences(run) {
                    Some(differences) => format!("holds another run, with {differences}"),
                    None => return Ok(earlier.parts),
                }
            }
            Err(cause) if files::mentions(&path, manifest::FORMAT) => {
                format!("holds a dataset that cannot be opened ({cause})")
            }
            Err(_) => return Err(files::not_ours(&path)),
        }
    } else {
        let parts = part_files(folder)?;
        if let Some(file) = parts.iter().find(|file| !files::mentions(&out.join(file), parquet::MARKER)) {
            return Err(files::not_ours(&out.join(file)));
        }
        if parts.is_empty() {
            return Ok(Vec::new());
        }
        "holds the parts of a dataset with no manifest".to_owned()
    };
    if force { Ok(Vec::new()) } else { Err(files::occupied(out, &conflict)) }
}

fn keep_sound_parts(run: &Run, earlier: Vec<Part>, out: &Path, control: &Control) -> (Manifest, Summary) {
    if !earlier.is_empty() {
        control.start("Checking", earlier.len() as u64);
    }
    let total = Mutex::new(run.empty_summary());
    let is_sound = |part: &Part| {
        let summary = part::summarise(out, part, run);
        control.advance(1);
        match &summary {
            Ok(summary) => total.lock().unwrap_or_else(PoisonError::into_inner).merge(summary),
            Err(_) => control.note(&format!(
                "Rebuilding {} and {}: one is damaged or missing",
                part.games.file, part.samples.file
            )),
        }
        summary.is_ok()
    };
    let parts = earlier.into_par_iter().filter(|part| run.includes(part) && is_sound(part)).collect();
    (Manifest::new(run.clone(), parts), total.into_inner().unwrap_or_else(PoisonError::into_inner))
}

/// Refuses a run that cannot fit, before it fills the disk. The estimate errs low.
fn check_room(folder: &Folder, run: &Run) -> Result<()> {
    const BYTES_PER_GAME: u64 = 60;
    const BYTES_PER_SAMPLE: u64 = 16;
    let out = folder.path();
    let samples = (MAX_TURNS as u64 - 5) / u64::from(run.every());
    let per_game =
        if run.has_moves() { BYTES_PER_GAME + BYTES_PER_SAMPLE * samples } else { BYTES_PER_SAMPLE };
    let needed = run.game_count() * per_game;
    let size = |file: &String| out.join(file).metadata().map_or(0, |metadata| metadata.len());
    let reusable: u64 = part_files(folder)?.iter().map(size).sum();
    match fs4::available_space(out) {
        Ok(free) if needed > free.saturating_add(reusable) => {
            let (needed, free) = ((needed - reusable) as f64 / 1e6, free as f64 / 1e6);
            Err(Error::file(
                out,
                format_args!(
                    "not enough space: the games need over {needed:.1} MB more, and the disk has {free:.1} MB free"
                ),
            ))
        }
        _ => Ok(()),
    }
}

/// The files that have a part's name, as paths within the dataset.
fn part_files(folder: &Folder) -> Result<Vec<String>> {
    let mut files = Vec::new();
    for table in part::TABLES {
        let names = files::list(&folder.path().join(table))?;
        files.extend(names.iter().filter(|name| is_part_name(name)).map(|name| format!("{table}/{name}")));
    }
    Ok(files)
}

fn is_part_name(name: &str) -> bool {
    let digits = name.strip_prefix("part-").and_then(|rest| rest.strip_suffix(".parquet"));
    digits.is_some_and(|digits| digits.len() == 5 && digits.bytes().all(|digit| digit.is_ascii_digit()))
}

/// Other programs read the folders as they are, so no part of another run may stay.
fn remove_unlisted_parts(folder: &mut Folder, manifest: &Manifest) -> Result<()> {
    ["", "games", "samples"].into_iter().try_for_each(|subfolder| folder.prepare(subfolder))?;
    let listed = manifest.files();
    part_files(folder)?
        .iter()
        .filter(|file| !listed.contains(file.as_str()))
        .try_for_each(|file| folder.remove(Path::new(file)))
}
