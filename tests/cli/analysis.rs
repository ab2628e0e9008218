//! `analyse`.

use selfplay::othello::Board;
use serde_json::Value;

use crate::workspace::{Workspace, public_data};

const QUICK: &str = "--player expert:depth=2:exact=10";

fn moves_of(game: &Value) -> &[Value] {
    game["moves"].as_array().unwrap()
}

#[test]
fn exact_losses_are_those_of_solve_and_add_up_to_the_result() {
    let workspace = Workspace::new();
    workspace.run("match random table --games 1 --save game.txt");
    let game = workspace.json(&format!("analyse game.txt {QUICK}"));
    let mut played = String::new();
    let mut exact_moves = 0;
    for analysed in moves_of(&game) {
        let square = analysed["played"].as_str().unwrap();
        assert_eq!(analysed["exact"], played.len() >= 100);
        if analysed["exact"] == true {
            let solved = workspace.json(&format!("solve --moves {played} --all-moves"));
            let value_of = |square: &str| solved["moves"][square].as_f64().unwrap();
            let best = value_of(analysed["best"].as_str().unwrap());
            assert!(solved["score"] == best && analysed["value"] == best, "{analysed}");
            assert_eq!(analysed["loss"], best - value_of(square));
            exact_moves += 1;
        }
        played += square;
    }
    let of_black = moves_of(&game).iter().filter(|analysed| analysed["side"] == "black");
    let black_loss: f64 = of_black.map(|analysed| analysed["loss"].as_f64().unwrap()).sum();
    assert!(exact_moves > 5 && (game["black_loss"].as_f64().unwrap() - black_loss).abs() < 0.01);
}

#[test]
fn games_come_in_order_on_any_threads_and_names_stay_text_on_the_page() {
    let workspace = Workspace::new();
    let game = |black: &str, moves: &str| format!("[Black \"{black}\"]\n[White \"Ann\"]\n\n{moves}\n\n");
    let games = game("<script>x", "1. f5 d6 2. c5 f6 3. e7 f4 4. g5 e6 5. e3") + &game("Bo", "1. f5 d6");
    workspace.write("games.pgn", games);
    let [one, three] = [1, 3].map(|threads| {
        workspace.run(&format!("analyse games.pgn {QUICK} --json --threads {threads} --out page")).0
    });
    let games: Vec<Value> = one.lines().map(|line| line.parse().unwrap()).collect();
    assert!(one == three && games[0]["exact_score"] == 64 && games[1]["exact_score"].is_null(), "{one}");
    let page = workspace.read("page/index.html");
    assert!(page.contains("&lt;script&gt;x") && !page.contains("<script>x") && page.contains("<svg"));
    workspace.refuses(&format!("analyse --moves f5 {QUICK} --out page"), 1, "--force");
}

#[test]
fn a_set_up_start_works_and_an_illegal_move_is_named() {
    let workspace = Workspace::new();
    let board = "--OX-OO---OOOO-X-OOOO-OX-OOOOOXXXOOXXOXX-OOOOOOXXOXX-O-XO--XXXXX X";
    let game = workspace.json(&format!("analyse --board='{board}' --moves b2"));
    let first = &moves_of(&game)[0];
    assert!(first["best"] == "g7" && first["value"] == 32.0 && first["loss"] == 4.0, "{first}");
    workspace.refuses("analyse --moves f5d3", 2, "move 2: d3 is not a legal move");
    workspace.write("games.txt", "f5d6\nf5d3\n");
    workspace.refuses("analyse games.txt", 1, "line 2");
    workspace.refuses("analyse --moves f5 --player random", 2, "expert");
}

#[test]
fn the_worst_mistake_of_a_tournament_game_is_found() {
    let Some(file) = public_data("pgn/WTH_1977.pgn") else { return };
    let game = Workspace::new()
        .json(&format!("analyse '{}' --game 1 --player expert:depth=2:exact=19", file.display()));
    assert!(moves_of(&game)[41]["loss"] == 12.0 && moves_of(&game)[45]["loss"] == 0.0, "{game}");
}

#[test]
fn the_deciding_move_of_a_tournament_game_is_named_though_others_lost_more() {
    let Some(file) = public_data("pgn/WTH_1977.pgn") else { return };
    for (game, expected) in [
        (8, "Move 54 decided the game: White played a7 instead of b2, and its lead went from +2 to -14."),
        (9, "Move 47 decided the game: Black played b7 instead of b8, and its lead went from +2 to -6."),
    ] {
        let workspace = Workspace::new();
        let options = format!("--game {game} --player expert:depth=2:exact=14 --out page");
        let (text, _) = workspace.run(&format!("analyse '{}' {options}", file.display()));
        assert!(text.contains(expected) && workspace.read("page/index.html").contains(expected), "{text}");
    }
}

#[test]
fn in_a_solved_ending_the_deciding_move_is_the_last_that_changes_the_winner() {
    let workspace = Workspace::new();
    workspace.run("match random random --games 60 --save games.txt");
    let games = workspace.read("games.txt");
    let ending = |game: &str| format!("{} {}\n", Board::from_moves(&game[..100]).unwrap(), &game[100..]);
    workspace
        .write("endings.txt", games.lines().filter(|game| game.len() == 120).map(ending).collect::<String>());
    let mut decided = [0, 0];
    for line in workspace.run(&format!("analyse endings.txt {QUICK} --json")).0.lines() {
        let game: Value = line.parse().unwrap();
        let changes_winner = |analysed: &&Value| {
            let [value, loss] = ["value", "loss"].map(|key| analysed[key].as_f64().unwrap() as i32);
            value.signum() != (value - loss).signum()
        };
        let last = moves_of(&game).iter().rfind(changes_winner);
        assert_eq!(game["deciding_move"], last.map_or(Value::Null, |last| last["turn"].clone()), "{game}");
        decided[usize::from(last.is_some())] += 1;
    }
    assert!(decided.iter().all(|&games| games > 5), "{decided:?}");
}

#[test]
fn a_move_loses_nothing_against_its_own_mirror_image() {
    let workspace = Workspace::new();
    for nodes in [5000, 10_000, 20_000] {
        let analysed = workspace.json(&format!("analyse --moves f5d6 --player expert:nodes={nodes}"));
        assert!(analysed["moves"][0]["best"] == "f5" && analysed["moves"][0]["loss"] == 0.0, "{analysed}");
    }
}

#[test]
fn a_game_that_no_move_decided_says_so_and_best_lines_have_spaces() {
    let workspace = Workspace::new();
    let (text, _) = workspace.run("analyse --moves f5d6 --player expert:depth=6");
    assert!(text.contains("No move has decided the game so far") && text.contains("  f5 d6 c4"), "{text}");
    let board = "--OX-OO---OOOO-X-OOOO-OX-OOOOOXXXOOXXOXX-OOOOOOXXOXX-O-XO--XXXXX X";
    let (text, _) = workspace.run(&format!("analyse --board='{board}' --moves b2"));
    assert!(text.contains("Black was ahead throughout."), "{text}");
}
