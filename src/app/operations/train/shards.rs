//! `stats`: the steps of `train`, for shards that lie apart.

use std::path::{Path, PathBuf};
use std::slice;

use serde::Serialize;

use super::publish::{Publisher, commands_for};
use super::{TrainRequest, Trained, workload};
use crate::app::operations::paths::path_as_text;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::files::OutputFile;
use crate::data::store::Dataset;
use crate::learn::spec::options::TrainingOptions;
use crate::learn::train::shards::{self, RunSums, ShardFile};

/// Where the commands of a report put the dataset that no machine holds.
const WHOLE_DATASET: &str = "data/whole";

/// A file of sums or of errors.
#[derive(Serialize)]
pub struct SavedStats {
    pub games: u64,
    pub first_game: u64,
    #[serde(serialize_with = "path_as_text")]
    pub file: PathBuf,
}

/// The first pass over one shard. Of the request, only the options of the fit are used.
pub fn gather_sums(
    shard: &Path,
    request: &TrainRequest,
    out: &Path,
    control: &Control,
) -> Result<SavedStats> {
    let shard = Dataset::open(shard)?;
    let options = request.options(shard.run().every())?;
    check_duration(&shard, &options, control)?;
    save(out, request.force, || shards::gather_sums(&shard, &options, control))
}

pub fn add_sums(sums: &[PathBuf], out: &Path, force: bool, control: &Control) -> Result<SavedStats> {
    save(out, force, || shards::add_sums(sums, control))
}

/// The second pass over one shard.
pub fn measure_errors(
    shard: &Path,
    sums: &Path,
    out: &Path,
    force: bool,
    control: &Control,
) -> Result<SavedStats> {
    let total = RunSums::load(sums)?;
    let shard = Dataset::open(shard)?;
    check_duration(&shard, &total.experiment.options, control)?;
    save(out, force, || total.measure(&shard, control))
}

fn check_duration(shard: &Dataset, options: &TrainingOptions, control: &Control) -> Result<()> {
    let workload = workload(slice::from_ref(shard.run()), options);
    workload.refuse_years()?;
    workload.announce_hours(control);
    Ok(())
}

/// The file is claimed first, so that a second writer is refused before its work.
fn save(out: &Path, force: bool, work: impl FnOnce() -> Result<ShardFile>) -> Result<SavedStats> {
    let file = OutputFile::create(out, force)?;
    let ShardFile { bytes, games } = work()?;
    file.finish_with(&bytes)?;
    Ok(SavedStats { games: games.end - games.start, first_game: games.start, file: out.to_owned() })
}

/// What [`train_on_sums`] reads and writes. The sums hold the options of the fit.
pub struct SumsReportRequest<'a> {
    pub sums: &'a Path,
    pub errors: &'a [PathBuf],
    pub out: &'a Path,
    pub curve: bool,
    pub png: bool,
    pub force: bool,
}

/// Writes the report that `train` would write from the merged shards.
pub fn train_on_sums(request: &SumsReportRequest, control: &Control) -> Result<Trained> {
    let SumsReportRequest { sums, errors, out, curve, png, force } = *request;
    let total = RunSums::load(sums)?;
    let experiment = total.experiment.clone();
    let publisher = Publisher::claim(out, &experiment, force)?;
    let fitted = total.train(errors, curve, control)?;

    let merged = TrainRequest { out: Some(out.to_owned()), curve, png, ..TrainRequest::new([WHOLE_DATASET]) };
    let commands = commands_for(&merged, &experiment);
    publisher.publish(Trained::new(experiment, fitted, control), commands, png, control)
}
