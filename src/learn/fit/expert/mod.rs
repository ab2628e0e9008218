//! Fitting a model for the `expert` player: its network, and then its ProbCut parameters.

mod cuts;
mod descent;

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use rayon::prelude::*;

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
use crate::play::eval::views::stages::{STAGES, StagedNetwork, stage_of};
use crate::play::model::predictor::Predictor;
use crate::play::model::{Model, TrainedTurn};
use crate::rules::othello::MAX_TURNS;

const EPOCHS: usize = 3;
/// Few games are gone over more often, and many less often, to see about this many in all.
const GAMES_SEEN: RangeInclusive<usize> = 2000..=6_000_000;
/// With few games, a stage also learns from some turns on either side of its own.
const FEW_GAMES: usize = 32_000;
const OVERLAP_TURNS: u8 = 4;
/// The positions of this many games are shuffled together.
const SHUFFLED_GAMES: usize = 16_384;
/// The positions between two looks at the control, and two changes of the learning rate.
const STRIDE: usize = 4096;

#[derive(Clone, Copy)]
struct Schedule {
    epochs: usize,
    /// The share of the usual learning rates at the start.
    first_pace: f32,
}

/// Trains each stage's network by stochastic gradient descent, in an order that the seed decides.
/// `examples_of` gives the labelled positions of some turns in one of `games`.
pub fn fit_network<G: Copy + Sync, E: Iterator<Item = LabelledBoard>>(
    start: Option<&StagedNetwork>,
    games: &[G],
    examples_of: impl Fn(G, Range<u8>) -> E + Sync,
    first_pace: f32,
    seed: u64,
    control: &Control,
) -> Result<StagedNetwork> {
    let count = games.len().max(1);
    let epochs = EPOCHS.min(GAMES_SEEN.end() / count).max(GAMES_SEEN.start() / count).max(1);
    let overlap = if count < FEW_GAMES { OVERLAP_TURNS } else { 0 };
    control.start("Fitting", (STAGES.len() * epochs * games.len()) as u64);
    let fit = |stage: usize| {
        let start = start.map(|network| &*network.0[stage]);
        let turns = STAGES[stage].start.saturating_sub(overlap)..STAGES[stage].end + overlap;
        let examples_of = |game| examples_of(game, turns.clone());
        let stream = Stream::new(Purpose::Descent, seed, stage as u64);
        fit_stage(start, games.to_vec(), examples_of, Schedule { epochs, first_pace }, stream, control)
            .map(Arc::new)
    };
    let networks: Vec<_> = (0..STAGES.len()).into_par_iter().map(fit).collect::<Result<_>>()?;
    Ok(StagedNetwork(networks.try_into().expect("there is one for each stage")))
}

/// While one thread descends, the others make its next examples.
fn fit_stage<G: Copy + Sync, E: Iterator<Item = LabelledBoard>>(
    start: Option<&ViewNetwork>,
    mut games: Vec<G>,
    examples_of: impl Fn(G) -> E + Sync,
    schedule: Schedule,
    mut stream: Stream,
    control: &Control,
) -> Result<ViewNetwork> {
    let total = schedule.epochs * games.len();
    let shuffled_examples = |games: &[G], stream: &mut Stream| {
        let examples = games.par_iter().flat_map_iter(|&game| examples_of(game).map(Example::from));
        let mut shuffled: Vec<Example> = examples.collect();
        stream.shuffle(&mut shuffled);
        shuffled
    };
    stream.shuffle(&mut games);
    let sample = shuffled_examples(&games[..games.len().min(SHUFFLED_GAMES)], &mut stream);
    let mut descent = Descent::new(start, &sample, &mut stream, control.simd());

    let mut done = 0;
    let mut learn = |shuffled: &[Example], games: usize| {
        for (index, examples) in shuffled.chunks(STRIDE).enumerate() {
            control.stop_if_cancelled()?;
            let games_seen = done + games * index * STRIDE / shuffled.len();
            let pace = schedule.first_pace * (1.0 - games_seen as f32 / total as f32);
            descent.learn(examples, pace, control.simd());
        }
        done += games;
        control.advance(games as u64);
        Ok(())
    };
    let mut ready = Vec::new();
    let mut ready_games = 0;
    for _ in 0..schedule.epochs {
        stream.shuffle(&mut games);
        for chunk in games.chunks(SHUFFLED_GAMES) {
            let (learnt, next): (Result<()>, _) =
                rayon::join(|| learn(&ready, ready_games), || shuffled_examples(chunk, &mut stream));
            learnt?;
            ready = next;
            ready_games = chunk.len();
        }
    }
    learn(&ready, ready_games)?;
    Ok(descent.quantised())
}

/// Makes a model of a network. `outcomes` has positions with the scores that their games ended on,
/// and `positions` those on which the searches are compared.
pub fn finish_model(
    mut network: StagedNetwork,
    outcomes: &[LabelledBoard],
    positions: &[Discs],
    plan: CutPlan,
    control: &Control,
) -> Result<Model> {
    let first_turn = outcomes.iter().map(|outcome| outcome.board.turn()).min().unwrap_or(0);
    let calibrated = |turn: u8| {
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
        Ok((TrainedTurn::new(turn, 0, calibrate(&forecasts).curve), drift))
    };
    let turns = (0..MAX_TURNS as u8).into_par_iter();
    let (trained_turns, drifts): (Vec<_>, Vec<_>) = turns.map(calibrated).collect::<Result<_>>()?;
    // Labels drift towards one colour. The network knows no colours, but Black nearly always has the even turns.
    for (turn, drift) in drifts.into_iter().enumerate() {
        let bias = &mut Arc::make_mut(&mut network.0[stage_of(turn)]).biases[turn];
        let for_mover = if turn % 2 == 0 { drift } else { -drift };
        *bias = bias.saturating_sub((for_mover * f64::from(DISC)).round() as i16);
    }

    let probcut = plan.measure(&network, positions, control)?;
    let predictor = Predictor::Expert(Arc::new(ExpertWeights { network, probcut }));
    Ok(Model::new("expert".into(), trained_turns, vec![predictor]).expect("every turn has the one predictor"))
}
