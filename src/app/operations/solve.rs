//! Finding the result of perfect play.

use std::collections::BTreeMap;

use clap::Args;
use serde::{Serialize, Serializer};

use crate::app::operations::defaults::with_defaults;
use crate::base::control::Control;
use crate::base::error::{Error, Result, check_range, message};
use crate::play::solve::Analysis;
use crate::play::solve::list::{MAX_TABLE_MEGABYTES, SolveOptions};
use crate::rules::game::{Side, Square};
pub use crate::rules::small::rulebook::GamePosition;

/// The longest time limit, in seconds.
const MAX_TIME_LIMIT: f64 = 1e7;

/// What [`solve`] is to solve.
#[derive(Args, Clone, Debug)]
#[non_exhaustive]
pub struct SolveRequest {
    /// The positions, which may be of different games.
    #[arg(skip)]
    pub positions: Vec<GamePosition>,
    /// Find the score of every move, and not only the best.
    #[arg(long)]
    pub all_moves: bool,
    /// In Othello, stop after this many seconds on a position, and give an estimate.
    #[arg(long, value_name = "SECONDS")]
    pub time_limit: Option<f64>,
    /// In Othello, the megabytes of the transposition table. By default from 4 to 512, by the positions.
    #[arg(long, value_name = "MB")]
    pub table_size: Option<u32>,
}

impl SolveRequest {
    /// A request for the best move and exact score of each [`Board`](crate::othello::Board) or
    /// [`GamePosition`].
    pub fn new(positions: impl IntoIterator<Item = impl Into<GamePosition>>) -> Self {
        Self { positions: positions.into_iter().map(Into::into).collect(), ..with_defaults(&[]) }
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.time_limit.is_some_and(|seconds| !(seconds > 0.0 && seconds <= MAX_TIME_LIMIT)) {
            return Err(Error::Invalid(message!(
                "{} must be above 0, and at most {MAX_TIME_LIMIT:e}",
                "time_limit"
            )));
        }
        check_range("table_size", self.table_size, 1..=MAX_TABLE_MEGABYTES)
    }
}

/// The result for one position. It serialises to one line of the command's JSON.
///
/// Scores are for the side to move. In Othello a score is the final lead in discs, with the empty
/// squares given to the winner; in the other games it is 1, 0 or -1.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Solved {
    /// The position that was solved.
    pub position: GamePosition,
    /// A best move, unless the side to move has none.
    pub best: Option<Square>,
    /// Whether the side to move has no move, and the game goes on.
    pub must_pass: bool,
    /// The score, or an estimate of it if time ran out.
    pub score: i32,
    /// The least that the score is proved to be.
    pub score_low: i32,
    /// The most that the score is proved to be.
    pub score_high: i32,
    /// Whether every score that was asked for is exact.
    pub exact: bool,
    /// Unless it is exact, the plies that the search behind its estimates looked ahead.
    pub depth: Option<u8>,
    /// The positions searched. On more than one thread it varies from run to run.
    pub nodes: u64,
    /// With `all_moves`, each legal move in square order.
    pub moves: Option<Vec<SolvedMove>>,
}

/// A legal move, and the score that it leads to.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SolvedMove {
    /// The move.
    pub square: Square,
    /// For the side that makes it.
    pub score: i32,
    /// Whether the score is exact, and not an estimate.
    pub exact: bool,
}

/// Solves each position in turn, and gives the results in the same order.
///
/// ```
/// use selfplay::operations::{GamePosition, SolveRequest, solve};
/// use selfplay::{Control, othello::Board};
///
/// let board: Board = "--OX-OO---OOOO-X-OOOO-OX-OOOOOXXXOOXXOXX-OOOOOOXXOXX-O-XO--XXXXX X".parse()?;
/// let solved = solve(&SolveRequest::new([board]), &Control::default())?;
/// assert_eq!((solved[0].score, solved[0].best), (32, Some("g7".parse()?)));
///
/// let small = GamePosition::from_moves("othello4", "")?;
/// assert_eq!(solve(&SolveRequest::new([small]), &Control::default())?[0].score, -10);
/// # Ok::<(), selfplay::Error>(())
/// ```
///
/// # Errors
/// [`Error::Invalid`] for a setting out of range, or for work that would take years and has no time
/// limit. [`Error::Failed`] if there is no memory for the table. [`Error::Cancelled`] if `control`
/// is cancelled; nothing is stored, so the same request starts again.
pub fn solve(request: &SolveRequest, control: &Control) -> Result<Vec<Solved>> {
    let mut results = Vec::with_capacity(request.positions.len());
    solve_each(request, control, |solved| {
        results.push(solved);
        Ok(())
    })?;
    Ok(results)
}

/// As [`solve`], handing over each result as soon as it is found.
pub(crate) fn solve_each(
    request: &SolveRequest,
    control: &Control,
    mut receive: impl FnMut(Solved) -> Result<()>,
) -> Result<()> {
    request.check()?;
    let SolveRequest { all_moves, time_limit, table_size, .. } = *request;
    SolveOptions { all_moves, time_limit, table_size }.solve_each(
        &request.positions,
        control,
        &mut |position, analysis| receive(Solved::new(position, analysis, all_moves)),
    )
}

impl Solved {
    fn new(position: GamePosition, analysis: Analysis, all_moves: bool) -> Self {
        let Analysis { score, best, moves, nodes, estimate_depth } = analysis;
        let moves = all_moves.then(|| {
            let solved = moves.iter().map(|found| SolvedMove {
                square: found.square,
                score: found.value.value(),
                exact: found.value.is_exact(),
            });
            solved.collect::<Vec<_>>()
        });
        let exact = score.is_exact() && moves.iter().flatten().all(|solved| solved.exact);
        Self {
            position,
            best,
            must_pass: best.is_none() && position.must_pass(),
            score: score.value(),
            score_low: score.low,
            score_high: score.high,
            exact,
            depth: estimate_depth.filter(|_| !exact),
            nodes,
            moves,
        }
    }

    /// A square or `pass`, unless the game is over.
    pub(crate) fn best_name(&self) -> Option<String> {
        if self.must_pass { Some("pass".into()) } else { self.best.map(|square| square.to_string()) }
    }
}

#[derive(Serialize)]
struct SolvedJson {
    board: String,
    to_move: Side,
    best: Option<String>,
    score: i32,
    score_low: i32,
    score_high: i32,
    exact: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    depth: Option<u8>,
    nodes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    moves: Option<BTreeMap<String, i32>>,
}

impl Serialize for Solved {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let by_name = |solved: &SolvedMove| (solved.square.to_string(), solved.score);
        let json = SolvedJson {
            board: self.position.to_string(),
            to_move: self.position.to_move(),
            best: self.best_name(),
            score: self.score,
            score_low: self.score_low,
            score_high: self.score_high,
            exact: self.exact,
            depth: self.depth,
            nodes: self.nodes,
            moves: self.moves.as_ref().map(|moves| moves.iter().map(by_name).collect()),
        };
        json.serialize(serializer)
    }
}
