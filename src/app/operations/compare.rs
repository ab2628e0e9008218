//! `compare`.

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use super::paths::path_as_text;
use crate::app::operations::defaults::with_defaults;
use crate::base::control::Control;
use crate::base::error::{Error, Result, message};
use crate::base::files::check_not_an_input;
use crate::data::store::Dataset;
use crate::learn::compare::{StoredModels, TestError, TrainedOn, as_reported, on_dataset};
use crate::report::draw::CommandLine;
use crate::report::pages::comparison::{Comparison, MAX_REPORTS, Subjects};
pub use crate::report::pages::comparison::{ComparisonRow, ModelVerdict, ReportVerdict};
use crate::report::pages::training::SavedReport;

/// Which reports [`compare`] sets side by side.
#[derive(Args, Clone, Debug)]
#[non_exhaustive]
pub struct CompareRequest {
    /// The folders of up to 26 reports of training. Each later one is judged against the first, and one alone
    /// is scored on other games.
    #[arg(required = true, value_name = "REPORT")]
    pub reports: Vec<PathBuf>,
    /// The comparison's folder.
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// Score the reports' stored models on this dataset, row by row, which shows smaller differences.
    /// The games that any report was trained on are left out.
    #[arg(long, value_name = "DATA")]
    pub on: Option<PathBuf>,
    /// Also write each chart as PNG.
    #[arg(long)]
    pub png: bool,
    /// The seed of the rows that are taken from a large dataset.
    #[arg(long, default_value_t = 0, value_name = "N")]
    pub seed: u64,
    /// Replace a report that is of something else, or was edited.
    #[arg(long)]
    pub force: bool,
}

impl CompareRequest {
    /// Compares the test errors that the reports hold, and writes the page into the folder `out`.
    pub fn new(reports: impl IntoIterator<Item = impl Into<PathBuf>>, out: impl Into<PathBuf>) -> Self {
        let reports = reports.into_iter().map(Into::into).collect();
        Self { reports, out: out.into(), ..with_defaults(&["report", "--out=out"]) }
    }

    pub(crate) fn check(&self) -> Result<()> {
        match self.reports.len() {
            1 if self.on.is_some() => Ok(()),
            ..2 => Err(Error::Invalid(message!("a comparison needs at least 2 reports, or 1 and {}", "on"))),
            2..=MAX_REPORTS => Ok(()),
            _ => Err(Error::invalid(format!("at most {MAX_REPORTS} reports can be compared"))),
        }
    }

    fn command(&self) -> CommandLine {
        let command = CommandLine::new("compare")
            .paths(&self.reports)
            .path_option("--on", self.on.as_deref())
            .switch("--png", self.png)
            .path_option("--out", Some(&self.out));
        if self.seed == 0 { command } else { command.option("--seed", self.seed) }
    }
}

/// Which reports are better than the first, and the errors of each one's models.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Compared {
    /// The comparison's folder.
    #[serde(serialize_with = "path_as_text")]
    pub report: PathBuf,
    /// One for each report after the first.
    pub verdicts: Vec<ReportVerdict>,
    /// Whether all the reports were scored on the same rows.
    pub paired: bool,
    /// The games of `on` that were not scored, because a report was trained on them.
    pub left_out: u64,
    /// One for each report whose training games could not be looked for among those of `on`.
    pub warnings: Vec<String>,
    /// A row for each model, turn and report, in that order.
    pub comparison: Vec<ComparisonRow>,
    #[serde(skip)]
    pub(crate) detail: Comparison,
}

