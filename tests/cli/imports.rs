//! `import`. The formats' own quirks are tested beside their readers.

use crate::workspace::Workspace;

/// A workspace with the dataset `played`, and its games as `games.txt`.
fn with_games(count: usize) -> Workspace {
    let workspace = Workspace::new();
    workspace.run(&format!("generate --games {count} --opening-moves 10 --out played"));
    workspace.run("export played --out games.txt");
    workspace
}

fn metrics(workspace: &Workspace, data: &str) -> String {
    workspace.run(&format!("train {data} --models mean,ridge,features --out {data}-report"));
    workspace.read(&format!("{data}-report/metrics.csv"))
}

#[test]
fn exported_transcripts_and_tables_import_as_the_same_data() {
    let workspace = with_games(300);
    workspace.run("export played --with game,to_move,black,white --out table.csv");
    workspace.feed("import - --out from-games", workspace.read("games.txt"));
    workspace.run("import table.csv --out from-table");
    for data in ["from-games", "from-table"] {
        workspace.run(&format!("verify {data}"));
        assert_eq!(metrics(&workspace, data), metrics(&workspace, "played"));
    }
    assert!(workspace.files("from-games/samples") == workspace.files("played/samples"));
    workspace.run("export from-table --with game,to_move,black,white --out again.csv");
    assert_eq!(workspace.read("again.csv"), workspace.read("table.csv"));
    let warnings =
        &workspace.json("compare played-report from-games-report --on from-games --out both")["warnings"];
    assert!(warnings[0].as_str().unwrap().starts_with("B (from-games-report) was trained on"));

    workspace.run("export played --out bare.csv");
    let (_, notes) = workspace.run("import bare.csv --out bare");
    assert!(notes.contains("no game column") && notes.contains("no to_move column"));
    workspace.refuses("export bare --out bare.txt", 1, "has no moves");
    workspace.refuses("train bare --every 5 --out none", 1, "must be a multiple of 10");
    workspace.refuses("import games.txt bare.csv --out none", 1, "cannot go in one dataset");
    workspace.refuses("merge from-games --out none", 1, "was imported");
}

#[test]
fn a_bad_game_stops_the_import_unless_it_is_skipped() {
    let workspace = with_games(20);
    let games = workspace.read("games.txt");
    workspace.write("in/a.txt", format!("{games}f5d3\nf5d6\n"));
    workspace.write("in/more/b.txt", &games);
    workspace.write("in/README.md", "Some games.");
    workspace.refuses("import in --out data", 1, "a.txt, line 21: game 21: move 2: d3 is not a legal move");
    let counts = workspace.json("import in --out in/data --skip-bad");
    assert_eq!(
        ["read", "imported", "duplicates", "unfinished", "bad"].map(|key| &counts[key]),
        [42, 20, 20, 1, 1]
    );
    assert!(workspace.run("import in --out in/data --skip-bad").1.contains("Skipped in/a.txt, line 21"));
    workspace.refuses("import in --out in/data --skip-bad --keep-duplicates", 1, "holds another run");
    assert_eq!(
        workspace.json("import in --out in/data --skip-bad --keep-duplicates --force")["imported"],
        40
    );
    workspace.refuses("import in/README.md --out none", 1, "README.md: holds no games");
    workspace.refuses("import games.txt --format wthor --out none", 1, "not a WTHOR file");
}

#[test]
fn thousands_of_names_stay_text_and_leave_a_short_report() {
    let workspace = with_games(3000);
    let row = |(index, game): (usize, &str)| match index % 10 {
        0 => format!("=cmd()\t<script>\u{1b}[2J&\t{game}\n"),
        _ => format!("b{index} x\tw{index} x\t{game}\n"),
    };
    let rows: String = workspace.read("games.txt").lines().enumerate().map(row).collect();
    workspace.write("named.tsv", format!("black\twhite\tmoves\n{rows}"));
    let printed = ["import named.tsv --out data", "train data --models ridge,floor --out report"]
        .map(|command| workspace.run(command));
    assert!(printed.iter().all(|(stdout, stderr)| !stdout.contains('\u{1b}') && !stderr.contains('\u{1b}')));
    let page = workspace.read("report/index.html");
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script>") && page.contains("(all others)"));
    assert!(page.matches("<tr>").count() < 100);

    workspace.run("export data --with black,white --out table.csv");
    assert_eq!(workspace.csv("table.csv")[0]["black"], "'=cmd()");
}
