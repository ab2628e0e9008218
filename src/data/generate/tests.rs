use std::ops::Range;

use super::*;
use crate::base::control::Control;
use crate::base::random::{Purpose, Stream};
use crate::base::simd::Simd;
use crate::data::record::{Columns, replay};
use crate::data::record::{GameRecord, Games, Sample};
use crate::play::player::naive;
use crate::rules::game::{Game, Next, Side};
use crate::rules::othello::naive::scattered_boards;

impl Settings {
    /// The games with these numbers as rows, for any test that needs some.
    pub(crate) fn play(&self, games: Range<u64>, simd: Simd) -> Result<Games> {
        let mut columns = Columns::default();
        self.play_columns(games, &Control::default().with_simd(simd), &mut columns)?;
        let Columns { first_game, games, samples, policies } = columns;
        let mut moves = games.moves.as_slice();
        let record = |(&black, &white): (&u8, &u8)| {
            let with_length = moves.split_off(..size_of::<u32>() + usize::from(black + white - 4)).unwrap();
            GameRecord::new(&with_length[size_of::<u32>()..], black, white).unwrap()
        };
        let records = games.black_discs.iter().zip(&games.white_discs).map(record).collect();
        let sample = |row: usize| Sample {
            game: first_game + u64::from(samples.game[row]),
            turn: samples.turn[row],
            to_move: samples.to_move[row],
            black_board: samples.black_board[row],
            white_board: samples.white_board[row],
            last_score: samples.last_score[row],
            exact_score: samples.exact_score.get(row).copied().flatten(),
        };
        Ok(Games { first_game, records, samples: (0..samples.turn.len()).map(sample).collect(), policies })
    }
}

fn naive_games(settings: &Settings, games: Range<u64>) -> (Vec<Vec<u8>>, Vec<Sample>) {
    let (mut transcripts, mut samples) = (Vec::new(), Vec::new());
    let pairings: Vec<_> = settings
        .black
        .iter()
        .flat_map(|black| settings.white.iter().map(move |white| (black, white)))
        .collect();
    for game in games {
        let (black, white) = pairings[game as usize % pairings.len()];
        let stream = Stream::new(Purpose::Game, settings.seed, game);
        let played =
            naive::play(&black.to_string(), &white.to_string(), settings.opening_moves.into(), stream);
        let Next::Over { black_score } = played.last().unwrap().1.next() else { panic!("unfinished") };
        for (turn, (_, board)) in (1..).zip(&played).filter(|(turn, _)| turn % settings.every == 0) {
            let to_move = match board.next() {
                Next::Moves(_) => Some(board.to_move()),
                Next::Pass => Some(board.to_move().opponent()),
                Next::Over { .. } => None,
            };
            let (black_board, white_board) = (board.discs(Side::Black), board.discs(Side::White));
            samples.push(Sample {
                exact_score: None,
                game,
                turn,
                to_move,
                black_board,
                white_board,
                last_score: black_score as i8,
            });
        }
        transcripts.push(played.iter().map(|&(square, _)| square).collect());
    }
    (transcripts, samples)
}

#[test]
fn every_level_plays_the_games_of_the_naive_players() {
    let list = |text| Player::list(text).unwrap();
    let five = Settings::default();
    let varied = Settings {
        openings: None,
        exact_empties: None,
        seed: 9,
        black: list("nmost:epsilon=0.3,table:depth=2"),
        white: list("nleast:epsilon=0.1,nhand:depth=3,random"),
        every: 1,
        opening_moves: 11,
    };
    let random = Settings { black: list("random"), white: list("random"), every: 7, ..Settings::default() };
    for (settings, games) in [(five, 3..700), (varied, 0..31), (random, 1000..1700)] {
        let (transcripts, samples) = naive_games(&settings, games.clone());
        for simd in Simd::available() {
            let played = settings.play(games.clone(), simd).unwrap();
            assert!(played.records.iter().map(GameRecord::indexes).eq(&transcripts), "{simd}");
            assert_eq!(played.samples, samples, "{simd}");
        }
    }
}

#[test]
fn columns_hold_what_a_replay_gives_on_any_threads() {
    let random = Player::list("random").unwrap();
    let cases = [
        (Settings::default(), 11..6000),
        (Settings { black: random.clone(), white: random, every: 1, ..Settings::default() }, 5..1300),
        (Settings { every: 7, exact_empties: Some(5), ..Settings::default() }, 0..700),
        (Settings { every: 60, ..Settings::default() }, 9..10),
        (Settings::default(), 4..4),
    ];
    // One `Columns` serves them all, as it does when a dataset is written.
    let mut columns = Columns::default();
    for (settings, games) in cases {
        let mut expected = Columns::default();
        let records = settings.play(games.clone(), Simd::default()).unwrap().records;
        let mut replayed = replay(games.start, records, settings.every, Simd::default()).unwrap();
        if let Some(empties) = settings.exact_empties {
            label::solve_rows(&mut replayed.samples, empties, &Control::default()).unwrap();
        }
        expected.fill_from(&replayed);
        if settings.exact_empties.is_none() {
            expected.samples.exact_score.clear();
        }
        for (simd, threads) in Simd::available().into_iter().zip([3, 1].into_iter().cycle()) {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let control = Control::default().with_simd(simd);
            pool.install(|| settings.play_columns(games.clone(), &control, &mut columns)).unwrap();
            assert!(columns == expected, "{settings:?} on {simd}");
        }
    }
}

