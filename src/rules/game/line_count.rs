//! The `perft` command: a count of lines that is announced, refused or cancelled like other long work.

use serde::Serialize;

use super::lines::count_leaves;
use super::{Rules, estimate_lines, until_cancelled};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::workload::Workload;

/// The most lines that the command counts, as a power of ten.
const MOST_DIGITS: u8 = 15;
/// The last ply is counted without being played, so the cost is that of the ply before it.
const SECONDS_PER_POSITION: f64 = 3e-8;

/// The result of the `perft` command.
#[derive(Serialize)]
pub struct LineCount {
    pub depth: u8,
    pub leaves: u64,
}

/// As [`perft`](super::perft), but long work is announced or refused, and can be cancelled.
pub fn count_lines<G: Rules>(start: G, depth: u8, control: &Control) -> Result<LineCount> {
    let deepest = start.deepest(MOST_DIGITS);
    if depth > deepest {
        let rules = start.name();
        return Err(Error::invalid(format!(
            "depth {depth} would never finish: in {rules} it is at most {deepest}"
        )));
    }
    let cpu_seconds = SECONDS_PER_POSITION * estimate_lines(&start, depth.saturating_sub(1));
    let workload = Workload { subject: "this count", cpu_seconds, advice: "lower the depth".into() };
    workload.refuse_years()?;
    workload.announce_hours(control);
    let leaves = until_cancelled(control, |stop| count_leaves(start, depth.into(), stop))?;
    Ok(LineCount { depth, leaves })
}
