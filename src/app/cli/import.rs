//! `import`.

use std::path::PathBuf;

use clap::value_parser;

use super::Context;
use super::task::{Answer, Task};
use crate::app::operations::{self, ImportFormat, ImportRequest, Imported};
use crate::base::error::{Error, Result, shown};
use crate::report::draw::{TextTable, counted, thousands};

#[derive(clap::Args)]
pub struct Import {
    /// Files or folders of games, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The dataset's folder
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// wthor, pgn, ggf, sgf, json, transcripts, csv, wrapped or table [default: found from each file's content]
    #[arg(long)]
    format: Option<ImportFormat>,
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
    fn request(&self, context: &Context) -> ImportRequest {
        ImportRequest {
            files: self.files.clone(),
            out: self.out.clone(),
            format: self.format,
            every: self.every,
            skip_bad: self.skip_bad,
            keep_duplicates: self.keep_duplicates,
            seed: context.seed,
            force: context.force,
        }
    }
}

impl Task for Import {
    fn check(&self, context: &Context) -> Result<()> {
        self.request(context).check()
    }

    fn perform(&self, context: &Context) -> Result<Answer> {
        let result = operations::import(&self.request(context), &context.control)?;
        for fault in &result.faults {
            context.control.note(&format!("Skipped {fault}"));
        }
        for assumption in &result.assumptions {
            context.control.note(assumption);
        }
        let mut answer = Answer::new(&result, table(&result).to_string());
        if result.games > 0 {
            answer.text += &format!("\n{} in {}\n", counted(result.games, "game"), shown(&self.out));
        } else {
            let cause = "there is no finished game to import, so nothing was written";
            answer.failure = Some(Error::Failed(cause.into()));
        }
        Ok(answer)
    }
}

fn table(counts: &Imported) -> TextTable {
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
    TextTable::new(
        ["", if counts.has_moves { "Games" } else { "Rows" }],
        rows.map(|(label, count)| vec![label.into(), thousands(count)]),
    )
}
