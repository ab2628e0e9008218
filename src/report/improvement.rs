//! The report of `improve`: Elo and MAE by round.

use std::path::Path;

use super::chart::{self, Axis, Chart, Figure, Series};
use super::document::{Block, Document};
use super::{Output, Table, counted, csv_number, decimal, interval, signed, thousands};
use crate::base::error::Result;
use crate::base::files;
use crate::learn::improve::{History, MEASURED_TURNS, Round, Settings};
use crate::learn::results::Estimate;

pub fn claim(folder: &Path, settings: &Settings, force: bool) -> Result<Output> {
    Output::claim(folder, force, |earlier: History| {
        files::differences(&earlier.settings.flags(), &settings.flags())
    })
}

pub fn publish(output: Output, history: &History, command: String) -> Result<()> {
    let History { settings, rounds } = history;
    let kept = rounds.iter().filter(|round| round.kept).count();
    let lead = format!(
        "Of {}, {kept} gave a better model. Their gains add up to {} Elo.",
        counted(rounds.len() as u64, "round"),
        decimal(rounds.last().map_or(0.0, |round| round.elo), 0)
    );
    let method = format!(
        "Each round plays {} at depth {}, solves them from {} empty squares, and fits a model to the last {}. The new model is kept if it wins a match of {} against the best so far. Gain is its lead in that match, with a 95% interval. Elo adds up the gains of the kept models. It reads high, as a lucky model is more often kept, and as gains against near kin carry over only in part.",
        counted(settings.games.into(), "game"),
        settings.depth,
        settings.exact,
        counted(settings.window.into(), "round"),
        counted(settings.match_games.into(), "game"),
    );
    let errors = "MAE is the new model's error, in discs, on the final scores of the round's test games: one game in twenty, never trained on. Each round has its own, so the MAE also moves with the play.";
    let blocks = vec![
        Block::Lead(lead),
        Block::Figures(vec![elo_chart(rounds), mae_chart(rounds)]),
        Block::Table(table(rounds)),
        Block::Heading("Method"),
        Block::Text(method),
        Block::Text(errors.into()),
        Block::Heading("Reproduce this run"),
        Block::Commands(vec![command]),
    ];
    let document = Document { title: "How the player improved".into(), blocks, loose_figures: Vec::new() };
    let mut files = document.files(false)?;
    files.push(("rounds.csv".into(), csv(rounds).into()));
    output.publish(history, &files)
}

pub fn table(rounds: &[Round]) -> Table {
    let row = |round: &Round| {
        let gain =
            format!("{} ± {}", signed(round.gain.value, 0), decimal(round.gain.margin.unwrap_or(0.0), 0));
        let verdict =
            [gain, if round.kept { "yes" } else { "no" }.into(), decimal(round.elo, 0), interval(round.mae)];
        [&[round.round.to_string()][..], &round.results.map(thousands), &verdict].concat()
    };
    Table::new(["Round", "Wins", "Draws", "Losses", "Gain", "Kept", "Elo", "MAE"], rounds.iter().map(row))
}

fn csv(rounds: &[Round]) -> String {
    let by_turn: String = MEASURED_TURNS.map(|turn| format!(",mae_turn_{turn}")).concat();
    let line = |Round {
                    round,
                    results: [wins, draws, losses],
                    gain,
                    kept,
                    elo,
                    mae,
                    mae_by_turn,
                    seconds,
                }: &Round| {
        let errors = [mae].into_iter().chain(mae_by_turn).map(|mae| mae.map(|mae| mae.value));
        let numbers = [Some(gain.value), gain.margin, Some(*elo), Some(*seconds)].into_iter().chain(errors);
        format!(
            "{round},{wins},{draws},{losses},{kept},{}\n",
            numbers.map(csv_number).collect::<Vec<_>>().join(",")
        )
    };
    format!(
        "round,wins,draws,losses,kept,gain,gain_margin,elo,seconds,mae{by_turn}\n{}",
        rounds.iter().map(line).collect::<String>()
    )
}

fn elo_chart(rounds: &[Round]) -> Figure {
    let points = rounds.iter().map(|round| (round.round as f64, Estimate::exact(round.elo)));
    let series =
        Series::new("best model", chart::BLUE, [(0.0, Estimate::exact(0.0))].into_iter().chain(points));
    Chart::new("elo", "Elo over the first model", Axis::Elo).lines(Axis::Round, vec![series])
}

fn mae_chart(rounds: &[Round]) -> Figure {
    let colours = [chart::BLUE, chart::ORANGE, chart::GREEN, chart::RED, chart::INDIGO];
    let series = |(at, turn): (usize, &u8)| {
        let points = rounds.iter().filter_map(|round| Some((round.round as f64, round.mae_by_turn[at]?)));
        Series::new(format!("turn {turn}"), colours[at], points)
    };
    Chart::new("mae", "MAE of each round's model", Axis::Mae)
        .lines(Axis::Round, MEASURED_TURNS.iter().enumerate().map(series).collect())
}
