//! `solve` and `play_match`.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use selfplay::arena::{Hypothesis, Match, Sprt};
use selfplay::game::Side;
use selfplay::operations::{GamePosition, MatchRequest, SolveRequest, play_match, solve};
use selfplay::othello::Board;
use selfplay::player::Player;
use selfplay::{Control, Error, Progress};
use serde_json::Value;

const ENDGAME: &str = "--OX-OO---OOOO-X-OOOO-OX-OOOOOXXXOOXXOXX-OOOOOOXXOXX-O-XO--XXXXX X";
const MUST_PASS: &str = "OOOOOOXXO-OOOOOOOOXOXXOOOOXXXOXOOOXXXOXOOXXOXXXOOXXXOXXOOOOOOOXX O";
/// With 38 empty squares, which would take days.
const MIDGAME: &str = "f5d6c3d3c4f4f6f3e6e7d7c5b6d8c6c7d2b5a5a6a7g5";

fn match_of(players: &str, games: u64) -> MatchRequest {
    MatchRequest::new(Player::list(players).unwrap(), games)
}

fn printed_json(arguments: &[&str]) -> Value {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_selfplay"));
    serde_json::from_slice(&command.args(arguments).arg("--json").output().unwrap().stdout).unwrap()
}

/// Keeps the notes, and cancels the work a moment after it starts, when a search is under way.
#[derive(Default)]
struct Interrupter {
    control: Control,
    notes: Mutex<String>,
    steps: AtomicU64,
}

impl Progress for Interrupter {
    fn start(&self, _: &str, _: u64) {
        let control = self.control.clone();
        std::thread::spawn(move || {
            std::thread::sleep(Duration::from_millis(50));
            control.cancel();
        });
    }

    fn advance(&self, steps: u64) {
        self.steps.fetch_add(steps, Ordering::Relaxed);
    }

    fn note(&self, message: &str) {
        self.notes.lock().unwrap().push_str(message);
    }
}

#[track_caller]
fn interrupt<T>(work: impl FnOnce(&Control) -> selfplay::Result<T>) -> Arc<Interrupter> {
    let interrupter = Arc::new(Interrupter::default());
    let control = interrupter.control.clone().with_progress(interrupter.clone());
    assert!(matches!(work(&control), Err(Error::Cancelled)));
    interrupter
}

#[test]
fn solve_answers_positions_of_several_games_in_order() {
    let board = |text: &str| GamePosition::from(text.parse::<Board>().unwrap());
    let mut request = SolveRequest::new([
        board(ENDGAME),
        GamePosition::from_moves("othello4", "").unwrap(),
        GamePosition::from_moves("tictactoe", "a1b1a2b2a3").unwrap(),
        GamePosition::from_moves("knights7", "").unwrap(),
        board(MUST_PASS),
    ]);
    let solved = solve(&request, &Control::default()).unwrap();
    assert_eq!(solved.iter().map(|solved| solved.score).collect::<Vec<_>>(), [32, -10, -1, 1, 6]);
    assert!(solved.iter().all(|solved| solved.exact && solved.moves.is_none()));
    assert_eq!(solved[0].best.unwrap().to_string(), "g7");
    assert!(solved[2].best.is_none() && !solved[2].must_pass);
    assert!(solved[4].best.is_none() && solved[4].must_pass);

    request.positions.truncate(1);
    request.all_moves = true;
    let solved = solve(&request, &Control::default()).unwrap().remove(0);
    let b2 = solved.moves.iter().flatten().find(|scored| scored.square.to_string() == "b2");
    assert_eq!(b2.unwrap().score, 28);
    let mut printed = printed_json(&["solve", "--board", ENDGAME, "--all-moves"]);
    printed["nodes"] = solved.nodes.into();
    assert_eq!(serde_json::to_value(&solved).unwrap(), printed);

    request.positions.clear();
    assert!(solve(&request, &Control::default()).unwrap().is_empty());
}

#[test]
fn solve_refuses_what_cannot_work() {
    let refusal = |change: fn(&mut SolveRequest)| {
        let mut request = SolveRequest::new([Board::START]);
        change(&mut request);
        let Err(Error::Invalid(message)) = solve(&request, &Control::default()) else {
            panic!("{request:?}")
        };
        message.to_string()
    };
    assert!(refusal(|_| {}).contains("CPU years"));
    assert!(refusal(|request| request.time_limit = Some(f64::NAN)).contains("--time-limit"));
    assert!(refusal(|request| request.time_limit = Some(1e300)).contains("--time-limit"));
    assert!(refusal(|request| request.table_size = Some(0)).contains("--table-size"));
}

