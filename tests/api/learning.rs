//! `train`, `compare` and `improve`.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, mpsc};

use selfplay::eval::Model;
use selfplay::operations::{
    Alpha, CompareRequest, GenerateRequest, ImproveRequest, MetricRow, TrainRequest, compare, generate,
    improve, train,
};
use selfplay::othello::Board;
use selfplay::{Control, Error, Progress};

/// Calls a function when a stage of this name starts, and keeps the notes.
struct Watcher<F> {
    stage: &'static str,
    on_start: F,
    notes: Mutex<Vec<String>>,
}

impl<F: Fn() + Send + Sync> Progress for Watcher<F> {
    fn start(&self, stage: &str, _total: u64) {
        if stage == self.stage {
            (self.on_start)();
        }
    }

    fn note(&self, message: &str) {
        self.notes.lock().unwrap().push(message.to_owned());
    }
}

fn watching<F>(stage: &'static str, on_start: F) -> Arc<Watcher<F>> {
    Arc::new(Watcher { stage, on_start, notes: Mutex::default() })
}

fn cancelling_at(stage: &'static str) -> Control {
    let control = Control::default();
    let handle = control.clone();
    control.with_progress(watching(stage, move || handle.cancel()))
}

fn dataset_in(folder: &Path, games: u64) -> PathBuf {
    let data = folder.join("data");
    generate(&GenerateRequest::new(games, &data), &Control::default()).unwrap();
    data
}

fn training(data: &Path, models: &[&str]) -> TrainRequest {
    let mut request = TrainRequest::new([data]);
    request.models = models.iter().map(ToString::to_string).collect();
    request
}

fn small_loop(out: PathBuf) -> ImproveRequest {
    let mut request = ImproveRequest::new(out);
    request.rounds = 2;
    request.games = 40;
    request.depth = 1;
    request.exact = 4;
    request.match_games = 20;
    request
}

#[test]
fn a_program_trains_saves_and_loads_with_no_report() {
    let folder = tempfile::tempdir().unwrap();
    let data = dataset_in(folder.path(), 600);
    let mut request = training(&data, &["floor", "linear", "mean", "linear"]);
    let trained = train(&request, &Control::default()).unwrap();
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    assert!(trained.report.is_none() && trained.models.keys().eq(["linear", "mean"]));

    // On a full board the score is a sum over the discs, which a linear model finds exactly.
    let is_last_test = |row: &&MetricRow| row.turn == 60 && row.split == "test";
    let linear = trained.metrics.iter().filter(is_last_test).find(|row| row.model == "linear").unwrap();
    assert!(linear.mae.unwrap() < 1e-3);

    let file = folder.path().join("linear.model");
    trained.models["linear"].save(&file).unwrap();
    let board = Board::from_moves("f5d6c3d3c4f4f6f3e6e7").unwrap();
    assert_eq!(Model::load(&file).unwrap().predict(&board), trained.models["linear"].predict(&board));

    request.out = Some(folder.path().join("report"));
    assert_eq!(train(&request, &Control::default()).unwrap().metrics, trained.metrics);
    assert!(fs::read(folder.path().join("report/models/linear.model")).unwrap() == fs::read(file).unwrap());

    let page = || fs::read(folder.path().join("report/index.html")).unwrap();
    let first_page = page();
    train(&request, &Control::default()).unwrap();
    assert!(page() == first_page);
}

#[test]
fn a_wrong_request_is_invalid_before_any_file_is_read() {
    let control = Control::default();
    let mistakes: [fn(&mut TrainRequest); 6] = [
        |request| request.data.clear(),
        |request| request.models.push("rige".into()),
        |request| request.every = Some(0),
        |request| request.every = Some(61),
        |request| request.test_fraction = f64::NAN,
        |request| request.alpha = Alpha::Fixed(-1.0),
    ];
    for mistake in mistakes {
        let mut request = TrainRequest::new(["absent"]);
        mistake(&mut request);
        assert!(matches!(train(&request, &control), Err(Error::Invalid(_))), "{request:?}");
    }
    for count in [0, 1, 27] {
        let request = CompareRequest::new(vec!["absent"; count], "absent/out");
        assert!(matches!(compare(&request, &control), Err(Error::Invalid(_))));
    }
    for minutes in [0.0, f64::NAN, f64::INFINITY] {
        let mut request = ImproveRequest::new("absent/m.model");
        request.minutes = Some(minutes);
        assert!(matches!(improve(&request, &control), Err(Error::Invalid(_))));
    }
}

