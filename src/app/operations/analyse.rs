//! Finding where games were won and lost.

use std::path::{Path, PathBuf};

use clap::Args;
use rayon::prelude::*;

use super::defaults::with_defaults;
use crate::base::control::Control;
use crate::base::error::{Error, Result, message, shown};
use crate::base::files;
use crate::base::workload::Workload;
use crate::data::import::{RecordedGame, read_games};
pub use crate::play::player::review::{AnalysedGame, AnalysedMove};
use crate::play::player::review::{GameReview, PlayedMove, USUAL_REVIEWER};
use crate::play::player::{MoveValuer, Player};
use crate::report::pages::analysis::{AnalysisPage, MOST_GAMES_ON_A_PAGE};
use crate::rules::game::{Rules, until_cancelled};
use crate::rules::notation::{self, Line};
use crate::rules::othello::Board;

/// Results come in order, after each thread has had this many games.
const GAMES_PER_THREAD: usize = 4;

/// What [`analyse`] is to analyse.
#[derive(Args, Clone, Debug)]
#[non_exhaustive]
pub struct AnalyseRequest {
    /// A file of games in any format that can be imported, or `-` for standard input.
    #[arg(required_unless_present = "moves", conflicts_with_all = ["moves", "board"])]
    pub file: Option<PathBuf>,
    /// In place of a file, the moves of one game, such as `f5d6c3`. A board before them is the game's start.
    #[arg(long)]
    pub moves: Option<String>,
    /// The position that those moves start from: 64 squares, and the side to move.
    #[arg(long, allow_hyphen_values = true, requires = "moves")]
    pub board: Option<Board>,
    /// Only this game of the file, counting from 1.
    #[arg(long, value_name = "N", conflicts_with = "moves")]
    pub game: Option<usize>,
    /// The `expert` or `model` player that values the moves.
    #[arg(long, default_value = USUAL_REVIEWER)]
    pub player: Player,
    /// A folder in which to write a page, with each game's graph and a board for each mistake.
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Replace the page of another analysis.
    #[arg(long)]
    pub force: bool,
}

impl AnalyseRequest {
    /// A request for the games of a file, in any format that [`import`](super::import()) reads.
    pub fn of_file(file: impl AsRef<Path>) -> Self {
        Self { file: Some(file.as_ref().to_owned()), ..with_defaults(&["file"]) }
    }

    /// A request for one game, such as `f5d6c3`. A board before the moves is the game's start.
    pub fn of_moves(moves: &str) -> Self {
        Self { moves: Some(moves.to_owned()), ..with_defaults(&["--moves=f5"]) }
    }

    fn games(&self, control: &Control) -> Result<Vec<NumberedGame>> {
        let games = match (&self.file, &self.moves) {
            (Some(_), Some(_)) | (None, None) => {
                return Err(Error::Invalid(message!("give either a file or {}", "moves")));
            }
            (Some(file), None) => read_games(file, control)?,
            (None, Some(moves)) => {
                let start = self.board.unwrap_or(Board::START);
                let replay = Line::parse(start, moves)?.replay(start)?;
                if replay.moves.is_empty() {
                    return Err(Error::Invalid(
                        "there are no moves to analyse; solve takes a position".into(),
                    ));
                }
                vec![Ok(RecordedGame { replay, header: Default::default() })]
            }
        };
        if self.game.is_some_and(|wanted| !(1..=games.len()).contains(&wanted)) {
            let count = games.len();
            return Err(Error::Invalid(message!("{} must be from 1 to {count}", "game")));
        }
        let mut chosen = Vec::new();
        for (game, number) in games.into_iter().zip(1..) {
            if self.game.is_none_or(|wanted| wanted == number) {
                let RecordedGame { replay, header } = game?;
                let moves = PlayedMove::all_of(replay.start(), &replay.moves);
                chosen.push(NumberedGame { number, black: header.black, white: header.white, moves });
            }
        }
        Ok(chosen)
    }

