use std::time::Duration;

use super::*;
use crate::play::eval::probcut::{Confidence, ProbCut};
use crate::play::eval::views::ExpertWeights;
use crate::play::model::{self, Model};
use crate::play::search::transposition::INFINITY;
use crate::play::solve::exact_score;
use crate::rules::game::{Game, NEVER, Next, Rules};
use crate::rules::othello::naive::ending;

/// Positions in which there is a move.
fn positions(count: u64, empties: usize) -> impl Iterator<Item = Board> {
    let boards = (0..count).map(move |index| ending(index, empties).after_forced_pass());
    boards.filter(|board| !board.moves().is_empty())
}

fn search(expert: &Expert, query: Query, simd: Simd) -> SearchResult {
    expert.search(query, &mut GameTable::default(), simd, NEVER)
}

/// The final lead of the side that moves to `square`, by a search that shares no code with `expert`.
fn true_value(board: &Board, square: Square) -> f64 {
    fn negamax(board: &Board, mut alpha: i32, beta: i32) -> i32 {
        match board.next() {
            Next::Over { black_score } => board.to_move().sign() * board.exact_score(black_score),
            Next::Pass => -negamax(&board.pass(), -beta, -alpha),
            Next::Moves(moves) => {
                for square in moves {
                    if alpha < beta {
                        alpha = alpha.max(-negamax(&board.place(square), -beta, -alpha));
                    }
                }
                alpha
            }
        }
    }
    (-negamax(&board.place(square), -65, 65)).into()
}

fn minimax(search: &mut SelectiveSearch, board: &Board, depth: u8) -> i32 {
    match board.next() {
        Next::Moves(moves) if depth > 0 => {
            moves.map(|square| -minimax(search, &board.place(square), depth - 1)).max().unwrap()
        }
        Next::Pass if depth > 0 => -minimax(search, &board.pass(), depth),
        _ => search.node(Discs::of(board)).estimate,
    }
}

#[test]
fn without_probcut_the_search_is_minimax() {
    let network = Model::expert().expert_weights().unwrap().network.clone();
    let evaluator = Arc::new(LeafEvaluator::of(Arc::new(ExpertWeights {
        network,
        probcut: ProbCut::new(Vec::new()).unwrap(),
    })));
    for (board, depth) in positions(20, 45).chain(positions(40, 12)).zip((1..=4).cycle()) {
        let expert = Expert { evaluator: evaluator.clone(), limit: Limit::depth(depth, 0), threads: 1 };
        let memory = Memory::new(1 << 16).unwrap();
        let mut plain = SelectiveSearch::new(&evaluator, &memory, Simd::default(), NEVER);
        for found in search(&expert, Query::all_moves(&board), Simd::default()).moves {
            let expected = -minimax(&mut plain, &board.place(found.square), depth - 1);
            assert_eq!(found.discs * f64::from(DISC), f64::from(expected), "{board} at depth {depth}");
            assert!(!found.exact && found.depth == depth);
        }
    }
}

#[test]
fn probcut_saves_most_nodes_and_changes_values_little() {
    let (mut nodes, mut error) = ([0, 0], 0.0);
    for board in positions(20, 36) {
        let values = [Confidence::USUAL, Confidence::CERTAIN].map(|confidence| {
            let memory = Memory::new(1 << 18).unwrap();
            let mut search = SelectiveSearch::new(Model::expert_evaluator(), &memory, Simd::default(), NEVER);
            search.confidence = confidence;
            let root = search.node(Discs::of(&board));
            let value = search.search(root, 7, -INFINITY, INFINITY).unwrap();
            nodes[usize::from(confidence == Confidence::CERTAIN)] += search.nodes;
            f64::from(value) / f64::from(DISC)
        });
        error += (values[0] - values[1]).abs() / 20.0;
    }
    assert!(2 * nodes[0] < nodes[1] && error < 1.5, "{nodes:?} {error}");
}

#[test]
fn exact_values_and_lines_are_those_of_perfect_play_on_any_threads() {
    for (board, threads) in (1..=10).flat_map(|empties| positions(6, empties)).zip([1, 3].into_iter().cycle())
    {
        let expert = model::expert(None, Limit::depth(2, 10)).on_threads(threads);
        let query = Query { with_lines: true, ..Query::all_moves(&board) };
        let result = search(&expert, query, Simd::default());
        assert_eq!(result.moves.len(), board.moves().len());
        for found in result.moves {
            assert!(found.exact && found.discs == true_value(&board, found.square), "{board}");
            let end = found.line.iter().fold(board, |board, &square| board.play(square).unwrap());
            let black_score = end.exact_score(end.final_score().unwrap());
            assert_eq!(f64::from(board.to_move().sign() * black_score), found.discs, "{board}");
        }
    }
}

/// The memory holds the selective results of the smaller limits, which must not pass for proofs.
#[test]
fn whatever_is_called_exact_is_true() {
    let mut counts = [0, 0];
    for board in positions(12, 16) {
        let truth = f64::from(exact_score(&board, &Control::default()).unwrap());
        let mut memory = GameTable::default();
        for nodes in [1, 1_000, 10_000, 30_000, 100_000, 10_000_000] {
            let expert = model::expert(None, Limit::nodes(nodes, 0));
            let result = expert.search(Query::best_move(&board), &mut memory, Simd::default(), NEVER);
            assert!(!result.best().exact || result.best().discs == truth, "{board} at {nodes} nodes");
            counts[usize::from(result.best().exact)] += 1;
        }
    }
    assert!(counts[0] >= 12 && counts[1] >= 12, "{counts:?}");
}

#[test]
fn a_limit_of_depth_or_nodes_gives_one_answer_on_every_instruction_set() {
    for board in positions(4, 40).chain(positions(4, 18)) {
        for limit in [Limit::depth(6, 0), Limit::nodes(5_000, 0)] {
            let expert = model::expert(None, limit);
            let query = Query { with_lines: true, ..Query::best_move(&board) };
            let results: Vec<_> =
                Simd::available().into_iter().map(|simd| search(&expert, query, simd)).collect();
            assert!(results.iter().all(|result| *result == results[0]), "{board}");
        }
    }
}

#[test]
fn a_search_with_no_time_still_has_a_move() {
    for board in positions(10, 30) {
        let expert = model::expert(None, Limit::time(Duration::ZERO));
        let result = search(&expert, Query::best_move(&board), Simd::default());
        assert!(board.moves().contains(result.best().square) && !result.best().exact);
    }
}
