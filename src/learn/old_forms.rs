//! Forms that take a SIMD level apart from the control, until their callers have moved.

use std::ops::Range;

use super::kinds::ModelKind;
use super::options::{Options, Target};
use super::{Example, Trained};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::simd::Simd;
use crate::data::dataset::Dataset;
use crate::play::eval::Model;

pub fn train(
    data: &[Dataset],
    options: &Options,
    curve: bool,
    _: Simd,
    control: &Control,
) -> Result<Trained> {
    super::train_models(data, options, curve, control)
}

pub fn fit_every_turn<T: Iterator<Item = Example>>(
    training: impl Fn(Range<u8>) -> T,
    outcomes: impl Fn(Range<u8>) -> Vec<Example>,
    _: Simd,
    control: &Control,
) -> Result<Model> {
    super::fit_all_phases(training, outcomes, control)
}

pub fn on_dataset(
    reports: &[Vec<(ModelKind, Model)>],
    dataset: &Dataset,
    (target, seed): (Target, u64),
    _: Simd,
    control: &Control,
) -> Result<Vec<super::compare::Line>> {
    super::compare::paired_on_dataset(reports, dataset, target, seed, control)
}

pub mod shards {
    use std::path::{Path, PathBuf};

    use super::*;
    use crate::learn::options::Experiment;
    pub use crate::learn::train::shards::*;

    pub type Written = (Vec<u8>, Range<u64>);

    pub fn gather(shard: &Dataset, options: &Options, _: Simd, control: &Control) -> Result<Written> {
        gather_sums(shard, options, control).map(|file| (file.bytes, file.games))
    }

    pub fn add(sums: &[PathBuf]) -> Result<Written> {
        add_sums(sums, &Control::default()).map(|file| (file.bytes, file.games))
    }

    pub struct Total {
        sums: RunSums,
        pub experiment: Experiment,
    }

    impl Total {
        pub fn load(path: &Path) -> Result<Self> {
            RunSums::load(path).map(|sums| Self { experiment: sums.experiment.clone(), sums })
        }

        pub fn measure(self, shard: &Dataset, _: Simd, control: &Control) -> Result<Written> {
            self.sums.measure(shard, control).map(|file| (file.bytes, file.games))
        }

        pub fn train(self, errors: &[PathBuf], curve: bool, _: Simd, control: &Control) -> Result<Trained> {
            self.sums.train(errors, curve, control)
        }
    }
}
