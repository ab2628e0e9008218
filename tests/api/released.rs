//! Every public path of release 0.1.0, with its type. A line here is never changed or removed: if
//! one stops compiling, so does some user's program.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::ops::Range;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::PathBuf;
use std::process::ExitCode;
use std::str::FromStr;

use linfa::traits::{Fit, PredictInplace};
use ndarray::{Array1, Array2};
use selfplay::arena::{Match, Outcome};
use selfplay::dataset::Dataset;
use selfplay::eval::{Model, Prediction};
use selfplay::game::{Game, Next, Side, Square, Squares, perft};
use selfplay::generate::{PairingSummary, Settings, Summary};
use selfplay::learn::{Fitted, Learner};
use selfplay::othello::Board;
use selfplay::player::Player;
use selfplay::record::{GameRecord, Games, Sample};
use selfplay::{Error, Result, Simd};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Compiles only if each type has the bounds.
macro_rules! implement {
    ([$($bounds:tt)+] for $($type:ty),+) => {{
        fn check<T: $($bounds)+>() {}
        $(check::<$type>();)+
    }};
}

#[test]
fn the_types_keep_their_traits() {
    implement!([Copy + Eq + Hash] for Side, Square, Squares, Board);
    implement!([Copy + Eq] for Next, GameRecord, Sample);
    implement!([Copy + PartialEq] for Simd, Prediction);
    implement!([Clone + Eq] for Games, Summary, PairingSummary);
    implement!([Clone + PartialEq] for Model, Player, Settings);
    implement!([Clone] for Match, Outcome, Fitted);
    implement!([Copy] for Learner);
    implement!([Ord] for Square);
    implement!([Default] for Simd, Squares, Sample, Games, Settings, PairingSummary);
    implement!([Display + FromStr<Err = Error>] for Simd, Square, Board, Player);
    implement!([Display] for GameRecord);
    implement!([Serialize + DeserializeOwned] for Side, Player, Settings, PairingSummary);
    implement!([ExactSizeIterator<Item = Square> + FromIterator<Square>] for Squares);
    implement!([std::error::Error + From<linfa::Error>] for Error);
    implement!([Game] for Board);
    implement!([Fit<Array2<f64>, Array1<f64>, Error, Object = Fitted>] for Learner);
    implement!([PredictInplace<Array2<f64>, Array1<f64>>] for Fitted);
    implement!([Debug + Send + Sync + Unpin + 'static] for
        Error, Simd, Side, Square, Squares, Next, Board, Model, Prediction, Player, GameRecord, Sample, Games,
        Match, Outcome, Settings, Summary, PairingSummary, Dataset, Learner, Fitted);
    implement!([UnwindSafe + RefUnwindSafe] for Error, Board, Model, Games, Outcome, Summary, Learner, Fitted);
    let _: fn() -> ExitCode = selfplay::cli::main;
}

#[test]
fn errors_keep_their_variants() {
    let describe = |error: Error| match error {
        Error::Invalid(cause) | Error::Failed(cause) => cause,
        Error::File { path, line, cause, .. } => {
            let _: (&PathBuf, Option<usize>) = (&path, line);
            cause
        }
        _ => String::new(),
    };
    assert_eq!(describe(Error::Invalid("no".into())), "no");
    assert!(matches!("i9".parse::<Square>(), Err(Error::Invalid(_))));
    assert!(matches!(Model::load("absent.model"), Err(Error::File { line: None, .. })));
}

#[test]
fn squares_and_sides() {
    const F5: Square = Square::new(37).unwrap();
    const INDEX: u8 = F5.index();
    const IS_HELD: bool = Squares(F5.bit()).contains(F5);
    const NAME: &str = Side::Black.opponent().name();
    assert_eq!((INDEX, IS_HELD, NAME), (37, true, "white"));
    let count: usize = Squares(0b101).len();
    let Squares(bits) = Squares(0b101);
    assert_eq!((count, bits), (2, 5u64));
    match Side::White {
        Side::Black | Side::White => {}
    }
}

#[test]
fn a_game_of_ones_own_needs_four_methods() {
    #[derive(Clone, Copy)]
    struct OneMove(Next);

    impl Game for OneMove {
        fn to_move(&self) -> Side {
            Side::Black
        }
        fn next(&self) -> Next {
            self.0
        }
        fn place(&self, _: Square) -> Self {
            Self(Next::Over { black_score: 1 })
        }
        fn pass(&self) -> Self {
            Self(Next::Pass)
        }
    }

    let leaves: u64 = perft(OneMove(Next::Moves(Squares(0b111))), 2u32);
    assert_eq!(leaves, 3);
    match Board::START.next() {
        Next::Moves(_) | Next::Pass | Next::Over { black_score: _ } => {}
    }
}

#[test]
fn boards_and_players() {
    let _: fn(u64, u64, Side) -> Result<Board> = Board::new;
    let _: fn(&str) -> Result<Board> = Board::from_moves;
    let _: fn(&Board, Side) -> Squares = Board::discs;
    let _: fn(&Board) -> u8 = Board::turn;
    let _: fn(&Board) -> i32 = Board::black_lead;
    let _: fn(&Board) -> Squares = Board::moves;
    let _: fn(&Board, Square) -> Result<Board> = Board::play;
    let _: fn(&str) -> Result<Vec<Player>> = Player::list;
    let _: fn(&Player, &Board) -> Squares = Player::best_moves;
    let lowest = Player::from_fn("lowest", |_: &Board, square: Square| -f64::from(square.index()));
    assert_eq!(lowest.best_moves(&Board::START), Squares(1 << 19));
}

#[test]
fn matches() -> Result<()> {
    let _: fn(&Match, &Player, &Player) -> Result<Outcome> = Match::play;
    let _: [fn(&Outcome) -> u64; 3] = [Outcome::wins, Outcome::draws, Outcome::losses];
    let _: fn(&Outcome) -> f64 = Outcome::score;
    let _: fn(&Outcome) -> Option<f64> = Outcome::elo;
    let mut terms = Match::new(1u64);
    terms.games = 10u64;
    terms.opening_moves = 2u8;
    terms.colour = Some(Side::White);
    terms.seed = 3u64;
    let outcome = terms.play(&"table".parse()?, &"random".parse()?)?;
    assert_eq!(outcome.wins() + outcome.draws() + outcome.losses(), 10);
    Ok(())
}

#[test]
fn games_and_their_samples() -> Result<()> {
    let _: fn() -> Vec<Simd> = Simd::available;
    let _: fn(&Settings, Range<u64>, Simd) -> Result<Games> = Settings::play;
    let _: fn(&Settings, Range<u64>, Simd) -> Result<Summary> = Settings::summarise;
    let _: fn(&GameRecord, Side) -> u8 = GameRecord::discs;
    let _: fn(&GameRecord) -> i8 = GameRecord::last_score;
    let _: fn(&Sample) -> Board = Sample::board;
    let _: fn(&Summary) -> u64 = Summary::games;
    let _: fn(&PairingSummary) -> Option<f64> = PairingSummary::mean_score;

    let mut settings = Settings::default();
    settings.seed = 1u64;
    settings.black = Player::list("random")?;
    settings.white = Player::list("table")?;
    settings.every = 30u8;
    settings.opening_moves = 1u8;
    settings.exact_empties = Some(0u8);

    let Games { first_game, records, samples, .. } = settings.play(5..7, Simd::default())?;
    let _: (u64, &Vec<GameRecord>, &Vec<Sample>) = (first_game, &records, &samples);
    let _: Vec<Square> = records[0].moves().collect();
    let Sample { game, turn, to_move, black_board, white_board, last_score, exact_score, .. } = samples[0];
    let _: (u64, u8, Option<Side>, u64, u64) = (game, turn, to_move, black_board, white_board);
    let _: (i8, Option<i8>) = (last_score, exact_score);
    assert_eq!((game, turn), (5, 30));

    let mut pairings: Vec<PairingSummary> = settings.summarise(5..7, Simd::default())?.pairings;
    let PairingSummary { black, white, games, black_wins, draws, .. } = pairings.remove(0);
    let _: (String, String, u64, u64) = (black, white, black_wins, draws);
    assert_eq!(games, 2u64);
    Ok(())
}

#[test]
fn settings_and_pairings_keep_their_json() {
    let settings = r#"{"seed":1,"black":["random"],"white":["nleast:depth=2"],"every":5,"opening_moves":0}"#;
    let pairing = r#"{"black":"a","white":"b","games":2,"black_wins":1,"draws":0,"score_sum":6}"#;
    let read: Settings = serde_json::from_str(settings).unwrap();
    assert_eq!(serde_json::to_string(&read).unwrap(), settings);
    let read: PairingSummary = serde_json::from_str(pairing).unwrap();
    assert_eq!(serde_json::to_string(&read).unwrap(), pairing);
}

#[test]
fn datasets() -> Result<()> {
    let dataset = Dataset::open("tests/fixtures/dataset-v1")?;
    let mut games: u64 = 0;
    let mut samples: u64 = 0;
    dataset.for_each_game(|_: u64, _: &GameRecord| games += 1)?;
    dataset.for_each_sample(|_: &Sample| samples += 1)?;
    assert_eq!((dataset.game_count(), dataset.sample_count()), (games, samples));
    Ok(())
}

#[test]
fn models() -> Result<()> {
    let _: fn() -> &'static Model = Model::built_in;
    let _: fn(&Model) -> &str = Model::name;
    let _: fn(&Model, &Board) -> Prediction = Model::predict;
    let _: fn(&str) -> Result<Learner> = Learner::new;
    let _: fn(Learner, f64) -> Result<Learner> = Learner::with_alpha;
    let _: fn(&Fitted) -> bool = Fitted::converged;

    let model = Model::load("tests/fixtures/report-v1/models/ridge.model")?;
    let _: Vec<u8> = model.turns().collect();
    let Prediction { black_score, black_win, turn_used, .. } = model.predict(&Board::START);
    let _: (f64, f64, Option<u8>) = (black_score, black_win, turn_used);

    let folder = tempfile::tempdir().unwrap();
    let copy = folder.path().join("copy.model");
    model.save(&copy)?;
    assert_eq!(Model::load(copy)?, model);
    Ok(())
}
