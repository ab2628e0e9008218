//! Joins shards into the dataset that one run would have written.

use std::io::Write;
use std::ops::Range;
use std::path::Path;

use rayon::prelude::*;

use super::build::{Build, MadePart};
use super::cursor::{GameCursor, StoredPart};
use super::dataset::Dataset;
use super::manifest::Part;
use super::reading::PartReader;
use super::run::Run;
use super::writing::PartWriter;
use crate::base::control::Control;
use crate::base::error::{Error, IoContext, Result};
use crate::base::files::{Folder, StagedFile, check_not_an_input};
use crate::data::generate::{Settings, Summary};
use crate::data::record::Roster;

/// There must be at least one shard.
pub fn merge(mut shards: Vec<Dataset>, out: &Path, force: bool, control: &Control) -> Result<Summary> {
    shards.sort_by_key(|shard| (shard.run().game_range().start, shard.run().game_range().end));
    let run = whole_run(&shards)?;
    let labelling = shards[0].manifest.labelling.as_ref();
    if run.settings().is_none() && labelling.is_none() {
        let cause = "was imported, and only shards of generate or label can be merged";
        return Err(Error::file(shards[0].path(), cause));
    }
    check_not_an_input(out, shards.iter().map(Dataset::path))?;
    // Each is all or some of a part of the whole run.
    let pieces: Vec<StoredPart> = shards.iter().flat_map(Dataset::stored_parts).collect();
    // A damaged shard is found before the output is touched.
    pieces.par_iter().try_for_each(|piece| piece.reader.summarise_intact(piece.part, control).map(drop))?;

    let roster = &whole_roster(&shards, control)?;
    let build = Build { run: &run, labelling, roster, out, force, stage: "Merging", control };
    build.fill(|games, writer| {
        let before = |game| pieces.partition_point(|piece| piece.part.first_game < game);
        let part = match &pieces[before(games.start)..before(games.end)] {
            [whole] => copy(whole, writer.folder, control)?,
            several => join(several, games, writer, control)?,
        };
        control.advance(part.games.rows);
        let summary = PartReader { folder: out, run: &run }.summarise(&part, control)?;
        Ok(MadePart { part, summary })
    })
}

fn whole_roster(shards: &[Dataset], control: &Control) -> Result<Roster> {
    if let Some(roster) = shards[0].run().settings().map(Settings::roster) {
        return Ok(roster);
    }
    let mut roster = Roster::default();
    for shard in shards {
        shard.add_players(&mut roster, control)?;
    }
    Ok(roster)
}

/// The run that `shards`, in game order, cover exactly once.
fn whole_run(shards: &[Dataset]) -> Result<Run> {
    let whole = |shard: &Dataset| shard.manifest.begun_for(Run { shard: None, ..shard.run().clone() });
    let first = &shards[0];
    let wanted = whole(first);
    for shard in shards {
        if let Some(differences) = whole(shard).differences(&wanted) {
            let cause = format!("has other settings than {}: ", first.path.display());
            return Err(Error::file(&shard.path, cause).saying(differences));
        }
    }
    let run = wanted.run;
    let mut covered = 0;
    let mut furthest = first;
    let mut faults = Vec::new();
    let gap = |games: Range<u64>| format!("a gap: no input holds games {} to {}", games.start, games.end - 1);
    for shard in shards.iter().filter(|shard| shard.game_count() > 0) {
        let games = shard.run().game_range();
        if games.start > covered {
            faults.push(gap(covered..games.start));
        } else if games.start < covered {
            let both = format!("{} and {}", furthest.path.display(), shard.path.display());
            let last = covered.min(games.end) - 1;
            faults.push(format!("an overlap: {both} both hold games {} to {last}", games.start));
        }
        if games.end > covered {
            covered = games.end;
            furthest = shard;
        }
    }
    if covered < run.games {
        faults.push(gap(covered..run.games));
    }
    if faults.is_empty() {
        Ok(run)
    } else {
        Err(Error::failed(format!("the shards have {}", faults.join("; "))))
    }
}

fn copy(piece: &StoredPart, out: &Folder, control: &Control) -> Result<Part> {
    for file in piece.part.files() {
        let path = out.path().join(&file.file);
        let mut staged = StagedFile::create(&path)?;
        piece.reader.check_and_visit(file, control, |bytes| staged.write_all(bytes).writing(&path))?;
        out.check_held()?;
        staged.commit()?;
    }
    Ok(piece.part.clone())
}

/// Writes a part that the shards' boundaries cut in pieces.
fn join(
    pieces: &[StoredPart],
    games: Range<u64>,
    writer: &mut PartWriter,
    control: &Control,
) -> Result<Part> {
    let is_labelled = pieces[0].part.values.is_some();
    let mut cursor = GameCursor::new(pieces, control);
    writer.write(games, |games, rows| {
        rows.columns.fill_from(&cursor.games(games.clone())?);
        if is_labelled {
            rows.values = cursor.values(games)?;
        }
        Ok(())
    })
}