    /// Claims the page before any work is done.
    fn page(&self, games: &[NumberedGame]) -> Result<Option<AnalysisPage>> {
        let Some(out) = &self.out else { return Ok(None) };
        if games.len() > MOST_GAMES_ON_A_PAGE {
            let (out, count) = (shown(out), games.len());
            return Err(Error::Invalid(message!(
                "the page in {out} holds up to {MOST_GAMES_ON_A_PAGE} games, not {count}; choose one with {}",
                "game"
            )));
        }
        let mut subject = vec![self.player.identity()];
        subject.extend(games.iter().map(NumberedGame::identity));
        let run = self.player.is_predictable().then(|| files::fingerprint(&subject));
        AnalysisPage::claim(out, run, self.force).map(Some)
    }
}

struct NumberedGame {
    number: usize,
    black: String,
    white: String,
    moves: Vec<PlayedMove>,
}

impl NumberedGame {
    fn identity(&self) -> String {
        let start = self.moves.first().map(|first| first.board.to_string());
        let squares: Vec<_> = self.moves.iter().map(|played| played.square).collect();
        format!("{} {} {} {start:?} {}", self.number, self.black, self.white, notation::transcript(&squares))
    }

    fn analyse(&self, valuer: &MoveValuer, control: &Control) -> Result<AnalysedGame> {
        let mut review = GameReview::new(valuer.clone(), &self.moves);
        let mut moves = Vec::new();
        for _ in &self.moves {
            moves.push(until_cancelled(control, |stop| review.step(control.simd(), stop))?);
            control.advance(1);
        }
        moves.reverse();
        Ok(AnalysedGame::new(self.number, self.black.clone(), self.white.clone(), moves))
    }
}

/// Finds the best move and the loss at every move of each game. The games run in parallel.
///
/// ```
/// use selfplay::Control;
/// use selfplay::operations::{AnalyseRequest, analyse};
///
/// let mut request = AnalyseRequest::of_moves("f5d6c5f6e7f4g5e6e3");
/// request.player = "expert:depth=4".parse()?;
/// let games = analyse(&request, &Control::default())?;
/// assert_eq!((games[0].exact_score, games[0].white_worst[0]), (Some(64), 8));
/// # Ok::<(), selfplay::Error>(())
/// ```
///
/// # Errors
/// [`Error::Invalid`] for an illegal move among those given, or a player that has no values.
/// [`Error::File`] for a game of the file that cannot be followed, before any is analysed.
/// [`Error::Cancelled`] if `control` is cancelled; nothing is stored.
pub fn analyse(request: &AnalyseRequest, control: &Control) -> Result<Vec<AnalysedGame>> {
    let mut results = Vec::new();
    analyse_each(request, control, |game| {
        results.push(game.clone());
        Ok(())
    })?;
    Ok(results)
}

/// As [`analyse`], handing over the games in order while it works.
pub(crate) fn analyse_each(
    request: &AnalyseRequest,
    control: &Control,
    mut receive: impl FnMut(&AnalysedGame) -> Result<()>,
) -> Result<()> {
    let valuer = request.player.valuer()?;
    let games = request.games(control)?;
    let moves = || games.iter().flat_map(|game| &game.moves);
    let workload = Workload {
        subject: "this analysis",
        cpu_seconds: moves().map(|played| valuer.seconds(played.board.empties().len())).sum(),
        advice: message!("choose a game with {}, or a quicker {}", "game", "player"),
    };
    workload.refuse_years()?;
    let page = request.page(&games)?;
    workload.announce_hours(control);

    let total = moves().count() as u64;
    let mut done = 0;
    let mut for_page = Vec::new();
    for wave in games.chunks(GAMES_PER_THREAD * rayon::current_num_threads()) {
        // Printing clears a progress bar, so each wave puts it back.
        control.start("Analysing", total);
        control.advance(done);
        let analysed = wave.par_iter().with_max_len(1).map(|game| game.analyse(&valuer, control));
        for game in analysed.collect::<Result<Vec<_>>>()? {
            receive(&game)?;
            done += game.moves.len() as u64;
            if page.is_some() {
                for_page.push(game);
            }
        }
    }
    page.map_or(Ok(()), |page| page.publish(&for_page, &request.player.to_string()))
}
