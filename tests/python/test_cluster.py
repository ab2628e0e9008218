"""The cluster program, on a real scheduler and real worker processes."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from conftest import ROOT

GENERATE = "--part-games 700 --players nleast:depth=2,table"
RUN = ["--games", "12001", "--shards", "7", "--seed", "3", f"--generate={GENERATE}"]
PROGRAM = [sys.executable, ROOT / "pipelines" / "cluster.py", *RUN, "--data", "data", "--report", "report"]


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent / "loopback_only"))


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Cluster:
    def __init__(self):
        self.processes = []
        self.start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        wait_for(lambda: Path("scheduler.json").exists() and Path("scheduler.json").read_text().endswith("}"))
        self.address = json.loads(Path("scheduler.json").read_text())["address"]

    def start(self, role, *arguments, **options):
        loopback = ["--host", "127.0.0.1", "--protocol", "tcp", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", role, *arguments, *loopback]
        with open(f"{len(self.processes)}.log", "w") as log:
            self.processes.append(subprocess.Popen(command, stderr=log, **options))
        return self.processes[-1]

    def add_worker(self, script):
        """A worker whose selfplay runs `script` first."""
        folder = Path(f"worker-{len(self.processes)}").absolute()
        folder.mkdir()
        (folder / "selfplay").write_text(f'#!/bin/sh\n{script}\nexec "{ROOT}/target/debug/selfplay" "$@"\n')
        (folder / "selfplay").chmod(0o755)
        log = Path(f"{len(self.processes)}.log")
        environment = os.environ | {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}
        worker = self.start("worker", self.address, "--nthreads", "1", "--no-nanny", env=environment)
        wait_for(lambda: "Registered to" in log.read_text())
        return worker


@pytest.fixture
def cluster():
    cluster = Cluster()
    yield cluster
    for process in reversed(cluster.processes):
        process.kill()
        process.wait()


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def assert_same_as_one_machine():
    alone = f"selfplay --games 12001 --seed 3 {GENERATE} --models mean,linear,ridge --data alone --report alone-report"
    subprocess.run(alone.split(), check=True)
    assert files("data") == files("alone")
    assert files("report/models") == files("alone-report/models")
    assert Path("report/metrics.csv").read_text() == Path("alone-report/metrics.csv").read_text()


def test_the_bytes_are_the_same_after_a_worker_is_killed(cluster):
    cluster.add_worker("")
    # Its command waits for the kill, and then lives on to fight for its shard.
    doomed = cluster.add_worker('[ "$1" = generate ] && touch busy && while [ ! -e killed ]; do sleep 0.1; done')
    with subprocess.Popen([*PROGRAM, "--scheduler", cluster.address]) as program:
        wait_for(Path("busy").exists)
        doomed.kill()
        Path("killed").touch()
        assert program.wait(timeout=300) == 0
    assert doomed.wait() == -signal.SIGKILL
    assert_same_as_one_machine()


def test_a_worker_of_another_version_is_refused(cluster):
    cluster.add_worker("")
    cluster.add_worker('[ "$1" = --version ] && echo selfplay 0.0.1 && exit')
    done = subprocess.run([*PROGRAM, "--scheduler", cluster.address], capture_output=True, text=True, check=False)
    assert done.returncode == 1 and "has selfplay 0.0.1" in done.stderr
    assert not Path("data.shards").exists()


def test_a_workers_warning_is_shown_once(cluster):
    cluster.add_worker('[ "$1" = generate ] && echo warning: the disk is nearly full >&2')
    command = [*PROGRAM, "--games", "300", "--shards", "2", "--scheduler", cluster.address]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stderr.count(": warning: the disk is nearly full\n") == 1


def test_a_lost_scheduler_is_named_without_a_traceback(cluster):
    cluster.add_worker('[ "$1" = generate ] && touch busy && while [ ! -e lost ]; do sleep 0.1; done && exit 1')
    with subprocess.Popen([*PROGRAM, "--scheduler", cluster.address], stderr=subprocess.PIPE, text=True) as program:
        wait_for(Path("busy").exists)
        cluster.processes[0].kill()
        _, messages = program.communicate(timeout=300)
    Path("lost").touch()
    assert program.returncode == 1
    assert "the scheduler was lost" in messages and "Traceback" not in messages


def test_a_broken_run_resumes_on_a_local_cluster():
    work = Path("data.shards")
    with subprocess.Popen(PROGRAM, start_new_session=True) as program:
        wait_for(lambda: any(work.glob("*.sums")) or program.poll() is not None)
        os.killpg(program.pid, signal.SIGKILL)
    finished = {path: path.stat().st_mtime_ns for path in work.glob("*.sums")}
    assert finished and not Path("report").exists()

    refused = subprocess.run([*PROGRAM, "--games", "5"], capture_output=True, text=True, check=False)
    assert refused.returncode == 1 and "other settings" in refused.stderr
    subprocess.run(PROGRAM, check=True)
    assert finished == {path: path.stat().st_mtime_ns for path in finished}
    assert_same_as_one_machine()


LABEL = "--player model:exact=4 --every 20"


def test_the_games_are_labelled_as_one_machine_labels_them():
    subprocess.run([*PROGRAM, "--games", "1501", "--shards", "3", f"--label={LABEL}"], check=True)
    subprocess.run(f"selfplay generate --games 1501 --seed 3 {GENERATE} --out games".split(), check=True)
    subprocess.run(f"selfplay label games {LABEL} --out alone".split(), check=True)
    assert files("data") == files("alone") and Path("data/values").exists()
    assert Path("report/metrics.csv").exists()


def test_imported_games_are_labelled_once_a_mistyped_player_is_put_right():
    source = ROOT / "tests" / "fixtures" / "import-v1"
    program = [*PROGRAM[:2], "--source", source, "--data", "data", "--shards", "3"]
    refused = subprocess.run([*program, "--label=--player table"], capture_output=True, text=True, check=False)
    assert refused.returncode == 1 and "table has no values" in refused.stderr
    subprocess.run([*program, f"--label={LABEL}"], check=True)
    subprocess.run(["selfplay", "label", source, *LABEL.split(), "--out", "alone"], check=True)
    assert files("data") == files("alone")
