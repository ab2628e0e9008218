//! How well a true score explains a tally, with no normal approximation: the empirical likelihood
//! of the openings' results.

use super::Tally;

/// Halvings of a range, after which it is far narrower than any digit that is shown.
const BISECTIONS: u32 = 40;

/// The point between `inside` and `outside` at which `holds` stops being true.
fn bisect(mut inside: f64, mut outside: f64, holds: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..BISECTIONS {
        let middle = (inside + outside) / 2.0;
        if holds(middle) {
            inside = middle;
        } else {
            outside = middle;
        }
    }
    inside
}

/// How far the log-likelihood falls when the mean result must be `score`, between 0 and 1.
pub fn evidence_against(tally: &Tally, score: f64) -> f64 {
    // The likeliest mix of results with that mean divides each one's share by 1 + tilt * deviation.
    // The tilt's limits keep a win's and a loss's share positive, even if none was seen.
    let slope = |tilt: f64| -> f64 {
        let terms = tally.opening_results().map(|result| {
            let deviation = result.score() - score;
            result.openings * deviation / (1.0 + tilt * deviation)
        });
        terms.sum()
    };
    let tilt = if slope(0.0) > 0.0 {
        bisect(0.0, 1.0 / score, |tilt| slope(tilt) > 0.0)
    } else {
        bisect(0.0, -1.0 / (1.0 - score), |tilt| slope(tilt) < 0.0)
    };
    tally.opening_results().map(|result| result.openings * (tilt * (result.score() - score)).ln_1p()).sum()
}

/// The score furthest towards `limit`, 0 or 1, that has no more than `evidence` against it.
pub fn furthest_score(tally: &Tally, limit: f64, evidence: f64) -> f64 {
    bisect(tally.score(), limit, |score| evidence_against(tally, score) <= evidence)
}
