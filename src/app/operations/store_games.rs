//! Storing games that were played elsewhere, with the policies of their search.

use std::path::PathBuf;

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::data::record::positions::positions;
use crate::data::record::{GameRecord, Roster, check_policies, content_hash};
use crate::data::store::{self, DEFAULT_PART_GAMES, Import, ImportedGames, Provenance, Run};
use crate::play::player::{Decision, PolicyRow};
use crate::play::search::mcts::ACTIONS;
use crate::rules::game::{Game, Next, Side, Square};
use crate::rules::othello::{Board, MAX_TURNS};

/// What follows a game's last move.
const PADDING: i64 = -1;

/// What [`store_games`] is given. Each list has an entry for each game, unless it may be empty and is.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StoreGamesRequest {
    /// The squares' indexes, with no passes, and then -1 to the end.
    pub moves: Vec<[i64; MAX_TURNS]>,
    /// The names of Black's player and White's. It may be empty.
    pub players: Vec<[String; 2]>,
    /// For each move, the policy of the search that chose it: all zeros or all NaN if none did. It may be empty.
    pub policy: Vec<[[f32; ACTIONS]; MAX_TURNS]>,
    /// For each move, that search's value of the position before it, for its mover. It may be empty.
    pub search_value: Vec<[f32; MAX_TURNS]>,
    /// The dataset's folder.
    pub out: PathBuf,
    /// Sample the board after every this many turns, from 1 to 60.
    pub every: u8,
    /// The seed of the split into training and test games.
    pub seed: u64,
    /// Replace another dataset.
    pub force: bool,
}

impl StoreGamesRequest {
    /// Games with no names and no policies, sampled every ten turns.
    pub fn new(moves: Vec<[i64; MAX_TURNS]>, out: impl Into<PathBuf>) -> Self {
        let (players, policy, search_value) = Default::default();
        Self { moves, players, policy, search_value, out: out.into(), every: 10, seed: 0, force: false }
    }

    fn check(&self) -> Result<()> {
        let games = self.moves.len();
        let lists = [
            ("players", self.players.len()),
            ("policy", self.policy.len()),
            ("search_value", self.search_value.len()),
        ];
        if let Some((name, count)) = lists.into_iter().find(|&(_, count)| count != 0 && count != games) {
            return Err(Error::invalid(format!("{name} is of {count} games, and there are {games}")));
        }
        if self.policy.is_empty() && !self.search_value.is_empty() {
            return Err(Error::invalid("search_value is stored with policy, so give that too"));
        }
        Ok(())
    }

    fn policy_rows(&self, game: usize, record: &GameRecord) -> Result<Vec<PolicyRow>> {
        let mut rows = Vec::new();
        for (position, policy) in positions(record).zip(self.policy.get(game).into_iter().flatten()) {
            let is_unsearched =
                policy.iter().all(|&share| share == 0.0) || policy.iter().all(|share| share.is_nan());
            if position.played.is_some() && !is_unsearched {
                let value =
                    self.search_value.get(game).map_or(f32::NAN, |values| values[usize::from(position.turn)]);
                rows.extend(PolicyRow::of_position(Decision::new(game, position.board), policy, value));
            }
        }
        check_policies(record, &rows)
            .map_err(|(turn, fault)| Error::invalid(format!("game {game}, turn {turn}: {fault}")))?;
        Ok(rows)
    }
}

/// Replays some games, and writes them all, in order, as a dataset. It splits as an import does.
///
/// # Errors
///
/// [`Error::Invalid`] names the game and the turn of an illegal move, an unfinished game, or a policy that is
/// not a distribution over the legal moves, and nothing is written. [`Error::File`] if `out` holds something else.
pub fn store_games(request: &StoreGamesRequest, control: &Control) -> Result<()> {
    request.check()?;
    let mut records = Vec::new();
    let mut policies = Vec::new();
    let mut roster = Roster::default();
    for (game, moves) in request.moves.iter().enumerate() {
        control.stop_if_cancelled()?;
        let record = replayed(moves)
            .map_err(|(turn, fault)| Error::invalid(format!("game {game}, turn {turn}: {fault}")))?;
        policies.extend(request.policy_rows(game, &record)?);
        records.push(record);
        roster.push(request.players.get(game).map_or([""; 2], |[black, white]| [black, white]));
    }
    let policy_bytes = |row: &PolicyRow| {
        [row.game as u32, row.turn.into(), row.policy.to_bits(), row.search_value.to_bits()]
            .map(u32::to_le_bytes)
    };
    let policies_hash =
        files::checksum(Vec::from_iter(policies.iter().flat_map(policy_bytes)).as_flattened());
    let source = Provenance::Imported(Import {
        seed: request.seed,
        every: request.every,
        content_hash: content_hash(&records, &[], &roster),
        occasions_hash: None,
        policies_hash: (!request.policy.is_empty()).then_some(policies_hash),
        has_moves: true,
        split_by_moves: true,
        has_game_column: false,
        arguments: vec!["-".into(), "--keep-duplicates".into()],
    });
    let run = Run { games: roster.games(), part_games: DEFAULT_PART_GAMES, shard: None, source };
    let games = ImportedGames { records: &records, samples: &[], policies: &policies, roster: &roster };
    store::write_imported(&run, games, &request.out, request.force, control)
}

/// The error is a turn, and its fault.
fn replayed(moves: &[i64; MAX_TURNS]) -> Result<GameRecord, (usize, String)> {
    let length = moves.iter().rposition(|&token| token != PADDING).map_or(0, |last| last + 1);
    let mut board = Board::START;
    let mut squares = Vec::new();
    for (turn, &token) in moves[..length].iter().enumerate() {
        let square = u8::try_from(token).ok().and_then(Square::new);
        let square = square
            .ok_or_else(|| (turn, format!("{token} is not a square from 0 to 63; passes are left out")))?;
        board = board.play(square).map_err(|_| (turn, format!("{token} ({square}) is not a legal move")))?;
        squares.push(square.index());
    }
    let [black, white] = [Side::Black, Side::White].map(|side| board.discs(side).len() as u8);
    let record =
        GameRecord::new(&squares, black, white).filter(|_| matches!(board.next(), Next::Over { .. }));
    record.ok_or_else(|| (length, "the game stops before its end".into()))
}
