//! The built-in opponents, as the page presents them.

use crate::play::arena::ladder::RUNGS;

pub struct Opponent {
    pub player: &'static str,
    pub title: &'static str,
    /// What `selfplay rate --games 2000` gives it, to the nearest ten, unless it is a rung of the ladder
    /// or cannot play a whole game.
    rated: Option<f64>,
}

/// In each game, the first that can play quickly is the default.
pub const OPPONENTS: [Opponent; 10] = [
    Opponent { player: "model:depth=4:exact=12", title: "Trained, 4 moves ahead", rated: None },
    Opponent { player: "expert", title: "Expert", rated: None },
    Opponent { player: "model", title: "Trained, 1 move ahead", rated: None },
    Opponent { player: "perfect", title: "Perfect play", rated: None },
    Opponent { player: "search", title: "Simple search", rated: Some(890.0) },
    Opponent { player: "nmost", title: "Keeps many moves open", rated: Some(190.0) },
    Opponent { player: "nleast", title: "Leaves you few moves", rated: Some(130.0) },
    Opponent { player: "table", title: "Takes good squares", rated: None },
    Opponent { player: "nhand", title: "Takes the most discs", rated: Some(70.0) },
    Opponent { player: "random", title: "Random moves", rated: None },
];

impl Opponent {
    pub fn of(player: &str) -> Option<&'static Self> {
        OPPONENTS.iter().find(|opponent| opponent.player == player)
    }

    /// Whether it counts discs or knows their squares, which means nothing in a game without them.
    pub fn needs_discs(&self) -> bool {
        ["table", "nhand"].contains(&self.player)
    }

    /// In 8x8 Othello.
    pub fn elo(&self) -> Option<f64> {
        let rung = RUNGS.iter().find(|rung| rung.player == self.player);
        rung.map(|rung| rung.elo).or(self.rated)
    }
}
