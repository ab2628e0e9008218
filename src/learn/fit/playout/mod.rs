//! `playout`: learns how each player chooses from the moves alone, and how far to trust the playouts.

mod blends;
mod design;
mod policies;
mod softmax;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::Fit;
use super::network::{TrainingGame, TrainingGames, Trajectory};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::data::generate::PairingSummary;
use crate::learn::stats::sums::Sums;
use crate::play::eval::network::Network;
use crate::play::model::playout::Playout;
use crate::play::model::playout::belief::Belief;
use crate::play::model::playout::features::Term;
use crate::play::model::playout::lines::Matchup;
use crate::play::model::playout::policy::{Choice, Policy};
use crate::play::model::predictor::Predictor;
use crate::rules::game::{Game, Side};

/// A player with fewer games than this in the data shares a policy.
const FEWEST_GAMES: u64 = 50;

/// A policy is learned from no more games than this, and measured on no more.
const MOST_GAMES: usize = 400;

/// What was learned of one player, or of those that share a policy.
#[derive(Clone, Debug)]
pub struct LearnedPlayer {
    pub name: Option<String>,
    /// Those that it was learned from.
    pub games: usize,
    /// The share of the held-out choices that its likeliest move matches.
    pub predicted: Option<f64>,
    /// The share that a random move would match.
    pub guessed: Option<f64>,
    pub random_share: f64,
    /// The strongest first.
    pub terms: Vec<Term>,
}

/// Games whose pairings index `pairings`.
pub struct PlayedGames<'a> {
    pub training: TrainingGames<'a>,
    /// Games that the network has not seen.
    pub held_out: &'a [TrainingGame],
    pub pairings: &'a [PairingSummary],
}

pub fn fit(network: Network, games: &PlayedGames, rollouts: u16, control: &Control) -> Result<Fit> {
    let Lineup { names, matchups } = Lineup::new(network.players(), games.pairings);
    let mut training = vec![Record::default(); names.len()];
    (games.training)(&mut |game| add_game(&game, &matchups, &mut training))?;
    let mut held_out = vec![Record::default(); names.len()];
    games.held_out.iter().for_each(|game| add_game(game, &matchups, &mut held_out));

    let records = names.into_par_iter().zip(training).zip(held_out);
    let learned = records.map(|((name, training), held_out)| learn(name, &training, &held_out, control));
    let (policies, players) = learned.collect::<Result<Vec<_>>>()?.into_iter().unzip();

    let mut meetings: BTreeMap<Matchup, f64> = BTreeMap::new();
    for (&matchup, pairing) in matchups.iter().zip(games.pairings) {
        *meetings.entry(matchup).or_default() += pairing.games as f64;
    }
    let mut playout =
        Playout { network, policies, prior: Belief::new(meetings), blends: Vec::new(), rollouts };
    playout.blends = blends::fit(&playout, games.held_out, games.pairings, control)?;
    Ok(Fit { players, ..Predictor::Playout(playout.into()).into() })
}

/// The policies that there will be.
struct Lineup {
    names: Vec<Option<String>>,
    /// That of each pairing.
    matchups: Vec<Matchup>,
}

impl Lineup {
    /// In the order in which the pairings first have them, so that no name means anything.
    fn new(known: &[String], pairings: &[PairingSummary]) -> Self {
        let mut games: BTreeMap<&String, u64> = BTreeMap::new();
        for pairing in pairings {
            for name in [&pairing.black, &pairing.white] {
                *games.entry(name).or_default() += pairing.games;
            }
        }
        let mut names = Vec::new();
        let mut index_of = |name: &String| {
            let own = (games[name] >= FEWEST_GAMES && known.contains(name)).then(|| name.clone());
            if !names.contains(&own) {
                names.push(own.clone());
            }
            names.iter().take_while(|other| **other != own).count() as u8
        };
        let matchup = |pairing: &PairingSummary| Matchup {
            black: index_of(&pairing.black),
            white: index_of(&pairing.white),
        };
        let matchups = pairings.iter().map(matchup).collect();
        Self { names, matchups }
    }
}

/// The choices that one policy made, in some games.
#[derive(Clone, Default)]
struct Record {
    games: usize,
    choices: Vec<Choice>,
}

fn add_game(game: &TrainingGame, matchups: &[Matchup], records: &mut [Record]) {
    for side in [Side::Black, Side::White] {
        let record = &mut records[matchups[usize::from(game.pairing)].of(side)];
        if record.games == MOST_GAMES {
            continue;
        }
        let mut boards = Vec::new();
        game.write_boards(&mut boards);
        let moves = boards.into_iter().zip(game.record.moves().skip(game.first_turn.into()));
        let own = moves.filter(|(board, _)| board.to_move() == side);
        record.choices.extend(own.filter_map(|(board, square)| Choice::new(board, square)));
        record.games += 1;
    }
}

fn learn(
    name: Option<String>,
    training: &Record,
    held_out: &Record,
    control: &Control,
) -> Result<(Policy, LearnedPlayer)> {
    let learned = policies::learn(&training.choices, control)?;
    let policy = Policy { name: name.clone(), rules: learned.rules };
    let credits: Sums =
        policy.judge(&held_out.choices, control)?.iter().map(|judged| judged.credit).collect();
    let guesses: Sums =
        held_out.choices.iter().map(|choice| 1.0 / choice.board.moves().len() as f64).collect();
    let player = LearnedPlayer {
        name,
        games: training.games,
        predicted: credits.mean(),
        guessed: guesses.mean(),
        random_share: learned.random_share,
        terms: learned.strongest,
    };
    Ok((policy, player))
}
