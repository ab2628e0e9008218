//! `generate`, `merge`, `verify` and `export`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::Context;
use super::args::test_fraction;
use super::play_args::PlayArgs;
use super::task::{Answer, Task};
use crate::app::operations::{self, ExportRequest, GenerateRequest, Generated, MergeRequest, VerifyRequest};
use crate::base::error::{Error, Result, shown};
use crate::data::export::ExportColumn;
use crate::data::export::arrays::{ArrayLayout, Split};
use crate::data::store::DEFAULT_TEST_FRACTION;
use crate::report::draw::{TextTable, counted};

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
    /// The file to write: .csv, .parquet, .npz, or for whole games .txt, .pgn or .ggf
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// Write arrays for a network: planes (a row a position) or tokens (a row a game)
    #[arg(long)]
    layout: Option<ArrayLayout>,
    /// More columns, from game, split, to_move, black, white, exact_score and action; or for tokens,
    /// from boards, legal and action
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    pub with: Vec<ExportColumn>,
    /// Keep the turns that are multiples of N [default: 1 for planes, or else the dataset's own]
    #[arg(long, value_name = "N")]
    every: Option<u8>,
    /// Keep only the train or the test games, as the train command divides them
    #[arg(long, value_name = "SIDE")]
    split: Option<Split>,
    /// The share of the games that the split holds out for testing
    #[arg(long, default_value_t = DEFAULT_TEST_FRACTION, value_name = "SHARE", value_parser = test_fraction)]
    pub test_fraction: f64,
    /// The seed of the split [default: the dataset's own]
    #[arg(long, value_name = "N")]
    split_seed: Option<u64>,
    /// Write each row in all eight symmetries
    #[arg(long)]
    augment: bool,
    /// Leave out the turns that were played at random or from a list
    #[arg(long)]
    skip_opening: bool,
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

fn pairings_answer(generated: &Generated, out: Option<&Path>) -> Answer {
    let table = TextTable::of_pairings(&generated.pairings);
    let place = out.map(|out| format!(" in {}", shown(out))).unwrap_or_default();
    Answer::new(generated, format!("{table}\n{}{place}\n", counted(generated.games, "game")))
}

impl Task for GenerateArgs {
    fn check(&self, context: &Context) -> Result<()> {
        GenerateRequest { out: self.out.clone(), ..self.play.request_unread(context)? }.check()
    }

    fn perform(&self, context: &Context) -> Result<Answer> {
        let request = GenerateRequest { out: self.out.clone(), ..self.play.request(context)? };
        let generated = operations::generate(&request, &context.control)?;
        Ok(pairings_answer(&generated, self.out.as_deref()))
    }
}

impl MergeArgs {
    fn request(&self, context: &Context) -> MergeRequest {
        MergeRequest { force: context.force, ..MergeRequest::new(&self.data, &self.out) }
    }
}

impl Task for MergeArgs {
    fn check(&self, context: &Context) -> Result<()> {
        self.request(context).check()
    }

    fn perform(&self, context: &Context) -> Result<Answer> {
        let merged = operations::merge(&self.request(context), &context.control)?;
        Ok(pairings_answer(&merged, Some(&self.out)))
    }
}

impl Task for VerifyArgs {
    fn check(&self, _: &Context) -> Result<()> {
        Ok(())
    }

    fn perform(&self, context: &Context) -> Result<Answer> {
        let verified = operations::verify(&VerifyRequest::new(&self.data), &context.control)?;
        if verified.ok {
            let games = counted(verified.games, "game");
            let samples = counted(verified.samples, "sample");
            let parts = counted(verified.parts, "part");
            let text = format!("{} is sound: {games} and {samples} in {parts}\n", shown(&self.data));
            return Ok(Answer::new(&verified, text));
        }
        for fault in &verified.faults {
            context.control.note(&fault.to_string());
        }
        let faults = counted(verified.faults.len() as u64, "fault");
        let advice =
            "delete each file named above, and the command that made it will rebuild only those parts";
        let failure = Some(Error::file(&self.data, format_args!("has {faults}; {advice}")));
        Ok(Answer { failure, ..Answer::new(&verified, String::new()) })
    }
}

impl ExportArgs {
    fn request(&self, context: &Context) -> ExportRequest {
        ExportRequest {
            layout: self.layout,
            with: self.with.clone(),
            every: self.every,
            split: self.split,
            test_fraction: self.test_fraction,
            split_seed: self.split_seed,
            augment: self.augment,
            skip_opening: self.skip_opening,
            force: context.force,
            ..ExportRequest::new(&self.data, &self.out)
        }
    }
}

impl Task for ExportArgs {
    fn check(&self, context: &Context) -> Result<()> {
        self.request(context).check()
    }

    fn perform(&self, context: &Context) -> Result<Answer> {
        let exported = operations::export(&self.request(context), &context.control)?;
        let text = format!("{} in {}\n", counted(exported.rows, "row"), shown(&exported.file));
        Ok(Answer::new(&exported, text))
    }
}