#[test]
fn cancelled_training_and_comparing_write_nothing_and_can_be_repeated() {
    let folder = tempfile::tempdir().unwrap();
    let data = dataset_in(folder.path(), 100);
    let report = folder.path().join("report");
    let mut request = training(&data, &["ridge", "tree"]);
    request.out = Some(report.clone());
    for stage in ["Reading", "Fitting"] {
        assert!(matches!(train(&request, &cancelling_at(stage)), Err(Error::Cancelled)), "{stage}");
        assert!(!report.exists());
    }
    train(&request, &Control::default()).unwrap();

    request.seed = 1;
    let refusal = train(&request, &Control::default());
    assert!(matches!(refusal, Err(Error::File { kind: ErrorKind::AlreadyExists, .. })));

    let mut request = CompareRequest::new([&report, &report], folder.path().join("both"));
    request.on = Some(data);
    assert!(matches!(compare(&request, &cancelling_at("Scoring")), Err(Error::Cancelled)));
    assert!(!request.out.exists());
    let compared = compare(&request, &Control::default()).unwrap();
    assert!(compared.paired && compared.warnings.is_empty() && compared.left_out > 50);
    assert_eq!(compared.comparison[1].difference, Some(0.0));
}

#[test]
fn a_loop_cancelled_at_any_stage_resumes_to_the_same_model() {
    let folder = tempfile::tempdir().unwrap();
    let unbroken = improve(&small_loop(folder.path().join("whole.model")), &Control::default()).unwrap();
    let request = small_loop(folder.path().join("cut.model"));
    for stage in ["Round 1", "Round 2", "Fitting", "Match"] {
        assert!(matches!(improve(&request, &cancelling_at(stage)), Err(Error::Cancelled)), "{stage}");
        assert_eq!(request.out.exists(), stage != "Round 1");
    }
    let resumed = improve(&request, &Control::default()).unwrap();
    assert_eq!(resumed.rounds[1].mae, unbroken.rounds[1].mae);
    assert!(fs::read(resumed.file).unwrap() == fs::read(unbroken.file).unwrap());
}

#[test]
fn a_running_loop_keeps_other_writers_from_its_model_and_its_report() {
    let folder = tempfile::tempdir().unwrap();
    let request = small_loop(folder.path().join("m.model"));
    let mut same_model = request.clone();
    same_model.report = Some(folder.path().join("other-report"));
    let mut same_report = small_loop(folder.path().join("other.model"));
    same_report.report = Some(folder.path().join("m.model.report"));

    let (refusals, received) = mpsc::channel();
    let watcher = watching("Round 2", move || {
        refusals.send(improve(&same_model, &Control::default()).map(drop)).unwrap();
        refusals.send(improve(&same_report, &Control::default()).map(drop)).unwrap();
        refusals.send(Model::built_in().save(&same_model.out)).unwrap();
    });
    improve(&request, &Control::default().with_progress(watcher)).unwrap();
    let is_busy = |outcome: &_| matches!(outcome, Err(Error::File { kind: ErrorKind::ResourceBusy, .. }));
    assert_eq!(received.try_iter().filter(is_busy).count(), 3);
}

#[test]
fn hours_of_rounds_are_announced_before_the_first() {
    let folder = tempfile::tempdir().unwrap();
    for (depth, is_announced) in [(3, false), (9, true)] {
        let mut request = ImproveRequest::new(folder.path().join("m.model"));
        request.depth = depth;
        let control = Control::default();
        let handle = control.clone();
        let watcher = watching("Round 1", move || handle.cancel());
        assert!(matches!(improve(&request, &control.with_progress(watcher.clone())), Err(Error::Cancelled)));
        assert_eq!(watcher.notes.lock().unwrap().concat().contains("CPU hours"), is_announced);
    }
}
