//! Checks all of a dataset against the rules of the game.

use std::collections::VecDeque;

use polars::prelude::*;
use rayon::prelude::*;

use super::manifest::Part;
use super::{Dataset, part};
use crate::error::{Error, Result};
use crate::files;
use crate::generate::Settings;
use crate::progress::Progress;
use crate::record::{self, GameRecord};
use crate::simd::Simd;

impl Dataset {
    /// Checks every checksum, replays every game, and recomputes its score and samples. Gives the
    /// first fault of each damaged part.
    pub(crate) fn verify(&self, simd: Simd, progress: &dyn Progress) -> Vec<Error> {
        progress.start("Verifying", self.game_count());
        let fault = |part: &Part| {
            let fault = self.verify_part(part, simd).err();
            progress.advance(part.games.rows);
            fault
        };
        let mut faults: Vec<Error> = self.parts().par_iter().filter_map(fault).collect();
        let listed = self.manifest.files();
        for table in part::TABLES {
            let names = files::list(&self.path.join(table)).unwrap_or_default();
            let tables =
                names.iter().filter(|name| name.ends_with(".parquet")).map(|name| format!("{table}/{name}"));
            let strays = tables.filter(|file| !listed.contains(file.as_str()));
            faults.extend(strays.map(|file| {
                Error::file(&self.path.join(file), "is not in the manifest, yet other programs would read it")
            }));
        }
        faults
    }

    fn verify_part(&self, part: &Part, simd: Simd) -> Result<()> {
        let (folder, settings) = (self.path(), self.settings());
        let bad_games = |cause: &dyn std::fmt::Display| part::damaged(folder, &part.games, cause);
        let bad_samples = |game| {
            part::damaged(
                folder,
                &part.samples,
                format_args!("the samples of game {game} are not those of its moves"),
            )
        };
        let mut sample_groups = part::sample_groups(folder, part)?;
        let (mut stored, mut first) = (VecDeque::new(), part.first_game);
        for frame in part::row_groups(folder, &part.games, None, |frame| Ok(frame.clone()))? {
            let records = checked_records(&frame?, first, settings).map_err(|cause| bad_games(&cause))?;
            let games =
                record::replay(first, records, settings.every, simd).map_err(|cause| bad_games(&cause))?;
            // One game a part is enough to show that the manifest names the right seed and players.
            let replayable = first == part.first_game && settings.check_players().is_ok();
            if replayable && settings.play(first..first + 1, simd)?.records.first() != games.records.first() {
                return Err(bad_games(&format_args!(
                    "game {first} is not the one that the manifest's settings give"
                )));
            }
            while stored.len() < games.samples.len() {
                let Some(group) = sample_groups.next() else { break };
                stored.extend(group?);
            }
            if let Some(sample) = games.samples.iter().find(|&&sample| stored.pop_front() != Some(sample)) {
                return Err(bad_samples(sample.game));
            }
            first += games.records.len() as u64;
        }
        stored.extend(sample_groups.next().transpose()?.unwrap_or_default());
        stored.front().map_or(Ok(()), |extra| Err(bad_samples(extra.game)))
    }
}

/// A row group's games, once the columns that follow from others are found to do so.
fn checked_records(frame: &DataFrame, first: u64, settings: &Settings) -> PolarsResult<Vec<GameRecord>> {
    let records = part::records_of(frame)?;
    let (numbers, scores) =
        (frame.column("game")?.i64()?.cont_slice()?, frame.column("last_score")?.i32()?.cont_slice()?);
    let names = |column| {
        frame.column(column)?.str().map(|names| names.downcast_iter().flat_map(|names| names.iter()))
    };
    let (blacks, whites) = (part::names(&settings.black), part::names(&settings.white));
    for (row, (black, white)) in names("black")?.zip(names("white")?).enumerate() {
        let game = first + row as u64;
        let players = part::player_indexes(settings, game);
        let right_players =
            black == Some(&blacks[players.0 as usize]) && white == Some(&whites[players.1 as usize]);
        polars_ensure!(numbers[row].cast_unsigned() == game, ComputeError: "game {game} has the number {}", numbers[row]);
        polars_ensure!(right_players, ComputeError: "game {game} names the wrong players");
        polars_ensure!(scores[row] == i32::from(records[row].last_score()), ComputeError: "game {game} has the wrong score");
    }
    Ok(records)
}
