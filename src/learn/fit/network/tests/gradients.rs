//! The vector code against a plain network in double precision, and its finite differences.

use super::*;
use crate::base::simd::Simd;
use crate::learn::fit::network::float::randomise;
use crate::learn::fit::network::loss::{self, Targets};
use crate::learn::fit::network::matrix::Matrix;
use crate::learn::fit::network::trace::{Trace, Transposed};
use crate::learn::fit::network::tracer::Gradients;
use crate::play::eval::features;
use crate::play::eval::network::context::{ContextLayout, KnownPlayers};
use crate::play::eval::network::layers::{
    FIRST_BIAS, OUTPUT, OUTPUT_DISCS, SECOND_BIAS, context_tiles, input_bias, shortcut,
};
use crate::play::eval::network::tile::{TILE, Tile, with_floats};
use crate::play::eval::patterns::PatternInputs;

const TILES: usize = 2;
const STEP: f64 = 1e-6;
const PLAYERS: KnownPlayers = KnownPlayers { black: 1, white: 0 };

/// Every weight, with each matrix flattened.
struct PlainNetwork {
    embeddings: Vec<f64>,
    /// In the order of [`Matrix::ALL`].
    matrices: [Vec<f64>; 4],
}

fn flattened(tiles: &[Tile]) -> Vec<f64> {
    tiles.iter().flat_map(|tile| tile.0).map(f64::from).collect()
}

impl PlainNetwork {
    fn new(network: &FloatNetwork) -> Self {
        let matrices = network.layers.matrices().map(|matrix| flattened(matrix));
        Self { embeddings: flattened(&network.embeddings), matrices }
    }

    /// Of the inputs of a trace, before it is scaled to discs.
    fn output(&self, trace: &Trace) -> f64 {
        let [of_features, first, second, contexts] = &self.matrices;
        let context = |part: usize, lane: usize| -> f64 {
            trace
                .context_rows
                .iter()
                .map(|row| contexts[(row * context_tiles(TILES) + part) * TILE + lane])
                .sum()
        };
        let layer = |inputs: &[f64], weights: &[f64], bias: usize| -> Vec<f64> {
            let unit = |lane: usize| {
                let terms =
                    inputs.iter().enumerate().map(|(at, input)| input.max(0.0) * weights[at * TILE + lane]);
                context(bias, lane) + terms.sum::<f64>()
            };
            (0..TILE).map(unit).collect()
        };

        let mut input = Vec::new();
        let mut output = 0.0;
        for tile in 0..TILES {
            for lane in 0..TILE {
                let mut sum = context(input_bias(tile), lane);
                for slot in trace.slots {
                    sum += self.embeddings[(slot as usize * TILES + tile) * TILE + lane];
                }
                for (at, feature) in trace.features.into_iter().enumerate() {
                    sum += f64::from(feature) * of_features[(tile * features::COUNT + at) * TILE + lane];
                }
                output += sum * context(shortcut(tile), lane);
                input.push(sum);
            }
        }
        let last = layer(&layer(&input, first, FIRST_BIAS), second, SECOND_BIAS);
        output + (0..TILE).map(|lane| last[lane].max(0.0) * context(OUTPUT, lane)).sum::<f64>()
    }

    /// The derivative of `value` by the weight that `weight` picks.
    fn derivative(&mut self, weight: impl Fn(&mut Self) -> &mut f64, value: impl Fn(&Self) -> f64) -> f64 {
        let middle = *weight(self);
        *weight(self) = middle + STEP;
        let above = value(self);
        *weight(self) = middle - STEP;
        let below = value(self);
        *weight(self) = middle;
        (above - below) / (2.0 * STEP)
    }
}

fn random_network() -> FloatNetwork {
    let mut stream = Stream::for_test(0);
    let mut network = FloatNetwork::new(TILES, ContextLayout { players: 2 }, &games(20), &mut stream);
    randomise(&mut network.embeddings, 0.05, &mut stream);
    randomise(&mut network.layers.contexts, 0.05, &mut stream);
    network
}

fn trace(network: &FloatNetwork, board: &Board, players: Option<KnownPlayers>, slope: f32) -> Trace {
    let mut trace = Trace::default();
    trace.read_board(network, board, &PatternInputs::new(board), players);
    with_floats!(Simd::default(), |cpu| {
        trace.embed(cpu, network);
        trace.forward(cpu, &network.layers);
        trace.backward(cpu, &Transposed::new(&network.layers), slope);
    });
    trace
}

