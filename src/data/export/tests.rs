use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::rows::options::RowOptions;
use super::*;
use crate::base::control::{Control, Progress};
use crate::base::error::Error;
use crate::data::store::Dataset;

/// Cancels its control once the first block has been encoded.
struct CancelMidway {
    control: Control,
    is_exporting: AtomicBool,
}

impl Progress for CancelMidway {
    fn start(&self, stage: &str, _: u64) {
        self.is_exporting.store(stage == "Exporting", Ordering::SeqCst);
    }

    fn advance(&self, _: u64) {
        if self.is_exporting.load(Ordering::SeqCst) {
            self.control.cancel();
        }
    }
}

#[test]
fn a_replay_that_is_cancelled_leaves_no_file() {
    let dataset = Dataset::open("data/example").unwrap();
    let folder = tempfile::tempdir().unwrap();
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let options = RowOptions {
        every: Some(1),
        split: None,
        rule: Default::default(),
        augment: true,
        skip_opening: false,
    };
    let planes = Some(ArrayLayout::Planes);
    for (name, layout) in [("planes.npz", planes), ("planes.parquet", planes), ("table.csv", None)] {
        let control = Control::default();
        let progress = CancelMidway { control: control.clone(), is_exporting: AtomicBool::new(false) };
        let control = control.with_progress(Arc::new(progress));
        let out = folder.path().join(name);
        let plan = ExportPlan::new(&out, layout, options, &[]).unwrap();
        let outcome = one_thread.install(|| plan.write(&dataset, false, &control));
        assert!(matches!(outcome, Err(Error::Cancelled)), "{name}");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}
