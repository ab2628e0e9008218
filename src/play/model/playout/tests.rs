use std::collections::BTreeMap;

use super::candidates::Candidates;
use super::features::{Feature, Term, kind_of};
use super::policy::Rule;
use super::scorer::Scorer;
use super::*;
use crate::base::random::Stream;
use crate::base::simd::Simd;
use crate::play::model::Model;
use crate::rules::game::{Game, Next, Square};

/// The positions of random games at some turns, where there is a move.
fn positions(games: u64, is_wanted: impl Fn(u8) -> bool) -> Vec<Board> {
    let mut boards = Vec::new();
    for game in 0..games {
        let mut stream = Stream::for_test(game);
        let mut board = Board::START;
        while let Some(square) = stream.pick(board.moves()) {
            boards.extend(is_wanted(board.turn()).then_some(board));
            board = board.place(square).after_forced_pass();
        }
    }
    boards
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let values: Vec<f64> = values.collect();
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

/// A term's value for one move, worked out square by square.
fn plainly(term: &Term, before: &Board, square: Square) -> f64 {
    let side = before.to_move();
    let after = before.place(square);
    let weight =
        |square: Square| f64::from(term.weights[kind_of(square.index().into()) % term.weights.len()]);
    let lead = |board: &Board| {
        board.discs(side).map(weight).sum::<f64>() - board.discs(side.opponent()).map(weight).sum::<f64>()
    };
    let children = |board: Board| board.moves().map(move |square| board.place(square));
    let mean_lead = |board: Board| mean(children(board).map(|child| lead(&child))).unwrap_or(lead(&board));
    let place = |square: Square| [square.index() / 8, square.index() % 8];
    let is_corner = |square: &Square| kind_of(square.index().into()) == 0;
    let count = match term.feature {
        Feature::Square => return weight(square),
        Feature::Lead => return lead(&after),
        Feature::LeadAfterReply => return mean_lead(after),
        Feature::LaterDiscs => return mean(children(after).map(mean_lead)).unwrap_or(lead(&after)),
        Feature::Discs => after.discs(side).len() as f64,
        Feature::Parity => {
            let is_near = |empty: &Square| place(*empty).map(|at| at / 4) == place(square).map(|at| at / 4);
            (after.empties().filter(is_near).count() % 2 == 0).into()
        }
        Feature::Frontier => {
            let touches =
                |a: Square, b: Square| (0..2).all(|axis| place(a)[axis].abs_diff(place(b)[axis]) <= 1);
            after.discs(side).filter(|&disc| after.empties().any(|empty| touches(disc, empty))).count() as f64
        }
        Feature::Replies => after.moves().len() as f64,
        Feature::CornerReplies => after.moves().filter(is_corner).count() as f64,
        Feature::Moves => after.pass().moves().len() as f64,
        Feature::MovesAfterReply => mean(children(after).map(|child| child.moves().len() as f64))
            .unwrap_or(after.pass().moves().len() as f64),
        Feature::MobilityAtWorst => {
            let mobility = |board: Board| board.moves().len() as i32 - board.pass().moves().len() as i32;
            let worst = after.moves().map(|reply| (!is_corner(&reply), mobility(after.place(reply)))).min();
            worst.map_or(mobility(after.pass()), |(_, lead)| lead).into()
        }
        Feature::ModelValue => f64::from(side.sign()) * Model::built_in().predict(&after).black_score,
    };
    count * f64::from(term.weights[0])
}

#[test]
fn every_feature_ranks_moves_as_its_plain_definition_does_on_every_instruction_set() {
    let boards = positions(6, |turn| turn < 58);
    for feature in Feature::ALL {
        let weights = [3.0, -1.0, -5.0, 2.0, 0.0, 1.0, 4.0, -2.0, 15.0, 1.0][..feature.width()].to_vec();
        let terms = [Term { feature, weights }];
        let on = |simd: Simd| {
            let mut candidates = Candidates::default();
            candidates.set(boards.iter().copied(), simd);
            let mut scorer = Scorer::default();
            let scores = scorer.scores(&terms, &candidates, &Control::default().with_simd(simd)).unwrap();
            candidates.ranges().map(|moves| scores[moves].to_vec()).collect::<Vec<_>>()
        };
        let portable = on(Simd::PORTABLE);
        assert!(Simd::available().into_iter().all(|simd| on(simd) == portable), "{feature:?}");
        // The searches' form of the model is rounded.
        let tolerance = if feature == Feature::ModelValue { 0.4 } else { 1e-3 };
        for (board, scores) in boards.iter().zip(portable) {
            let expected: Vec<f64> = board.moves().map(|square| plainly(&terms[0], board, square)).collect();
            assert_eq!(scores.len(), expected.len());
            for (score, value) in scores.iter().zip(&expected) {
                let error = f64::from(score - scores[0]) - (value - expected[0]);
                assert!(error.abs() < tolerance, "{feature:?} on {board}: {error}");
            }
        }
    }
}

fn two_players(rollouts: u16) -> Playout {
    let policy = |name: &str, feature, weight, random_share| {
        let rule = Rule { terms: vec![Term { feature, weights: vec![weight] }], random_share };
        Policy { name: Some(name.into()), rules: std::array::from_fn(|_| rule.clone()) }
    };
    let matchups = [(0, 1), (1, 0)].map(|(black, white)| (Matchup { black, white }, 1.0));
    Playout {
        network: Network::blank(),
        policies: vec![
            policy("greedy", Feature::Discs, 1.0, 0.0),
            policy("shy", Feature::MovesAfterReply, 2.0, 0.3),
        ],
        prior: Belief::new(matchups),
        blends: vec![Blend { turn: 20, weight: 0.0 }, Blend { turn: 40, weight: 1.0 }],
        rollouts,
    }
}

/// Adds the exact chance of each ending, by following every line.
fn add_endings(board: Board, rules: [&Rule; 2], chance: f64, endings: &mut BTreeMap<i8, f64>) {
    let board = board.after_forced_pass();
    if let Next::Over { black_score } = board.next() {
        *endings.entry(black_score as i8).or_default() += chance;
        return;
    }
    let rule = rules[usize::from(board.to_move() == Side::White)];
    let weight = |square| plainly(&rule.terms[0], &board, square).exp();
    let total: f64 = board.moves().map(weight).sum();
    let random = f64::from(rule.random_share);
    for square in board.moves() {
        let share = (1.0 - random) * weight(square) / total + random / board.moves().len() as f64;
        add_endings(board.place(square), rules, chance * share, endings);
    }
}

#[test]
fn playouts_end_as_often_as_the_policies_say() {
    let model = two_players(10_000);
    let [greedy, shy] = [0, 1].map(|policy| &model.policies[policy].rules[0]);
    for board in positions(12, |turn| turn == 53) {
        let mut expected = BTreeMap::new();
        add_endings(board, [greedy, shy], 0.5, &mut expected);
        add_endings(board, [shy, greedy], 0.5, &mut expected);
        let endings = model.endings(&[board.into()], &Control::default()).unwrap().remove(0).unwrap();
        for (score, share) in endings.shares() {
            *expected.get_mut(&score).expect("a possible ending") -= share;
        }
        assert!(expected.values().all(|error| error.abs() < 0.01), "{board}: {expected:?}");
    }
}

#[test]
fn a_prediction_is_the_same_alone_in_any_batch_and_on_every_instruction_set() {
    let model = two_players(16);
    let questions: Vec<Question> =
        positions(8, |turn| turn % 3 == 0).into_iter().map(Question::from).collect();
    let portable = Control::default().with_simd(Simd::PORTABLE);
    let alone: Vec<Outlook> =
        questions.iter().map(|&one| model.outlooks(&[one], &portable).unwrap()[0]).collect();
    for simd in Simd::available() {
        assert_eq!(model.outlooks(&questions, &Control::default().with_simd(simd)).unwrap(), alone, "{simd}");
    }
    for (question, endings) in questions.iter().zip(model.endings(&questions, &portable).unwrap()) {
        assert_eq!(
            endings.is_some(),
            question.board.turn() > 20,
            "no playout is spent where it has no weight"
        );
    }
}

#[test]
fn a_weight_lies_between_those_of_its_neighbours() {
    assert_eq!([0, 20, 25, 40, 59].map(|turn| two_players(1).weight_at(turn)), [0.0, 0.0, 0.25, 1.0, 1.0]);
}

#[test]
fn the_middle_and_the_quantiles_are_means_of_the_sorted_playouts() {
    let mut endings = Endings::default();
    for (lead, playouts) in [(-64, 4), (0, 1), (6, 3), (64, 2)] {
        endings.add(lead, playouts);
    }
    assert!((endings.mean_between(0.3, 0.7) - (-64.0 + 0.0 + 6.0 + 6.0) / 4.0).abs() < 1e-9);
    assert!((endings.mean_between(0.85, 0.95) - 64.0).abs() < 1e-9);
    assert_eq!(endings.win_logit(), 0.0);
}
