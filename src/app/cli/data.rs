//! `generate`, `merge`, `verify` and `export`.

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::{Value, json};

use super::Context;
use super::args::test_fraction;
use super::play_args::PlayArgs;
use crate::app::cli::task::{Answer, Task, answer};
use crate::base::error::{Error, Result, shown};
use crate::data::dataset::export::{Export, Extra};
use crate::data::dataset::{self, DEFAULT_TEST_FRACTION, Dataset, Run};
use crate::data::generate::{PairingSummary, Settings, Summary};
use crate::play::player::POSITIONS_PER_SECOND;
use crate::report::{Table, counted};

#[derive(Args)]
pub struct GenerateArgs {
    /// The dataset's folder. An interrupted run resumes, and a higher --games extends it
    #[arg(long, value_name = "DIR", required_unless_present = "summary_only")]
    pub out: Option<PathBuf>,
    /// Write nothing, and only print each pairing's results
    #[arg(long, conflicts_with = "out")]
    summary_only: bool,
    #[command(flatten)]
    pub play: PlayArgs,
}

#[derive(Args)]
pub struct ExportArgs {
    /// The dataset's folder
    pub data: PathBuf,
    /// The file to write: .csv, .parquet, .npz, or .txt for transcripts
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// More columns, from game, split, to_move, black, white and exact_score
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    pub with: Vec<Extra>,
    /// The share of the games that the split column marks as test
    #[arg(long, default_value_t = DEFAULT_TEST_FRACTION, value_name = "SHARE", value_parser = test_fraction)]
    pub test_fraction: f64,
}

#[derive(Args)]
pub struct MergeArgs {
    /// The shards' folders, in any order
    #[arg(required = true)]
    pub data: Vec<PathBuf>,
    /// The folder of the whole dataset
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
}

#[derive(Args)]
pub struct VerifyArgs {
    /// The dataset's folder
    pub data: PathBuf,
}

pub fn pairings_json(pairings: &[PairingSummary]) -> Value {
    let entry = |pairing: &PairingSummary| {
        let PairingSummary { black, white, games, black_wins, draws, .. } = pairing;
        json!({ "black": black, "white": white, "games": games, "black_wins": black_wins, "draws": draws, "mean_score": pairing.mean_score() })
    };
    pairings.iter().map(entry).collect()
}

fn print_summary(context: &Context, summary: &Summary, out: Option<&Path>) -> Result<Answer> {
    let place = out.map(|out| format!(" in {}", shown(out))).unwrap_or_default();
    let text =
        format!("{}\n{}{place}\n", Table::of_pairings(&summary.pairings), counted(summary.games(), "game"));
    let json = json!({ "games": summary.games(), "pairings": pairings_json(&summary.pairings), "simd": context.simd.to_string() });
    answer(&json, &text)
}

/// Says at once if a run will take hours, and refuses one that would take years.
pub fn check_duration(context: &Context, run: &Run) -> Result<()> {
    const POSITIONS_PER_HOUR: f64 = 3600.0 * POSITIONS_PER_SECOND;
    const YEAR: f64 = 365.0 * 24.0;
    match run.game_count() as f64 * run.settings().map_or(0.0, Settings::positions_per_game)
        / POSITIONS_PER_HOUR
    {
        hours if hours > YEAR => {
            let years = hours / YEAR;
            return Err(Error::Invalid(format!(
                "these games would take about {years:.0} CPU years; lower --games or the players' depth"
            )));
        }
        hours if hours > 2.0 => {
            context.control.note(&format!("These games will take roughly {hours:.0} CPU hours"))
        }
        _ => {}
    }
    Ok(())
}

pub fn generate(context: &Context, args: &GenerateArgs) -> Result<Answer> {
    let (run, control) = (args.play.run(context.seed)?, &context.control);
    check_duration(context, &run)?;
    let summary = match (&args.out, run.settings()) {
        (Some(out), _) => dataset::generate(&run, out, context.force, context.simd, control)?,
        (None, Some(settings)) => {
            control.start("Playing", run.game_count());
            settings
                .summarise_with_progress(run.game_range(), context.simd, &|games| control.advance(games))?
        }
        (None, None) => run.empty_summary(),
    };
    print_summary(context, &summary, args.out.as_deref())
}

pub fn merge(context: &Context, args: &MergeArgs) -> Result<Answer> {
    let shards = args.data.iter().map(Dataset::open).collect::<Result<_>>()?;
    let summary = dataset::merge(shards, &args.out, context.force, &context.control)?;
    print_summary(context, &summary, Some(&args.out))
}

pub fn verify(context: &Context, data: &Path) -> Result<Answer> {
    let dataset = Dataset::open(data)?;
    let faults: Vec<String> =
        dataset.verify(context.simd, &context.control).iter().map(Error::to_string).collect();
    let (games, samples, parts) =
        (dataset.game_count(), dataset.sample_count(), dataset.parts().len() as u64);
    faults.iter().for_each(|fault| context.control.note(fault));
    let sound = format!(
        "{} is sound: {} and {} in {}\n",
        shown(data),
        counted(games, "game"),
        counted(samples, "sample"),
        counted(parts, "part")
    );
    let json = json!({ "ok": faults.is_empty(), "games": games, "samples": samples, "parts": parts, "faults": faults });
    let mut answer = answer(&json, if faults.is_empty() { &sound } else { "" })?;
    answer.failure = match faults.len() as u64 {
        0 => None,
        count => Some(Error::file(
            data,
            format_args!(
                "has {}; delete each file named above, and the command that made it will rebuild only those parts",
                counted(count, "fault")
            ),
        )),
    };
    Ok(answer)
}

pub fn export(context: &Context, args: &ExportArgs) -> Result<Answer> {
    let dataset = Dataset::open(&args.data)?;
    let export = Export::new(&dataset, &args.out, &args.with, args.test_fraction, &context.control)?;
    let rows = export.write(context.force)?;
    answer(
        &json!({ "rows": rows, "file": args.out.to_string_lossy() }),
        &format!("{} in {}\n", counted(rows, "row"), shown(&args.out)),
    )
}

impl Task for GenerateArgs {
    fn check(&self, _: &Context) -> Result<()> {
        Ok(())
    }

    fn perform(&self, context: &Context) -> Result<Answer> {
        generate(context, self)
    }
}

impl Task for MergeArgs {
    fn check(&self, _: &Context) -> Result<()> {
        Ok(())
    }

    fn perform(&self, context: &Context) -> Result<Answer> {
        merge(context, self)
    }
}

impl Task for VerifyArgs {
    fn check(&self, _: &Context) -> Result<()> {
        Ok(())
    }

    fn perform(&self, context: &Context) -> Result<Answer> {
        verify(context, &self.data)
    }
}

impl Task for ExportArgs {
    fn check(&self, _: &Context) -> Result<()> {
        Ok(())
    }

    fn perform(&self, context: &Context) -> Result<Answer> {
        export(context, self)
    }
}
