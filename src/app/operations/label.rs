//! `label`.

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use super::paths::path_as_text;
use crate::app::operations::defaults::with_defaults;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::data::store::{Dataset, Labelling, Shard, check_part_games};
use crate::play::player::Player;

/// Whose moves [`label`] values, by which player, and where the values go.
#[derive(Args, Clone, Debug)]
#[non_exhaustive]
pub struct LabelRequest {
    /// The folder of the games, which may be generated, imported or already labelled.
    pub data: PathBuf,
    /// The player that values the moves in discs, such as `model:depth=4:exact=12`.
    #[arg(long)]
    pub player: Player,
    /// The labelled dataset's folder. An interrupted run resumes.
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// Label the turns that are multiples of this, from turn 0. From 1 to 60.
    #[arg(long, default_value_t = 1, value_name = "N")]
    pub every: u8,
    /// The games in each file. By default 1,000, or as many as the files of the games hold if that is fewer.
    #[arg(long, value_name = "N")]
    pub part_games: Option<u64>,
    /// Label only the I-th of N equal shares of the games, counted from 1.
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
    /// Replace a dataset that holds another run.
    #[arg(long)]
    pub force: bool,
}

impl LabelRequest {
    /// Labels every turn of the games in `data` into the folder `out`.
    pub fn new(data: impl Into<PathBuf>, player: Player, out: impl Into<PathBuf>) -> Self {
        Self {
            data: data.into(),
            player,
            out: out.into(),
            ..with_defaults(&["data", "--player=random", "--out=out"])
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let labelling = self.labelling();
        labelling.check_interval()?;
        self.part_games.map(check_part_games).transpose()?;
        labelling.workload(1)?.refuse_years()
    }

    fn labelling(&self) -> Labelling {
        Labelling { player: self.player.clone(), every: self.every, best_only: false }
    }
}

/// What [`label`] wrote.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Labelled {
    /// The number of games, with those that an earlier call left.
    pub games: u64,
    /// The number of their moves that have a value: the rows of the `values` table.
    pub values: u64,
    /// The name of the player that valued them.
    pub player: String,
    /// The turns that are multiples of this have values.
    pub every: u8,
    /// The labelled dataset's folder.
    #[serde(serialize_with = "path_as_text")]
    pub dataset: PathBuf,
}

/// Copies a dataset, and adds a table with the value of every legal move, for the side that makes it.
/// The sound parts that the output already holds are kept, so the same request resumes an interrupted run.
///
/// ```
/// use selfplay::Control;
/// use selfplay::dataset::{Dataset, DatasetTable};
/// use selfplay::operations::{LabelRequest, label};
///
/// let folder = tempfile::tempdir().unwrap();
/// let mut request = LabelRequest::new("data/example", "model:depth=2:exact=6".parse()?, folder.path());
/// request.every = 30;
/// let labelled = label(&request, &Control::default())?;
/// let values = Dataset::open(&labelled.dataset)?.frame(DatasetTable::Values)?;
/// assert_eq!(values.shape(), (labelled.values as usize, 5));
/// # Ok::<(), selfplay::Error>(())
/// ```
///
/// # Errors
///
/// [`Invalid`](crate::Error::Invalid) for a player with no values, a setting out of range, or work that
/// would take years. [`File`](crate::Error::File) if the dataset is damaged or has no moves, or the output
/// holds another run, has another writer or cannot be written. [`Cancelled`](crate::Error::Cancelled)
/// keeps the finished parts.
pub fn label(request: &LabelRequest, control: &Control) -> Result<Labelled> {
    request.check()?;
    let games = Dataset::open(&request.data)?;
    let run = games.labelled_run(request.part_games, request.shard)?;
    let labelling = request.labelling();
    let workload = labelling.workload(run.game_count())?;
    workload.refuse_years()?;
    workload.announce_hours(control);
    games.label_into(&run, &labelling, &request.out, request.force, control)?;

    let labelled = Dataset::open(&request.out)?;
    Ok(Labelled {
        games: labelled.game_count(),
        values: labelled.value_count(),
        player: request.player.to_string(),
        every: request.every,
        dataset: request.out.clone(),
    })
}
