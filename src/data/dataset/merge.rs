//! Joins shards into the dataset that one run would have written.

use std::ops::Range;
use std::path::Path;

use super::manifest::Part;
use super::{Dataset, Run, build, part};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::files::{StagedFile, check_not_an_input};
use crate::data::generate::Summary;
use crate::data::record::{Games, Roster, Sample};

pub fn merge(mut shards: Vec<Dataset>, out: &Path, force: bool, control: &Control) -> Result<Summary> {
    shards.sort_by_key(|shard| (shard.run().game_range().start, shard.run().game_range().end));
    let run = whole_run(&shards)?;
    let imported =
        || Error::file(shards[0].path(), "was imported, and only shards of generate can be merged");
    let roster = run.settings().ok_or_else(imported)?.roster();
    check_not_an_input(out, shards.iter().map(Dataset::path))?;
    // A damaged shard is found before the output is touched.
    shards.iter().try_for_each(|shard| shard.summary().map(drop))?;

    let pieces: Vec<(&Path, &Part)> =
        shards.iter().flat_map(|shard| shard.parts().iter().map(|part| (shard.path(), part))).collect();
    build::build(&run, out, force, ("Merging", control), |range| {
        let before = |game| pieces.partition_point(|(_, part)| part.first_game < game);
        let part = match pieces[before(range.start)..before(range.end)] {
            [(folder, whole)] => copy(folder, whole, out)?,
            ref several => join(several, (&run, &roster), range, out)?,
        };
        control.advance(part.games.rows);
        let summary = part::summarise(out, &part, &run)?;
        Ok((part, summary))
    })
}

/// The run that `shards`, in game order, cover exactly once.
fn whole_run(shards: &[Dataset]) -> Result<Run> {
    let whole = |shard: &Dataset| Run { shard: None, ..shard.run().clone() };
    let first = shards.first().ok_or_else(|| Error::Invalid("there is nothing to merge".into()))?;
    let run = whole(first);
    for shard in shards {
        if let Some(differences) = whole(shard).differences(&run) {
            let cause = format!("has other settings than {}: {differences}", first.path.display());
            return Err(Error::file(&shard.path, cause));
        }
    }
    let (mut covered, mut furthest, mut faults) = (0, first, Vec::new());
    let gap = |games: Range<u64>| format!("a gap: no input holds games {} to {}", games.start, games.end - 1);
    for shard in shards.iter().filter(|shard| shard.game_count() > 0) {
        let games = shard.run().game_range();
        if games.start > covered {
            faults.push(gap(covered..games.start));
        } else if games.start < covered {
            let (one, other, last) =
                (furthest.path.display(), shard.path.display(), covered.min(games.end) - 1);
            faults.push(format!("an overlap: {one} and {other} both hold games {} to {last}", games.start));
        }
        if games.end > covered {
            (covered, furthest) = (games.end, shard);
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

fn copy(folder: &Path, part: &Part, out: &Path) -> Result<Part> {
    for file in [&part.samples, &part.games] {
        let mut staged = StagedFile::create(&out.join(&file.file))?;
        part::copy_checked(folder, file, &mut staged)?;
        staged.commit()?;
    }
    Ok(part.clone())
}

/// Writes a part that the shards' boundaries cut in pieces.
fn join(pieces: &[(&Path, &Part)], run: (&Run, &Roster), range: Range<u64>, out: &Path) -> Result<Part> {
    let mut records = Vec::new();
    for (folder, piece) in pieces {
        part::read_games(folder, piece, |_, group| {
            records.extend(group);
            Ok(())
        })?;
    }
    // Samples outweigh their games many times over, so they are read only as they are needed.
    let mut groups = pieces.iter().map(|(folder, piece)| part::sample_groups(folder, piece));
    let (mut current, mut waiting, first) = (None, Vec::<Sample>::new(), range.start);
    part::write(out, run, range, |games| {
        while waiting.last().is_none_or(|last| last.game < games.end) {
            match current.as_mut().and_then(Iterator::next) {
                Some(group) => waiting.append(&mut group?),
                None => match groups.next() {
                    Some(next) => current = Some(next?),
                    None => break,
                },
            }
        }
        let samples = waiting.drain(..waiting.partition_point(|sample| sample.game < games.end)).collect();
        let records = records[(games.start - first) as usize..(games.end - first) as usize].to_vec();
        Ok(Games { first_game: games.start, records, samples })
    })
}
