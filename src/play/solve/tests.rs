use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use super::list::SolveOptions;
use super::*;
use crate::base::random::Stream;
use crate::base::simd::Simd;
use crate::play::eval::{Accumulator, Evaluator};
use crate::play::model::Model;
use crate::play::model::SearchModel;
use crate::play::search::any_game::{GameSolver, Scoring, highest};
use crate::play::search::endgame::stability::stable;
use crate::play::search::midgame::{MidgameSearch, TopMoves, Valued};
use crate::rules::game::{Game, NEVER, Next, Rules};
use crate::rules::game::{Side, Squares};
use crate::rules::othello::naive::{NaiveBoard, ending, scattered_boards};
use crate::rules::othello::{Board, bits};

fn score(board: &Board, simd: Simd) -> i32 {
    exact_score(board, &Control::default().with_simd(simd)).unwrap()
}

fn naive_score(board: &NaiveBoard) -> i32 {
    match board.next() {
        Next::Moves(moves) => moves.map(|square| -naive_score(&board.place(square))).max().unwrap(),
        Next::Pass => -naive_score(&board.pass()),
        Next::Over { black_score } => {
            let empties = board.cells.iter().filter(|cell| cell.is_none()).count() as i32;
            board.to_move().sign() * (black_score + black_score.signum() * empties)
        }
    }
}

#[test]
fn a_wipe_out_is_seen_one_move_ahead() {
    let early = (0..3000).map(|index| ending(index, 56 - index as usize % 12));
    let mut found = 0;
    for board in early.chain(scattered_boards(500)).chain(Board::from_moves("f5d6c5f6e7f4g5e6")) {
        let takes_all = |square| NaiveBoard::from(board).place(square).discs(board.to_move().opponent()) == 0;
        let expected = board.moves().any(takes_all);
        assert_eq!(bits::can_wipe_out(board.mover, board.waiter), expected, "{board}");
        found += u32::from(expected);
    }
    assert!(found > 0);
}

#[test]
fn stable_discs_are_never_flipped() {
    let mut found = 0;
    for (index, board) in (0..).zip(scattered_boards(2000)) {
        let kept = Squares(stable(board.discs(Side::Black).0, board.empties().0));
        found += kept.len();
        let mut stream = Stream::for_test(index);
        let random_move = |position: &Board| {
            assert!((kept - position.discs(Side::Black)).is_empty(), "{board}");
            stream.pick(position.moves()).ok_or(())
        };
        board.play_out(random_move).unwrap();
    }
    assert!(found > 10_000);
}

#[test]
fn short_endings_score_as_plain_minimax_does_on_the_naive_board() {
    let scattered = scattered_boards(2000).into_iter().filter(|board| board.empties().len() <= 7);
    for board in (0..400).map(|index| ending(index, index as usize % 8)).chain(scattered) {
        let expected = naive_score(&board.into());
        for simd in Simd::available() {
            assert_eq!(score(&board, simd), expected, "{board} {simd}");
        }
    }
}

#[test]
fn every_move_of_longer_endings_scores_as_in_the_general_solver() {
    let (solver, levels) = (EndgameSolver::new(1).unwrap(), Simd::available());
    for index in 0..60 {
        let (board, simd) = (ending(index, 9 + index as usize % 6), levels[index as usize % levels.len()]);
        let mut general = GameSolver::new(Scoring::Exact);
        let analysis = solver.analyse(&board, true, simd, NEVER);
        assert_eq!(
            (analysis.score.low, analysis.score.is_exact()),
            (general.value(&board, NEVER).unwrap(), true),
            "{board}"
        );
        for Valued { square, value: score } in analysis.moves {
            assert_eq!(
                (score.low, score.is_exact()),
                (-general.value(&board.place(square), NEVER).unwrap(), true),
                "{board}"
            );
        }
        let best = highest(board.moves(), |square| -general.value(&board.place(square), NEVER).unwrap());
        assert_eq!(solver.best_moves(&board, simd, NEVER).unwrap().moves, best, "{board}");
    }
}

#[test]
fn threads_change_neither_the_score_nor_the_best_move() {
    let threads = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
    for board in (0..8).map(|index| ending(index, 18)) {
        let alone = EndgameSolver::local(|solver| solver.analyse(&board, false, Simd::default(), NEVER));
        let together =
            threads.install(|| EndgameSolver::new(8).unwrap().analyse(&board, false, Simd::default(), NEVER));
        assert_eq!((alone.score, alone.best), (together.score, together.best), "{board}");
    }
}

#[test]
fn a_stopped_search_gives_true_bounds_and_leaves_a_true_table() {
    let mut cut_short = 0;
    for (index, board) in (0..12).map(|index| (index as u32, ending(index, 17))) {
        let truth = score(&board, Simd::default());
        let (solver, asked) = (EndgameSolver::new(4).unwrap(), AtomicU32::new(0));
        let stop = || asked.fetch_add(1, Ordering::Relaxed) > 15 * index;
        let score = solver.analyse(&board, false, Simd::default(), &stop).score;
        assert!((score.low..=score.high).contains(&truth), "{board}");
        cut_short += u32::from(!score.is_exact());
        assert_eq!(solver.analyse(&board, false, Simd::default(), NEVER).score.value(), truth, "{board}");
    }
    assert!(cut_short > 3);
}

#[test]
fn the_table_is_no_larger_than_a_time_limit_can_fill() {
    let megabytes = |time_limit, table_size| {
        SolveOptions { all_moves: false, time_limit, table_size }.table_megabytes(50, 4)
    };
    assert_eq!(
        [Some(0.1), Some(5.0), Some(1e4), None].map(|limit| megabytes(limit, None)),
        [4, 120, 512, 512]
    );
    assert_eq!(megabytes(Some(0.1), Some(64)), 64);
}

