//! `select`.

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use super::defaults::with_defaults;
use super::paths::path_as_text;
use crate::base::control::Control;
use crate::base::error::{Error, Result, message};
use crate::base::files;
use crate::data::select::ChosenGames;
pub use crate::data::select::Condition;
use crate::data::store::Dataset;

/// A manifest and a report repeat a list of games that is no longer than this.
const MOST_RECORDED_GAMES: usize = 100;

/// Which games [`select`] takes, and where they go.
#[derive(Args, Clone, Debug)]
#[non_exhaustive]
pub struct SelectRequest {
    /// The dataset's folder.
    pub data: PathBuf,
    /// A condition that each game must meet, such as `year>=2005`: a column of the games, or `player` for
    /// either colour; one of `= != < <= > >= ~ !~`, where `~` is "contains"; and a value.
    #[arg(id = "where", long = "where", value_name = "CONDITION")]
    pub conditions: Vec<Condition>,
    /// Take only the games with these numbers.
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    pub games: Vec<u64>,
    /// The folder of the new dataset.
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// Replace another dataset.
    #[arg(long)]
    pub force: bool,
}

impl SelectRequest {
    /// A request that has no condition yet.
    pub fn new(data: impl Into<PathBuf>, out: impl Into<PathBuf>) -> Self {
        Self { data: data.into(), out: out.into(), ..with_defaults(&["data", "--out=out"]) }
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.conditions.is_empty() && self.games.is_empty() {
            return Err(Error::Invalid(message!("say which games to take, with {} or {}", "where", "games")));
        }
        Ok(())
    }

    /// As the manifest records them.
    fn arguments(&self) -> Vec<String> {
        let mut arguments = vec![files::argument(&self.data)];
        arguments.extend(self.conditions.iter().map(|condition| format!("--where={condition}")));
        if self.games.len() > MOST_RECORDED_GAMES {
            arguments.push("--games=NUMBERS".into());
        } else if !self.games.is_empty() {
            let numbers: Vec<String> = self.games.iter().map(u64::to_string).collect();
            arguments.push(format!("--games={}", numbers.join(",")));
        }
        arguments
    }
}

/// The dataset that [`select`] wrote.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Selected {
    /// The games that were taken.
    pub games: u64,
    /// The games that they were taken from.
    pub read: u64,
    /// The new dataset's folder.
    #[serde(serialize_with = "path_as_text")]
    pub dataset: PathBuf,
}

/// Copies some of a dataset's games into a new one. Each stays on its side of the split, with its labels.
///
/// ```
/// use selfplay::Control;
/// use selfplay::operations::{SelectRequest, select};
///
/// # let folder = tempfile::tempdir().unwrap();
/// let mut request = SelectRequest::new("data/example", folder.path());
/// request.conditions = vec!["black=table".parse()?, "white!=random".parse()?];
/// assert_eq!(select(&request, &Control::default())?.games, 160);
/// # Ok::<(), selfplay::Error>(())
/// ```
///
/// # Errors
///
/// [`Invalid`](Error::Invalid) if nothing says which games to take. [`File`](Error::File) if the dataset is
/// damaged, lacks a column or a listed game, or has no game that fits, and if the output holds something else.
/// [`Cancelled`](Error::Cancelled) keeps the finished parts.
pub fn select(request: &SelectRequest, control: &Control) -> Result<Selected> {
    request.check()?;
    let dataset = Dataset::open(&request.data)?;
    let chosen = ChosenGames::find(&dataset, &request.conditions, &request.games, control)?;
    let run = chosen.run(dataset.run(), request.arguments());
    dataset.copy_games(&chosen.numbers, &run, &chosen.roster, &request.out, request.force, control)?;
    Ok(Selected { games: run.games, read: dataset.game_count(), dataset: request.out.clone() })
}
