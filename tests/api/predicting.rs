//! `operations::predict`.

use std::process::Command;
use std::sync::{Arc, Mutex};

use selfplay::dataset::Dataset;
use selfplay::eval::{Model, Players};
use selfplay::game::{Game, Side};
use selfplay::operations::{GenerateRequest, PredictRequest, Predicted, generate, predict};
use selfplay::othello::Board;
use selfplay::player::Player;
use selfplay::{Control, Error, Progress, Simd};
use serde_json::Value;

const FINISHED: &str = "f5d6c5f6e7f4g5e6e3";
/// Black has no move after these.
const BEFORE_A_PASS: &str = "f5f6d3g5h5h4f7h6";
/// A `network-players` model, fitted to a dozen rows of turns 3, 4 and 30.
const NETWORK: &str = "tests/fixtures/network-v2.model";
const KNOWN: Players = Players { black: "table", white: "nmost" };

fn boards(games: u64) -> Vec<Board> {
    let folder = tempfile::tempdir().unwrap();
    generate(&GenerateRequest::new(games, folder.path()), &Control::default()).unwrap();
    let mut boards = Vec::new();
    Dataset::open(folder.path()).unwrap().for_each_sample(|sample| boards.push(sample.board())).unwrap();
    boards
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
fn a_version_2_network_predicts_what_it_did_and_is_written_as_it_was() {
    let model = Model::load(NETWORK).unwrap();
    assert_eq!(model.players(), ["nmost", "table"]);
    assert!(model.to_bytes() == std::fs::read(NETWORK).unwrap());

    let late = "f5d6c3d3c4f4f6f3e6e7d7g6g5c5c6b6b5b4e3c2c7";
    let swapped = Players { black: KNOWN.white, white: KNOWN.black };
    for (moves, turn_used, expected) in [
        ("f5d6c3", 3, [4.75549840927124, 3.0012154579162598, -7.895477771759033]),
        ("f5d6c3d3", 4, [-0.010350227355957031, 11.076208114624023, 1.1832754611968994]),
        (late, 30, [-18.997573852539063, -12.086764335632324, -15.33774471282959]),
    ] {
        let board = Board::from_moves(moves).unwrap();
        let predictions = [
            model.predict(&board),
            model.predict_between(&board, KNOWN),
            model.predict_between(&board, swapped),
        ];
        assert_eq!(predictions.map(|prediction| prediction.black_score), expected);
        assert_eq!(predictions[0].turn_used, Some(turn_used));
    }
}

#[test]
fn known_players_are_used_and_any_others_are_noted() {
    #[derive(Default)]
    struct Notes(Mutex<String>);
    impl Progress for Notes {
        fn note(&self, message: &str) {
            self.0.lock().unwrap().push_str(message);
        }
    }
    let network = Model::load(NETWORK).unwrap();
    let board = Board::from_moves("f5d6c3").unwrap();
    let stranger = Players { white: "tabel", ..KNOWN };
    for (model, players, note) in [
        (&network, KNOWN, ""),
        (&network, stranger, "network-players does not know 'tabel' (it knows nmost, table)"),
        (Model::built_in(), KNOWN, "patterns knows no players"),
    ] {
        let notes = Arc::new(Notes::default());
        let mut request = PredictRequest::new(model, std::slice::from_ref(&board));
        request.players = Some(players);
        let predicted =
            predict(&request, &Control::default().with_progress(notes.clone())).unwrap().remove(0);
        assert_eq!(notes.0.lock().unwrap().split(", so ").next(), Some(note));
        assert_eq!(predicted.players_used, note.is_empty());
        assert_eq!(predicted.black_score != model.predict(&board).black_score, predicted.players_used);
        for after in predicted.moves {
            assert_eq!(
                after.black_score,
                model.predict_between(&board.place(after.square), players).black_score
            );
        }
    }
}

#[test]
fn the_command_takes_both_players_or_neither() {
    let run = |players: &[&str]| {
        let arguments = ["predict", NETWORK, "--json", "--moves", "f5d6c3"];
        Command::new(env!("CARGO_BIN_EXE_selfplay")).args(arguments).args(players).output().unwrap()
    };
    let printed: Value =
        serde_json::from_slice(&run(&["--black", "table", "--white", "nmost"]).stdout).unwrap();
    let expected =
        Model::load(NETWORK).unwrap().predict_between(&Board::from_moves("f5d6c3").unwrap(), KNOWN);
    assert_eq!(printed["black_score"], expected.black_score);
    assert_eq!(printed["players_used"], true);
    assert_eq!(run(&["--black", "table"]).status.code(), Some(2));
}

#[test]
fn the_model_player_makes_the_move_that_a_network_rates_best() {
    let model = Model::load(NETWORK).unwrap();
    let player: Player = format!("model:file={NETWORK}:depth=1:exact=0").parse().unwrap();
    for board in boards(5).iter().filter(|board| !board.moves().is_empty()) {
        let sign = if board.to_move() == Side::Black { 1.0 } else { -1.0 };
        let worth = |square| sign * model.predict(&board.place(square)).black_score;
        let best = board.moves().map(worth).fold(f64::MIN, f64::max);
        assert_eq!(player.best_moves(board).next().map(worth), Some(best), "{board}");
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
