//! `generate`, `export`, `merge` and `verify`, and a dataset's dataframes.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use polars::prelude::{ParquetReader, SerReader};
use selfplay::dataset::{DataFrame, Dataset, DatasetTable, ExportColumn, FaultKind, Shard};
use selfplay::operations::*;
use selfplay::{Control, Error, Progress, Result};

/// Cancels its control after some steps of a stage.
struct CancelAfter {
    control: Control,
    limit: u64,
    steps: AtomicU64,
}

impl Progress for CancelAfter {
    fn advance(&self, steps: u64) {
        if self.steps.fetch_add(steps, Ordering::SeqCst) + steps >= self.limit {
            self.control.cancel();
        }
    }
}

/// On one thread, so that the work is sure to be unfinished.
fn assert_cancelled_after<T>(limit: u64, operation: impl FnOnce(&Control) -> Result<T> + Send) {
    let control = Control::default();
    let progress = CancelAfter { control: control.clone(), limit, steps: AtomicU64::new(0) };
    let control = control.with_progress(Arc::new(progress));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    assert!(pool.install(|| matches!(operation(&control), Err(Error::Cancelled))));
}

fn request(out: &Path) -> GenerateRequest {
    let mut request = GenerateRequest::new(1000, out);
    request.part_games = 50;
    request
}

fn manifest(dataset: &Path) -> String {
    fs::read_to_string(dataset.join("manifest.json")).unwrap()
}

fn names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn kind_of<T: std::fmt::Debug>(outcome: Result<T>) -> ErrorKind {
    match outcome {
        Err(Error::File { kind, .. }) => kind,
        other => panic!("{other:?}"),
    }
}

#[test]
fn cancelled_work_leaves_nothing_half_written_and_resumes() {
    let folder = tempfile::tempdir().unwrap();
    let [whole, resumed, merged] = ["whole", "resumed", "merged"].map(|name| folder.path().join(name));
    let control = Control::default();
    generate(&request(&whole), &control).unwrap();

    assert_cancelled_after(120, |control| generate(&request(&resumed), control));
    assert_eq!(names(&resumed), ["games", "manifest.json", "samples"]);
    assert!(names(&resumed.join("games")).iter().all(|name| manifest(&resumed).contains(name)));
    assert!(manifest(&resumed).contains("part-00001") && Dataset::open(&resumed).is_err());
    // Cancelling while the earlier parts are checked must not count them as damaged.
    let before = manifest(&resumed);
    assert_cancelled_after(1, |control| generate(&request(&resumed), control));
    assert_eq!(manifest(&resumed), before);
    generate(&request(&resumed), &control).unwrap();
    assert_eq!(manifest(&resumed), manifest(&whole));

    let merging = MergeRequest::new([&whole], &merged);
    assert_cancelled_after(120, |control| merge(&merging, control));
    assert_eq!(merge(&merging, &control).unwrap().games, 1000);
    assert_eq!(manifest(&merged), manifest(&whole));

    assert_cancelled_after(120, |control| verify(&VerifyRequest::new(&whole), control));
    for name in ["t.csv", "t.parquet", "t.npz", "t.txt"] {
        assert_cancelled_after(1, |control| {
            export(&ExportRequest::new(&whole, folder.path().join(name)), control)
        });
    }
    assert_eq!(names(folder.path()), ["merged", "resumed", "whole"]);
}

