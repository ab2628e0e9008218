//! `train`.

use std::path::{Path, PathBuf};

use clap::{Args, value_parser};
use serde_json::{Value, json};

use super::Context;
use super::learn_args::{ChartArgs, LearnArgs};
use super::shell::CommandLine;
use crate::app::cli::task::{Answer, Task, answer};
use crate::base::error::Result;
use crate::base::error::shown;
use crate::data::dataset::Dataset;
use crate::learn::options::{Experiment, Options};
use crate::learn::results::{Estimate, Results};
use crate::report::counted;
use crate::report::training::{Report, mae_table};

#[derive(Args)]
pub struct TrainArgs {
    /// The datasets' folders
    #[arg(required = true)]
    pub data: Vec<PathBuf>,
    /// The report's folder
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// Sample the stored games after every N turns [default: as the first dataset does]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..=60))]
    pub every: Option<u8>,
    #[command(flatten)]
    pub learn: LearnArgs,
    #[command(flatten)]
    pub charts: ChartArgs,
}

pub fn run(context: &Context, args: &TrainArgs) -> Result<Answer> {
    let datasets: Vec<Dataset> = args.data.iter().map(Dataset::open).collect::<Result<_>>()?;
    let given = Options { every: datasets[0].run().every(), ..Options::default() };
    let options = args.learn.options(args.every.unwrap_or(given.every), context.seed);

    let generate = |dataset: &Dataset| CommandLine::making(dataset.run(), dataset.path());
    let train = args.data.iter().fold(CommandLine::new(Some("train")), |line, data| line.path(data));
    let train = train.learning(&options, &given, &args.charts).path_option("--out", Some(&args.out));
    let commands = datasets.iter().map(generate).chain([train]).map(CommandLine::finish).collect();
    train_and_report(context, &datasets, options, &args.charts, &args.out, commands)
}

pub fn train_and_report(
    context: &Context,
    datasets: &[Dataset],
    options: Options,
    args: &ChartArgs,
    out: &Path,
    commands: Vec<String>,
) -> Result<Answer> {
    let experiment =
        Experiment { datasets: datasets.iter().map(|dataset| dataset.run().clone()).collect(), options };
    let output = Report::claim(out, &experiment, context.force)?;
    let trained =
        crate::learn::train(datasets, &experiment.options, args.curve, context.simd, &context.control)?;
    let report = Report { experiment, results: trained.results };
    report.publish(output, &trained.models, commands, args.png)?;
    print(context, &report, datasets, out)
}

pub fn print(context: &Context, report: &Report, datasets: &[Dataset], out: &Path) -> Result<Answer> {
    report.notes().iter().for_each(|note| context.control.note(note));
    let (results, page) = (&report.results, out.join("index.html"));
    let (games, table) = (counted(results.games, "game"), mae_table(report));
    let errors = match results.turns.iter().any(|turn| turn.best().is_some()) {
        true => format!("Test MAE in discs, from {games}:\n\n{table}"),
        false => format!("There is no test MAE: {games} cannot both train and test a model.\n"),
    };
    let text = format!("{errors}\nReport: {}\n", shown(&page));
    let data: Vec<_> = datasets.iter().map(|dataset| dataset.path().to_string_lossy()).collect();
    let json = json!({
        "games": results.games,
        "pairings": pairings_json(&results.pairings),
        "data": data,
        "report": out.to_string_lossy(),
        "metrics": metrics_json(results),
    });
    answer(&json, &text)
}

fn pairings_json(pairings: &[crate::data::generate::PairingSummary]) -> Value {
    let entry = |pairing: &crate::data::generate::PairingSummary| json!({ "black": pairing.black, "white": pairing.white, "games": pairing.games, "black_wins": pairing.black_wins, "draws": pairing.draws, "mean_score": pairing.mean_score() });
    pairings.iter().map(entry).collect()
}

fn metrics_json(results: &Results) -> Value {
    let outcomes =
        results.turns.iter().flat_map(|turn| turn.outcomes.iter().map(|outcome| (turn.turn, outcome)));
    let entries = outcomes.flat_map(|(turn, outcome)| {
        outcome.splits().map(move |(split, measure)| {
            let [mae, mae_low, mae_high] = Estimate::error_bounds(measure.mae);
            json!({
                "model": outcome.model, "turn": turn, "split": split, "rows": measure.rows, "score": measure.score,
                "mae": mae, "mae_low": mae_low, "mae_high": mae_high,
                "log_loss": measure.log_loss, "penalty": outcome.penalty, "note": outcome.note,
            })
        })
    });
    entries.collect()
}

impl Task for TrainArgs {
    fn check(&self, _: &Context) -> Result<()> {
        Ok(())
    }

    fn perform(&self, context: &Context) -> Result<Answer> {
        run(context, self)
    }
}
