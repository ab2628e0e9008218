//! The ladder's players, and their ratings.

/// A player whose rating is taken as known.
pub struct Rung {
    pub player: &'static str,
    pub elo: f64,
}

/// Weakest first. Each rating is the one before plus the lead that `pipelines/ladder.toml` measures.
/// They define the scale, so they never change.
pub const RUNGS: [Rung; 12] = [
    Rung { player: "random", elo: 0.0 },
    Rung { player: "table", elo: 300.0 },
    Rung { player: "search:depth=2", elo: 600.0 },
    Rung { player: "search:depth=4", elo: 800.0 },
    Rung { player: "model", elo: 1100.0 },
    Rung { player: "model:depth=2:exact=4", elo: 1400.0 },
    Rung { player: "model:depth=3:exact=6", elo: 1600.0 },
    Rung { player: "model:depth=4:exact=12", elo: 1800.0 },
    Rung { player: "expert:depth=4:exact=12", elo: 2000.0 },
    Rung { player: "expert:depth=6:exact=12", elo: 2200.0 },
    Rung { player: "expert:depth=9:exact=14", elo: 2400.0 },
    Rung { player: "expert", elo: 2600.0 },
];
