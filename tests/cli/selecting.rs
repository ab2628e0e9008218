//! `select`, and the years and events that imports keep.

use std::collections::BTreeSet;

use crate::workspace::{Record, Workspace, public_data};

fn rows(workspace: &Workspace, data: &str, options: &str) -> Vec<Record> {
    workspace.run(&format!("export {data} --with split,black,white {options} --out rows.csv --force"));
    workspace.csv("rows.csv")
}

/// 600 games over three years, in two events.
fn with_tournaments() -> Workspace {
    let workspace = Workspace::new();
    workspace.run("generate --games 600 --players random --out played");
    workspace.run("export played --out games.txt");
    let row = |(index, game): (usize, &str)| {
        let black = ["Ada Byron", "Zed (program)"][index % 2];
        format!("{black},p{},{},{},{game}\n", index % 50, 2001 + index % 3, ["Open", "Cup"][index / 300])
    };
    let table: String = workspace.read("games.txt").lines().enumerate().map(row).collect();
    workspace.write("games.csv", format!("black,white,year,event,moves\n{table}"));
    workspace.run("import games.csv --out real");
    workspace
}

#[test]
fn every_game_stays_on_its_side_of_the_split() {
    let workspace = with_tournaments();
    workspace.run("generate --games 500 --part-games 120 --out mix");
    let is_table = |row: &Record| row["black"] == "table" || row["white"] == "table";
    let is_person = |row: &Record| row["black"] == "Ada Byron";
    for (data, condition, is_wanted) in
        [("mix", "player=table", &is_table as &dyn Fn(&Record) -> bool), ("real", "player!~(", &is_person)]
    {
        workspace.run(&format!("select {data} --where '{condition}' --out some --force"));
        workspace.run("select some --where 'last_score>=-64' --out again --force");
        workspace.run("verify again");
        for options in ["", "--split-seed 3", "--folds 4 --with fold", "--split validation"] {
            let mut expected = rows(&workspace, data, options);
            expected.retain(is_wanted);
            assert!(
                !expected.is_empty() && rows(&workspace, "again", options) == expected,
                "{data} {options}"
            );
        }
    }
    // A report knows its training games in a subset, and pooling the two would count games twice.
    workspace.run("select mix --where player=table --out some --force");
    workspace.run("train mix --models ridge --out report");
    let trained = rows(&workspace, "some", "--split train").iter().filter(|row| row["turn"] == "10").count();
    assert_eq!(workspace.json("compare report --on some --out scored")["left_out"], trained);
    workspace.refuses("train mix some --models ridge --out none", 1, "repeats games of mix");
}

#[test]
fn conditions_count_as_the_table_says_and_years_and_events_survive_an_export() {
    let workspace = with_tournaments();
    for format in ["pgn", "ggf"] {
        workspace.run(&format!("export real --out games.{format}"));
        workspace.run(&format!("import games.{format} --out {format}"));
    }
    for (conditions, expected) in [
        ("--where year=2002", 200),
        ("--where 'year >= 2002' --where event=Cup", 200),
        ("--where 'year<2003' --where 'event!=Cup' --where 'black~Byron'", 100),
        ("--where 'player!=p7'", 588),
        ("--games 5,3,5,599 --where 'game>3'", 2),
    ] {
        for data in ["real", "pgn", "ggf"] {
            let selected = workspace.json(&format!("select {data} {conditions} --out some --force"));
            assert_eq!(selected["games"], expected, "{data} {conditions}");
        }
    }
}

#[test]
fn a_bad_condition_or_one_that_leaves_no_game_writes_nothing() {
    let workspace = with_tournaments();
    for (arguments, code, expected) in [
        ("real --where yaer=2002", 2, "did you mean 'year'"),
        ("real --where year", 2, "year"),
        ("real --where year=soon", 2, "soon"),
        ("real --where 'year>2010'", 1, "no game"),
        ("real --games 600", 1, "600"),
        ("played --where year=2002", 1, "year"),
        ("real", 2, "--where"),
    ] {
        workspace.refuses(&format!("select {arguments} --out none"), code, expected);
    }
    workspace.refuses("select real --where year=2002 --out real --force", 1, "real");
}

#[test]
fn a_report_on_imported_games_says_only_what_they_support() {
    let workspace = with_tournaments();
    workspace.run("train real --models ridge,features,floor --out report");
    let slices = workspace.csv("report/slices.csv");
    let groups: BTreeSet<&str> =
        slices.iter().filter(|row| row["by"] != "margin").map(|row| row["group"].as_str()).collect();
    assert_eq!(groups, ["2001", "2002", "2003"].into());
    let page = workspace.read("report/report.md");
    assert!(
        page.contains("imported from games.csv") && page.contains("No pair of named players has 30"),
        "{page}"
    );
    assert!(!page.contains("The noise floor is") && !page.contains("Above the floor"), "{page}");
}

#[test]
fn the_people_of_a_wthor_file_can_be_told_from_its_programs() {
    let Some(file) = public_data("wthor/WTH_2001.wtb") else { return };
    let workspace = Workspace::new();
    let games = workspace.json(&format!("import '{}' --out all", file.display()))["games"].as_u64().unwrap();
    let count = |condition: &str| {
        workspace.json(&format!("select all --where '{condition}' --out some --force"))["games"]
            .as_u64()
            .unwrap()
    };
    assert_eq!(count("year=2001"), games);
    assert_eq!(count("player~(") + count("player!~("), games);
    assert!((100..games / 2).contains(&count("event~World Championship")));
}
