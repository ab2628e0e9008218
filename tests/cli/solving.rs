//! The 8x8 solver, exact labels, openings and the `model` player.

use selfplay::game::{Game, Side};
use selfplay::othello::Board;

use crate::workspace::{Workspace, board_of, metric, number};

#[test]
fn a_cut_search_is_not_exact() {
    let workspace = Workspace::new();
    let (stdout, stderr) =
        workspace.run("solve --moves f5d6c3d3c4f4f6f3e6e7 --time-limit 0.2 --all-moves --json");
    let answer: serde_json::Value = serde_json::from_str(&stdout).unwrap();
    assert_eq!(stderr, "");
    assert_eq!(answer["exact"], false);
    assert!(answer["score_low"].as_i64() < answer["score_high"].as_i64());
    assert!(answer["moves"][answer["best"].as_str().unwrap()].is_i64());
}

#[test]
fn a_cut_search_counts_its_nodes() {
    // The estimate alone is a search of four plies, with ten or so moves in each.
    let answer =
        Workspace::new().json("solve --moves f5f4f3f6d3f2g6c3b3b2g4g3b1d2c4c5f1g2g1g5 --time-limit 0.01");
    assert!(answer["exact"] == false && answer["nodes"].as_u64() > Some(500), "{answer}");
}

#[test]
fn a_wipe_out_is_solved_however_many_squares_are_empty() {
    let answer = Workspace::new().json("solve --moves f5d6c5f6e7f4g5e6 --table-size 1");
    assert!(answer["exact"] == true && answer["score"] == 64, "{answer}");
}

#[test]
fn exact_scores_are_those_of_solve_from_blacks_side_and_can_be_learned() {
    let workspace = Workspace::new();
    let run = "generate --games 400 --every 5 --exact-empties 10 --part-games 150";
    workspace.run(&format!("{run} --out data"));
    workspace.run("verify data");
    workspace.run("export data --with to_move,exact_score --out table.csv");
    let (solved, others): (Vec<_>, Vec<_>) =
        workspace.csv("table.csv").into_iter().partition(|row| number(row, "turn") >= 50.0);
    assert!(solved.len() > 1100 && others.iter().all(|row| row["exact_score"].is_empty()));
    workspace
        .write("boards.txt", solved.iter().map(|row| format!("{}\n", board_of(row))).collect::<String>());
    for (row, line) in solved.iter().zip(workspace.run("solve boards.txt --json").0.lines()) {
        let score = serde_json::from_str::<serde_json::Value>(line).unwrap()["score"].as_f64().unwrap();
        assert_eq!(number(row, "exact_score"), if row["to_move"] == "white" { -score } else { score });
    }

    for (shard, options) in [(1, "--threads 1"), (2, "--simd portable")] {
        workspace.run(&format!("{run} --shard {shard}/2 --out shard-{shard} {options}"));
    }
    workspace.run("merge shard-1 shard-2 --out merged");
    workspace.assert_same_files("data", "merged");

    let error = |target: &str| {
        workspace.run(&format!("train data --models features --target {target} --out {target}"));
        number(metric(&workspace.csv(&format!("{target}/metrics.csv")), "features", 50, "test"), "mae")
    };
    assert_ne!(error("exact_score"), error("last_score"));
    assert!(workspace.csv("exact_score/metrics.csv").iter().all(|row| number(row, "turn") >= 50.0));
    workspace.refuses("compare exact_score last_score --out both", 1, "different targets");
    workspace.run("generate --games 10 --out plain");
    workspace.refuses("train plain --target exact_score --out none", 1, "--exact-empties");
    workspace.refuses("export plain --with exact_score --out none.csv", 1, "--exact-empties");
}

#[test]
fn games_start_from_the_openings_however_the_list_is_saved() {
    let workspace = Workspace::new();
    workspace.write("clean.txt", "f5d6c3\nc4e3\nf5f6d3g5h5h4f7h6c5\n");
    workspace.write("typed.txt", "\u{feff}My openings\r\n3\r\n1. F5 D6 2. C3 Tiger\r\n\r\nc4-e3 # short\r\nf5 f6 d3 g5 h5 h4 f7 h6 pass c5");
    workspace.write("table.csv", "name;moves\nTiger;f5d6c3\n\"a;b\";c4e3\nPass;f5f6d3g5h5h4f7h6c5\n");
    let games = ["clean.txt", "typed.txt", "table.csv"].map(|file| {
        workspace
            .run(&format!("generate --games 12 --players random,nhand --openings {file} --out {file}.data"));
        workspace.run(&format!("export {file}.data --out {file}.txt"));
        workspace.read(&format!("{file}.txt"))
    });
    assert!(games[0] == games[1] && games[0] == games[2]);
    for opening in workspace.read("clean.txt").lines() {
        assert_eq!(games[0].lines().filter(|game| game.starts_with(opening)).count(), 4);
    }
    assert_eq!(
        workspace.json("match search:depth=1 search:depth=2 --games 20 --openings typed.txt")["distinct_games"],
        6
    );

    workspace.write("clean.txt", "f5d6c3\nf5d3\n");
    workspace.refuses(
        "match nhand table --games 2 --openings clean.txt",
        1,
        "clean.txt, line 2: move 2: d3 is not a legal",
    );
    workspace.write("clean.txt", "f5\n");
    workspace.refuses(
        "generate --games 12 --players random,nhand --openings clean.txt --out clean.txt.data",
        1,
        "--openings",
    );
}

#[test]
fn at_depth_one_the_model_player_makes_the_move_that_predict_rates_best() {
    let workspace = Workspace::with_copy_of("tests/fixtures/report-v1/models");
    for name in ["ridge", "patterns", "tree"] {
        let model = selfplay::eval::Model::load(workspace.path(&format!("{name}.model"))).unwrap();
        workspace
            .run(&format!("generate --games 5 --black model:file={name}.model --white random --out {name}"));
        workspace.run(&format!("export {name} --out {name}.txt"));
        for game in workspace.read(&format!("{name}.txt")).lines() {
            for at in (0..game.len()).step_by(2) {
                let (board, played) =
                    (Board::from_moves(&game[..at]).unwrap(), game[at..at + 2].parse().unwrap());
                let worth = |square| model.predict(&board.place(square)).black_score;
                assert!(
                    board.to_move() == Side::White
                        || board.moves().all(|square| worth(square) <= worth(played))
                );
            }
        }
    }
}

#[test]
fn the_built_in_model_beats_each_of_the_five_players_without_searching() {
    let workspace = Workspace::new();
    for player in ["random", "nhand", "table", "nleast", "nmost"] {
        let result = workspace.json(&format!("match model {player} --games 2000"));
        assert!(result["wins"].as_u64().unwrap() >= 1900, "{result}");
    }
}

#[test]
fn searched_games_are_the_same_on_any_threads_and_instruction_set() {
    let workspace = Workspace::new();
    let run = "generate --games 24 --players model:depth=3:exact=10:epsilon=0.1,table --opening-moves 4";
    workspace.run(&format!("{run} --out one --threads 1 --simd portable"));
    workspace.run(&format!("{run} --out many --threads 3"));
    workspace.assert_same_files("one", "many");
    workspace.refuses("match model random --rules tictactoe --games 2", 2, "plays only othello");
}
