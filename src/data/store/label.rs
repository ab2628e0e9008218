//! Copies a dataset's games into a new one, with the value of every legal move.

use std::path::Path;

use rayon::prelude::*;

use super::build::{Build, MadePart};
use super::cursor::{GameCursor, StoredPart};
use super::dataset::Dataset;
use super::labelling::{LABELLED_PART_GAMES, Labelling, ValueRow};
use super::run::{MAX_PARTS, Run};
use super::shard::Shard;
use super::tables::games::last_scores;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::files::check_not_an_input;
use crate::data::record::{GameRecord, Games};

impl Dataset {
    /// The run that a labelled copy of this dataset, or of a share of it, has.
    pub(crate) fn labelled_run(&self, part_games: Option<u64>, share: Option<Shard>) -> Result<Run> {
        self.check_has_moves("so it cannot be labelled")?;
        let run = self.run();
        let fewest = run.games.div_ceil(MAX_PARTS);
        let part_games = part_games.unwrap_or(run.part_games.min(LABELLED_PART_GAMES).max(fewest));
        let shard = match (run.shard, share) {
            (Some(own), Some(share)) => Some(own.share(share)?),
            (own, share) => own.or(share.and_then(Shard::unless_whole)),
        };
        let labelled = Run { part_games, shard, ..run.clone() };
        labelled.check()?;
        Ok(labelled)
    }

    /// Labels the games of a [`labelled_run`](Self::labelled_run) into `out`, keeping the sound parts
    /// that are already there.
    pub(crate) fn label_into(
        &self,
        run: &Run,
        labelling: &Labelling,
        out: &Path,
        force: bool,
        control: &Control,
    ) -> Result<()> {
        check_not_an_input(out, [self.path()].into_iter())?;
        let wanted = run.game_range();
        let is_wanted = |stored: &StoredPart| {
            wanted.start < stored.part.range().end && stored.part.first_game < wanted.end
        };
        let parts: Vec<StoredPart> = self.stored_parts().filter(is_wanted).collect();
        // A damaged part is found before the output is touched, and not hours later.
        parts.par_iter().try_for_each(|stored| stored.reader.summarise(stored.part, control).map(drop))?;

        let roster = &self.roster(control)?;
        let build =
            Build { run, labelling: Some(labelling), roster, out, force, stage: "Labelling", control };
        build.fill_with(
            || GameCursor::new(&parts, control),
            |cursor, games, writer| {
                let mut summary = run.empty_summary();
                let part = writer.write(games, |games, rows| {
                    let games = cursor.games(games)?;
                    rows.values = values_of(&games, labelling, control)?;
                    rows.columns.fill_from(&games);
                    summary.add_all(games.first_game, last_scores(&rows.columns).map(i32::from));
                    Ok(())
                })?;
                Ok(MadePart { part, summary })
            },
        )?;
        Ok(())
    }
}

fn values_of(games: &Games, labelling: &Labelling, control: &Control) -> Result<Vec<ValueRow>> {
    let label_game = |(index, record): (usize, &GameRecord)| {
        labelling.values_of(games.first_game + index as u64, record, control).inspect(|_| control.advance(1))
    };
    let of_games = games.records.par_iter().enumerate().with_max_len(1).map(label_game);
    Ok(of_games.collect::<Result<Vec<_>>>()?.concat())
}
