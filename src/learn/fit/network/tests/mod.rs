mod gradients;

use std::sync::{Arc, LazyLock};

use super::*;
use crate::base::control::Progress;
use crate::base::simd::Simd;
use crate::data::generate::{Settings, Summary};
use crate::data::record::Sample;
use crate::play::eval::Players;
use crate::play::eval::discs::DiscColumns;
use crate::play::model::predictor::Predictor;
use crate::play::model::{Calibration, Model, TrainedTurn};
use crate::rules::game::Game;
use crate::rules::game::symmetry::images;
use crate::rules::othello::Board;

const PAIRINGS: u64 = 25;

/// One fit, for the tests that only read it.
static TRAINED: LazyLock<Predictor> =
    LazyLock::new(|| fit(2000, &NetworkOptions::default(), &Control::default()).unwrap());

fn pairings() -> Vec<PairingSummary> {
    let mut pairings = Summary::new(&Settings::default()).pairings;
    for pairing in &mut pairings {
        pairing.add(0);
    }
    pairings
}

fn games(count: u64) -> Vec<TrainingGame> {
    let records = Settings::default().play(0..count, Simd::default()).unwrap().records;
    let game = |(game, record)| TrainingGame { record, first_turn: 0, pairing: (game % PAIRINGS) as u16 };
    (0..count).zip(records).map(game).collect()
}

/// Of games that no test trains on.
fn fresh_samples(count: u64) -> Vec<Sample> {
    let first = 1_000_000;
    Settings::default().play(first..first + count, Simd::default()).unwrap().samples
}

fn fit_to(games: &[TrainingGame], options: &NetworkOptions, control: &Control) -> Result<Predictor> {
    let source = |visit: &mut dyn FnMut(TrainingGame)| {
        games.iter().copied().for_each(visit);
        Ok(())
    };
    fit_games(&source, &pairings(), options, control).map(Predictor::Network)
}

fn fit(count: u64, options: &NetworkOptions, control: &Control) -> Result<Predictor> {
    fit_to(&games(count), options, control)
}

fn observation(sample: &Sample) -> Observation {
    Observation {
        discs: DiscColumns::from(&sample.board()),
        to_move: sample.to_move,
        label: sample.last_score,
        pairing: (sample.game % PAIRINGS) as u16,
        ..Observation::default()
    }
}

fn mean_error(turn: u8, predict: impl Fn(&Sample) -> f64) -> f64 {
    let mut samples = fresh_samples(3000);
    samples.retain(|sample| sample.turn == turn);
    let errors = samples.iter().map(|sample| (predict(sample) - f64::from(sample.last_score)).abs());
    errors.sum::<f64>() / samples.len() as f64
}

#[test]
fn it_learns_from_the_board_and_more_from_the_players() {
    let pairings = pairings();
    let alone = |sample: &Sample| TRAINED.predict(&sample.board(), Simd::default());
    let informed = |sample: &Sample| {
        let pairing = &pairings[(sample.game % PAIRINGS) as usize];
        let players = Players { black: &pairing.black, white: &pairing.white };
        TRAINED.predict_between(&sample.board(), Some(players), Simd::default())
    };
    // A constant scores about 19 at every turn, and `features` 10.5 at turn 50.
    assert!(mean_error(50, alone) < 10.5, "{}", mean_error(50, alone));
    assert!(mean_error(10, informed) < mean_error(10, alone) - 0.4);
    assert_eq!(mean_error(60, alone), 0.0);
}

#[test]
fn all_eight_images_of_a_board_have_exactly_one_value() {
    let players = Some(Players { black: "table", white: "nmost" });
    for sample in fresh_samples(50) {
        let board = sample.board();
        let value = TRAINED.predict_between(&board, players, Simd::default());
        for (black, white) in images(sample.black_board).into_iter().zip(images(sample.white_board)) {
            let image = Board::from_discs(black, white, board.to_move());
            for simd in Simd::available() {
                assert_eq!(TRAINED.predict_between(&image, players, simd), value, "{image} on {simd}");
            }
        }
    }
}

#[test]
fn an_unknown_player_leaves_the_board_alone() {
    let simd = Simd::default();
    let known = Some(Players { black: "table", white: "nmost" });
    let half_known = Some(Players { black: "table", white: "a stranger" });
    let without_players = Predictor::Network(TRAINED.network().unwrap().board_alone());
    for sample in fresh_samples(20).iter().filter(|sample| sample.turn == 20) {
        let board = sample.board();
        let alone = TRAINED.predict(&board, simd);
        assert_ne!(TRAINED.predict_between(&board, known, simd), alone);
        assert_eq!(TRAINED.predict_between(&board, half_known, simd), alone);
        assert_eq!(without_players.predict_between(&board, known, simd), alone);
    }
}

#[test]
fn a_stored_network_is_read_back_whole() {
    let calibration = Calibration { slope: 0.1, intercept: 0.0 };
    for predictor in [
        TRAINED.clone(),
        Predictor::Network(TRAINED.network().unwrap().board_alone()),
        Predictor::Network(Network::blank()),
    ] {
        let turns = vec![TrainedTurn::new(10, 0, calibration)];
        let model = Model::new("network".into(), turns, vec![predictor]).unwrap();
        assert!(Model::from_bytes(&model.to_bytes()).unwrap() == model);
    }
}

