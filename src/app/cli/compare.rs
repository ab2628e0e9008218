//! `compare`.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::Context;
use super::shell::CommandLine;
use crate::app::cli::task::{Answer, Task, answer};
use crate::base::error::shown;
use crate::base::error::{Error, Result};
use crate::base::files::check_not_an_input;
use crate::data::dataset::Dataset;
use crate::learn::compare::{self, Line};
use crate::learn::options::Kind;
use crate::learn::results::Estimate;
use crate::play::eval::Model;
use crate::report::comparison::{Comparison, MAX_REPORTS, Subjects};
use crate::report::training::Report;

#[derive(Args)]
pub struct CompareArgs {
    /// The reports' folders. Differences are taken against the first
    #[arg(required = true, num_args = 2.., value_name = "REPORT")]
    pub reports: Vec<PathBuf>,
    /// The comparison's folder
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// Score the reports' stored models on this dataset, so that the differences are paired
    #[arg(long, value_name = "DATA")]
    pub on: Option<PathBuf>,
    /// Also write each chart as PNG
    #[arg(long)]
    pub png: bool,
}

pub fn run(context: &Context, args: &CompareArgs) -> Result<Answer> {
    if args.reports.len() > MAX_REPORTS {
        return Err(Error::Invalid(format!("at most {MAX_REPORTS} reports can be compared")));
    }
    let (reports, model_files): (Vec<_>, Vec<_>) =
        args.reports.iter().map(|folder| Report::read(folder)).collect::<Result<_>>()?;
    let target = reports[0].experiment.options.target;
    if reports.iter().any(|report| report.experiment.options.target != target) {
        return Err(Error::Failed(
            "the reports have different targets, so their errors cannot be compared".into(),
        ));
    }
    check_not_an_input(&args.out, args.reports.iter().map(PathBuf::as_path))?;
    let dataset = args.on.as_ref().map(Dataset::open).transpose()?;
    let experiments = reports.iter().map(|report| report.experiment.clone()).collect();
    let subjects = Subjects { experiments, on: dataset.as_ref().map(|dataset| dataset.run().clone()) };
    let output = subjects.claim(&args.out, context.force)?;

    let (lines, trained_on) = match &dataset {
        None => (
            compare::as_reported(&reports.iter().map(|report| &report.results).collect::<Vec<_>>()),
            Vec::new(),
        ),
        Some(dataset) => {
            let models: Vec<_> = model_files.iter().map(|files| load_models(files)).collect::<Result<_>>()?;
            let trained_on = subjects
                .experiments
                .iter()
                .map(|experiment| compare::games_trained_on(experiment, dataset.run()));
            (
                compare::on_dataset(
                    &models,
                    dataset,
                    (target, context.seed),
                    context.simd,
                    &context.control,
                )?,
                trained_on.collect(),
            )
        }
    };
    let names = args.reports.iter().map(|folder| folder.to_string_lossy().into_owned()).collect();
    let comparison = Comparison { subjects, names, lines, trained_on };
    let command =
        args.reports.iter().fold(CommandLine::new(Some("compare")), |line, report| line.path(report));
    let command = command
        .path_option("--on", args.on.as_deref())
        .switch("--png", args.png)
        .path_option("--out", Some(&args.out));
    let command =
        if context.seed == 0 { command } else { command.word("--seed").word(&context.seed.to_string()) };
    comparison.publish(output, command.finish(), args.png)?;
    print(context, &comparison, args)
}

/// `win` has no MAE to compare.
fn load_models(files: &[(Kind, PathBuf)]) -> Result<Vec<(Kind, Model)>> {
    files
        .iter()
        .filter(|(kind, _)| *kind != Kind::Win)
        .map(|(kind, file)| Ok((*kind, Model::load(file)?)))
        .collect()
}

fn print(context: &Context, comparison: &Comparison, args: &CompareArgs) -> Result<Answer> {
    let warnings = comparison.warnings();
    warnings.iter().for_each(|warning| context.control.note(&format!("warning: {warning}")));
    let entry = |line: &Line| {
        let [mae, mae_low, mae_high] = Estimate::error_bounds(Some(line.mae));
        let [difference, difference_low, difference_high] =
            Estimate::bounds(line.difference.map(|(_, by)| by));
        json!({
            "model": line.model, "turn": line.turn, "report": comparison.names[line.report], "rows": line.rows,
            "mae": mae, "mae_low": mae_low, "mae_high": mae_high,
            "against": line.difference.map(|(first, _)| &comparison.names[first]),
            "difference": difference, "difference_low": difference_low, "difference_high": difference_high,
        })
    };
    let lines: Vec<_> = comparison.lines.iter().map(entry).collect();
    let json = json!({ "report": args.out.to_string_lossy(), "paired": args.on.is_some(), "warnings": warnings, "comparison": lines });
    let page = shown(&args.out.join("index.html"));
    answer(&json, &format!("{}\nMAE in discs:\n\n{}\nReport: {page}\n", comparison.key(), comparison.table()))
}

impl Task for CompareArgs {
    fn check(&self, _: &Context) -> Result<()> {
        Ok(())
    }

    fn perform(&self, context: &Context) -> Result<Answer> {
        run(context, self)
    }
}
