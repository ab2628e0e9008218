//! `engine`, as a controller or a GUI talks to it.

use std::io::Write;
use std::process::Stdio;

use crate::workspace::{Workspace, wait_until};

/// After these, Black must pass.
const TO_A_PASS: [&str; 8] = ["f5", "f6", "d3", "g5", "h5", "h4", "f7", "h6"];

fn plays(moves: &[&str]) -> String {
    moves
        .iter()
        .zip(["B", "white"].iter().cycle())
        .map(|(square, side)| format!("play {side} {square}\n"))
        .collect()
}

fn gtp(input: &str) -> Vec<String> {
    let output = Workspace::new().feed("engine --protocol gtp --player search:depth=1", input);
    output.split_terminator("\n\n").map(|answer| answer.trim_end().to_owned()).collect()
}

/// A line of NBoard's without a move's time, and with a hint's first move alone.
fn in_brief(line: &str) -> String {
    match line.strip_prefix("search ").and_then(|hint| hint.split_once(' ')) {
        Some((moves, rest)) => format!("search {} {rest}", &moves[..2]),
        None => line.rsplit_once('/').map_or(line, |(timeless, _)| timeless).to_owned(),
    }
}

#[test]
fn gtp_answers_bad_commands_with_its_errors_and_carries_on() {
    let exchanges = [
        ("7 protocol_version\r", "=7 2"),
        ("\n# a comment\n\tname\u{7} # another", "= selfplay"),
        ("known_command genmove", "= true"),
        ("known_command dance", "= false"),
        ("8 dance", "?8 unknown command"),
        ("boardsize 19", "? unacceptable size"),
        ("boardsize eight", "? syntax error"),
        ("komi 0.5", "="),
        ("undo", "? cannot undo"),
        ("play black", "? syntax error"),
        ("play green f5", "? syntax error"),
        ("play black a1", "? illegal move"),
        ("play black k10", "? illegal move"),
        ("play black pass", "? illegal move"),
        ("play white e3", "? illegal move"),
        ("genmove white", "? it is not white's turn"),
        ("final_score", "? cannot score"),
        (&"x".repeat(200_000), "? unknown command"),
        ("reg_genmove b", "= d3"),
        ("genmove b", "= d3"),
        ("undo", "="),
        ("PLAY BLACK F5", "="),
        ("quit\nname", "="),
    ];
    assert_eq!(gtp(&exchanges.map(|exchange| exchange.0).join("\n")), exchanges.map(|exchange| exchange.1));
}

#[test]
fn gtp_takes_a_pass_written_or_left_out_and_scores_the_end() {
    for (pass, answer) in [("play black PASS", "="), ("genmove black", "= pass"), ("name", "= selfplay")] {
        assert_eq!(gtp(&format!("{}{pass}\nplay white c5", plays(&TO_A_PASS)))[8..], [answer, "="]);
    }
    let shortest = plays(&["f5", "d6", "c5", "f6", "e7", "f4", "g5", "e6", "e3"]);
    assert_eq!(
        gtp(&format!("{shortest}genmove w\ngenmove b\nfinal_score"))[9..],
        ["= pass", "= pass", "= B+64"]
    );
}

#[test]
fn nboard_tells_its_move_without_playing_it_and_hints_exactly_near_the_end() {
    let ending = "--O*-OO---OOOO-*-OOOO-O*-OOOOO***OO**O**-OOOOOO**O**-O-*O--***** *";
    let input = format!(
        "nboard 2\nset depth 2\nwhatever\nset game (;GM[Othello]BO[8 {ending}];)\nhint 2\ngo\ngo\nmove A1\nset game 7\n\
         set game (;GM[Othello];)\n{}go\nmove PA\nmove c5/1.0/2\nlearn",
        TO_A_PASS.map(|square| format!("move {square}\n")).concat()
    );
    let output = Workspace::new().feed("engine --protocol nboard --player model:exact=18", input);
    let lines: Vec<String> = output.lines().map(in_brief).collect();
    let expected = [
        "set myname selfplay",
        "search G7 32.00 0 100%",
        "search B2 28.00 0 100%",
        "=== G7/32.00",
        "=== G7/32.00",
        "status error: move 1: a1 is not a legal move for black",
        "status error: set game needs a game in GGF",
        "=== PA",
        "learned",
    ];
    assert_eq!(lines, expected);
}

