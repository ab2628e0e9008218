//! The analysis of the games that the page shows. It is that of `analyse`, done a little at each
//! request, so the page can draw it as it comes, and it stops when no one asks.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde::Serialize;

use super::line::line_of;
use super::request::Query;
use crate::base::error::Result;
use crate::base::simd::Simd;
use crate::play::player::Player;
use crate::play::player::review::{AnalysedGame, AnalysedMove, GameReview, PlayedMove, USUAL_REVIEWER};
use crate::report::pages::analysis::{decision, mark_radius, summary, verdict};
use crate::rules::game::{NEVER, Side, moves_along};
use crate::rules::othello::Board;

/// A request starts no search after this long.
const TIME_SLICE: Duration = Duration::from_millis(200);
/// An unfinished review keeps a table of a few megabytes.
const MOST_KEPT: usize = 16;

/// The lines that were asked about lately, the latest last.
#[derive(Default)]
pub struct Analyses(Mutex<Vec<Arc<ReviewedLine>>>);

struct ReviewedLine {
    positions: Vec<Board>,
    /// This many moves at its start are left out.
    skipped: usize,
    review: Mutex<GameReview>,
    /// Apart from the review, so that a view need not wait for a search.
    found: Mutex<Found>,
}

#[derive(Clone)]
struct Found {
    /// One for each move. Until the review reaches it, a move keeps what was found when the game was
    /// shorter, so marks do not vanish at each move of a game in play.
    moves: Vec<Option<AnalysedMove>>,
    /// How many the review has still to reach.
    left: usize,
}

/// A game, and any moves that are being tried in place of its own.
pub struct LineAnalysis {
    game: Arc<ReviewedLine>,
    variation: Option<Arc<ReviewedLine>>,
}

#[derive(Serialize)]
pub struct AnalysisView {
    moves: Vec<Option<MoveView>>,
    /// How many moves are still to be analysed.
    left: usize,
    /// Of the game, once it is all analysed.
    conclusion: Option<Conclusion>,
}

#[derive(Serialize)]
struct MoveView {
    #[serde(flatten)]
    analysed: AnalysedMove,
    verdict: String,
    /// Of its mark on the graph.
    radius: f64,
    is_deciding: bool,
}

#[derive(Serialize)]
struct Conclusion {
    decision: String,
    /// Black's, and White's.
    losses: [String; 2],
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Analyses {
    /// Of the request's `moves`. If they are a variation, `game` has the moves that they leave.
    pub fn of(&self, query: &Query) -> Result<LineAnalysis> {
        let line = line_of(Board::START, query, "moves")?;
        if query.get("game").is_none_or(str::is_empty) {
            return Ok(LineAnalysis { game: self.reviewed(line, 0)?, variation: None });
        }
        let game = line_of(Board::START, query, "game")?;
        let shared_moves =
            line.iter().zip(&game).skip(1).take_while(|(tried, played)| tried == played).count();
        Ok(LineAnalysis {
            game: self.reviewed(game, 0)?,
            variation: Some(self.reviewed(line, shared_moves)?),
        })
    }

    fn reviewed(&self, positions: Vec<Board>, skipped: usize) -> Result<Arc<ReviewedLine>> {
        let mut kept = lock(&self.0);
        let line = match kept.iter().position(|line| line.positions == positions && line.skipped == skipped) {
            Some(at) => kept.remove(at),
            None => {
                let shorter = kept.iter().rfind(|line| positions.starts_with(&line.positions));
                let found_before = shorter.map(|line| lock(&line.found).moves.clone());
                Arc::new(ReviewedLine::new(positions, skipped, found_before.unwrap_or_default())?)
            }
        };
        if kept.len() == MOST_KEPT {
            kept.remove(0);
        }
        kept.push(Arc::clone(&line));
        Ok(line)
    }
}

impl ReviewedLine {
    fn new(positions: Vec<Board>, skipped: usize, mut moves: Vec<Option<AnalysedMove>>) -> Result<Self> {
        let played = PlayedMove::all_of(positions[0], &moves_along(&positions));
        let review = GameReview::new(USUAL_REVIEWER.parse::<Player>()?.valuer()?, &played[skipped..]);
        moves.resize(played.len(), None);
        let found = Found { moves, left: played.len() - skipped };
        Ok(Self { positions, skipped, review: Mutex::new(review), found: Mutex::new(found) })
    }

    /// A search is never cut short, as what it left in the table would change the figures.
    fn advance(&self, simd: Simd, deadline: Instant) {
        let mut review = lock(&self.review);
        while Instant::now() < deadline
            && let Some(analysed) = review.step(simd, NEVER)
        {
            let mut found = lock(&self.found);
            let index = usize::from(analysed.turn) - 1;
            found.moves[index] = Some(analysed);
            found.left -= 1;
        }
    }
}

impl LineAnalysis {
    pub fn advance(&self, simd: Simd) {
        let deadline = Instant::now() + TIME_SLICE;
        for line in self.variation.iter().chain([&self.game]) {
            line.advance(simd, deadline);
        }
    }

    pub fn view(&self) -> AnalysisView {
        let Found { mut moves, mut left } = lock(&self.game.found).clone();
        let whole =
            || AnalysedGame::new(1, String::new(), String::new(), moves.iter().flatten().cloned().collect());
        let game = (left == 0 && !moves.is_empty()).then(whole);
        if let Some(variation) = &self.variation {
            let tried = lock(&variation.found);
            moves.truncate(variation.skipped);
            moves.extend_from_slice(&tried.moves[variation.skipped..]);
            left += tried.left;
        }
        let deciding = game.as_ref().and_then(AnalysedGame::deciding_mistake);
        let shown = |analysed: AnalysedMove| MoveView {
            verdict: verdict(&analysed),
            radius: mark_radius(&analysed),
            is_deciding: deciding == Some(&analysed),
            analysed,
        };
        AnalysisView {
            moves: moves.into_iter().map(|found| found.map(shown)).collect(),
            left,
            conclusion: game.as_ref().map(|game| Conclusion {
                decision: decision(game),
                losses: [Side::Black, Side::White].map(|side| summary(game, side)),
            }),
        }
    }
}

impl AnalysisView {
    /// The move that follows the line's first `turn`, if it has been analysed.
    pub fn move_after(&self, turn: usize) -> Option<&AnalysedMove> {
        self.moves.get(turn)?.as_ref().map(|shown| &shown.analysed)
    }
}
