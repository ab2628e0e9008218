use std::fs;
use std::path::Path;
use std::sync::Arc;

use super::shards::{RunSums, add_sums, gather_sums};
use super::*;
use crate::base::control::Progress;
use crate::base::error::Error;
use crate::data::generate::Settings;
use crate::learn::compare::{StoredModels, on_dataset};
use crate::learn::fit::every_turn::{LabelledBoard, fit_all_phases};
use crate::learn::spec::experiment::Experiment;
use crate::learn::spec::kinds::ModelKind;
use crate::play::model::Model;

/// Cancels as one stage starts.
struct CancelAt {
    stage: &'static str,
    control: Control,
}

impl Progress for CancelAt {
    fn start(&self, stage: &str, _: u64) {
        if stage == self.stage {
            self.control.cancel();
        }
    }
}

fn assert_cancelled_at<T>(stage: &'static str, work: impl FnOnce(&Control) -> Result<T>) {
    let control = Control::default();
    let watched = control.clone().with_progress(Arc::new(CancelAt { stage, control }));
    assert!(matches!(work(&watched), Err(Error::Cancelled)), "{stage}");
}

fn dataset() -> Dataset {
    Dataset::open(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/dataset-v1")).unwrap()
}

fn options(models: &[ModelKind]) -> TrainingOptions {
    TrainingOptions {
        models: models.iter().map(|&kind| kind.into()).collect(),
        every: 20,
        ..TrainingOptions::default()
    }
}

#[test]
fn training_stops_in_every_stage_and_never_takes_that_for_a_skipped_model() {
    let data = [dataset()];
    for stage in ["Identifying games", "Reading", "Measuring", "Learning curve"] {
        assert_cancelled_at(stage, |control| {
            train_models(&data, &options(&[ModelKind::Tree]), &[], true, control)
        });
    }
    for kind in ModelKind::nameable() {
        assert_cancelled_at("Fitting", |control| train_models(&data, &options(&[kind]), &[], false, control));
    }
}

#[test]
fn comparing_stops() {
    let data = [dataset()];
    let options = options(&[ModelKind::Ridge]);
    let results = &train_models(&data, &options, &[], false, &Control::default()).unwrap().results;
    let experiment = &Experiment { datasets: vec![data[0].run().clone()], options };
    let models = vec![(ModelKind::Ridge.into(), Model::built_in().clone())];
    let reports = [StoredModels {
        folder: Path::new("r"),
        training_games: Default::default(),
        experiment,
        results,
        models,
    }];
    for stage in ["Reading", "Scoring"] {
        assert_cancelled_at(stage, |control| on_dataset(&reports, &data[0], Default::default(), 0, control));
    }
}

#[test]
fn each_step_on_shards_stops() {
    let folder = tempfile::tempdir().unwrap();
    let sums = [folder.path().join("sums")];
    let errors = [folder.path().join("errors")];
    let shard = dataset();
    let options = options(&[ModelKind::Ridge]);
    let load = || RunSums::load(&sums[0]).unwrap();
    fs::write(&sums[0], gather_sums(&shard, &options, &Control::default()).unwrap().bytes).unwrap();
    fs::write(&errors[0], load().measure(&shard, &Control::default()).unwrap().bytes).unwrap();

    assert_cancelled_at("Reading", |control| gather_sums(&shard, &options, control));
    assert_cancelled_at("Measuring", |control| load().measure(&shard, control));
    assert_cancelled_at("Fitting", |control| load().train(&errors, false, control));
    let cancelled = Control::default();
    cancelled.cancel();
    assert!(matches!(add_sums(&sums, &cancelled), Err(Error::Cancelled)));
}

#[test]
fn fitting_all_phases_stops() {
    let samples = Settings::default().play(0..50, Default::default()).unwrap().samples;
    let example = |board| LabelledBoard { board, black_score: 2, validation: false };
    let training = |_| samples.iter().map(|sample| example(sample.board()));
    assert_cancelled_at("Fitting", |control| fit_all_phases(training, |_| Vec::new(), control));
}
