//! Fitting a model for the `expert` player: its network, and then its ProbCut parameters.

mod cuts;
mod descent;

use std::sync::Arc;

pub use self::cuts::CutPlan;
use self::descent::{Descent, Example};
use super::calibrate;
use super::every_turn::{IMAGINED_OUTCOMES, LabelledBoard};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::random::{Purpose, Stream};
use crate::learn::stats::forecast::Forecast;
use crate::play::eval::DISC;
use crate::play::eval::position::Discs;
use crate::play::eval::views::ExpertWeights;
use crate::play::eval::views::ViewNetwork;
use crate::play::model::predictor::Predictor;
use crate::play::model::{Model, TrainedTurn};
use crate::rules::othello::MAX_TURNS;

const EPOCHS: usize = 3;
/// A few games are gone over more often, until about this many have been.
const FEWEST_GAMES_SEEN: usize = 2000;
/// The positions of this many games are shuffled together.
const SHUFFLED_GAMES: usize = 8192;
/// The positions between two looks at the control, and two changes of the learning rate.
const STRIDE: usize = 4096;

/// Trains a network by stochastic gradient descent, on one thread so that a seed decides it.
/// `examples_of` gives the labelled positions of one of `games`.
pub fn fit_network<G, E: Iterator<Item = LabelledBoard>>(
    start: Option<&ViewNetwork>,
    mut games: Vec<G>,
    examples_of: impl Fn(&G) -> E,
    seed: u64,
    control: &Control,
) -> Result<ViewNetwork> {
    let mut stream = Stream::new(Purpose::Descent, seed, 0);
    let epochs = EPOCHS.max(FEWEST_GAMES_SEEN / games.len().max(1));
    let total = epochs * games.len();
    let shuffled_examples = |games: &[G], stream: &mut Stream| {
        let mut shuffled: Vec<Example> = games.iter().flat_map(&examples_of).map(Example::from).collect();
        stream.shuffle(&mut shuffled);
        shuffled
    };
    control.start("Fitting", total as u64);
    stream.shuffle(&mut games);
    let sample = shuffled_examples(&games[..games.len().min(SHUFFLED_GAMES)], &mut stream);
    let mut descent = Descent::new(start, &sample, &mut stream, control.simd());

    let mut done = 0;
    for _ in 0..epochs {
        stream.shuffle(&mut games);
        for chunk in games.chunks(SHUFFLED_GAMES) {
            let shuffled = shuffled_examples(chunk, &mut stream);
            for (index, examples) in shuffled.chunks(STRIDE).enumerate() {
                control.stop_if_cancelled()?;
                let games_seen = done + chunk.len() * index * STRIDE / shuffled.len();
                descent.learn(examples, 1.0 - games_seen as f32 / total as f32, control.simd());
            }
            done += chunk.len();
            control.advance(chunk.len() as u64);
        }
    }
    Ok(descent.quantised())
}

/// Makes a model of a network. `outcomes` has positions with the scores that their games ended on,
/// and `positions` those on which the searches are compared.
pub fn finish_model(
    mut network: ViewNetwork,
    outcomes: &[LabelledBoard],
    positions: &[Discs],
    plan: CutPlan,
    control: &Control,
) -> Result<Model> {
    let first_turn = outcomes.iter().map(|outcome| outcome.board.turn()).min().unwrap_or(0);
    let mut trained_turns = Vec::new();
    let mut drifts = Vec::new();
    for turn in 0..MAX_TURNS as u8 {
        control.stop_if_cancelled()?;
        let forecast = |outcome: &LabelledBoard| {
            Forecast::new(network.predict(&outcome.board, control.simd()), outcome.black_score)
        };
        let at_turn = outcomes.iter().filter(|outcome| outcome.board.turn() == turn.max(first_turn));
        let mut forecasts: Vec<Forecast> = at_turn.map(forecast).collect();
        let drift =
            forecasts.iter().map(Forecast::error).sum::<f64>() / (forecasts.len() + IMAGINED_OUTCOMES) as f64;
        for forecast in &mut forecasts {
            forecast.outlook.score -= drift;
        }
        drifts.push(drift);
        trained_turns.push(TrainedTurn::new(turn, 0, calibrate(&forecasts).curve));
    }
    // Labels drift towards one colour. The network knows no colours, but Black nearly always has the even turns.
    for (turn, (bias, drift)) in network.biases.iter_mut().zip(drifts).enumerate() {
        let for_mover = if turn % 2 == 0 { drift } else { -drift };
        *bias = bias.saturating_sub((for_mover * f64::from(DISC)).round() as i16);
    }

    let probcut = plan.measure(&network, positions, control)?;
    let predictor = Predictor::Expert(Arc::new(ExpertWeights { network, probcut }));
    Ok(Model::new("expert".into(), trained_turns, vec![predictor]).expect("every turn has the one predictor"))
}
