//! `import`.

use std::path::PathBuf;

use clap::value_parser;
use serde_json::json;

use super::Context;
use crate::app::cli::task::{Answer, Task, answer};
use crate::base::error::shown;
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::data::dataset::{self, DEFAULT_PART_GAMES, Run, Source};
use crate::data::import::{Counts, Format, Haul, Importer};
use crate::report::{Table, counted, thousands};

#[derive(clap::Args)]
pub struct Import {
    /// Files or folders of games, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The dataset's folder
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// wthor, pgn, ggf, transcripts, csv or table [default: found from each file's content]
    #[arg(long)]
    format: Option<Format>,
    /// Sample the board after every N turns [default: 10, or as a table of samples does]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..=60))]
    every: Option<u8>,
    /// List the illegal and damaged games, and keep the rest
    #[arg(long)]
    skip_bad: bool,
    /// Keep every copy of a game
    #[arg(long)]
    keep_duplicates: bool,
}

impl Import {
    pub fn run(&self, context: &Context) -> Result<Answer> {
        let control = &context.control;
        let mut importer = Importer::new(self.format, self.skip_bad, self.keep_duplicates, control);
        importer.read_all(&self.files, &self.out)?;
        let mut haul = importer.haul;
        haul.samples.sort_by_key(|sample| (sample.game, sample.turn));
        let run = self.run_of(&haul, context.seed)?;
        if run.games > 0 {
            dataset::store(&run, &haul, &self.out, context.force, context.simd, control)?;
        }

        let Haul { counts, assumptions, .. } = &haul;
        counts.faults.iter().for_each(|fault| control.note(&format!("Skipped {fault}")));
        assumptions.iter().for_each(|assumption| control.note(assumption));
        let mut json = json!(counts);
        (json["games"], json["assumptions"]) = (run.games.into(), assumptions.clone().into());
        let place = format!("\n{} in {}\n", counted(run.games, "game"), shown(&self.out));
        let mut answer = answer(
            &json,
            &format!("{}{}", table(counts, run.has_moves()), if run.games > 0 { &place } else { "" }),
        )?;
        if run.games == 0 {
            answer.failure =
                Some(Error::Failed("there is no finished game to import, so nothing was written".into()));
        }
        Ok(answer)
    }

    fn run_of(&self, haul: &Haul, seed: u64) -> Result<Run> {
        let has_moves = haul.samples.is_empty();
        let fits = |every: &u8| haul.samples.iter().all(|sample| sample.turn.is_multiple_of(*every));
        let usual = if has_moves { 10 } else { (1..=60).rev().find(fits).unwrap_or(1) };
        let every = self.every.unwrap_or(usual);
        if !has_moves && every != usual {
            return Err(Error::Failed(format!(
                "the table has samples every {usual} turns and no moves, so --every cannot be {every}; choose the turns with train --every"
            )));
        }
        let mut arguments: Vec<String> = self.files.iter().map(|file| files::argument(file)).collect();
        arguments.extend(self.format.map(|format| format!("--format={}", format.name())));
        arguments.extend(self.skip_bad.then(|| "--skip-bad".into()));
        arguments.extend(self.keep_duplicates.then(|| "--keep-duplicates".into()));
        let import = dataset::Import { seed, every, content_hash: haul.content_hash(), has_moves, arguments };
        Ok(Run {
            games: haul.roster.games(),
            part_games: DEFAULT_PART_GAMES,
            shard: None,
            source: Source::Imported(import),
        })
    }
}

fn table(counts: &Counts, has_moves: bool) -> Table {
    let rows = [
        ("Read", counts.read),
        ("Left out: duplicates", counts.duplicates),
        ("Left out: unfinished", counts.unfinished),
        ("Left out: another board size", counts.other_size),
        ("Left out: anti games", counts.anti),
        ("Left out: a non-standard start", counts.other_start),
        ("Left out: bad", counts.bad),
        ("Imported", counts.imported),
        ("Of those, with a result that disagrees with the board", counts.disagreeing),
    ];
    let rows = rows.into_iter().filter(|&(label, count)| count > 0 || label == "Imported");
    Table::new(
        ["", if has_moves { "Games" } else { "Rows" }],
        rows.map(|(label, count)| vec![label.into(), thousands(count)]),
    )
}

impl Task for Import {
    fn check(&self, _: &Context) -> Result<()> {
        Ok(())
    }

    fn perform(&self, context: &Context) -> Result<Answer> {
        self.run(context)
    }
}