#[test]
fn rollouts_end_as_the_naive_players_games_do() {
    let names = ["nmost:epsilon=0.2", "random", "table"];
    let players = Player::list(&names.join(",")).unwrap();
    let pairings =
        [0, 1].map(|first| Pairing { black: &players[first], white: &players[first + 1], opening_moves: 20 });
    let rollout = |(game, start)| Rollout { start, pairing: game % 2, stream: Stream::for_test(game as u64) };
    let mut games: Vec<Rollout> = scattered_boards(300).into_iter().enumerate().map(rollout).collect();
    games.extend([0, 1].map(|game| rollout((game, Board::START))));
    let naive_lead = |game: &Rollout| {
        let black = names[game.pairing];
        let white = names[game.pairing + 1];
        let played = naive::play_from(game.start.into(), black, white, 20, game.stream);
        let end = played.last().map_or(game.start.into(), |&(_, board)| board);
        end.discs(Side::Black).count_ones() as i32 - end.discs(Side::White).count_ones() as i32
    };
    let expected: Vec<i32> = games.iter().map(naive_lead).collect();
    for simd in Simd::available() {
        assert_eq!(
            rollouts(&pairings, &games, &Control::default().with_simd(simd)).unwrap(),
            expected,
            "{simd}"
        );
    }
    assert_eq!(rollouts(&pairings, &[], &Control::default()).unwrap(), [0; 0]);
}

#[test]
fn cancelling_stops_a_run_in_the_middle_of_a_game() {
    for summary_only in [false, true] {
        let control = Control::default();
        let handle = control.clone();
        let cancelling = Player::from_fn("cancelling", move |_, _| {
            handle.cancel();
            0.0
        });
        let white = Player::list("nmost:depth=3").unwrap();
        let settings = Settings { black: vec![cancelling], white, ..Settings::default() };
        let result = if summary_only {
            settings.summarise_under(0..1, &control).map(drop)
        } else {
            settings.play_columns(0..1, &control, &mut Columns::default())
        };
        assert!(matches!(result, Err(Error::Cancelled)));
    }
}

#[test]
fn a_summary_counts_the_games_that_play_gives() {
    let settings = Settings::default();
    let mut expected = Summary::new(&settings);
    for (game, record) in (7..).zip(settings.play(7..3500, Simd::default()).unwrap().records) {
        expected.pairings[game % 25].add(record.last_score().into());
    }
    assert_eq!(settings.summarise_under(7..3500, &Control::default()).unwrap(), expected);
    assert_eq!(expected.games(), 3493);
}

/// Black's win rate in percent, the mean score and its deviation, from 100,000 games of each
/// pairing in an independent implementation.
#[rustfmt::skip]
const REFERENCE: [(f64, f64, f64); 25] = [
    (45.51, -0.82, 18.2), (37.52, -5.63, 20.5), (16.24, -14.36, 15.0), (32.21, -12.26, 27.6), (19.33, -14.76, 17.6),
    (59.69, 5.56, 19.8), (49.20, 0.46, 20.1), (21.98, -11.94, 17.0), (45.99, -2.19, 30.5), (33.24, -7.88, 19.7),
    (78.95, 13.16, 15.2), (81.67, 15.12, 15.6), (36.60, -6.38, 21.8), (58.17, 5.54, 26.4), (48.73, -0.59, 17.8),
    (65.93, 11.51, 26.9), (69.50, 14.31, 30.1), (25.33, -13.41, 25.6), (48.55, 0.15, 30.9), (58.45, 4.65, 26.0),
    (74.01, 13.32, 18.8), (60.79, 6.47, 20.8), (40.81, -2.65, 20.3), (48.52, 0.58, 22.3), (36.63, -0.30, 10.2),
];

#[test]
fn the_25_pairings_are_within_sampling_error_of_the_reference() {
    const EACH: u64 = 8000;
    let summary = Settings::default().summarise_under(0..25 * EACH, &Control::default()).unwrap();
    let error_per_deviation = (1.0 / EACH as f64 + 1.0 / 100_000.0).sqrt();
    for (pairing, (win_percent, mean, deviation)) in summary.pairings.iter().zip(REFERENCE) {
        let (expected, won) = (win_percent / 100.0, pairing.black_wins as f64 / EACH as f64);
        let win_deviation = (expected * (1.0 - expected)).sqrt();
        assert!((won - expected).abs() < 4.0 * win_deviation * error_per_deviation, "{pairing:?}");
        assert!(
            (pairing.mean_score().unwrap() - mean).abs() < 4.0 * deviation * error_per_deviation,
            "{pairing:?}"
        );
    }
}

#[test]
fn impossible_settings_are_refused() {
    let refused = |settings: Settings, games| {
        settings.summarise_under(games, &Control::default()).unwrap_err().to_string()
    };
    assert!(refused(Settings { every: 0, ..Settings::default() }, 0..1).contains("from 1 to 60"));
    assert!(refused(Settings { white: Vec::new(), ..Settings::default() }, 0..1).contains("White's players"));
    assert!(refused(Settings::default(), 0..u64::MAX).contains("at most"));
}