fn assert_close(ours: f32, plain: f64, subject: &str) {
    assert!((f64::from(ours) - plain).abs() < 1e-4 * (1.0 + plain.abs()), "{subject}: {ours}, not {plain}");
}

#[test]
fn the_gradient_of_every_layer_weight_is_its_finite_difference() {
    let mut network = random_network();
    let mut plain = PlainNetwork::new(&network);
    let samples = fresh_samples(1);
    let slopes = [0.7, -1.3];
    let traces = [
        trace(&network, &samples[1].board(), Some(PLAYERS), slopes[0]),
        trace(&network, &samples[3].board(), None, slopes[1]),
    ];
    let loss = |plain: &PlainNetwork| -> f64 {
        traces.iter().zip(slopes).map(|(trace, slope)| f64::from(slope) * plain.output(trace)).sum()
    };
    for trace in &traces {
        assert_close(trace.output / OUTPUT_DISCS, plain.output(trace), "the output");
    }
    let mut part = Gradients::default();
    with_floats!(Simd::default(), |cpu| part.set(cpu, &network.layers, &traces));
    for (index, weights) in Matrix::all_of(&mut network.layers).into_iter().enumerate() {
        let matrix = Matrix::ALL[index];
        let mut gradient = vec![Tile::default(); weights.len()];
        with_floats!(Simd::default(), |cpu| matrix.add_gradient(cpu, TILES, &part, &mut gradient));
        let gradient: Vec<f32> = gradient.iter().flat_map(|tile| tile.0).collect();
        assert!(gradient.iter().any(|slope| slope.abs() > 0.01), "{matrix:?}");
        for (at, &ours) in gradient.iter().enumerate() {
            let expected = plain.derivative(|plain| &mut plain.matrices[index][at], loss);
            assert_close(ours, expected, &format!("{matrix:?} {at}"));
        }
    }
}

#[test]
fn the_gradient_of_an_embedding_is_its_finite_difference() {
    let network = random_network();
    let mut plain = PlainNetwork::new(&network);
    let trace = trace(&network, &fresh_samples(1)[2].board(), Some(PLAYERS), 1.0);
    for slot in trace.slots {
        let uses = trace.slots.iter().filter(|&&other| other == slot).count() as f32;
        for tile in 0..TILES {
            for (lane, delta) in trace.deltas[input_bias(tile)].0.into_iter().enumerate() {
                let at = (slot as usize * TILES + tile) * TILE + lane;
                let expected =
                    plain.derivative(|plain| &mut plain.embeddings[at], |plain| plain.output(&trace));
                assert_close(uses * delta, expected, &format!("slot {slot}"));
            }
        }
    }
}

#[test]
fn the_slope_of_the_loss_is_its_finite_difference() {
    let huber = |error: f64, range: f32| {
        let range = f64::from(range);
        if error.abs() < range { error * error / (2.0 * range) } else { error.abs() - range / 2.0 }
    };
    // A game that ended +10, after predictions of +4 at turn 50 and -6 at turn 35.
    let lambda = f64::from(loss::LAMBDA);
    let value = |predicted: f64| {
        (1.0 - lambda) * huber(predicted + 6.0, loss::prediction_range(35))
            + (1.0 - lambda) * lambda * huber(predicted - 4.0, loss::prediction_range(50))
            + lambda * lambda * huber(predicted - 10.0, loss::LABEL_RANGE)
    };
    for predicted in -40..=40 {
        let ours = with_floats!(Simd::default(), |cpu| {
            let mut targets = Targets::of_label(10);
            targets.add_prediction(cpu, 50, 4.0);
            targets.add_prediction(cpu, 35, -6.0);
            targets.slope(cpu, predicted as f32)
        });
        let predicted = f64::from(predicted);
        assert_close(ours, (value(predicted + STEP) - value(predicted - STEP)) / (2.0 * STEP), "the loss");
    }
}

#[test]
fn quantising_moves_a_prediction_by_a_small_part_of_a_disc() {
    let network = random_network();
    let names = vec!["first".to_owned(), "second".to_owned()];
    let quantised = network.quantised((1 << 60) - 1, names).unwrap();
    let players = Some(Players { black: "second", white: "first" });
    for sample in fresh_samples(50).iter().filter(|sample| sample.to_move.is_some()) {
        let board = sample.board();
        let lead = trace(&network, &board, Some(PLAYERS), 0.0).output.clamp(-64.0, 64.0);
        let expected = f64::from(board.to_move().sign()) * f64::from(lead);
        assert!((quantised.predict(&board, players, Simd::default()) - expected).abs() < 0.15, "{board}");
    }
}
