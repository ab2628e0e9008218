//! The players and models that the server was started with. A request can only choose among them.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use serde::Serialize;

use super::opponents::{OPPONENTS, Opponent};
use super::request::BODY_LIMIT;
use crate::base::error::{Result, find_named};
use crate::base::random::{Purpose, Stream};
use crate::play::model::Model;
use crate::play::player::Player;
use crate::play::search::any_game::Scoring;
use crate::play::search::expert::Limit;
use crate::play::small::subtree::Estimator;
use crate::rules::game::{Rules, Side};
use crate::rules::othello::{Board, as_othello};
use crate::rules::small::rulebook::{AnyGame, with_start};

/// The values that a view starts with, and those that the page asks for while it waits.
pub const EFFORTS: [Limit; 4] =
    [Limit::depth(2, 0), Limit::nodes(20_000, 14), Limit::nodes(200_000, 16), Limit::nodes(1_000_000, 19)];

/// With up to this many open squares, `perfect` answers at once in any game.
const ALWAYS_QUICK: usize = 12;

pub struct Menus {
    first_game: AnyGame,
    seed: u64,
    given_players: Vec<Player>,
    built_in_players: Vec<Player>,
    models: Vec<Offer<Model>>,
    replies: AtomicU64,
}

/// An entry of one of the page's menus.
struct Offer<T> {
    name: String,
    item: T,
}

/// All that the page can choose from.
#[derive(Serialize)]
pub struct MenuEntries {
    /// The game that the page opens with.
    rules: String,
    games: Vec<GameEntries>,
    /// The bytes of the largest file that can be opened.
    largest_file: u64,
}

#[derive(Serialize)]
struct GameEntries {
    rules: String,
    size: u32,
    /// Of Black's marks, and of White's.
    letters: [char; 2],
    players: Vec<PlayerEntry>,
    values: Vec<String>,
}

#[derive(Serialize)]
struct PlayerEntry {
    name: String,
    title: String,
    elo: Option<f64>,
}

impl PlayerEntry {
    fn new(name: String, is_rated_game: bool) -> Self {
        let known = Opponent::of(&name);
        Self {
            title: known.map_or(name.as_str(), |opponent| opponent.title).to_owned(),
            elo: known.and_then(Opponent::elo).filter(|_| is_rated_game),
            name,
        }
    }
}

impl Menus {
    pub fn new(
        first_game: AnyGame,
        given_players: Vec<Player>,
        model_files: &[PathBuf],
        seed: u64,
    ) -> Result<Self> {
        let load = |file: &PathBuf| {
            Ok(Offer { name: file.to_string_lossy().into_owned(), item: Model::load(file)? })
        };
        let models = model_files.iter().map(load).collect::<Result<_>>()?;
        for player in &given_players {
            with_start!(first_game, |start| player.check(&start))?;
        }
        let built_in_players: Vec<Player> =
            OPPONENTS.iter().map(|opponent| opponent.player.parse()).collect::<Result<_>>()?;
        // The built-in model is unpacked now, and not during the first move.
        built_in_players[0].best_moves(&Board::START);
        Ok(Self { first_game, seed, given_players, built_in_players, models, replies: AtomicU64::new(0) })
    }

    /// Those that can play a game, with the default first.
    fn players<G: Rules>(&self, start: &G) -> Vec<Offer<&Player>> {
        let is_slow = |player: &&Player| {
            player.to_string() == "perfect" && start.open().len() > G::CHEAP_TO_SOLVE.max(ALWAYS_QUICK)
        };
        let built_in = self.built_in_players.iter().zip(&OPPONENTS);
        let suited = built_in.filter(|(_, opponent)| G::HAS_MARGIN || !opponent.needs_discs());
        let (slow, quick): (Vec<_>, Vec<_>) = suited.map(|(player, _)| player).partition(is_slow);
        let mut offers: Vec<Offer<&Player>> = Vec::new();
        for player in self.given_players.iter().chain(quick).chain(slow) {
            if player.check(start).is_ok() && offers.iter().all(|earlier| earlier.item != player) {
                offers.push(Offer { name: player.to_string(), item: player });
            }
        }
        offers
    }

    fn estimators<G: Rules>(&self, start: &G) -> Vec<Offer<Estimator<'_>>> {
        let mut offers = Vec::new();
        let mut offer = |name: &str, item| offers.push(Offer { name: name.to_owned(), item });
        let random_games = |scoring| Estimator::RandomGames { scoring, seed: self.seed };
        if as_othello(start).is_some() {
            for model in &self.models {
                offer(&model.name, Estimator::Model(&model.item));
            }
            offer("expert", Estimator::Expert(EFFORTS[0]));
            offer("built-in model", Estimator::Model(Model::built_in()));
        }
        if G::HAS_MARGIN {
            offer("final score of random games", random_games(Scoring::Exact));
            offer("win or loss", random_games(Scoring::Plain));
        } else {
            offer("win or loss", random_games(Scoring::Plain));
            offer("speed of the win", random_games(Scoring::Shortest));
        }
        offers
    }

    /// The game with this name, or else the one that the page opens with.
    pub fn game(&self, name: Option<&str>) -> Result<AnyGame> {
        name.map_or(Ok(self.first_game), str::parse)
    }

    pub fn player<G: Rules>(&self, start: &G, name: Option<&str>) -> Result<&Player> {
        named_or_first("player", name, self.players(start))
    }

    pub fn estimator<G: Rules>(&self, start: &G, name: Option<&str>) -> Result<Estimator<'_>> {
        named_or_first("values", name, self.estimators(start))
    }

    /// Each reply has its own, so that a player's games vary.
    pub fn next_stream(&self) -> Stream {
        Stream::new(Purpose::Match, self.seed, self.replies.fetch_add(1, Relaxed))
    }

    pub fn entries(&self) -> MenuEntries {
        let games = AnyGame::all().map(|game| with_start!(game, |start| self.entries_of(&start))).collect();
        MenuEntries { rules: self.first_game.name(), games, largest_file: BODY_LIMIT }
    }

    fn entries_of<G: Rules>(&self, start: &G) -> GameEntries {
        let entry = |offer: Offer<&Player>| PlayerEntry::new(offer.name, as_othello(start).is_some());
        GameEntries {
            rules: start.name(),
            size: start.size(),
            letters: [Side::Black, Side::White].map(G::letter),
            players: self.players(start).into_iter().map(entry).collect(),
            values: self.estimators(start).into_iter().map(|offer| offer.name).collect(),
        }
    }
}

fn named_or_first<T: Copy>(kind: &str, name: Option<&str>, offers: Vec<Offer<T>>) -> Result<T> {
    match name {
        Some(name) => find_named(kind, name, offers.into_iter().map(|offer| (offer.name, offer.item))),
        None => Ok(offers[0].item),
    }
}