#[test]
fn a_solve_of_days_is_announced_and_can_be_cancelled() {
    let mut request = SolveRequest::new([Board::from_moves(MIDGAME).unwrap()]);
    request.table_size = Some(1);
    assert!(interrupt(|control| solve(&request, control)).notes.lock().unwrap().contains("CPU hours"));
    for (rules, moves) in [("knights8", "a1h1"), ("othello6", "e4e5d5c5b4b3b5d2")] {
        let request = SolveRequest::new([GamePosition::from_moves(rules, moves).unwrap()]);
        assert_eq!(interrupt(|control| solve(&request, control)).steps.load(Ordering::Relaxed), 0);
    }
}

#[test]
fn a_match_is_cancelled_in_the_middle_of_any_players_search() {
    for (rules, players) in [
        ("othello", "model:depth=16,random"),
        ("othello", "search:depth=11,random"),
        ("knights8", "search:depth=7,random"),
        #[cfg(unix)]
        ("othello", "gtp:timeout=600:cmd=sleep 600,random"),
    ] {
        let mut request = match_of(players, 2);
        request.rules = rules.into();
        let interrupter = interrupt(|control| play_match(&request, control));
        assert_eq!(interrupter.steps.load(Ordering::Relaxed), 0, "{players}");
    }
}

#[test]
fn a_match_of_hours_is_announced_and_a_short_one_is_not() {
    let notes = |players, games| {
        interrupt(|control| play_match(&match_of(players, games), control)).notes.lock().unwrap().clone()
    };
    assert!(notes("model:depth=10,random", 100_000).contains("CPU hours"));
    assert_eq!(notes("model:depth=10,random", 100), "");
}

#[test]
fn a_match_gives_the_games_of_the_arena_and_the_json_of_the_command() {
    let request = match_of("table,nleast", 50);
    let played = play_match(&request, &Control::default()).unwrap();
    let outcome = Match::new(50).play(&request.players[0], &request.players[1]).unwrap();
    assert_eq!((played.pairs[0].wins, played.pairs[0].losses), (outcome.wins(), outcome.losses()));
    let mut printed = printed_json(&["match", "table", "nleast", "--games", "50"]);
    let returned = serde_json::to_value(&played).unwrap();
    printed["cpu_seconds"] = returned["cpu_seconds"].clone();
    assert_eq!(returned, printed);
}

#[test]
fn a_round_robin_rates_a_users_own_player_and_draws_only_if_asked() {
    let mut request = match_of("random,model", 60);
    request.players.push(Player::from_fn("first", |_, square| -f64::from(square.index())));
    request.default_chart = false;
    let played = play_match(&request, &Control::default()).unwrap();
    assert_eq!(played.pairs[2].players, ["model", "first"]);
    assert_eq!(played.ratings[0].player, "model");
    assert!(played.ratings.iter().map(|rating| rating.elo).sum::<f64>().abs() < 1e-6);
    assert_eq!(played.chart, None);

    let folder = tempfile::tempdir().unwrap();
    request.out = Some(folder.path().join("ratings.svg"));
    let chart = play_match(&request, &Control::default()).unwrap().chart.unwrap();
    assert!(std::fs::read_to_string(chart).unwrap().contains(">first<"));
}

#[test]
fn a_sequential_test_ends_a_match_in_any_game() {
    let mut request = match_of("perfect,random", 10_000);
    request.rules = "tictactoe".into();
    request.colour = Some(Side::Black);
    request.sprt = Some(Sprt::new(0.0, 50.0));
    let played = play_match(&request, &Control::default()).unwrap();
    assert_eq!(played.sprt.unwrap().accepted, Some(Hypothesis::Elo1));
    assert!(played.pairs[0].games < 100 && played.pairs[0].losses == 0);
}

#[test]
fn a_match_refuses_what_cannot_work() {
    let refusal = |change: fn(&mut MatchRequest)| {
        let mut request = match_of("model:depth=16,random", 2);
        change(&mut request);
        let Err(Error::Invalid(message)) = play_match(&request, &Control::default()) else {
            panic!("{request:?}")
        };
        message.to_string()
    };
    assert!(refusal(|request| request.players.clear()).contains("from 2 to 32 players"));
    assert!(refusal(|request| request.games = 0).contains("--games must be from 1"));
    assert!(refusal(|request| request.games = 1_000_000).contains("CPU years"));
    assert!(refusal(|request| request.rules = "chess".into()).contains("unknown game"));
    assert!(refusal(|request| request.rules = "othello6".into()).contains("plays only othello"));
    assert!(refusal(|request| request.sprt = Some(Sprt::new(0.0, f64::NAN))).contains("--sprt"));
    assert!(refusal(|request| request.opening_moves = Some(61)).contains("--opening-moves"));
    assert!(refusal(|request| request.out = Some("ratings.pdf".into())).contains(".svg or .png"));
}
