//! A position's context: its turn, and who is playing. It chooses some of the network's weights,
//! which are the sum of a few rows of one table. Stored models depend on the order of the rows.

use crate::play::eval::Players;
use crate::rules::game::Side;
use crate::rules::othello::MAX_TURNS;

/// The most players that a network knows.
pub const MOST_PLAYERS: usize = 64;

/// The first players have rows for each pair of them. The rest share the last one's.
const PAIRED_PLAYERS: usize = 8;

const PHASE_TURNS: usize = 10;

/// The row that every position uses.
pub const SHARED_ROW: usize = 0;

/// A pair has a row for the whole game, and then one for each phase.
const PAIR_ROWS: usize = 1 + MAX_TURNS / PHASE_TURNS;

/// A player has a row for when it is to move, and then one for when it is waiting.
const PLAYER_ROWS: usize = 2;

// After the turns come the rows for unknown players, then the known pairs, then the known players.
const UNKNOWN_PAIR: usize = turn_row(MAX_TURNS);
const UNKNOWN_PLAYER: usize = UNKNOWN_PAIR + PAIR_ROWS;
const FIRST_PAIR: usize = UNKNOWN_PLAYER + PLAYER_ROWS;

/// The players of a game, as indexes among those that a network knows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct KnownPlayers {
    pub black: u8,
    pub white: u8,
}

impl KnownPlayers {
    /// `None` unless both are among `names`.
    pub fn find(names: &[String], players: Players) -> Option<Self> {
        let find = |name: &str| names.iter().position(|known| known == name);
        Some(Self { black: find(players.black)? as u8, white: find(players.white)? as u8 })
    }
}

pub type ContextRows = [usize; 6];

pub const fn turn_row(turn: usize) -> usize {
    SHARED_ROW + 1 + turn
}

/// The table of a network that knows this many players.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ContextLayout {
    pub players: usize,
}

impl ContextLayout {
    fn paired(self) -> usize {
        self.players.min(PAIRED_PLAYERS)
    }

    fn first_player(self) -> usize {
        FIRST_PAIR + self.paired() * self.paired() * PAIR_ROWS
    }

    pub fn row_count(self) -> usize {
        self.first_player() + self.players * PLAYER_ROWS
    }

    #[inline(always)]
    pub fn rows(self, turn: u8, to_move: Side, players: Option<KnownPlayers>) -> ContextRows {
        let turn = usize::from(turn);
        debug_assert!(turn < MAX_TURNS);
        let rows = |pair: usize, mover: usize, waiter: usize| {
            [SHARED_ROW, turn_row(turn), pair, pair + 1 + turn / PHASE_TURNS, mover, waiter + 1]
        };
        let Some(players) = players else { return rows(UNKNOWN_PAIR, UNKNOWN_PLAYER, UNKNOWN_PLAYER) };
        let playing = |side| usize::from(if side == Side::Black { players.black } else { players.white });
        let mover = playing(to_move);
        let waiter = playing(to_move.opponent());
        debug_assert!(mover < self.players && waiter < self.players);
        let last_paired = self.paired() - 1;
        let pair = mover.min(last_paired) * self.paired() + waiter.min(last_paired);
        let player_row = |player: usize| self.first_player() + player * PLAYER_ROWS;
        rows(FIRST_PAIR + pair * PAIR_ROWS, player_row(mover), player_row(waiter))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn every_row_is_used_and_in_one_role_only() {
        for count in [0, 1, 5, 11] {
            let layout = ContextLayout { players: count.into() };
            let mut pairs = vec![None];
            for black in 0..count {
                pairs.extend((0..count).map(|white| Some(KnownPlayers { black, white })));
            }
            let mut roles = BTreeMap::new();
            for players in pairs {
                for turn in 0..MAX_TURNS as u8 {
                    for (role, row) in layout.rows(turn, Side::Black, players).into_iter().enumerate() {
                        assert_eq!(*roles.entry(row).or_insert(role), role);
                    }
                }
            }
            assert!(roles.into_keys().eq(0..layout.row_count()), "{count} players");
        }
    }
}