#[test]
fn a_request_that_can_never_work_is_invalid_and_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("d");
    let control = Control::default();
    let mistakes: [fn(&mut GenerateRequest); 8] = [
        |request| request.games = 0,
        |request| request.games = u64::MAX,
        |request| request.part_games = 0,
        |request| request.every = 0,
        |request| request.opening_moves = Some(61),
        |request| request.exact_empties = Some(255),
        |request| request.black.clear(),
        |request| {
            request.games = 1_000_000_000;
            request.part_games = 1_000_000;
            request.exact_empties = Some(30);
        },
    ];
    for mistake in mistakes {
        let mut request = request(&out);
        mistake(&mut request);
        assert!(matches!(generate(&request, &control), Err(Error::Invalid(_))), "{request:?}");
    }
    let mistakes: [fn(&mut ExportRequest); 3] = [
        |request| request.out.as_mut_os_string().push(".xlsx"),
        |request| request.test_fraction = f64::NAN,
        |request| request.with = vec![ExportColumn::Game; 2],
    ];
    for mistake in mistakes {
        let mut request = ExportRequest::new("data/example", folder.path().join("t.csv"));
        mistake(&mut request);
        assert!(matches!(export(&request, &control), Err(Error::Invalid(_))), "{request:?}");
    }
    assert!(matches!(merge(&MergeRequest::new([&out; 0], &out), &control), Err(Error::Invalid(_))));
    assert!(Shard::new(0, 2).is_err() && Shard::new(3, 2).is_err());
    assert!(names(folder.path()).is_empty());
}

#[test]
fn errors_and_faults_have_their_kinds() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("d");
    let control = Control::default();
    assert_eq!(kind_of(verify(&VerifyRequest::new(&out), &control)), ErrorKind::NotFound);
    generate(&request(&out), &control).unwrap();
    assert_eq!(kind_of(generate(&GenerateRequest::new(5, &out), &control)), ErrorKind::AlreadyExists);
    let lock = File::create(out.join(".selfplay-lock")).unwrap();
    lock.lock().unwrap();
    assert_eq!(kind_of(generate(&request(&out), &control)), ErrorKind::ResourceBusy);

    let files = ["games/part-00001.parquet", "samples/part-00002.parquet", "games/mine.parquet"];
    let [missing, cut, unlisted] = files.map(|file| out.join(file));
    fs::remove_file(&missing).unwrap();
    fs::write(&cut, "PAR1").unwrap();
    fs::write(&unlisted, "PAR1").unwrap();
    let verified = verify(&VerifyRequest::new(&out), &control).unwrap();
    let found: Vec<_> = verified.faults.iter().map(|fault| (&fault.path, fault.kind)).collect();
    assert_eq!(
        found,
        [(&missing, FaultKind::Unreadable), (&cut, FaultKind::Checksum), (&unlisted, FaultKind::Unlisted)]
    );
    let json = serde_json::to_value(&verified).unwrap();
    assert_eq!(json["ok"], false);
    assert_eq!(json["faults"][1], verified.faults[1].to_string());
}

/// A table as polars' own reader gives it.
fn read_by_polars(table: &Path) -> DataFrame {
    let read = |name: String| ParquetReader::new(File::open(table.join(name)).unwrap()).finish().unwrap();
    names(table).into_iter().map(read).reduce(|all, part| all.vstack(&part).unwrap()).unwrap()
}

#[test]
fn dataframes_hold_what_polars_reads_from_the_files() {
    let folder = tempfile::tempdir().unwrap();
    let mut exact = request(&folder.path().join("exact"));
    exact.games = 120;
    exact.exact_empties = Some(4);
    exact.every = 7;
    let mut sparse = GenerateRequest::new(14_000, folder.path().join("sparse"));
    sparse.every = 60;
    let mut datasets = vec!["data/example".into()];
    for request in [exact, sparse] {
        generate(&request, &Control::default()).unwrap();
        datasets.extend(request.out);
    }
    let fixtures = ["dataset-v1", "exact-v1", "import-v1", "import-table-v1"];
    datasets.extend(fixtures.map(|name| Path::new("tests/fixtures").join(name)));

    for path in datasets {
        let dataset = Dataset::open(&path).unwrap();
        for table in [DatasetTable::Games, DatasetTable::Samples] {
            let frame = dataset.frame(table).unwrap();
            let expected = read_by_polars(&path.join(table.to_string()));
            assert_eq!(frame.schema(), expected.schema());
            assert!(frame.equals_missing(&expected), "{table} of {path:?}");
            let rows: usize = dataset.frames(table).map(|piece| piece.unwrap().height()).sum();
            assert_eq!(rows, expected.height());
        }
    }
}
