//! Real kills, real interrupts, and writes that really fail.

use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::workspace::{BINARY, Workspace};

const RUN: &str = "generate --games 60000 --part-games 1500";

/// Starts the run into `d`, and returns once it has begun to write part `part`. The run is made
/// slow, so that even a fast machine cannot finish it before a signal arrives.
fn start_until(workspace: &Workspace, part: usize) -> Child {
    let mut child = workspace
        .command(&format!("{RUN} --out d --threads 1 --simd portable"))
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let wanted = format!("part-{part:05}");
    let begun = || {
        std::fs::read_dir(workspace.path("d/games"))
            .into_iter()
            .flatten()
            .flatten()
            .any(|entry| entry.file_name().to_string_lossy().contains(&wanted))
    };
    while !begun() {
        assert!(child.try_wait().unwrap().is_none(), "the run ended early");
        std::thread::sleep(Duration::from_millis(1));
    }
    child
}

fn signal(child: &Child, name: &str) {
    assert!(
        Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap().success()
    );
}

#[test]
fn a_run_resumes_after_kills_and_interrupts_with_the_same_bytes() {
    let workspace = Workspace::new();
    workspace.run(&format!("{RUN} --out whole"));
    for (part, name) in [(0, "KILL"), (7, "INT"), (14, "KILL"), (21, "TERM")] {
        let mut child = start_until(&workspace, part);
        signal(&child, name);
        let status = child.wait().unwrap();
        assert_eq!(status.code(), (name == "INT").then_some(130));
        assert!(name != "INT" || workspace.files("d").keys().all(|file| !file.contains("tmp")));
        workspace.refuses("train d --out r", 1, "is unfinished");
        workspace.refuses("verify d", 1, "is unfinished");
    }
    workspace.run(&format!("{RUN} --out d"));
    workspace.assert_same_files("whole", "d");
}

#[test]
fn a_second_writer_is_refused() {
    let workspace = Workspace::new();
    let mut first = start_until(&workspace, 1);
    signal(&first, "STOP");
    let second = workspace.command(&format!("{RUN} --out d --force")).output().unwrap();
    signal(&first, "CONT");
    assert!(first.wait().unwrap().success());
    assert_eq!(second.status.code(), Some(1));
    assert!(
        String::from_utf8_lossy(&second.stderr).contains("d: is being written by another selfplay process")
    );
    workspace.run("verify d");
}

#[test]
fn a_stalled_writer_that_lost_its_lock_leaves_the_folder_to_its_successor() {
    let workspace = Workspace::new();
    let mut stalled = start_until(&workspace, 1);
    signal(&stalled, "STOP");
    // This is how it looks to the others when an NFS server gives up on a client.
    std::fs::remove_file(workspace.path("d/.selfplay-lock")).unwrap();
    let successor = workspace.command("generate --games 100 --seed 1 --out d --force").output().unwrap();
    signal(&stalled, "CONT");
    assert_eq!(stalled.wait().unwrap().code(), Some(1));
    assert!(successor.status.success());
    workspace.run("generate --games 100 --seed 1 --out alone");
    workspace.assert_same_files("alone", "d");
}

/// Runs a command whose writes fail past 20 blocks a file, as they do on a full disk.
fn assert_cannot_write(workspace: &Workspace, arguments: &str) {
    let script = format!("trap '' XFSZ; ulimit -f 20; exec \"$0\" {arguments}");
    let output =
        Command::new("sh").args(["-c", &script, BINARY]).current_dir(workspace.path("")).output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    let one_error = stderr.starts_with("error: ") && stderr.lines().count() == 1;
    assert!(one_error && stderr.contains("cannot write: File too large"), "{arguments}: {stderr}");
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn a_failed_write_leaves_nothing_half_written() {
    let workspace = Workspace::new();
    assert_cannot_write(&workspace, "generate --games 3000 --out d");
    assert_eq!(workspace.files("d").keys().collect::<Vec<_>>(), ["manifest.json"]);
    for out in ["d", "whole"] {
        workspace.run(&format!("generate --games 3000 --out {out}"));
    }
    workspace.assert_same_files("whole", "d");

    workspace.run("train d --out r --models ridge");
    workspace.write("t.csv", "old");
    let before = workspace.files("");
    assert_cannot_write(&workspace, "train d --out r --models linear --force");
    for extension in ["csv", "parquet", "npz", "txt"] {
        assert_cannot_write(&workspace, &format!("export d --out t.{extension} --force"));
    }
    assert!(workspace.files("") == before);
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output =
        Workspace::new().command("generate --games 50 --summary-only").stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}
