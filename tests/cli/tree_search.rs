//! `mcts` with a stored model, and players' names.

use crate::workspace::Workspace;

#[test]
fn a_search_beats_its_own_model_by_either_method() {
    let workspace = Workspace::new();
    for method in ["gumbel", "puct"] {
        let played = workspace.json(&format!("match mcts:simulations=100:method={method} model --games 60"));
        assert!(played["score"].as_f64() > Some(0.7), "{played}");
    }
}

#[test]
fn its_datasets_hold_policies_that_verify_checks_and_that_a_rerun_mends() {
    let workspace = Workspace::new();
    let run =
        "generate --games 40 --part-games 25 --players mcts:simulations=8:method=puct:epsilon=0.1,table";
    workspace.run(&format!("{run} --out one --threads 1 --simd portable"));
    workspace.run(&format!("{run} --out two"));
    workspace.assert_same_files("one", "two");
    workspace.run("verify one");

    workspace.edit("two/policies/part-00001.parquet", |bytes| bytes[100] ^= 1);
    workspace.refuses("verify two", 1, "policies/part-00001.parquet");
    workspace.run(&format!("{run} --out two"));
    workspace.assert_same_files("one", "two");
    workspace.run("generate --games 10 --out two --force");
    assert!(workspace.files("two").keys().all(|name| !name.starts_with("policies")));
}

#[test]
fn every_player_takes_a_name_which_results_show_and_commands_keep() {
    let workspace = Workspace::new();
    let played = workspace.json("match 'table:name=Old Hand:depth=2' random:name=dice --games 10");
    assert_eq!(played["players"], serde_json::json!(["Old Hand", "dice"]));

    workspace.run("--games 50 --players table:name=t,random --models ridge --data named --report r");
    workspace.run("generate --games 50 --players table,random --out plain");
    workspace.assert_same_files("named/samples", "plain/samples");
    assert_eq!(workspace.json("select named --where black=t --out some")["games"], 26);
    assert!(workspace.read("r/report.md").contains("table:name=t,random"));

    workspace.refuses(
        "generate --games 5 --players table:name=a,random:name=a --out none",
        2,
        "two different players are named 'a'",
    );
    workspace.refuses("match table:name= random --games 2", 2, "name of table must be");
    workspace.refuses("match mcts:method=uct random --games 2", 2, "gumbel or puct");
}
