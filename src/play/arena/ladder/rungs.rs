//! The ladder's players, and their ratings.

/// A player whose rating is taken as known.
pub struct Rung {
    pub player: &'static str,
    pub elo: f64,
}

/// Weakest first. docs/09-speed.md says how each rating follows from `pipelines/ladder.toml`.
/// They define the scale, so one changes only with its player.
pub const RUNGS: [Rung; 12] = [
    Rung { player: "random", elo: 0.0 },
    Rung { player: "table", elo: 249.0 },
    Rung { player: "search:depth=2", elo: 434.0 },
    Rung { player: "search:depth=4", elo: 775.0 },
    Rung { player: "model", elo: 900.0 },
    Rung { player: "model:depth=2:exact=4", elo: 1151.0 },
    Rung { player: "model:depth=3:exact=6", elo: 1371.0 },
    Rung { player: "model:depth=4:exact=12", elo: 1560.0 },
    Rung { player: "expert:depth=4:exact=12", elo: 1749.0 },
    Rung { player: "expert:depth=6:exact=12", elo: 1920.0 },
    Rung { player: "expert:depth=9:exact=14", elo: 2135.0 },
    Rung { player: "expert", elo: 2377.0 },
];