#[test]
fn a_seed_gives_one_network_on_any_threads_and_instructions() {
    let options = NetworkOptions { width: Some(64), epochs: Some(1), seed: 0 };
    // Enough games for batches of several, each so short that the test is quick.
    let mut games = games(5000);
    for game in &mut games {
        game.first_turn = 57;
    }
    let expected = fit_to(&games, &options, &Control::default()).unwrap();
    for (threads, simd) in [1, 3].into_iter().cycle().zip(Simd::available()) {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let fitted = pool.install(|| fit_to(&games, &options, &Control::default().with_simd(simd))).unwrap();
        assert!(fitted == expected, "{threads} threads on {simd}");
    }
    let other_seed = NetworkOptions { seed: 1, ..options };
    assert!(fit_to(&games, &other_seed, &Control::default()).unwrap() != expected);
    assert_eq!(expected.network().unwrap().nearest_turn(20), 57);
}

#[test]
fn a_game_is_replayed_to_the_boards_that_were_sampled_from_it() {
    let settings = Settings { every: 1, ..Settings::default() };
    let played = settings.play(0..200, Simd::default()).unwrap();
    let mut boards = Vec::new();
    for (&record, samples) in played.records.iter().zip(played.samples.chunk_by(|a, b| a.game == b.game)) {
        let game = TrainingGame { record, first_turn: 5, pairing: 0 };
        game.write_boards(&mut boards);
        let wanted = samples.iter().filter(|sample| sample.turn >= 5 && sample.to_move.is_some());
        assert_eq!(boards, wanted.map(Sample::board).collect::<Vec<_>>());
        assert_eq!(boards.len(), game.row_count());
    }
}

#[test]
fn each_epoch_takes_every_trajectory_once_in_a_new_order() {
    let board = Observation {
        discs: (&Board::START).into(),
        to_move: Some(Board::START.to_move()),
        ..Observation::default()
    };
    let source = |visit: &mut dyn FnMut(Observation)| {
        (0..1000).map(|pairing| Observation { pairing, ..board }).for_each(visit);
        Ok(())
    };
    for (capacity, chunks) in [(1000, 1), (300, 4)] {
        let mut buffer = ShuffleBuffer::read(&source, 0, capacity).unwrap();
        assert_eq!(buffer.chunks, chunks);
        let mut orders = vec![Vec::from_iter(0..1000)];
        for epoch in 0..2 {
            let mut order = Vec::new();
            for chunk in 0..chunks {
                let taken = buffer.shuffled(epoch, chunk).unwrap();
                assert!(taken.len() <= capacity);
                order.extend(taken.iter().map(|row| row.pairing));
            }
            assert!(!orders.contains(&order));
            orders.push(order.clone());
            order.sort_unstable();
            assert_eq!(order, orders[0]);
        }
    }
}

#[test]
fn rows_alone_can_be_fitted_even_if_every_game_is_over() {
    let samples = Settings::default().play(0..5000, Simd::default()).unwrap().samples;
    let fit_turn = |turn| {
        let rows: Vec<_> = samples.iter().filter(|sample| sample.turn == turn).map(observation).collect();
        fit_rows(&rows, &[], &NetworkOptions::default(), &Control::default())
    };
    let error = |turn| {
        let predictor = Predictor::Network(fit_turn(turn).unwrap());
        mean_error(turn, |sample| predictor.predict(&sample.board(), Simd::default()))
    };
    assert!(error(50) < 12.0, "{}", error(50));
    assert_eq!(error(60), 0.0);
    assert!(fit_turn(11).unwrap_err().to_string().contains("no training rows"));
}

#[test]
fn the_commonest_players_are_known_and_placeholders_are_not() {
    let names = [["b", "a"], ["b", "c"], ["(unknown)", "d"], ["(all others)", "(all others)"]];
    let mut pairings = Summary::of_pairings(names.map(|pair| pair.map(String::from))).pairings;
    for pairing in &mut pairings {
        pairing.add(0);
    }
    let vocabulary = PlayerVocabulary::new(&pairings);
    assert_eq!(vocabulary.names, ["b", "a", "c"]);
    let indexes = |pairing| vocabulary.players(pairing).map(|players| [players.black, players.white]);
    assert_eq!([0, 1, 2, 3].map(indexes), [Some([0, 1]), Some([0, 2]), None, None]);
}

#[test]
fn options_out_of_range_are_refused() {
    let refusal = |width, epochs| NetworkOptions { width, epochs, seed: 0 }.check().unwrap_err().to_string();
    for width in [0, 48, 160] {
        assert!(refusal(Some(width), None).contains("32, 64, 96 or 128"));
    }
    for epochs in [0, 1001] {
        assert!(refusal(None, Some(epochs)).contains("from 1 to 1000"));
    }
}

#[test]
fn cancelling_stops_the_training() {
    struct CancelOnAdvance(Control);
    impl Progress for CancelOnAdvance {
        fn advance(&self, _: u64) {
            assert!(!self.0.is_cancelled(), "a batch was trained after the cancellation");
            self.0.cancel();
        }
    }
    let handle = Control::default();
    let control = handle.clone().with_progress(Arc::new(CancelOnAdvance(handle)));
    assert!(matches!(fit(100, &NetworkOptions::default(), &control), Err(Error::Cancelled)));
}
