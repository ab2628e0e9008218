//! The report of `improve`: the rating and the MAE by round.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::control::Control;
use crate::base::error::Result;
use crate::learn::improve::{History, HistoryV2, LoopSettings, MEASURED_TURNS, Round, RoundRow};
use crate::learn::stats::estimate::Estimate;
use crate::report::draw::chart::{self, Axis, Chart, Figure, Series, Style};
use crate::report::draw::document::{Block, Document};
use crate::report::draw::index::IndexContent;
use crate::report::draw::text::{counted, decimal, signed, thousands};
use crate::report::draw::{CommandLine, ReportFile, ReportFolder, TextTable};

impl IndexContent for History {
    fn encode(&self) -> impl Serialize {
        HistoryV2::of(self)
    }

    fn decode(_version: u64, content: &Value) -> Option<Self> {
        HistoryV2::deserialize(content).ok().map(HistoryV2::restore)
    }
}

pub fn claim(folder: &Path, settings: &LoopSettings, force: bool) -> Result<ReportFolder> {
    ReportFolder::claim(folder, force, |earlier: History| earlier.settings.differences(settings))
}

pub fn publish(
    folder: &mut ReportFolder,
    history: &History,
    command: CommandLine,
    control: &Control,
) -> Result<()> {
    let rows = history.rows();
    let about_mae = "MAE is the new model's error, in discs, on the final scores of the round's test games: \
                     one game in twenty, never trained on. Each round has its own, so the MAE also moves \
                     with the play.";
    let blocks = vec![
        Block::Lead(headline(history)),
        Block::Figures(vec![rating_chart(&history.rounds), mae_chart(&history.rounds)]),
        Block::Table(table(&rows)),
        Block::Heading("Method"),
        Block::Text(method(&history.settings)),
        Block::Text(about_mae.into()),
        Block::Heading("Reproduce this run"),
        Block::Commands(vec![command]),
    ];
    let document = Document { title: "How the player improved".into(), blocks, loose_figures: Vec::new() };
    let mut files = document.files(false, control)?;
    files.push(ReportFile::csv("rounds.csv", &rows));
    folder.publish(history, &files)
}

fn headline(history: &History) -> String {
    let rounds = counted(history.rounds.len() as u64, "round");
    let kept: Vec<&Round> = history.rounds.iter().filter(|round| round.kept).collect();
    let is_clear = |gain: Estimate| gain.margin.is_some_and(|margin| gain.value > margin);
    let clear = kept.iter().filter(|round| is_clear(round.gain)).count();
    let progress =
        format!("Of {rounds}, {} won the match, and {clear} by more than chance explains.", kept.len());
    match history.rounds.last().and_then(|round| round.rating) {
        Some(Estimate { value, margin }) => {
            format!(
                "The best model is rated {}, where random play has 0. {progress}",
                rating_text(value, margin)
            )
        }
        None => progress,
    }
}

fn method(settings: &LoopSettings) -> String {
    let LoopSettings { depth, exact, .. } = settings;
    let games = counted(settings.games.into(), "game");
    let window = counted(settings.window.into(), "round");
    let match_games = counted(settings.match_games.into(), "game");
    let rating_games = counted(settings.rating_games().into(), "game");
    format!(
        "Each round plays {games} at depth {depth}, solves them from {exact} empty squares, and fits a model \
         to the last {window}. The new model is kept if it wins a match of {match_games} against the best \
         so far. Gain is its lead in that match, in Elo. Rating is the best model's place on the ladder of \
         selfplay rate, at this depth, from {rating_games} against the ladder's players. Both have 95% \
         intervals."
    )
}

pub fn table(rows: &[RoundRow]) -> TextTable {
    let cells = |row: &RoundRow| {
        vec![
            row.round.to_string(),
            row.rating.map(|rating| rating_text(rating, row.rating_margin)).unwrap_or_default(),
            thousands(row.wins),
            thousands(row.draws),
            thousands(row.losses),
            format!("{} ± {}", signed(row.gain, 0), decimal(row.gain_margin, 0)),
            if row.kept { "yes" } else { "no" }.into(),
            row.mae.map(|mae| decimal(mae, 2)).unwrap_or_default(),
        ]
    };
    TextTable::new(
        ["Round", "Rating", "Wins", "Draws", "Losses", "Gain", "Kept", "MAE"],
        rows.iter().map(cells),
    )
}

fn rating_text(rating: f64, margin: Option<f64>) -> String {
    format!("{} ± {}", decimal(rating, 0), decimal(margin.unwrap_or(0.0), 0))
}

fn rating_chart(rounds: &[Round]) -> Figure {
    let points = rounds.iter().filter_map(|round| Some((round.number as f64, round.rating?)));
    let line = Series::new("best model", Style::new(chart::GREEN, 0), points).labelled();
    Chart::new("rating", "Rating on the ladder", Axis::Elo).lines(Axis::Round, vec![line])
}

fn mae_chart(rounds: &[Round]) -> Figure {
    let mut lines = Vec::new();
    for (index, turn) in MEASURED_TURNS.iter().enumerate() {
        let point = |round: &Round| Some((round.number as f64, round.mae_by_turn[index]?));
        lines.push(
            Series::new(format!("turn {turn}"), Style::nth(index), rounds.iter().filter_map(point))
                .labelled(),
        );
    }
    Chart::new("mae", "MAE of each round's model", Axis::Mae).lines(Axis::Round, lines)
}
