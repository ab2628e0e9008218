use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::workspace::{Workspace, wait_until};

/// A position in which a shallow search has misled other engines.
const ENDGAME: &str = "--OX-OO---OOOO-X-OOOO-OX-OOOOOXXXOOXXOXX-OOOOOOXXOXX-O-XO--XXXXX X";
const MUST_PASS: &str = "OOOOOOXXO-OOOOOOOOXOXXOOOOXXXOXOOOXXXOXOOXXOXXXOOXXXOXXOOOOOOOXX O";

#[test]
fn solve_gives_the_known_results() {
    let workspace = Workspace::new();
    for (rules, score) in [("tictactoe", 0), ("othello4", -10), ("knights7", 1), ("knights8", -1)] {
        assert_eq!(workspace.json(&format!("solve --rules {rules}"))["score"], score);
    }
    let corner = workspace.json("solve --rules tictactoe --board 'O-- --- --- X' --all-moves");
    assert_eq!(
        (&corner["best"], &corner["moves"]["b2"], &corner["moves"]["c3"]),
        (&json!("b2"), &json!(0), &json!(-1))
    );

    workspace.write("p.obf", format!("{ENDGAME}; G7:+32;\n{MUST_PASS};\n"));
    let answers: Vec<Value> =
        workspace.run("solve p.obf --all-moves --json").0.lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!([&answers[0]["score"], &answers[0]["moves"]["g7"], &answers[0]["moves"]["b2"]], [32, 32, 28]);
    assert_eq!((&answers[1]["score"], &answers[1]["best"]), (&json!(6), &json!("pass")));
}

#[test]
fn impossible_positions_and_views_are_refused() {
    let workspace = Workspace::new();
    for (arguments, expected) in [
        ("solve --rules othello6", "this position has 32"),
        ("solve --rules tictactoe --moves a1a1", "move 2: a1 is not a legal move"),
        ("solve --rules tictactoe --moves d1", "move 1: d1 is not a legal move"),
        ("solve --rules tictactoe --board 'OOO--- --- X'", "do not fit the side to move"),
        ("solve --rules tictactoe --board 'OOO XXX --- O'", "O has a line"),
        ("solve --rules knights3 --board 'X-- --O --- X'", "a1 is attacked"),
        ("solve --rules othello4 --board '---- -OX- -X-- ---- X'", "c3 cannot be empty"),
        ("ordering", "give an endgame"),
        ("book --out b.book", "a book needs exact replies"),
        ("tree --rules tictactoe --moves a1b1 --depth 1 --out t.svg", "at least the centre's own, 2"),
        ("tree --depth 9 --out t.svg", "limit of 2000 nodes"),
        ("tree --depth 1 --select f5d6 --out t.svg", "does not show"),
        ("tree --depth 1 --out t.pdf", "must end in .svg or .png"),
    ] {
        workspace.refuses(arguments, 2, expected);
    }
}

#[test]
fn ordering_counts_nodes_and_orders_by_any_player() {
    let workspace = Workspace::new();
    let nodes = |counts: &Value, ordering: &str| {
        counts
            .as_array()
            .unwrap()
            .iter()
            .find(|count| count["ordering"] == ordering && count["scoring"] == "plain")
            .unwrap()["nodes"]
            .as_u64()
    };
    let counts = workspace.json("ordering --rules tictactoe --players search:depth=9 --out o.svg");
    assert_eq!([nodes(&counts, "natural"), nodes(&counts, "heuristic")], [Some(18_297), Some(1496)]);
    // A search to the end picks the first exact move, which is what best-first does.
    assert_eq!(nodes(&counts, "search:depth=9"), Some(2312));
    assert!(workspace.read("o.svg").contains(">549,946<"));

    workspace.write("p.obf", format!("{ENDGAME}\n{MUST_PASS}\n"));
    let counts = workspace.json("ordering p.obf --max-nodes 3000000 --scoring plain");
    assert!(
        nodes(&counts, "minimax").is_none()
            && nodes(&counts, "fewest-replies").unwrap() < nodes(&counts, "natural").unwrap(),
        "{counts}"
    );
}

