//! Choosing for a whole batch of Othello games, whoever plays each.

use std::cell::RefCell;

use super::{Decision, Player, PolicyRow, Strategy, Turn};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::random::{Purpose, Stream};
use crate::play::search::lookahead::{Lookahead, Root, Search};
use crate::play::search::mcts::Tree;
use crate::rules::game::{Game, Rules, Side, Square, Squares};
use crate::rules::othello::Board;
use crate::rules::othello::lockstep::Choice;

/// Two players, and the opening that they are given.
#[derive(Clone, Copy, PartialEq)]
pub struct Pairing<'a> {
    pub black: &'a Player,
    pub white: &'a Player,
    /// The number of first moves that are random.
    pub opening_moves: u8,
}

impl Pairing<'_> {
    /// Roughly how many positions the two players look at in a game.
    pub fn positions_per_game(&self) -> f64 {
        self.black.positions_per_game() + self.white.positions_per_game()
    }
}

/// How a player's moves are found.
#[derive(Clone, Copy, PartialEq)]
enum Method {
    Random,
    /// Together with all the games that have this one of the lineup's searches.
    Lookahead(usize),
    /// In one call of this one of the lineup's players who choose together.
    Together(usize),
    OneBoard,
}

impl Method {
    /// No one serves the first.
    fn queue(self) -> usize {
        match self {
            Self::Random | Self::OneBoard => 0,
            Self::Lookahead(search) => 1 + 2 * search,
            Self::Together(player) => 2 + 2 * player,
        }
    }
}

/// One side of a pairing.
struct Seat<'a> {
    player: &'a Player,
    method: Method,
    queue: usize,
    opening_moves: u8,
}

impl Seat<'_> {
    /// Whether the player moves at random this time. Only one with an `epsilon` draws a number.
    #[inline]
    fn explores(&self, state: &mut u64) -> bool {
        let mut stream = Stream(*state);
        let explores = self.method != Method::Random && self.player.explores(&mut stream);
        *state = stream.0;
        explores
    }
}

/// The pairings of a run, arranged so that players who search alike share one search.
pub struct Lineup<'a> {
    /// Black's and then White's for each pairing.
    seats: Vec<Seat<'a>>,
    searches: Vec<&'a Search>,
    together: Vec<&'a Player>,
    needs_history: bool,
    /// Whether no player takes one board at a time, and no move is left to `epsilon` or `opening_moves`.
    is_plain: bool,
}

impl<'a> Lineup<'a> {
    pub fn new(pairings: impl IntoIterator<Item = Pairing<'a>>) -> Self {
        let mut lineup = Self {
            seats: Vec::new(),
            searches: Vec::new(),
            together: Vec::new(),
            needs_history: false,
            is_plain: true,
        };
        for Pairing { black, white, opening_moves } in pairings {
            for player in [black, white] {
                let method = lineup.method_of(player);
                lineup.seats.push(Seat { player, method, queue: method.queue(), opening_moves });
                lineup.needs_history |= player.needs_history();
                lineup.is_plain &= method != Method::OneBoard && player.epsilon == 0.0 && opening_moves == 0;
            }
        }
        lineup
    }

    fn method_of(&mut self, player: &'a Player) -> Method {
        match &player.strategy {
            Strategy::Average(search) => Method::Lookahead(place_among(&mut self.searches, search)),
            _ if player.chooses_together() => Method::Together(place_among(&mut self.together, player)),
            _ if player.is_random() => Method::Random,
            _ => Method::OneBoard,
        }
    }

    #[inline]
    fn seat(&self, pairing: usize, side: Side) -> &Seat<'a> {
        &self.seats[2 * pairing + usize::from(side == Side::White)]
    }

    pub fn is_all_random(&self) -> bool {
        self.seats.iter().all(|seat| seat.method == Method::Random)
    }

    /// The number of different lookaheads among the players.
    pub fn search_count(&self) -> usize {
        self.searches.len()
    }

    /// The most games that its players who choose together can take, if it has any.
    pub fn games_at_once(&self) -> Option<usize> {
        let fewest = self.together.iter().filter_map(|player| player.games_at_once()).min()?;
        Some((fewest / self.together.len()).max(1))
    }
}

/// Adds the item if it is new.
fn place_among<T: PartialEq>(known: &mut Vec<T>, item: T) -> usize {
    known.iter().position(|other| *other == item).unwrap_or_else(|| {
        known.push(item);
        known.len() - 1
    })
}

/// Who plays a game, and how it starts.
#[derive(Clone, Copy)]
pub struct GameEntry<'a> {
    /// An index into the lineup's pairings.
    pub pairing: usize,
    /// The first moves, which may be none.
    pub opening: &'a [Square],
}

/// The games that wait for each search, and for each player who chooses together.
#[derive(Default)]
struct Queues {
    /// Each queue has room for every game.
    games: Vec<usize>,
    room: usize,
    ends: Vec<usize>,
}

impl Queues {
    fn fill(&mut self, lineup: &Lineup, entries: &[GameEntry], to_move: &[Side], moves: &[u64]) {
        let count = lineup.seats.iter().map(|seat| seat.queue + 1).max().unwrap_or(0);
        self.room = moves.len();
        self.games.resize(count * self.room, 0);
        self.ends.clear();
        self.ends.extend((0..count).map(|queue| queue * self.room));
        for (game, ((entry, &side), &moves)) in entries.iter().zip(to_move).zip(moves).enumerate() {
            // Every game is written, and kept or not with no branch. Only a lookahead skips a forced move.
            let seat = lineup.seat(entry.pairing, side);
            let forced = u64::from(matches!(seat.method, Method::Lookahead(_)));
            let end = &mut self.ends[seat.queue];
            self.games[*end] = game;
            *end += usize::from(moves & moves.wrapping_sub(forced) != 0);
        }
    }

