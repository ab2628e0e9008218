//! Every kind of player: its name, its keys with their defaults and limits, and how it is built.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use super::model::{DEEPEST, MOST_EMPTIES, Searcher};
use super::outside::{Gtp, NBoard, OutsideEngine};
use super::spec::{NumberKey, PlayerKey, PlayerSpec};
use super::strategy::{AVERAGE_LIMIT, Strategy};
use crate::base::error::{Error, Result};
use crate::base::files::{self, Loaded, Stored};
use crate::play::eval::table::Table;
use crate::play::model;
use crate::play::model::Model;
use crate::play::model::guide::Guide;
use crate::play::model::tabular::StudyTable;
use crate::play::search::any_game::Book;
use crate::play::search::expert::Limit;
use crate::play::search::lookahead::{Goal, Search};
use crate::play::search::mcts::{Mcts, Method, Plan, SIMULATIONS, USUAL_SIMULATIONS};

pub struct PlayerKind {
    pub name: &'static str,
    pub alias: Option<&'static str>,
    /// Besides `name`, and in the order in which a player's one spelling lists them. Manifests hold that spelling.
    pub keys: &'static [PlayerKey],
    /// It may read the player's file, and must start nothing.
    pub build: fn(&PlayerSpec) -> Result<Built>,
}

impl PlayerKind {
    /// Its own, and then the one that every kind takes.
    pub fn all_keys(&self) -> impl Iterator<Item = &PlayerKey> {
        self.keys.iter().chain([&PlayerKey::Name])
    }
}

pub struct Built {
    pub strategy: Strategy,
    /// Of whatever decides the player's moves beyond its keys, such as its file.
    pub content_hash: Option<String>,
}

impl From<Strategy> for Built {
    fn from(strategy: Strategy) -> Self {
        Self { strategy, content_hash: None }
    }
}

pub const MCTS: &str = "mcts";

const EPSILON: PlayerKey =
    PlayerKey::Real(NumberKey { name: "epsilon", default: 0.0, range: 0.0..=1.0, remark: "" });
const EXACT: PlayerKey = PlayerKey::Whole(NumberKey {
    name: "exact",
    default: 0,
    range: 0..=MOST_EMPTIES as u64,
    remark: " empty squares",
});
const TIMEOUT: PlayerKey =
    PlayerKey::Real(NumberKey { name: "timeout", default: 30.0, range: 0.01..=86400.0, remark: " seconds" });

const fn depth(default: u64, deepest: u8) -> PlayerKey {
    let remark = " (deeper would never finish)";
    PlayerKey::Whole(NumberKey { name: "depth", default, range: 1..=deepest as u64, remark })
}

const fn limit(name: &'static str, range: RangeInclusive<u64>, remark: &'static str) -> PlayerKey {
    PlayerKey::Optional(NumberKey { name, default: (), range, remark })
}

