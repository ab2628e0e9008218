//! The tables of a training report.

use super::Report;
use crate::base::files::csv_cell;
use crate::learn::options::Kind;
use crate::learn::results::{Estimate, Outcome, Turn};
use crate::report::{Table, csv_number, decimal, interval, thousands};

fn outcomes(report: &Report) -> impl Iterator<Item = (u8, &Outcome)> {
    let of_model =
        |model| report.results.turns.iter().filter_map(move |turn| Some((turn.turn, turn.outcome(model)?)));
    report.models().flat_map(of_model)
}

fn csv_interval(mae: Option<Estimate>) -> String {
    Estimate::error_bounds(mae).map(csv_number).join(",")
}

pub fn metrics_csv(report: &Report) -> String {
    let mut csv = "model,turn,split,rows,score,mae,mae_low,mae_high,log_loss,penalty,note\n".to_owned();
    for (turn, outcome) in outcomes(report) {
        let (model, note) = (outcome.model, csv_cell(outcome.note.as_deref().unwrap_or("")));
        let penalty = outcome.penalty.map(|penalty| penalty.to_string()).unwrap_or_default();
        for (split, measure) in outcome.splits() {
            let (score, mae, log_loss) =
                (csv_number(measure.score), csv_interval(measure.mae), csv_number(measure.log_loss));
            csv += &format!(
                "{model},{turn},{split},{},{score},{mae},{log_loss},{penalty},{note}\n",
                measure.rows
            );
        }
    }
    csv
}

pub fn curve_csv(report: &Report) -> Option<String> {
    let lines = outcomes(report).flat_map(|(turn, outcome)| {
        outcome.detail.curve.iter().map(move |&(games, mae)| {
            format!("{},{turn},{games},{}\n", outcome.model, csv_interval(Some(mae)))
        })
    });
    let lines: String = lines.collect();
    (!lines.is_empty()).then(|| format!("model,turn,games,mae,mae_low,mae_high\n{lines}"))
}

/// A row for each label and a column for each featured turn. Rows that would be empty are left out.
fn by_turn<T>(
    report: &Report,
    corner: &str,
    rows: impl IntoIterator<Item = (String, T)>,
    cell: impl Fn(&T, &Turn) -> Option<String>,
) -> Table {
    let headers = [corner.to_owned()]
        .into_iter()
        .chain(report.featured_turns().map(|turn| format!("Turn {}", turn.turn)));
    let row = |(label, key): (String, T)| {
        let cells: Vec<String> =
            report.featured_turns().map(|turn| cell(&key, turn).unwrap_or_default()).collect();
        cells.iter().any(|cell| !cell.is_empty()).then(|| [vec![label], cells].concat())
    };
    Table::new(headers, rows.into_iter().filter_map(row))
}

/// A row for each model, the baseline first.
pub fn by_model(report: &Report, cell: impl Fn(&Outcome) -> Option<String>) -> Table {
    let models = [Kind::Mean].into_iter().chain(report.models().filter(|&model| model != Kind::Mean));
    by_turn(report, "Model", models.map(|model| (model.to_string(), model)), |&model, turn| {
        cell(turn.outcome(model)?)
    })
}

/// The test MAE without its intervals, to fit a terminal.
pub fn mae_table(report: &Report) -> Table {
    by_model(report, |outcome| outcome.test.mae.map(|mae| decimal(mae.value, 2)))
}

pub fn answer<'a>(report: &Report, turns: impl Iterator<Item = &'a Turn>) -> Table {
    let has_floor = report.models().any(|model| model == Kind::Floor);
    let row = |turn: &Turn| {
        let best = turn.best();
        let gain = best.filter(|(best, _)| best.model != Kind::Mean).and_then(|(best, _)| best.test.gain);
        let floor = turn.outcome(Kind::Floor).map(|floor| interval(floor.test.mae));
        let name = best.map_or("not tested".into(), |(best, _)| best.model.to_string());
        [turn.turn.to_string(), name, interval(best.map(|(_, mae)| mae)), interval(gain)]
            .into_iter()
            .chain(floor)
            .collect()
    };
    Table::new(
        ["Turn", "Best model", "Its MAE", "Beats mean by"]
            .into_iter()
            .chain(has_floor.then_some("Noise floor")),
        turns.map(row),
    )
}

pub fn repeats(report: &Report) -> Table {
    by_turn(report, "Test rows", [("repeated".to_owned(), ())], |(), turn| {
        turn.repeats.map(|share| format!("{}%", decimal(100.0 * share, 1)))
    })
}

pub fn win(report: &Report) -> Table {
    by_turn(
        report,
        "Test rows",
        [("accuracy".to_owned(), true), ("log-loss".to_owned(), false)],
        |&accuracy, turn| {
            let test = turn.outcome(Kind::Win)?.test;
            (if accuracy { test.score } else { test.log_loss }).map(|value| decimal(value, 3))
        },
    )
}

pub fn mae_by_pairing(report: &Report) -> Table {
    let pairings = report
        .results
        .pairings
        .iter()
        .enumerate()
        .map(|(index, pairing)| (format!("{} v {}", pairing.black, pairing.white), index));
    by_turn(report, "Black v White", pairings, |&index, turn| {
        let outcome = turn.outcome(turn.best()?.0.model)?;
        (*outcome.detail.by_pairing.get(index)?).map(|mae| decimal(mae, 1))
    })
}

pub fn rows_seen(report: &Report, rows: impl Fn(&Outcome) -> u64) -> Table {
    by_model(report, |outcome| Some(rows(outcome)).filter(|&rows| rows > 0).map(thousands))
}
