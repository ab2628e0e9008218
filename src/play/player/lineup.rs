//! Who plays each game of a batch, and which games wait for the same search.

use super::{Player, Strategy};
use crate::base::random::Stream;
use crate::play::search::lookahead::Search;
use crate::rules::game::{Side, Square};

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
pub(super) enum Method {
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
pub(super) struct Seat<'a> {
    pub(super) player: &'a Player,
    pub(super) method: Method,
    queue: usize,
    pub(super) opening_moves: u8,
}

impl Seat<'_> {
    /// Whether the player moves at random this time. Only one with an `epsilon` draws a number.
    #[inline]
    pub(super) fn explores(&self, state: &mut u64) -> bool {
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
    pub(super) searches: Vec<&'a Search>,
    pub(super) together: Vec<&'a Player>,
    pub(super) needs_history: bool,
    /// Whether no player takes one board at a time, and no move is left to `epsilon` or `opening_moves`.
    pub(super) is_plain: bool,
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
    pub(super) fn seat(&self, pairing: usize, side: Side) -> &Seat<'a> {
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
pub(super) struct Queues {
    /// Each queue has room for every game.
    games: Vec<usize>,
    room: usize,
    ends: Vec<usize>,
}

impl Queues {
    pub(super) fn fill(&mut self, lineup: &Lineup, entries: &[GameEntry], to_move: &[Side], moves: &[u64]) {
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

    pub(super) fn of(&self, method: Method) -> &[usize] {
        &self.games[method.queue() * self.room..self.ends[method.queue()]]
    }
}
