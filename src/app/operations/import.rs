//! Importing recorded games as a dataset.

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use crate::app::operations::defaults::with_defaults;
use crate::base::control::Control;
use crate::base::error::{Error, Result, check_range};
use crate::base::files;
pub use crate::data::import::ImportFormat;
use crate::data::import::{Haul, ImportOptions, Importer};
use crate::data::store::{self, DEFAULT_PART_GAMES, Run, Source};

/// What [`import`] should read, and where the dataset goes.
#[derive(Args, Clone, Debug)]
#[non_exhaustive]
pub struct ImportRequest {
    /// Files or folders of games, or `-` for standard input.
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The dataset's folder.
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// The format of every file: wthor, pgn, ggf, sgf, json, transcripts, csv, wrapped or table. By default
    /// each file's content decides.
    #[arg(long)]
    pub format: Option<ImportFormat>,
    /// Sample the board after every this many turns, from 1 to 60. By default that is 10, or as a table of
    /// samples does.
    #[arg(long, value_name = "N")]
    pub every: Option<u8>,
    /// List the illegal and damaged games, and keep the rest. Otherwise the first is an error.
    #[arg(long)]
    pub skip_bad: bool,
    /// Keep every copy of a game.
    #[arg(long)]
    pub keep_duplicates: bool,
    /// The seed of the split into training and test games.
    #[arg(long, default_value_t = 0, value_name = "N")]
    pub seed: u64,
    /// Replace another dataset.
    #[arg(long)]
    pub force: bool,
}

impl ImportRequest {
    /// A request with the command's defaults.
    pub fn new(files: impl IntoIterator<Item = impl Into<PathBuf>>, out: impl Into<PathBuf>) -> Self {
        let files = files.into_iter().map(Into::into).collect();
        Self { files, out: out.into(), ..with_defaults(&["file", "--out=out"]) }
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.files.is_empty() {
            return Err(Error::Invalid("give at least one file or folder to import".into()));
        }
        check_range("every", self.every, 1..=60)
    }

    /// The files and switches, as the manifest records them.
    fn arguments(&self) -> Vec<String> {
        let mut arguments: Vec<String> = self.files.iter().map(|file| files::argument(file)).collect();
        if let Some(format) = self.format {
            arguments.push(format!("--format={}", format.name()));
        }
        if self.skip_bad {
            arguments.push("--skip-bad".into());
        }
        if self.keep_duplicates {
            arguments.push("--keep-duplicates".into());
        }
        arguments
    }
}

/// What [`import`] found. The counts are of games, or of rows if a table of samples was read.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Imported {
    /// All records: the sum of the next seven counts.
    pub read: u64,
    /// Those in the dataset.
    pub imported: u64,
    /// Those with the moves of an earlier game, under any symmetry of the start.
    pub duplicates: u64,
    /// Those that end where a side can still move.
    pub unfinished: u64,
    /// Those on a board that is not 8x8.
    pub other_size: u64,
    /// Those played to lose.
    pub anti: u64,
    /// Those from another position than the standard start.
    pub other_start: u64,
    /// The illegal and damaged ones, which only `skip_bad` gets past.
    pub bad: u64,
    /// The imported games whose recorded result is not their board's.
    pub disagreeing: u64,
    /// The file, line and cause of each bad record, up to 10,000 of them.
    pub faults: Vec<String>,
    /// The games in the dataset. If it is 0, nothing was written.
    pub games: u64,
    /// What a table of samples did not say, and had to be assumed.
    pub assumptions: Vec<String>,
    /// False if a table of samples was read.
    #[serde(skip)]
    pub has_moves: bool,
}

impl Imported {
    fn of(haul: Haul) -> Self {
        Self {
            games: haul.roster.games(),
            has_moves: haul.has_moves(),
            read: haul.counts.read,
            imported: haul.counts.imported,
            duplicates: haul.counts.duplicates,
            unfinished: haul.counts.unfinished,
            other_size: haul.counts.other_size,
            anti: haul.counts.anti,
            other_start: haul.counts.other_start,
            bad: haul.counts.bad,
            disagreeing: haul.counts.disagreeing,
            faults: haul.counts.faults,
            assumptions: haul.assumptions.into_iter().map(String::from).collect(),
        }
    }
}

/// Replays the games of some files, and writes the finished ones as a dataset.
///
/// Titles, comments and names that are passed over are reported as notes. If no game is left to
/// import, nothing is written, and the result says why, with [`games`](Imported::games) at 0.
///
/// ```
/// use selfplay::Control;
/// use selfplay::operations::{ImportRequest, import};
///
/// # let folder = tempfile::tempdir().unwrap();
/// let file = folder.path().join("games.txt");
/// std::fs::write(&file, "f5d6c5f6e7f4g5e6e3\nf5d6c3\n").unwrap();
/// let request = ImportRequest::new([file], folder.path().join("data"));
/// let result = import(&request, &Control::default())?;
/// assert_eq!((result.read, result.imported, result.unfinished), (2, 1, 1));
/// # Ok::<(), selfplay::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::Invalid`] if there are no files, or `every` is out of range. [`Error::File`] for a file
/// that cannot be read or holds no games, for a bad game unless `skip_bad` is set, and for an `out`
/// that holds something else. [`Error::Failed`] if `every` does not fit a table of samples.
/// [`Error::Cancelled`] if the control is cancelled.
pub fn import(request: &ImportRequest, control: &Control) -> Result<Imported> {
    request.check()?;
    let ImportRequest { format, skip_bad, keep_duplicates, .. } = *request;
    let mut importer = Importer::new(ImportOptions { format, skip_bad, keep_duplicates }, control);
    importer.read_all(&request.files, &request.out)?;
    let haul = importer.finish();
    let source = Source::Imported(store::Import {
        seed: request.seed,
        every: haul.sampling_interval(request.every)?,
        content_hash: haul.content_hash(),
        has_moves: haul.has_moves(),
        arguments: request.arguments(),
    });
    let run = Run { games: haul.roster.games(), part_games: DEFAULT_PART_GAMES, shard: None, source };
    if run.games > 0 {
        let games =
            store::ImportedGames { records: &haul.records, samples: &haul.samples, roster: &haul.roster };
        store::write_imported(&run, games, &request.out, request.force, control)?;
    }
    Ok(Imported::of(haul))
}
