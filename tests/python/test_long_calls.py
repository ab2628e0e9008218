"""Long calls beside the rest of a program: its threads, its signals, its screen and its child processes."""

import json
import os
import pty
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbclient
import nbformat
import numpy as np
import pytest
from conftest import contents, run_script

import selfplay as sp

# It takes at least a second and a half on any machine.
SLOW_CALL = "sp.solve([sp.Board()] * 6, time_limit=0.25, threads=1)"


def interrupt_when(condition):
    """Sends Ctrl-C from another thread, which can only run if the call has released the GIL."""

    def wait():
        while not condition():
            time.sleep(0.005)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=wait, daemon=True).start()


def test_ctrl_c_keeps_the_finished_parts_and_the_same_call_goes_on_from_them():
    run = {"players": "model:depth=2", "part_games": 50, "threads": 1}
    interrupt_when(Path("data/games/part-00001.parquet").exists)
    with pytest.raises(KeyboardInterrupt):
        sp.generate(500_000, "data", **run)
    with pytest.raises(ValueError, match="unfinished"):
        sp.Dataset("data")
    kept = {file: file.stat().st_mtime_ns for file in Path("data/games").iterdir()}
    assert kept and not any(file.name.startswith(".") for file in kept)

    interrupt_when(lambda: len(list(Path("data/games").glob("part-*"))) > len(kept) + 1)
    with pytest.raises(KeyboardInterrupt):
        sp.generate(500_000, "data", **run)
    first = Path("data/games/part-00000.parquet")
    assert first.stat().st_mtime_ns == kept[first]
    assert contents(sp.generate(100, "whole", **run).path / "games").items() <= contents("data/games").items()


@pytest.mark.parametrize(
    "call",
    [
        lambda: sp.solve(sp.Board(), time_limit=3600),
        lambda: sp.match("model:depth=8", "table", games=100_000),
        lambda: sp.improve("mine.model", minutes=60),
    ],
)
def test_ctrl_c_stops_a_call_and_the_next_one_works(call):
    started = time.monotonic()
    interrupt_when(lambda: time.monotonic() > started + 0.3)
    with pytest.raises(KeyboardInterrupt):
        call()
    assert sp.match("table", "random", games=10).games == 10


def test_a_signal_handlers_own_exception_comes_through():
    def give_up(*_):
        raise TimeoutError("mine")

    earlier = signal.signal(signal.SIGALRM, give_up)
    signal.setitimer(signal.ITIMER_REAL, 0.2)
    with pytest.raises(TimeoutError, match="mine"):
        sp.solve(sp.Board(), time_limit=3600)
    signal.signal(signal.SIGALRM, earlier)


def test_threads_call_at_once():
    def score(seed):
        return sp.match("table", "nleast", games=200, seed=seed).score

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(score, range(8))) == [score(seed) for seed in range(8)]


def test_a_policy_runs_on_the_callers_thread_and_may_call_the_package():
    threads = set()

    def policy(observation, legal_action_mask):
        threads.add(threading.current_thread())
        sp.Model.load("built-in").predict([sp.Board()], threads=1)
        return np.argmax(legal_action_mask, axis=1)

    assert sp.match(policy, "random", games=10, threads=1).games == 10
    assert threads == {threading.current_thread()}


def test_the_interpreter_exits_while_a_daemon_thread_is_in_a_call():
    script = """
import threading, time
import selfplay as sp
threading.Thread(target=lambda: sp.solve(sp.Board(), time_limit=3600), daemon=True).start()
time.sleep(0.3)
print("done")
"""
    assert run_script(script) == "done\n"


def test_notes_go_to_the_logger(caplog):
    sp.export(sp.generate(5, "data"), "games.txt")
    Path("titled.txt").write_text("My games of last week\n" + Path("games.txt").read_text())
    sp.import_games("titled.txt", "imported")
    assert any(record.name == "selfplay" and "titled.txt" in record.message for record in caplog.records)


def on_a_terminal(source):
    screen, terminal = pty.openpty()
    subprocess.run([sys.executable, "-c", source], stderr=terminal, check=True)
    os.write(terminal, b"$")
    shown = b""
    while not shown.endswith(b"$"):
        shown += os.read(screen, 65536)
    return shown.decode().removesuffix("$")


def test_progress_is_shown_on_a_terminal_and_then_cleared():
    shown = on_a_terminal(f"import selfplay as sp; {SLOW_CALL}")
    assert "Solving" in shown and "%" in shown
    assert shown.endswith("\r\x1b[K")
    assert "%" not in on_a_terminal(f"import selfplay as sp; sp.show_progress(False); {SLOW_CALL}")


def test_progress_stays_out_of_a_log(capfd):
    eval(SLOW_CALL)
    assert capfd.readouterr() == ("", "")


def test_progress_is_shown_in_a_notebook_and_then_cleared():
    messages = []

    class Recorder(nbclient.NotebookClient):
        def process_message(self, message, *arguments):
            messages.append(message["content"].get("data", {}).get("text/plain", ""))
            return super().process_message(message, *arguments)

    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(f"import selfplay as sp; {SLOW_CALL};")])
    Recorder(notebook).execute()
    assert any("Solving" in message for message in messages)
    assert [output.data for output in notebook.cells[0].outputs if "data" in output] == [{}]


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_worker_processes_agree_with_a_parent_that_has_used_its_threads(method):
    script = f"""
import json, multiprocessing, os
import selfplay as sp

def work(data, model):
    env = sp.VecEnv(64, seed=1)
    env.reset()
    for turn in range(52):
        env.step(env.act("model:depth=2" if turn % 10 == 0 else "random"))
    return [
        sp.solve(env.boards).score.tolist(),
        model.predict(env.boards).tolist(),
        sp.match("table", "nleast", games=100).score,
        sp.generate(100, f"data-{{os.getpid()}}").pairings,
        int(data.arrays()["action"].sum()),
        next(data.batches(32, seed=0))["game"].tolist(),
    ]

if __name__ == "__main__":
    arguments = sp.generate(200, "data"), sp.Model.load("built-in")
    in_parent = work(*arguments)
    with multiprocessing.get_context("{method}").Pool(2) as pool:
        print(json.dumps([in_parent, *pool.starmap(work, [arguments] * 2), work(*arguments)]))
"""
    in_parent, *later = json.loads(run_script(script))
    assert later == [in_parent] * 3
