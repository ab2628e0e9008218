//! How much weight the playouts earn against the network, on games that neither has seen.

use crate::base::control::Control;
use crate::base::error::Result;
use crate::data::generate::PairingSummary;
use crate::learn::fit::network::{TrainingGame, Trajectory};
use crate::learn::stats::forecast::{Forecast, forecasts_between};
use crate::learn::stats::observation::Observation;
use crate::learn::stats::sums::Sums;
use crate::play::model::playout::{Blend, Playout};
use crate::play::model::predictor::Predictor;
use crate::rules::game::Game;

const TURNS: [u8; 6] = [10, 20, 30, 40, 50, 55];

/// Weights are tried in this many steps.
const STEPS: u8 = 20;

/// It goes back from the end of the game. Playouts only get worse with their length, so it stops at the
/// first turn where they earn nothing.
pub fn fit(
    playout: &Playout,
    held_out: &[TrainingGame],
    pairings: &[PairingSummary],
    control: &Control,
) -> Result<Vec<Blend>> {
    let network = Predictor::Network(playout.network.clone());
    let unblended = Playout { blends: vec![Blend { turn: 0, weight: 1.0 }], ..playout.clone() };
    let playouts = Predictor::Playout(unblended.into());
    let mut blends = Vec::new();
    for turn in TURNS.into_iter().rev() {
        let rows = rows_at(turn, held_out);
        let forecast = |predictor| forecasts_between(predictor, &rows, pairings, control);
        let weight = best_weight(&forecast(&network)?, &forecast(&playouts)?);
        blends.insert(0, Blend { turn, weight });
        if weight == 0.0 {
            break;
        }
    }
    Ok(blends)
}

fn rows_at(turn: u8, games: &[TrainingGame]) -> Vec<Observation> {
    let mut boards = Vec::new();
    let row = |game: &TrainingGame| {
        TrainingGame { first_turn: turn, ..*game }.write_boards(&mut boards);
        let board = boards.first()?;
        let to_move = Some(board.to_move());
        Some(Observation {
            discs: board.into(),
            to_move,
            label: game.label(),
            pairing: game.pairing,
            ..Observation::default()
        })
    };
    games.iter().filter_map(row).collect()
}

/// That with the least error, if it beats the network by more than a standard error, and otherwise zero.
fn best_weight(by_network: &[Forecast], by_playouts: &[Forecast]) -> f64 {
    let gain_of = |step: u8| {
        let weight = f64::from(step) / f64::from(STEPS);
        let gain = |(network, playouts): (&Forecast, &Forecast)| {
            network.error().abs() - (weight * playouts.error() + (1.0 - weight) * network.error()).abs()
        };
        Some((weight, by_network.iter().zip(by_playouts).map(gain).collect::<Sums>().estimate()?))
    };
    let best = (1..=STEPS).filter_map(gain_of).max_by(|a, b| a.1.value.total_cmp(&b.1.value));
    // A margin is of 95%, which is about two standard errors.
    let earned = best.filter(|(_, gain)| gain.margin.is_some_and(|margin| gain.value > margin / 2.0));
    earned.map_or(0.0, |(weight, _)| weight)
}
