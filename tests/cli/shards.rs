//! `stats`: training on shards that never meet.

use crate::workspace::Workspace;

#[test]
fn the_four_steps_give_the_report_of_train_and_refuse_files_that_do_not_fit() {
    let workspace = Workspace::new();
    let (run, options) = (
        "generate --games 1500 --part-games 400 --every 20",
        "--models mean,linear,ridge,features,network,playout:rollouts=4:games=600,floor --alpha auto",
    );
    for shard in 1..=3 {
        workspace.run(&format!("{run} --shard {shard}/3 --out {shard}"));
        workspace.run(&format!("stats gather {shard} {options} --out {shard}.sums"));
    }
    workspace.run("stats add 2.sums 1.sums --out two.sums");
    workspace.run("stats add 3.sums two.sums --out all.sums");
    for shard in 1..=3 {
        workspace.run(&format!("stats measure {shard} --sums all.sums --out {shard}.errors"));
    }
    workspace.run("stats report 3.errors 1.errors 2.errors --sums all.sums --out apart");
    workspace.run(&format!("{run} --out whole"));
    workspace.run(&format!("train whole {options} --out together"));
    let (apart, together) = (workspace.files("apart"), workspace.files("together"));
    for file in ["metrics.csv", "differences.csv", "slices.csv", "predictions.parquet"] {
        assert!(apart[file] == together[file], "{file}");
    }
    workspace.assert_same_files("apart/models", "together/models");

    workspace.run("stats gather 2 --models ridge --out other.sums");
    for (command, expected) in [
        ("add 1.sums 3.sums", "leaves a gap"),
        ("add 1.sums two.sums", "leaves an overlap"),
        ("add 1.sums other.sums", "has other settings"),
        ("add 1.errors", "is not a selfplay sums"),
        ("measure 1 --sums two.sums", "cover games 0 to 999, and the run has 1500"),
        ("report 1.errors 2.errors --sums all.sums", "give every shard's"),
    ] {
        workspace.refuses(&format!("stats {command} --out none"), 1, expected);
    }
}
