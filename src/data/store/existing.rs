//! What an output folder already holds: parts to keep, parts to remove, and files that are not ours.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::Path;

use super::manifest::{Manifest, Part};
use super::run::{Provenance, Run};
use super::table::DatasetTable;
use super::{parquet, stored};
use crate::base::error::{Error, Message, Result};
use crate::base::files::{self, Folder};
use crate::rules::othello::MAX_TURNS;

/// The parts of this run that the folder's manifest lists. Anything else in the way is an error.
pub fn parts(out: &Path, wanted: &Manifest, force: bool) -> Result<Vec<Part>> {
    let path = out.join(stored::FILE);
    let manifest = stored::read(out);
    if manifest.is_err() && path.exists() && !files::mentions(&path, stored::FORMAT) {
        return Err(files::not_ours(&path));
    }
    let run = &wanted.run;
    let part_files = part_files(out, wanted)?;
    check_ours(out, &part_files, manifest.as_ref().ok())?;

    let conflict = match manifest {
        Ok(found) => {
            // The count may rise. It may fall too, if that drops no finished game.
            let keeps_all = found.parts.last().is_none_or(|last| last.range().end <= run.games);
            let games = if keeps_all { run.games } else { found.run.games };
            match found.begun_for(Run { games, ..found.run.clone() }).differences(wanted) {
                Some(differences) => {
                    outdated_player(&found).unwrap_or_else(|| files::another_run(differences))
                }
                None => return Ok(found.parts),
            }
        }
        Err(cause) if path.exists() => format!("holds a dataset that cannot be opened ({cause})").into(),
        Err(_) if part_files.is_empty() => return Ok(Vec::new()),
        Err(_) => "holds the parts of a dataset with no manifest".into(),
    };
    if force { Ok(Vec::new()) } else { Err(files::occupied(out, conflict)) }
}

/// What a folder holds, if one of its players no longer exists.
fn outdated_player(found: &Manifest) -> Option<Message> {
    let playing =
        found.run.settings().into_iter().flat_map(|settings| settings.black.iter().chain(&settings.white));
    let is_round = matches!(found.run.source, Provenance::Round(_));
    let labelling = found.labelling.iter().filter(|_| !is_round).map(|labelling| &labelling.player);
    let (player, part) =
        playing.chain(labelling).find_map(|player| Some((player, player.outdated_part()?)))?;
    Some(format!("cannot be extended, since its {player} had the {part} of another release").into())
}

/// An import, in the form of the same import if the folder has that. A stored game never changes sides, and an
/// import without years and events gets them only by `force`.
pub fn keeping_form(run: &Run, out: &Path, force: bool) -> Run {
    let mut run = run.clone();
    if let Some(Run { source: Provenance::Imported(found), .. }) = stored::stored_run(out)
        && let Provenance::Imported(import) = &mut run.source
        && (&found.content_hash, found.seed) == (&import.content_hash, import.seed)
    {
        import.split_by_moves = found.split_by_moves;
        if found.occasions_hash.is_none() && !force {
            import.occasions_hash = None;
        }
    }
    run
}

/// Any of these files may be replaced or removed, so each must be one that we wrote.
fn check_ours(out: &Path, part_files: &[String], manifest: Option<&Manifest>) -> Result<()> {
    let listed = manifest.iter().flat_map(|manifest| &manifest.parts).flat_map(Part::files);
    let listed_sizes: HashMap<&str, u64> = listed.map(|file| (file.file.as_str(), file.bytes)).collect();
    for file in part_files {
        let path = out.join(file);
        let size = path.metadata().ok().map(|metadata| metadata.len());
        let may_be_damaged_part = match listed_sizes.get(file.as_str()) {
            // A whole Parquet file of another size was put in its place.
            Some(&listed) => size == Some(listed) || !ends_as_parquet(&path).unwrap_or(false),
            // A power cut can leave a new file empty.
            None => size == Some(0),
        };
        if !may_be_damaged_part && !files::mentions(&path, parquet::MARKER) {
            return Err(files::not_ours(&path));
        }
    }
    Ok(())
}

fn ends_as_parquet(path: &Path) -> io::Result<bool> {
    let mut file = File::open(path)?;
    let mut ending = [0; 4];
    file.seek(SeekFrom::End(-4))?;
    file.read_exact(&mut ending)?;
    Ok(ending == *parquet::MAGIC)
}