#[test]
fn an_nboard_ping_stops_a_search_that_would_never_end() {
    let moves = "f5d6c3d3c4f4f6f3e6e7d7c5b6d8c6c7d2b5a5a6a7g5e3b4c8g6g4c2e8d1".as_bytes().chunks(2);
    let game: String = moves.map(|square| format!("move {}\n", String::from_utf8_lossy(square))).collect();
    let output = Workspace::new()
        .feed("engine --protocol nboard --player model:exact=30", format!("{game}hint 9\nping 4\n"));
    assert_eq!(output, "pong 4\n");
}

#[test]
fn a_closed_pipe_ends_a_conversation_whose_input_stays_open() {
    for (arguments, line) in [
        ("engine --protocol gtp --player random", "name\n"),
        ("engine --protocol nboard --player random", "ping 1\n"),
        ("play --rules tictactoe", "help\n"),
    ] {
        let workspace = Workspace::new();
        let mut command = workspace.command(arguments);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        let input = child.stdin.take().unwrap();
        wait_until(|| (&input).write_all(line.as_bytes()).is_err());
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{arguments}: {output:?}");
    }
}

#[test]
fn gtp_tells_quarry_that_it_plays_othello() {
    let answers = gtp("list_games\nset_game Othello\nset_game Go\ntime_settings 60 0 0\ntime_left b soon 0");
    assert_eq!(answers, ["= Othello", "=", "? unsupported game", "=", "? syntax error"]);
}

/// Only the clock can end these searches.
#[test]
fn a_clock_ends_a_search_in_both_protocols() {
    let workspace = Workspace::new();
    for player in ["expert:depth=40", "model:depth=12:exact=12"] {
        let engine = |protocol| format!("engine --protocol {protocol} --player {player}");
        let output = workspace.feed(&engine("gtp"), "time_settings 600 0 0\ntime_left b 1 0\ngenmove b\n");
        assert!(["d3", "c4", "f5", "e6"].iter().any(|square| output.contains(square)), "{output}");
        let output = workspace.feed(&engine("nboard"), "set game (;GM[Othello]TI[0:01];)\ngo\n");
        assert!(output.starts_with("=== "), "{output}");
    }
}

#[test]
fn nboard_hints_as_many_moves_as_asked_and_refuses_anti_othello() {
    let input = "set depth 3\nmove F5\nhint 1\nset game (;GM[Othello]TY[8a];)\ngo\n";
    let output = Workspace::new().feed("engine --protocol nboard", input);
    let (hints, refusals): (Vec<_>, Vec<_>) = output.lines().partition(|line| line.starts_with("search "));
    assert!(hints.iter().all(|hint| hint[..9] == hints[0][..9]) && hints.last().unwrap().ends_with(" 0 3"));
    assert!(refusals.len() == 2 && refusals.iter().all(|line| line.starts_with("status error")), "{output}");
}

#[test]
fn nboard_analyses_a_game_from_blacks_side() {
    let workspace = Workspace::new();
    let input = include_str!("../cases/nboard-analyze.txt");
    let output = workspace.feed("engine --protocol nboard", input);
    let moves: String = input.split(']').filter(|tag| tag.contains("//0.02")).map(|tag| &tag[2..4]).collect();
    for turn in 53..=60 {
        let solved = workspace.json(&format!("solve --moves {}", &moves[..2 * turn]));
        let sign = if solved["to_move"] == "black" { 1 } else { -1 };
        let expected = format!("analysis {turn} {}.00", sign * solved["score"].as_i64().unwrap());
        assert!(output.lines().any(|line| line == expected), "{expected}: {output}");
    }
}

#[test]
fn nboards_analysis_counts_a_pass_which_leaves_the_value_as_it_is() {
    let moves: String = TO_A_PASS
        .iter()
        .chain(&["PA", "c5"])
        .map(|ply| {
            format!(
                "move {ply}
"
            )
        })
        .collect();
    let output = Workspace::new().feed(
        "engine --protocol nboard",
        format!(
            "set depth 2
{moves}analyze
"
        ),
    );
    let values: Vec<&str> = output.lines().rev().map(|line| line.rsplit_once(' ').unwrap().1).collect();
    assert!(values.len() == 11 && values[8] == values[9] && values[8] != "0.00", "{output}");
}
