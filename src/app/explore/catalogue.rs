//! The players and models that the server was started with. A request can only choose among them.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use serde_json::{Value, json};

use crate::base::error::{Result, find_named};
use crate::base::random::{Purpose, Stream};
use crate::play::any_game::Scoring;
use crate::play::eval::Model;
use crate::play::player::Player;
use crate::rules::game::{Rules, Side};
use crate::rules::othello::{Board, as_othello};
use crate::rules::rulebook::{AnyGame, Visit};

const BUILT_IN_PLAYERS: &str = "model:depth=4:exact=12,model,perfect,search,nmost,nleast,table,nhand,random";

/// Where the values of positions come from, until they are cheap to solve.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    Model(&'a Model),
    RandomGames(Scoring),
}

pub struct Catalogue {
    pub first_game: AnyGame,
    pub seed: u64,
    given_players: Vec<Player>,
    built_in_players: Vec<Player>,
    models: Vec<(String, Model)>,
    replies: AtomicU64,
}

impl Catalogue {
    pub fn new(
        first_game: AnyGame,
        given_players: Vec<Player>,
        models: Vec<(String, Model)>,
        seed: u64,
    ) -> Result<Self> {
        first_game.with(CanPlay(&given_players))?;
        let built_in_players = Player::list(BUILT_IN_PLAYERS)?;
        // The built-in model is unpacked now, and not during the first move.
        built_in_players[0].best_moves(&Board::START);
        Ok(Self { first_game, seed, given_players, built_in_players, models, replies: AtomicU64::new(0) })
    }

    /// Those that can play a game, with the default first.
    fn players<G: Rules>(&self, start: &G) -> Vec<(String, &Player)> {
        let is_slow = |player: &&Player| {
            player.to_string() == "perfect" && start.open().len() > G::CHEAP_TO_SOLVE.max(12)
        };
        let (slow, quick): (Vec<_>, Vec<_>) = self.built_in_players.iter().partition(is_slow);
        let mut players: Vec<(String, &Player)> = Vec::new();
        for player in
            self.given_players.iter().chain(quick).chain(slow).filter(|player| player.check(start).is_ok())
        {
            if players.iter().all(|(_, earlier)| *earlier != player) {
                players.push((player.to_string(), player));
            }
        }
        players
    }

    fn sources<G: Rules>(&self, start: &G) -> Vec<(String, Source<'_>)> {
        let given = self.models.iter().map(|(name, model)| (name.as_str(), Source::Model(model)));
        let models = given
            .chain([("built-in model", Source::Model(Model::built_in()))])
            .filter(|_| as_othello(start).is_some());
        let scorings = match start.name().starts_with("othello") {
            true => [("final score of random games", Scoring::Exact), ("win or loss", Scoring::Plain)],
            false => [("win or loss", Scoring::Plain), ("speed of the win", Scoring::Shortest)],
        };
        let sources = models.chain(scorings.map(|(name, scoring)| (name, Source::RandomGames(scoring))));
        sources.map(|(name, source)| (name.to_owned(), source)).collect()
    }

    pub fn player<G: Rules>(&self, start: &G, name: Option<&str>) -> Result<&Player> {
        named_or_first("player", name, self.players(start))
    }

    pub fn source<G: Rules>(&self, start: &G, name: Option<&str>) -> Result<Source<'_>> {
        named_or_first("values", name, self.sources(start))
    }

    /// Each reply has its own, so that a player's games vary.
    pub fn next_stream(&self) -> Stream {
        Stream::new(Purpose::Match, self.seed, self.replies.fetch_add(1, Relaxed))
    }

    pub fn json(&self) -> Value {
        json!({ "rules": self.first_game.name(), "games": AnyGame::all().map(|game| game.with(self)).collect::<Value>() })
    }
}

fn named_or_first<T: Copy>(kind: &str, name: Option<&str>, known: Vec<(String, T)>) -> Result<T> {
    name.map_or(Ok(known[0].1), |name| find_named(kind, name, known))
}

impl Visit for &Catalogue {
    type Output = Value;

    fn visit<G: Rules>(self, start: G) -> Value {
        let players: Vec<String> = self.players(&start).into_iter().map(|(name, _)| name).collect();
        let values: Vec<String> = self.sources(&start).into_iter().map(|(name, _)| name).collect();
        let letters = [Side::Black, Side::White].map(G::letter);
        json!({ "rules": start.name(), "size": start.size(), "letters": letters, "players": players, "values": values })
    }
}

struct CanPlay<'a>(&'a [Player]);

impl Visit for CanPlay<'_> {
    type Output = Result<()>;

    fn visit<G: Rules>(self, start: G) -> Result<()> {
        self.0.iter().try_for_each(|player| player.check(&start))
    }
}