/// Refuses a run that cannot fit, before it fills the disk. The estimate errs low.
pub fn check_room(out: &Path, manifest: &Manifest) -> Result<()> {
    const BYTES_PER_GAME: u64 = 60;
    const BYTES_PER_SAMPLE: u64 = 16;
    const BYTES_PER_LABELLED_POSITION: u64 = 30;
    let run = &manifest.run;
    let positions = |every: u8| (MAX_TURNS as u64 - 5) / u64::from(every);
    let samples = positions(run.every());
    let labelled = manifest.labelling.as_ref().map_or(0, |labelling| positions(labelling.every));
    let unlabelled_bytes =
        if run.has_moves() { BYTES_PER_GAME + BYTES_PER_SAMPLE * samples } else { BYTES_PER_SAMPLE };
    let searched = if run.has_policies() { positions(2) } else { 0 };
    let per_game = unlabelled_bytes + BYTES_PER_LABELLED_POSITION * (labelled + searched);
    let size = |file: &String| out.join(file).metadata().map_or(0, |metadata| metadata.len());
    let reusable: u64 = part_files(out, manifest)?.iter().map(size).sum();
    let needed = (run.game_count() * per_game).saturating_sub(reusable);
    let free = fs4::available_space(out).unwrap_or(u64::MAX);
    if needed <= free {
        return Ok(());
    }
    let megabytes = |bytes: u64| format!("{:.1} MB", bytes as f64 / 1e6);
    let amounts =
        format!("the games need over {} more, and the disk has {} free", megabytes(needed), megabytes(free));
    Err(Error::io(out, ErrorKind::StorageFull, format_args!("not enough space: {amounts}")))
}

/// The files in a table's folder, as paths within the dataset.
pub fn table_files(dataset: &Path, table: DatasetTable) -> Result<Vec<String>> {
    let names = files::list(&dataset.join(table.name()))?;
    Ok(names.iter().map(|name| format!("{table}/{name}")).collect())
}

/// The files that are named as parts. Under a table that `wanted` lacks, only our own are in the way.
fn part_files(dataset: &Path, wanted: &Manifest) -> Result<Vec<String>> {
    let mut found = Vec::new();
    for table in DatasetTable::ALL {
        let is_in_the_way = |file: &String| {
            wanted.tables().contains(&table) || files::mentions(&dataset.join(file), parquet::MARKER)
        };
        let named = table_files(dataset, table)?.into_iter().filter(|file| is_named_as_part(file));
        found.extend(named.filter(is_in_the_way));
    }
    Ok(found)
}

fn is_named_as_part(file: &str) -> bool {
    let digits = file.split_once("/part-").and_then(|(_, rest)| rest.strip_suffix(".parquet"));
    digits.is_some_and(|digits| digits.len() == 5 && digits.bytes().all(|digit| digit.is_ascii_digit()))
}

/// Other programs read the folders as they are, so no part of another run may stay.
pub fn remove_unlisted_parts(folder: &mut Folder, manifest: &Manifest) -> Result<()> {
    folder.prepare("")?;
    for table in DatasetTable::ALL {
        if manifest.tables().contains(&table) || folder.path().join(table.name()).is_dir() {
            folder.prepare(table.name())?;
        }
    }
    let listed = manifest.files();
    for file in part_files(folder.path(), manifest)? {
        if !listed.contains(file.as_str()) {
            folder.remove(Path::new(&file))?;
        }
    }
    Ok(())
}

/// Removes a dataset, finished or not, and leaves any file that another program put in its folder.
pub fn remove_dataset(path: &Path) -> Result<()> {
    if !path.is_dir() {
        return Ok(());
    }
    let mut folder = Folder::claim(path)?;
    folder.prepare("")?;
    folder.remove(Path::new(stored::FILE))?;
    for table in DatasetTable::ALL.into_iter().filter(|table| path.join(table.name()).is_dir()) {
        folder.prepare(table.name())?;
        for file in table_files(path, table)?.iter().filter(|file| is_named_as_part(file)) {
            let is_whole = ends_as_parquet(&path.join(file)).unwrap_or(false);
            if !is_whole || files::mentions(&path.join(file), parquet::MARKER) {
                folder.remove(Path::new(file))?;
            }
        }
        // A folder that is not empty stays.
        let _ = std::fs::remove_dir(path.join(table.name()));
    }
    folder.remove_if_empty()
}
