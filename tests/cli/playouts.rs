//! The `playout` model.

use crate::workspace::{Workspace, metric, number};

const MODELS: &str = "--models network-players,playout:rollouts=16:name=playout";

#[test]
fn it_nears_the_floor_under_any_names_and_infers_the_players() {
    let workspace = Workspace::new();
    workspace.run("generate --games 1500 --every 50 --out played");
    workspace.run(&format!("train played {MODELS},floor --out own"));
    workspace.run("export played --out games.txt");
    // Each goes by another's name.
    let names = ["nmost", "random", "nhand", "table", "nleast"];
    let row = |(game, moves): (usize, &str)| format!("{},{},{moves}\n", names[game / 5 % 5], names[game % 5]);
    let table: String = workspace.read("games.txt").lines().enumerate().map(row).collect();
    workspace.write("games.csv", format!("black,white,moves\n{table}"));
    workspace.run("import games.csv --every 50 --keep-duplicates --out renamed");
    workspace.run(&format!("train renamed {MODELS} --out other"));

    let mae = |report: &str, model| {
        number(metric(&workspace.csv(&format!("{report}/metrics.csv")), model, 50, "test"), "mae")
    };
    for report in ["own", "other"] {
        assert!(mae(report, "playout") < mae("own", "floor") + 1.2, "{report}");
        assert!(mae(report, "playout") < mae(report, "network-players") - 2.0, "{report}");
    }
    assert!(
        workspace
            .read("other/report.md")
            .lines()
            .any(|line| line.starts_with("| table |") && line.ends_with("| Leaves the opponent few moves |"))
    );

    // Game 1,498 is nmost against nleast.
    let moves = &workspace.read("games.txt").lines().nth(1498).unwrap()[..100].to_owned();
    let predict = |options: &str| {
        workspace.json(&format!("predict own/models/playout.model --moves {moves} {options}"))
    };
    let (inferred, told) = (predict(""), predict("--black nmost --white nleast --threads 1 --simd portable"));
    let guesses = &inferred["inferred_players"];
    assert!(guesses["black"]["name"] == "nmost" && guesses["white"]["name"] == "nleast", "{guesses}");
    assert!(told["inferred_players"].is_null() && told["distribution"] == inferred["distribution"]);
    let shares = told["distribution"].as_object().unwrap().values().map(|share| share.as_f64().unwrap());
    assert_eq!(shares.sum::<f64>(), 1.0);
    let (text, _) = workspace.run(&format!("predict own/models/playout.model --moves {moves}"));
    assert!(
        text.contains("Black is nmost (100%) and White is nleast (100%)") && text.contains("Playouts"),
        "{text}"
    );

    assert!(
        workspace.json("match model:file=own/models/playout.model random --games 20")["wins"].as_u64()
            > Some(15)
    );
}

#[test]
fn it_works_in_ranges_folds_and_curves_and_on_other_games() {
    let workspace = Workspace::new();
    workspace.run("generate --games 400 --players table,nhand:epsilon=0.2 --out d");
    workspace.run("generate --games 200 --players table,nhand:epsilon=0.2,random --seed 1 --out fresh");
    workspace.run(&format!("train d {MODELS} --turns 41-50 --every 5 --folds 2 --curve --out r"));
    let metrics = workspace.csv("r/metrics.csv");
    let [network, playout] = ["network-players", "playout"].map(|model| metric(&metrics, model, 50, "test"));
    assert!(network["rows"] == playout["rows"] && number(playout, "mae") < number(network, "mae"));
    assert_eq!(workspace.csv("r/curve.csv").iter().filter(|row| row["model"] == "playout").count(), 2);
    let scored = workspace.json("compare r --on fresh --out c");
    assert!(scored["comparison"].as_array().unwrap().iter().any(|row| row["model"] == "playout"));
}

#[test]
fn players_with_few_games_share_a_policy() {
    let workspace = Workspace::new();
    workspace.run("generate --games 300 --players nhand:epsilon=0.3 --out played");
    workspace.run("export played --out games.txt");
    let row = |(game, moves): (usize, &str)| format!("b{game},w{game},{moves}\n");
    let table: String = workspace.read("games.txt").lines().enumerate().map(row).collect();
    workspace.write("games.csv", format!("black,white,moves\n{table}"));
    workspace.run("import games.csv --out d");
    workspace.run("train d --models playout --turns 50 --out r");
    let page = workspace.read("r/report.md");
    let learned: Vec<&str> = page.lines().filter(|line| line.ends_with("Flips many discs |")).collect();
    assert!(matches!(learned[..], [only] if only.contains("all others")), "{page}");
}

#[test]
fn data_with_no_moves_gets_a_note_and_the_other_models_still_run() {
    let workspace = Workspace::new();
    workspace.run("generate --games 200 --out played");
    workspace.run("export played --with game,to_move --out table.csv");
    workspace.run("import table.csv --out boards");
    for (arguments, expected) in
        [("boards", "this data has only boards"), ("played --split position", "split by position")]
    {
        let (text, notes) =
            workspace.run(&format!("train {arguments} --models ridge,playout --out r --force"));
        assert!((text + &notes).contains(expected), "{arguments}");
        assert!(
            workspace.path("r/models/ridge.model").exists()
                && !workspace.path("r/models/playout.model").exists()
        );
    }
}
