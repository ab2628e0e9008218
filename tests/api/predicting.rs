//! `operations::predict`.

use std::process::Command;
use std::sync::Arc;

use selfplay::eval::Model;
use selfplay::game::{Game, Side};
use selfplay::generate::Settings;
use selfplay::operations::{PredictRequest, Predicted, predict};
use selfplay::othello::Board;
use selfplay::{Control, Error, Progress, Simd};
use serde_json::Value;

const FINISHED: &str = "f5d6c5f6e7f4g5e6e3";
/// Black has no move after these.
const BEFORE_A_PASS: &str = "f5f6d3g5h5h4f7h6";

fn boards(games: u64) -> Vec<Board> {
    let samples = Settings::default().play(0..games, Simd::default()).unwrap().samples;
    samples.iter().map(|sample| sample.board()).collect()
}

fn by_built_in(boards: &[Board]) -> Vec<Predicted> {
    predict(&PredictRequest::new(Model::built_in(), boards), &Control::default()).unwrap()
}

#[test]
fn a_batch_gives_the_predictions_of_each_board_alone_on_every_level() {
    let boards = boards(30);
    for name in ["ridge", "logistic", "tree", "knn", "features", "patterns"] {
        let model = Model::load(format!("tests/fixtures/report-v1/models/{name}.model")).unwrap();
        for simd in Simd::available() {
            let control = Control::default().with_simd(simd);
            let results = predict(&PredictRequest::new(&model, &boards), &control).unwrap();
            assert_eq!(results.len(), boards.len());
            for (board, predicted) in boards.iter().zip(results) {
                let alone = model.predict(board);
                assert_eq!(predicted.black_score, alone.black_score, "{name} on {simd}");
                assert_eq!(predicted.black_win, alone.black_win);
                assert!(predicted.moves.iter().map(|after| after.square).eq(board.moves()));
                for after in predicted.moves {
                    assert_eq!(after.black_score, model.predict(&board.place(after.square)).black_score);
                }
            }
        }
    }
}

#[test]
fn a_finished_game_is_read_from_its_board_and_a_forced_pass_is_made() {
    let finished = Board::from_moves(FINISHED).unwrap();
    let stuck: Board =
        Board::from_moves(BEFORE_A_PASS).unwrap().to_string().replace(" O", " X").parse().unwrap();
    assert!(stuck.moves().is_empty());
    let results = by_built_in(&[finished, stuck]);
    assert_eq!(results[0].black_score, 13.0);
    assert_eq!(results[0].to_move, None);
    assert_eq!(results[0].turn_used, None);
    assert_eq!(results[1].to_move, Some(Side::White));
    assert_eq!(results[1].moves.len(), 2);
    assert_eq!(by_built_in(&[]), []);
}

#[test]
fn the_moves_can_be_left_out() {
    let mut request = PredictRequest::new(Model::built_in(), &[Board::START]);
    request.all_moves = false;
    let predicted = predict(&request, &Control::default()).unwrap().remove(0);
    assert_eq!(predicted.moves, []);
    assert_eq!(predicted.to_move, Some(Side::Black));
    assert_eq!(predicted.black_score, by_built_in(&[Board::START])[0].black_score);
}

#[test]
fn a_result_serialises_to_the_commands_json() {
    for moves in ["f5d6c3", FINISHED, BEFORE_A_PASS] {
        let arguments = ["predict", "built-in", "--json", "--moves", moves];
        let output = Command::new(env!("CARGO_BIN_EXE_selfplay")).args(arguments).output().unwrap();
        let printed: Value = serde_json::from_slice(&output.stdout).unwrap();
        let predicted = by_built_in(&[Board::from_moves(moves).unwrap()]);
        assert_eq!(serde_json::to_value(&predicted[0]).unwrap(), printed);
    }
}

#[test]
fn cancelling_stops_a_batch() {
    struct CancelOnAdvance(Control);
    impl Progress for CancelOnAdvance {
        fn advance(&self, _: u64) {
            self.0.cancel();
        }
    }
    let handle = Control::default();
    let control = handle.clone().with_progress(Arc::new(CancelOnAdvance(handle)));
    let boards = vec![Board::START; 100_000];
    let result = predict(&PredictRequest::new(Model::built_in(), &boards), &control);
    assert!(matches!(result, Err(Error::Cancelled)));
}