/// Sets the reports of training runs side by side, judges each against the first, and writes a page
/// of how their errors differ.
///
/// ```
/// use selfplay::Control;
/// use selfplay::operations::{CompareRequest, Verdict, compare};
///
/// let folder = tempfile::tempdir().unwrap();
/// let request = CompareRequest::new(["reports/example", "reports/example"], folder.path());
/// let compared = compare(&request, &Control::default())?;
/// assert_eq!(compared.verdicts[0].verdict, Verdict::Unclear);
/// assert_eq!(compared.comparison[1].difference, Some(0.0));
/// # Ok::<(), selfplay::Error>(())
/// ```
///
/// # Errors
///
/// [`Invalid`](Error::Invalid) for too few or too many reports, and [`Failed`](Error::Failed) if they
/// predict different columns. [`File`](Error::File) if a report or the dataset cannot be read, or if
/// `on` has no game that no report was trained on, or `out` holds another report, an edited file or another writer's lock.
/// [`Cancelled`](Error::Cancelled) leaves any earlier comparison as it was.
pub fn compare(request: &CompareRequest, control: &Control) -> Result<Compared> {
    request.check()?;
    let saved: Vec<SavedReport> =
        request.reports.iter().map(|folder| SavedReport::read(folder)).collect::<Result<_>>()?;
    check_one_target(&saved)?;
    check_not_an_input(&request.out, request.reports.iter().map(PathBuf::as_path))?;
    let dataset = request.on.as_ref().map(Dataset::open).transpose()?;
    let subjects = Subjects {
        experiments: saved.iter().map(|saved| saved.report.experiment.clone()).collect(),
        on: dataset.as_ref().map(|dataset| dataset.run().clone()),
    };
    let folder = subjects.claim(&request.out, request.force)?;

    let (errors, trained_on) = match &dataset {
        Some(dataset) => scored_again(&saved, dataset, request.seed, control)?,
        None => (reported(&saved), TrainedOn::default()),
    };
    let folders = request.reports.iter().map(|folder| folder.to_string_lossy().into_owned()).collect();
    let on_folder = request.on.as_ref().map(|folder| folder.to_string_lossy().into_owned());
    let comparison = Comparison::new(subjects, folders, on_folder, errors, trained_on);
    comparison.publish(folder, request.command(), request.png, control)?;
    let warnings = comparison.warnings();
    for warning in &warnings {
        control.note(&format!("warning: {warning}"));
    }
    let verdicts = comparison.verdicts();
    Ok(Compared {
        report: request.out.clone(),
        paired: verdicts.iter().all(|verdict| verdict.paired),
        verdicts,
        left_out: comparison.left_out(),
        warnings,
        comparison: comparison.rows(),
        detail: comparison,
    })
}

fn reported(reports: &[SavedReport]) -> Vec<TestError> {
    let mut errors = Vec::new();
    for (index, SavedReport { report, .. }) in reports.iter().enumerate() {
        errors.extend(as_reported(index, &report.experiment, &report.results));
    }
    errors
}

fn scored_again(
    reports: &[SavedReport],
    dataset: &Dataset,
    seed: u64,
    control: &Control,
) -> Result<(Vec<TestError>, TrainedOn)> {
    let mut stored = Vec::new();
    for saved in reports {
        control.stop_if_cancelled()?;
        let report = &saved.report;
        stored.push(StoredModels {
            folder: saved.folder,
            training_games: saved.load_training_games()?,
            experiment: &report.experiment,
            results: &report.results,
            models: saved.load_models()?,
        });
    }
    if let Some(bare) = stored.iter().find(|report| report.models.is_empty()).filter(|_| stored.len() == 1) {
        return Err(Error::file(bare.folder, "has no saved model that predicts a score"));
    }
    let trained_on = TrainedOn::find(&stored, dataset, control)?;
    Ok((on_dataset(&stored, dataset, trained_on.games.clone(), seed, control)?, trained_on))
}

fn check_one_target(reports: &[SavedReport]) -> Result<()> {
    let target = |saved: &SavedReport| saved.report.experiment.options.target;
    let first = target(&reports[0]);
    if reports.iter().any(|saved| target(saved) != first) {
        let cause = "the reports have different targets, so their errors cannot be compared";
        return Err(Error::Failed(cause.into()));
    }
    Ok(())
}
