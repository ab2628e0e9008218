//! The players that a network will know.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::data::generate::PairingSummary;
use crate::data::store::{OTHER_PLAYERS, UNKNOWN_PLAYER};
use crate::play::eval::Players;
use crate::play::eval::network::context::{ContextLayout, KnownPlayers, MOST_PLAYERS};

const NOT_NAMES: [&str; 2] = [UNKNOWN_PLAYER, OTHER_PLAYERS];

pub struct PlayerVocabulary {
    /// Those with the most games come first.
    pub names: Vec<String>,
    of_pairings: Vec<Option<KnownPlayers>>,
}

impl PlayerVocabulary {
    pub fn new(pairings: &[PairingSummary]) -> Self {
        let mut games: BTreeMap<&str, u64> = BTreeMap::new();
        for pairing in pairings.iter().filter(|pairing| pairing.games > 0) {
            let names = [pairing.black.as_str(), pairing.white.as_str()];
            if !names.iter().any(|name| NOT_NAMES.contains(name)) {
                for name in names {
                    *games.entry(name).or_default() += pairing.games;
                }
            }
        }
        let mut names: Vec<String> = games.keys().map(|&name| name.to_owned()).collect();
        names.sort_by_key(|name| Reverse(games[name.as_str()]));
        names.truncate(MOST_PLAYERS);

        let find = |pairing: &PairingSummary| {
            KnownPlayers::find(&names, Players { black: &pairing.black, white: &pairing.white })
        };
        let of_pairings = pairings.iter().map(find).collect();
        Self { names, of_pairings }
    }

    pub fn layout(&self) -> ContextLayout {
        ContextLayout { players: self.names.len() }
    }

    pub fn players(&self, pairing: u16) -> Option<KnownPlayers> {
        self.of_pairings.get(usize::from(pairing)).copied().flatten()
    }
}
