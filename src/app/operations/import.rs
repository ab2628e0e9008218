//! Importing recorded games as a dataset.

use std::path::{Path, PathBuf};

use clap::Args;
use serde::Serialize;

use crate::app::operations::defaults::with_defaults;
use crate::base::control::Control;
use crate::base::error::{Error, Result, check_range};
use crate::base::files;
use crate::base::files::table::{Columns, Row, Table, VisitRow};
pub use crate::data::import::ImportFormat;
use crate::data::import::{ImportOptions, ImportedData, Importer};
use crate::data::store::{self, DEFAULT_PART_GAMES, Provenance, Run};
use crate::rules::notation::tables::roles;

/// Games that are held in memory. They are read as a CSV file with the same cells would be.
///
/// ```
/// use selfplay::operations::{GameTable, ImportRequest, import};
///
/// # let folder = tempfile::tempdir().unwrap();
/// let mut request = ImportRequest::new([""; 0], folder.path().join("data"));
/// request.table = Some(GameTable::new(["black", "moves"], [["Ada", "f5d6c5f6e7f4g5e6e3"]]));
/// assert_eq!(import(&request, &selfplay::Control::default())?.games, 1);
/// # Ok::<(), selfplay::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct GameTable {
    names: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl GameTable {
    /// A table with these names of columns, and these rows of cells.
    pub fn new<T: Into<String>>(
        names: impl IntoIterator<Item = T>,
        rows: impl IntoIterator<Item = impl IntoIterator<Item = T>>,
    ) -> Self {
        let rows = rows.into_iter().map(|row| row.into_iter().map(Into::into).collect());
        Self { names: names.into_iter().map(Into::into).collect(), rows: rows.collect() }
    }

    fn as_table(&self) -> Table<'_> {
        let for_each = |visit: VisitRow| {
            (1..).zip(&self.rows).try_for_each(|(number, row)| visit(&Row::new(number, row)))
        };
        Table::new(Path::new("the given games"), self.names.clone(), for_each)
    }
}

/// What [`import`] should read, and where the dataset goes.
#[derive(Args, Clone, Debug)]
#[non_exhaustive]
pub struct ImportRequest {
    /// Files or folders of games, or `-` for standard input. A file may be packed by gzip, bzip2 or zip.
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Games in memory, which are read after any files.
    #[arg(skip)]
    pub table: Option<GameTable>,
    /// The dataset's folder.
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// The format of every file: wthor, pgn, ggf, sgf, json, transcripts, csv, wrapped or table. By default
    /// each file's content decides.
    #[arg(long)]
    pub format: Option<ImportFormat>,
    /// The columns to read from a table, where their names do not say, as in `moves=line,black=p1`. The
    /// roles are moves, move, row, column, board, start, to_move, black_to_move, game, ply, player, black,
    /// white, result, last_score, black_score, white_score, winner, variant, anti, size, year and event.
    #[arg(long, value_name = "ROLE=NAME,...")]
    pub columns: Option<Columns>,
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
        if self.files.is_empty() && self.table.is_none() {
            return Err(Error::Invalid("give at least one file or folder to import".into()));
        }
        self.columns.iter().try_for_each(|columns| columns.check(&roles::ALL))?;
        check_range("every", self.every, 1..=60)
    }

    /// The files and switches, as the manifest records them.
    fn arguments(&self) -> Vec<String> {
        let mut arguments: Vec<String> = self.files.iter().map(|file| files::argument(file)).collect();
        arguments.extend(self.table.is_some().then(|| "-".into()));
        if let Some(columns) = &self.columns {
            arguments.push(format!("--columns={columns}"));
        }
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
    /// The imported games that were played from the mirrored start, and are stored as their reflections.
    pub mirrored: u64,
    /// Each choice of columns from which a table was read.
    pub columns: Vec<Columns>,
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
    fn of(data: ImportedData) -> Self {
        Self {
            games: data.roster.games(),
            has_moves: data.has_moves(),
            read: data.counts.read,
            imported: data.counts.imported,
            duplicates: data.counts.duplicates,
            unfinished: data.counts.unfinished,
            other_size: data.counts.other_size,
            anti: data.counts.anti,
            other_start: data.counts.other_start,
            bad: data.counts.bad,
            disagreeing: data.counts.disagreeing,
            mirrored: data.counts.mirrored,
            columns: data.columns,
            faults: data.counts.faults,
            assumptions: data.assumptions.into_iter().map(String::from).collect(),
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
/// that cannot be read, holds no games or has a column in doubt, for a bad game unless `skip_bad` is set, and for an `out`
/// that holds something else. [`Error::Failed`] if `every` does not fit a table of samples.
/// [`Error::Cancelled`] if the control is cancelled.
pub fn import(request: &ImportRequest, control: &Control) -> Result<Imported> {
    request.check()?;
    let ImportRequest { format, skip_bad, keep_duplicates, .. } = *request;
    let columns = request.columns.clone().unwrap_or_default();
    let options = ImportOptions { format, columns, skip_bad, keep_duplicates };
    let mut importer = Importer::new(&options, control);
    importer.read_all(&request.files, &request.out)?;
    if let Some(table) = &request.table {
        importer.read_table(table.as_table())?;
    }
    let data = importer.finish();
    let source = Provenance::Imported(store::Import {
        seed: request.seed,
        every: data.sampling_interval(request.every)?,
        content_hash: data.content_hash(),
        occasions_hash: Some(data.occasions_hash()),
        policies_hash: None,
        has_moves: data.has_moves(),
        split_by_moves: data.has_moves(),
        has_game_column: data.has_game_column(),
        arguments: request.arguments(),
    });
    let run = Run { games: data.roster.games(), part_games: DEFAULT_PART_GAMES, shard: None, source };
    if run.games > 0 {
        let games = store::ImportedGames {
            records: &data.records,
            samples: &data.samples,
            policies: &[],
            roster: &data.roster,
        };
        store::write_imported(&run, games, &request.out, request.force, control)?;
    }
    Ok(Imported::of(data))
}