pub static KINDS: &[PlayerKind] = &[
    PlayerKind { name: "random", alias: None, keys: &[EPSILON], build: |_| Ok(Strategy::Random.into()) },
    PlayerKind {
        name: "nhand",
        alias: None,
        keys: &[depth(1, AVERAGE_LIMIT), EPSILON],
        build: |spec| Ok(average(Goal::Weights(Table::all_ones()), spec.whole("depth")).into()),
    },
    PlayerKind {
        name: "table",
        alias: Some("nhand_custom"),
        keys: &[depth(1, AVERAGE_LIMIT), EPSILON, PlayerKey::OptionalFile],
        build: |spec| match spec.file() {
            Some(file) => Ok(with_own_weights(spec, Table::read(file)?)),
            None => Ok(average(Goal::Weights(Table::standard()), spec.whole("depth")).into()),
        },
    },
    // The mobility players count their depth in turns of one side, which is two plies.
    PlayerKind {
        name: "nleast",
        alias: None,
        keys: &[depth(1, AVERAGE_LIMIT / 2), EPSILON],
        build: |spec| Ok(average(Goal::Mobility, 2 * spec.whole::<u8>("depth") - 1).into()),
    },
    PlayerKind {
        name: "nmost",
        alias: None,
        keys: &[depth(1, AVERAGE_LIMIT / 2), EPSILON],
        build: |spec| Ok(average(Goal::Mobility, 2 * spec.whole::<u8>("depth")).into()),
    },
    PlayerKind {
        name: "model",
        alias: None,
        keys: &[depth(1, DEEPEST), EXACT, EPSILON, PlayerKey::OptionalFile],
        build: |spec| {
            with_model(spec, Model::built_in_hash, |model| {
                Strategy::Model(Searcher::new(model, spec.whole("depth"), spec.whole("exact")))
            })
        },
    },
    PlayerKind {
        name: "expert",
        alias: None,
        keys: &[
            limit("depth", 1..=60, ""),
            limit("nodes", 1..=1_000_000_000_000, ""),
            limit("time", 1..=86_400_000, " milliseconds"),
            EXACT,
            PlayerKey::Whole(NumberKey { name: "threads", default: 1, range: 1..=256, remark: "" }),
            EPSILON,
            PlayerKey::OptionalFile,
        ],
        build: |spec| {
            let limit = expert_limit(spec)?;
            let built = with_model(spec, Model::expert_hash, |model| {
                Strategy::Expert(model::expert(model, limit).on_threads(spec.whole("threads")))
            })?;
            Ok(Built { content_hash: built.content_hash.map(|hash| hash + EXPERT_SEARCH), ..built })
        },
    },
    PlayerKind {
        name: MCTS,
        alias: None,
        keys: &[
            PlayerKey::Whole(NumberKey {
                name: "simulations",
                default: USUAL_SIMULATIONS as u64,
                range: 1..=*SIMULATIONS.end() as u64,
                remark: "",
            }),
            PlayerKey::Word { name: "method", words: &Method::NAMES },
            EPSILON,
            PlayerKey::OptionalFile,
        ],
        build: |spec| {
            let method = spec.given("method").map_or(Ok(Method::default()), str::parse)?;
            let plan = Plan { simulations: spec.whole("simulations"), method };
            with_model(spec, Model::built_in_hash, |model| {
                Strategy::Mcts(Mcts { evaluator: Arc::new(Guide::new(model)), plan })
            })
        },
    },
    PlayerKind {
        name: "search",
        alias: None,
        keys: &[depth(5, 64), EPSILON],
        build: |spec| Ok(Strategy::AlphaBeta { depth: spec.whole("depth") }.into()),
    },
    PlayerKind { name: "perfect", alias: None, keys: &[EPSILON], build: |_| Ok(Strategy::Perfect.into()) },
    PlayerKind {
        name: "book",
        alias: None,
        keys: &[EPSILON, PlayerKey::RequiredFile],
        build: |spec| from_file::<Book>(spec, Strategy::Book),
    },
    PlayerKind {
        name: "study",
        alias: None,
        keys: &[EPSILON, PlayerKey::RequiredFile],
        build: |spec| from_file::<StudyTable>(spec, Strategy::Study),
    },
    PlayerKind {
        name: "gtp",
        alias: None,
        keys: &[EPSILON, TIMEOUT, PlayerKey::Command],
        build: |spec| Ok(outside(OutsideEngine::new(Gtp, spec.command(), timeout(spec)))),
    },
    PlayerKind {
        name: "nboard",
        alias: None,
        keys: &[limit("depth", 1..=60, ""), EPSILON, TIMEOUT, PlayerKey::Command],
        build: |spec| {
            let dialect = NBoard { depth: spec.optional("depth") };
            Ok(outside(OutsideEngine::new(dialect, spec.command(), timeout(spec))))
        },
    },
    PlayerKind { name: "human", alias: None, keys: &[EPSILON], build: |_| Ok(Strategy::Human.into()) },
];

/// Ends the content hash of an `expert`. It rises whenever its search comes to choose other moves, so that
/// a dataset is never extended by a different player.
pub(super) const EXPERT_SEARCH: &str = "-2";

/// A player with the model of its file, or else with `None` for the built-in one that has this hash.
fn with_model(
    spec: &PlayerSpec,
    built_in_hash: fn() -> &'static str,
    strategy: impl FnOnce(Option<Model>) -> Strategy,
) -> Result<Built> {
    let loaded = spec.file().map(Model::read_with_checksum).transpose()?;
    let hash = loaded.as_ref().map_or_else(|| built_in_hash().to_owned(), |loaded| loaded.checksum.clone());
    Ok(Built { strategy: strategy(loaded.map(|loaded| loaded.value)), content_hash: Some(hash) })
}

fn expert_limit(spec: &PlayerSpec) -> Result<Limit> {
    let exact = spec.whole("exact");
    match (spec.optional("depth"), spec.optional("nodes"), spec.optional("time")) {
        (None, None, None) => Ok(Limit { exact, ..Limit::USUAL }),
        (Some(depth), None, None) => Ok(Limit::depth(depth as u8, exact)),
        (None, Some(nodes), None) => Ok(Limit::nodes(nodes, exact)),
        (None, None, Some(time)) => Ok(Limit { exact, ..Limit::time(Duration::from_millis(time)) }),
        _ => Err(Error::Invalid("expert takes only one of depth, nodes and time".into())),
    }
}

fn timeout(spec: &PlayerSpec) -> Duration {
    Duration::from_secs_f64(spec.real("timeout"))
}

fn outside(engine: OutsideEngine) -> Built {
    Strategy::Outside(Arc::new(engine)).into()
}

fn average(goal: Goal, plies: u8) -> Strategy {
    Strategy::Average(Search { goal, plies })
}

/// The hash is of the weights, so a table saved in another form is still the same table.
pub fn with_own_weights(spec: &PlayerSpec, table: Table) -> Built {
    let bytes: Vec<u8> = table.weights().iter().flat_map(|weight| weight.to_le_bytes()).collect();
    Built {
        strategy: average(Goal::Weights(table), spec.whole("depth")),
        content_hash: Some(files::checksum(&bytes)),
    }
}

fn from_file<T: Stored>(spec: &PlayerSpec, strategy: fn(Arc<T>) -> Strategy) -> Result<Built> {
    let Loaded { value, checksum } = T::read_with_checksum(spec.file().expect("the key is required"))?;
    Ok(Built { strategy: strategy(Arc::new(value)), content_hash: Some(checksum) })
}