/// Checks the listed scores of an OBF text: each move's, or only the best.
fn check_listed(text: &str, solver: &EndgameSolver, all_moves: bool) {
    for line in text.lines().filter(|line| line.contains(';')) {
        let mut fields = line.split(';');
        let board: Board = fields.next().unwrap().parse().unwrap();
        let analysis = solver.analyse(&board, all_moves, Simd::default(), NEVER);
        let listed = fields.filter_map(|field| field.trim().split_once(':'));
        let listed: Vec<_> =
            listed.filter_map(|(square, score)| Some((square.parse().ok()?, score.parse().ok()?))).collect();
        assert_eq!(analysis.score.value(), listed[0].1, "{line}");
        assert!(listed.contains(&(analysis.best.unwrap(), listed[0].1)), "{line}");
        let found: Vec<_> = analysis.moves.iter().map(|found| (found.square, found.value.value())).collect();
        assert!(!all_moves || listed.iter().all(|scored| found.contains(scored)), "{line}");
    }
}

#[test]
fn positions_that_have_tripped_other_solvers_are_right_with_a_cold_or_a_warm_table() {
    let solver = EndgameSolver::new(1).unwrap();
    let must_pass = "OOOOOOXXO-OOOOOOOOXOXXOOOOXXXOXOOOXXXOXOOXXOXXXOOXXXOXXOOOOOOOXX O".parse().unwrap();
    for _ in 0..2 {
        let position = "--OX-OO---OOOO-X-OOOO-OX-OOOOOXXXOOXXOXX-OOOOOOXXOXX-O-XO--XXXXX X; G7:+32; B2:+28;";
        check_listed(position, &solver, true);
        assert_eq!(solver.analyse(&must_pass, false, Simd::default(), NEVER).score.value(), 6);
    }
}

#[test]
fn the_ffo_positions_have_their_published_scores() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data/ffo");
    let Ok(early) = std::fs::read_to_string(folder.join("fforum-1-19.obf")) else {
        // The test harness hides what `eprintln!` prints in a test that passes.
        return writeln!(io::stderr(), "skipped: {} is absent", folder.display()).unwrap();
    };
    let solver = EndgameSolver::new(64).unwrap();
    check_listed(&early, &solver, true);
    let later = std::fs::read_to_string(folder.join("fforum-20-39.obf")).unwrap();
    check_listed(&later.lines().take(15).collect::<Vec<_>>().join("\n"), &solver, false);
}

fn minimax(evaluator: &Evaluator, board: &Board, depth: u8) -> i32 {
    match board.next() {
        Next::Moves(moves) if depth > 0 => {
            moves.map(|square| -minimax(evaluator, &board.place(square), depth - 1)).max().unwrap()
        }
        Next::Pass => -minimax(evaluator, &board.pass(), depth),
        _ => evaluator.value(&Accumulator::new(*board), Simd::default()),
    }
}

#[test]
fn alpha_beta_finds_all_the_best_moves_of_minimax() {
    let (ridge, levels) =
        (Model::load("tests/fixtures/report-v1/models/ridge.model").unwrap(), Simd::available());
    let ridge = Evaluator::new(Arc::new(ridge));
    for index in 0..60 {
        let board = ending(index, 60 - index as usize).after_forced_pass();
        let depth = if (4..48).contains(&index) { 1 + index as u8 % 4 } else { 7 };
        let evaluator = if index % 5 == 0 { &ridge } else { &SearchModel::built_in().evaluator };
        let best = highest(board.moves(), |square| -minimax(evaluator, &board.place(square), depth - 1));
        let found = MidgameSearch::new(evaluator, levels[index as usize % levels.len()], NEVER)
            .best_moves(&board, depth);
        assert_eq!(
            found,
            (!best.is_empty()).then(|| TopMoves { moves: best, value: minimax(evaluator, &board, depth) }),
            "{board}"
        );
    }
}

/// A node count fingerprints a search: any change to its ordering or pruning shows here.
#[test]
fn the_midgame_search_visits_the_released_number_of_nodes() {
    let board = Board::from_moves("f5d6c3d3c4f4f6f3e6e7d7c5b6d8c6c7d2b5a5a6").unwrap();
    for simd in Simd::available() {
        let mut search = MidgameSearch::new(&SearchModel::built_in().evaluator, simd, NEVER);
        search.best_moves(&board, 8).unwrap();
        assert_eq!(search.nodes, 72_259, "{simd}");
    }
}

#[test]
fn the_solver_visits_the_same_nodes_on_every_instruction_set() {
    let board = ending(7, 18);
    for simd in Simd::available() {
        // A new thread has an empty table of its own.
        let solve = move || EndgameSolver::local(|solver| solver.analyse(&board, false, simd, NEVER));
        let analysis = std::thread::spawn(solve).join().unwrap();
        assert_eq!(analysis.nodes, 808_698, "{simd}");
    }
}

#[test]
fn a_stopped_search_counts_the_nodes_that_it_visited() {
    // Each time that it asks, the search is at a node that it has counted.
    for (empties, patience) in [(40, 500), (22, 500), (22, 5000)] {
        let asked = AtomicU32::new(0);
        let stop = || asked.fetch_add(1, Ordering::Relaxed) >= patience;
        let analysis =
            EndgameSolver::new(1).unwrap().analyse(&ending(3, empties), true, Simd::default(), &stop);
        assert!(analysis.nodes >= patience.into(), "{} nodes with {empties} empties", analysis.nodes);
    }
}
