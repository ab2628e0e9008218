//! Joins shards into the dataset that one run would have written.

use std::io::Write;
use std::ops::Range;
use std::path::Path;

use super::build::{Build, MadePart};
use super::manifest::Part;
use super::reading::{PartReader, damaged};
use super::tables::games::read_records;
use super::tables::samples::SampleReader;
use super::writing::PartWriter;
use super::{Dataset, DatasetTable, Run};
use crate::base::control::Control;
use crate::base::error::{Error, IoContext, Result};
use crate::base::files::{Folder, StagedFile, check_not_an_input};
use crate::data::generate::Summary;
use crate::data::record::{Games, Sample};

/// A part of a shard, which is all or some of a part of the whole run.
struct Piece<'a> {
    shard: PartReader<'a>,
    part: &'a Part,
}

/// There must be at least one shard.
pub fn merge(mut shards: Vec<Dataset>, out: &Path, force: bool, control: &Control) -> Result<Summary> {
    shards.sort_by_key(|shard| (shard.run().game_range().start, shard.run().game_range().end));
    let run = whole_run(&shards)?;
    let Some(settings) = run.settings() else {
        return Err(Error::file(shards[0].path(), "was imported, and only shards of generate can be merged"));
    };
    check_not_an_input(out, shards.iter().map(Dataset::path))?;
    let mut pieces = Vec::new();
    for shard in &shards {
        // A damaged shard is found before the output is touched.
        shard.summary(control)?;
        pieces.extend(shard.parts().iter().map(|part| Piece { shard: shard.reader(), part }));
    }

    let build = Build { run: &run, roster: &settings.roster(), out, force, stage: "Merging", control };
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

/// The run that `shards`, in game order, cover exactly once.
fn whole_run(shards: &[Dataset]) -> Result<Run> {
    let whole = |shard: &Dataset| Run { shard: None, ..shard.run().clone() };
    let first = &shards[0];
    let run = whole(first);
    for shard in shards {
        if let Some(differences) = whole(shard).differences(&run) {
            let cause = format!("has other settings than {}: {differences}", first.path.display());
            return Err(Error::file(&shard.path, cause));
        }
    }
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
        Err(Error::Failed(format!("the shards have {}", faults.join("; "))))
    }
}

fn copy(piece: &Piece, out: &Folder, control: &Control) -> Result<Part> {
    for file in piece.part.files() {
        let path = out.path().join(&file.file);
        let mut staged = StagedFile::create(&path)?;
        piece.shard.check_and_visit(file, control, |bytes| staged.write_all(bytes).writing(&path))?;
        out.check_held()?;
        staged.commit()?;
    }
    Ok(piece.part.clone())
}

/// Writes a part that the shards' boundaries cut in pieces.
fn join(pieces: &[Piece], games: Range<u64>, writer: &mut PartWriter, control: &Control) -> Result<Part> {
    let groups_of =
        |table| pieces.iter().flat_map(move |piece| piece.shard.table_groups(table, [piece.part], control));
    let mut game_groups = groups_of(DatasetTable::Games);
    let mut sample_groups = groups_of(DatasetTable::Samples);
    let mut sample_reader = SampleReader::default();
    // The pieces' row groups end at other games than the part's, so some rows wait for the next.
    let mut waiting_records = Vec::new();
    let mut waiting_samples: Vec<Sample> = Vec::new();
    writer.write(games, |games, columns| {
        let count = (games.end - games.start) as usize;
        while waiting_records.len() < count {
            let group = game_groups.next().expect("the pieces hold every game of the part")?;
            waiting_records.extend(read_records(&group)?);
        }
        while waiting_samples.last().is_none_or(|last| last.game < games.end) {
            let Some(group) = sample_groups.next() else { break };
            waiting_samples.extend(sample_reader.read_one(group?)?);
        }
        let due = waiting_samples.partition_point(|sample| sample.game < games.end);
        let samples: Vec<Sample> = waiting_samples.drain(..due).collect();
        if !samples.is_sorted_by_key(|sample| sample.game) || samples.iter().any(|s| !games.contains(&s.game))
        {
            return Err(damaged(
                pieces[0].shard.folder,
                "its samples, or the next shard's, are out of order",
            ));
        }
        let records = waiting_records.drain(..count).collect();
        columns.fill_from(&Games { first_game: games.start, records, samples });
        Ok(())
    })
}
