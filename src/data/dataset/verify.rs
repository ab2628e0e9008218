//! Checks all of a dataset against the rules of the game.

use std::collections::VecDeque;

use polars::prelude::*;
use rayon::prelude::*;

use super::manifest::Part;
use super::{Dataset, frames, part};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::base::simd::Simd;
use crate::data::generate::Settings;
use crate::data::record::{self, GameRecord, Roster};

impl Dataset {
    /// Checks every checksum, replays every game, and recomputes its score and samples. Gives the
    /// first fault of each damaged part.
    pub(crate) fn verify(&self, simd: Simd, control: &Control) -> Vec<Error> {
        control.start("Verifying", self.game_count());
        let fault = |part: &Part| {
            let fault = self.verify_part(part, simd).err();
            control.advance(part.games.rows);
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
        let (folder, run) = (self.path(), self.run());
        if !run.has_moves() {
            part::summarise(folder, part, run)?;
            return part::sample_groups(folder, part)?.try_for_each(|samples| samples.map(drop));
        }
        let roster = run.settings().map(Settings::roster);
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
            let records =
                checked_records(&frame?, first, roster.as_ref()).map_err(|cause| bad_games(&cause))?;
            let mut games =
                record::replay(first, records, run.every(), simd).map_err(|cause| bad_games(&cause))?;
            run.exact_empties()
                .inspect(|&empties| crate::data::label::solve_samples(&mut games.samples, empties, simd));
            // One game a part is enough to show that the manifest names the right seed and players.
            let replayable = run
                .settings()
                .filter(|settings| first == part.first_game && settings.check_players().is_ok());
            if let Some(settings) = replayable
                && settings.play(first..first + 1, simd)?.records.first() != games.records.first()
            {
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
fn checked_records(frame: &DataFrame, first: u64, roster: Option<&Roster>) -> PolarsResult<Vec<GameRecord>> {
    let records = frames::records_of(frame)?;
    let (numbers, scores) =
        (frame.column("game")?.i64()?.cont_slice()?, frame.column("last_score")?.i32()?.cont_slice()?);
    for (row, players) in frames::players_of(frame)?.enumerate() {
        let game = first + row as u64;
        let right_players = roster.is_none_or(|roster| roster.players(game) == players);
        polars_ensure!(numbers[row].cast_unsigned() == game, ComputeError: "game {game} has the number {}", numbers[row]);
        polars_ensure!(right_players, ComputeError: "game {game} names the wrong players");
        polars_ensure!(scores[row] == i32::from(records[row].last_score()), ComputeError: "game {game} has the wrong score");
    }
    Ok(records)
}