    fn of(&self, method: Method) -> &[usize] {
        &self.games[method.queue() * self.room..self.ends[method.queue()]]
    }
}

/// Holds the working memory of the searches from one batch to the next.
#[derive(Default)]
pub struct Chooser {
    lookahead: Lookahead,
    queues: Queues,
    /// Each game's moves so far, if a player needs them.
    histories: Vec<Vec<Square>>,
    /// For each of the players who choose together, its tree in each game.
    trees: Vec<Vec<Tree>>,
    /// Those of the batch so far, with its games numbered from 0.
    policies: Vec<PolicyRow>,
}

impl Chooser {
    /// Forgets the games of the last batch.
    pub fn start_batch(&mut self) {
        self.histories.clear();
        self.trees.clear();
        self.policies.clear();
    }

    /// What the searches of a finished batch found, in order. Their memory is freed.
    pub fn take_policies(&mut self) -> Vec<PolicyRow> {
        self.trees.clear();
        self.policies.sort_by_key(|row| row.game);
        std::mem::take(&mut self.policies)
    }

    /// Narrows the moves of each game to those that the player to move would pick among.
    pub fn choose(
        &mut self,
        lineup: &Lineup,
        entries: &[GameEntry],
        choice: Choice,
        control: &Control,
    ) -> Result<()> {
        control.stop_if_cancelled()?;
        if lineup.needs_history {
            self.follow(&choice);
        }
        let Choice { boards, moves, streams, passed } = choice;
        let movers = &*boards.mover;
        let waiters = &*boards.waiter;
        // A player who must pass still draws for its `epsilon`.
        for &game in passed {
            lineup.seat(entries[game].pairing, boards.to_move[game].opponent()).explores(&mut streams[game]);
        }

        let is_plain = lineup.is_plain && entries.iter().all(|entry| entry.opening.is_empty());
        if is_plain {
            self.queues.fill(lineup, entries, &boards.to_move, moves);
        } else {
            let mut waiting = moves.to_vec();
            for (game, entry) in entries.iter().enumerate() {
                let board = boards.board(game);
                let seat = lineup.seat(entry.pairing, board.to_move());
                let explores = seat.explores(&mut streams[game]);
                let turn = usize::from(board.turn());
                if let Some(square) = entry.opening.get(turn) {
                    moves[game] &= square.bit();
                }
                if explores || turn < entry.opening.len() + usize::from(seat.opening_moves) {
                    waiting[game] = 0;
                } else if seat.method == Method::OneBoard && moves[game] != 0 {
                    let history = self.histories.get(game).map_or(&[][..], Vec::as_slice);
                    moves[game] = seat.player.candidates(&board, history, control)?.0;
                }
            }
            self.queues.fill(lineup, entries, &boards.to_move, &waiting);
        }

        for (index, search) in lineup.searches.iter().enumerate() {
            let queue = self.queues.of(Method::Lookahead(index));
            if queue.is_empty() {
                continue;
            }
            let root =
                |&game: &usize| Root { mover: movers[game], waiter: waiters[game], moves: moves[game] };
            let best = self.lookahead.best_moves(search, queue.iter().map(root), control)?;
            for (&game, &best) in queue.iter().zip(best) {
                moves[game] = best;
            }
        }
        self.choose_together(lineup, Choice { boards, moves, streams, passed }, control)
    }

    fn choose_together(&mut self, lineup: &Lineup, choice: Choice, control: &Control) -> Result<()> {
        self.trees.resize_with(lineup.together.len(), Vec::new);
        for (index, (player, trees)) in lineup.together.iter().zip(&mut self.trees).enumerate() {
            let queue = self.queues.of(Method::Together(index));
            trees.resize_with(choice.moves.len(), Tree::default);
            let waiting = trees.iter_mut().enumerate().filter(|(game, _)| queue.binary_search(game).is_ok());
            // A game's stream moves on with every move, so its state is a fresh seed.
            let turns = waiting.map(|(game, tree)| Turn {
                decision: Decision::new(game, choice.boards.board(game)),
                tree,
                noise: Some(Stream::new(Purpose::Search, choice.streams[game], 0)),
            });
            for (&game, chosen) in
                queue.iter().zip(player.choose_together(turns.collect(), &mut self.policies, control)?)
            {
                choice.moves[game] = chosen.0;
            }
        }
        Ok(())
    }

    /// Adds the last move of each game to its history.
    fn follow(&mut self, choice: &Choice) {
        self.histories.resize(choice.moves.len(), Vec::new());
        for (game, history) in self.histories.iter_mut().enumerate() {
            let known: Squares = history.iter().copied().collect();
            history.extend(Board::START.empties() - choice.boards.board(game).empties() - known);
        }
    }
}

pub(super) fn has_several(moves: u64) -> bool {
    moves & moves.wrapping_sub(1) != 0
}

/// The moves that `search` rates highest on each board. Many boards in one call cost far less each.
pub(super) fn best_moves_of_all(
    search: &Search,
    roots: impl ExactSizeIterator<Item = Root>,
    control: &Control,
) -> Result<Vec<Squares>> {
    thread_local!(static KEPT: RefCell<Lookahead> = RefCell::default());
    KEPT.with_borrow_mut(|lookahead| {
        let best = lookahead.best_moves(search, roots, control)?;
        Ok(best.iter().copied().map(Squares).collect())
    })
}