#[test]
fn tree_draws_each_node_with_one_framed() {
    let workspace = Workspace::with_copy_of("reports/example/models");
    for (arguments, nodes, expected) in [
        ("--rules tictactoe --moves a1b1 --depth 3 --select a1b1b2 --scoring shortest", 17, ">+3<"),
        ("--moves f5 --depth 2 --model ridge.model", 8, "a model's prediction"),
        ("--rules knights3 --depth 1", 10, "All are exact"),
        ("--rules othello6 --depth 1", 5, "random games"),
    ] {
        assert_eq!(workspace.json(&format!("tree {arguments} --out t.svg --force"))["nodes"], nodes);
        let svg = workspace.read("t.svg");
        assert!(
            svg.matches("class=\"node\"").count() == nodes
                && svg.matches("#e00000").count() == 1
                && svg.contains(expected),
            "{arguments}"
        );
    }
    workspace.refuses("tree --depth 1 --out t.svg", 1, "--force");
}

#[test]
fn study_nears_the_best_possible_on_4x4() {
    let workspace = Workspace::new();
    for (side, least) in [("black", 0.93), ("white", 0.995)] {
        workspace.run(&format!("study --rules othello4 --side {side} --games 100000 --out {side}.study"));
        let result = workspace.json(&format!(
            "match study:file={side}.study random --rules othello4 --colour {side} --games 20000"
        ));
        assert!(result["wins"].as_f64().unwrap() / 20_000.0 >= least, "{result}");
        assert!(workspace.read(&format!("{side}.study.svg")).contains(&format!("best possible as {side}")));
    }
}

#[test]
fn study_against_itself_holds_perfect_play() {
    let workspace = Workspace::new();
    for rules in ["othello4", "tictactoe"] {
        workspace
            .run(&format!("study --rules {rules} --side both --opponent self --games 100000 --out {rules}"));
    }
    assert_eq!(
        workspace.json("match study:file=othello4 perfect --rules othello4 --colour white --games 300")["wins"],
        300
    );
    for opponent in ["perfect", "random", "perfect:epsilon=0.3"] {
        assert_eq!(
            workspace.json(&format!("match study:file=tictactoe {opponent} --rules tictactoe --games 6000"))
                ["losses"],
            0
        );
    }
}

#[test]
fn a_table_is_extended_and_guarded() {
    let workspace = Workspace::new();
    let study = "study --side both --games 300 --discs 8 --out t";
    let [first, second] = [workspace.json(study), workspace.json(study)];
    assert!(second["games"] == 600 && second["entries"].as_u64() >= first["entries"].as_u64());
    // The first four moves lead to 1 + 3 + 14 + 60 positions, up to symmetry.
    assert!((60..=78).contains(&second["entries"].as_u64().unwrap()), "{second}");

    workspace.run("generate --games 20 --players study:file=t,search:depth=2 --out d");
    assert!(workspace.run("train d --out r --models floor").1.contains("study:file=t cannot be replayed"));
    workspace.run("verify d");
    workspace.refuses(&format!("{study} --rules othello6"), 1, "t: is a table for othello, not othello6");
    workspace.refuses(
        "match study:file=t random --games 2 --rules othello4",
        1,
        "that file is for othello, not othello4",
    );
    workspace.refuses("match book:file=t random --games 2", 1, "t: is not a selfplay book");
    workspace.edit("t", |bytes| bytes[60] ^= 1);
    workspace.refuses(study, 1, "t: is cut short or damaged");
    assert_eq!(workspace.json(&format!("{study} --force"))["games"], 300);
    workspace.write("t", "my notes");
    workspace.refuses(&format!("{study} --force"), 1, "t: is not a selfplay study table");
}

