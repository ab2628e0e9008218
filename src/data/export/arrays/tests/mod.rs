mod batches;
mod layouts;

use tempfile::TempDir;

use crate::base::control::Control;
use crate::data::export::{Array, Elements};
use crate::data::generate::Settings;
use crate::data::store::{Dataset, Labelling, Provenance, Run, play_into};

/// A dataset that lasts as long as its folder.
struct Stored {
    dataset: Dataset,
    _folder: TempDir,
}

fn played(games: u64, part_games: u64, settings: Settings) -> Stored {
    let folder = tempfile::tempdir().unwrap();
    let run = Run { games, part_games, shard: None, source: Provenance::Played(settings) };
    play_into(&run, folder.path(), false, &Control::default()).unwrap();
    Stored { dataset: Dataset::open(folder.path()).unwrap(), _folder: folder }
}

fn labelled(games: &Dataset, every: u8) -> Stored {
    let folder = tempfile::tempdir().unwrap();
    let labelling = Labelling { player: "model:depth=1:exact=4".parse().unwrap(), every, best_only: false };
    let run = games.labelled_run(None, None).unwrap();
    games.label_into(&run, &labelling, folder.path(), false, &Control::default()).unwrap();
    Stored { dataset: Dataset::open(folder.path()).unwrap(), _folder: folder }
}

/// One row of an array, with `None` for NaN.
fn row_of(arrays: &[Array], name: &str, row: usize) -> Vec<Option<f64>> {
    let array = arrays.iter().find(|array| array.name == name).unwrap();
    let width: usize = array.shape[1..].iter().product();
    let element = |place: usize| match &array.elements {
        Elements::Bool(elements) => f64::from(elements[place]),
        Elements::I8(elements) => f64::from(elements[place]),
        Elements::I32(elements) => f64::from(elements[place]),
        Elements::I64(elements) => elements[place] as f64,
        Elements::F32(elements) => f64::from(elements[place]),
    };
    (row * width..(row + 1) * width).map(|place| Some(element(place)).filter(|cell| !cell.is_nan())).collect()
}