#[test]
fn with_its_book_the_second_player_never_loses() {
    let workspace = Workspace::new();
    for threads in [1, 3] {
        workspace.run(&format!("book --rules knights6 --out {threads}/b --threads {threads}"));
    }
    workspace.assert_same_files("1", "3");
    for opponent in ["random", "perfect", "search:depth=2"] {
        assert_eq!(
            workspace
                .json(&format!("match book:file=1/b {opponent} --rules knights6 --colour white --games 200"))
                ["wins"],
            200
        );
    }
    workspace.refuses("book --rules knights6 --plies 2 --out 1/b", 1, "--force");
    workspace.refuses(
        "match book:file=1/b random --rules knights5 --games 2",
        1,
        "that file is for knights6, not knights5",
    );
}

#[test]
#[cfg(unix)]
fn a_study_has_one_writer_and_resumes_after_a_kill_to_the_same_table() {
    let workspace = Workspace::new();
    // It waits for the first save, which comes after a second of these slow games.
    let study =
        |out| format!("study --side both --opponent search:depth=4 --games 1500 --threads 1 --out {out}/t");
    let mut killed = workspace.command(&study("broken")).stdout(Stdio::null()).spawn().unwrap();
    wait_until(|| workspace.path("broken/t").exists());
    let signal =
        |name| Command::new("sh").args(["-c", &format!("kill {name} {}", killed.id())]).status().unwrap();
    signal("-STOP");
    workspace.refuses(&study("broken"), 1, "broken/t: ");
    killed.kill().unwrap();
    assert!(!killed.wait().unwrap().success());

    assert!(workspace.run(&study("broken")).1.contains("Resuming after"));
    workspace.run(&study("whole"));
    workspace.assert_same_files("broken", "whole");
}

#[test]
fn an_unfinished_table_of_version_2_plays_and_resumes() {
    let workspace = Workspace::with_copy_of("tests/fixtures");
    workspace.run("match study:file=tictactoe-v2.study random --rules tictactoe --games 10");
    let study = "study --rules tictactoe --side both --games 400";
    workspace.write("other.study", std::fs::read(workspace.path("tictactoe-v2.study")).unwrap());
    assert_eq!(workspace.json(&format!("{study} --out tictactoe-v2.study"))["games"], 400);
    let (_, stderr) = workspace.run(&format!("{study} --seed 1 --out other.study"));
    assert!(stderr.contains("has an unfinished run (--side both --games 400 --seed 0"), "{stderr}");
}

#[test]
fn work_of_years_is_refused_before_any_file_is_made() {
    let workspace = Workspace::new();
    for arguments in [
        "solve",
        "match model:depth=14,random,table --games 1000000",
        "study --side black --opponent model:depth=10 --games 1000000000 --out t",
    ] {
        workspace.refuses(arguments, 2, "CPU years");
    }
    workspace.refuses("perft 16", 2, "would never finish");
}

#[test]
fn solve_tree_and_ordering_take_a_board_with_moves_or_a_file() {
    let workspace = Workspace::new();
    workspace.write("one.txt", "X-- -O- --- O\n");
    workspace.write("two.txt", "a1\nb2\n");
    for position in ["--board '--- -O- --- X' --moves a1", "one.txt"] {
        let json = |command: &str| workspace.json(&format!("{command} --rules tictactoe {position}"));
        assert_eq!(json("solve")["board"], "X---O---- O");
        assert_eq!(
            json("tree --depth 3 --out t.svg --force")["nodes"],
            if position == "one.txt" { 8 } else { 16 }
        );
        let counts = json("ordering");
        assert!(workspace.path(counts[0]["chart"].as_str().unwrap()).exists());
    }
    workspace.refuses(
        "tree two.txt --rules tictactoe --depth 3 --out t.svg",
        1,
        "two.txt: holds 2 positions",
    );
}
