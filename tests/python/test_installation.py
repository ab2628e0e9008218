"""What the wheel brings: the module with its types, and a command that behaves as the binary does."""

import importlib.metadata
import inspect
import os
import re
import shlex
import signal
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import pytest
from conftest import EXAMPLE, ROOT, run_script

import selfplay as sp

INSTALLED = Path(sys.executable).with_name("selfplay")
BINARY = ROOT / "target" / "debug" / "selfplay"

with_each_command = pytest.mark.parametrize("command", [INSTALLED, BINARY], ids=["installed", "binary"])


def test_one_wheel_serves_every_python_and_needs_only_numpy():
    wheel = importlib.metadata.distribution("selfplay-othello")
    assert "Tag: cp311-abi3-" in wheel.read_text("WHEEL")
    assert [need for need in wheel.requires if "extra" not in need] == ["numpy>=1.26"]
    assert wheel.version == sp.__version__ == tomllib.loads((ROOT / "Cargo.toml").read_text())["package"]["version"]


def test_nothing_but_numpy_is_imported():
    script = f"""
import sys
import numpy
before = set(sys.modules)
import selfplay as sp
data = sp.Dataset({str(EXAMPLE)!r})
data.arrays(every=30), sp.train(data, models="mean"), sp.VecEnv(2).reset()
print(sorted({{name.split(".")[0] for name in set(sys.modules) - before}} - sys.stdlib_module_names - {{"numpy"}}))
sys.modules["polars"] = None
try:
    data.frame()
except ImportError as error:
    print(error)
"""
    assert run_script(script) == "['selfplay']\nDataset.frame needs polars: pip install polars\n"


def test_the_stubs_match_the_module():
    subprocess.run([sys.executable, "-m", "mypy.stubtest", "selfplay._native"], check=True)


def test_the_typed_options_are_those_of_the_requests():
    subprocess.run([sys.executable, ROOT / ".ci" / "write_options.py", "fresh.py"], check=True)
    assert Path("fresh.py").read_text() == (ROOT / "python" / "selfplay" / "_options.py").read_text()


def test_a_signature_and_a_docstring_have_every_option():
    parameters = inspect.signature(sp.train).parameters
    assert [parameters[name].default for name in ("test_fraction", "skip_opening", "split")] == [0.3, False, "game"]
    assert all(f"\n    {name}: " in sp.train.__doc__ for name in parameters)


def test_everything_public_has_a_docstring():
    public = {name: getattr(sp, name) for name in sp.__all__}
    for name, kind in list(public.items()):
        if inspect.isclass(kind):
            members = {member: getattr(kind, member) for member in vars(kind) if not member.startswith("_")}
            public |= {f"{name}.{member}": value for member, value in members.items()}
    assert [name for name, value in public.items() if not value.__doc__] == []


def test_the_guides_examples_print_what_it_shows():
    guide = (ROOT / "docs" / "06-python.md").read_text()
    examples = re.findall(r"```python\n(.*?)```\n(?:\n```text\n(.*?)```)?", guide, re.DOTALL)
    runnable = [(source, output) for source, output in examples if "torch" not in source]
    assert len(runnable) > 5
    assert run_script("".join(source for source, _ in runnable)) == "".join(output for _, output in runnable)


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("--version", 0),
        ("generate --help", 0),
        ("predict built-in --moves f5 --json", 0),
        ("verify absent", 1),
        ("verify \udcff", 1),
        ("", 2),
        ("generate --games 0", 2),
        ("match nlest table --games 1", 2),
    ],
)
def test_the_command_answers_as_the_binary_does(arguments, status):
    installed, binary = (
        subprocess.run([command, *arguments.split()], capture_output=True, check=False)
        for command in (INSTALLED, BINARY)
    )
    assert (installed.returncode, installed.stdout, installed.stderr) == (status, binary.stdout, binary.stderr)
    assert binary.returncode == status


@with_each_command
@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, -signal.SIGTERM)])
def test_a_signal_ends_the_command_cleanly(command, stop, status):
    arguments = "generate --games 500000 --players model:depth=2 --part-games 50 --threads 1 --out data"
    with subprocess.Popen([command, *arguments.split()], stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not Path("data/games/part-00000.parquet").exists():
            time.sleep(0.01)
        process.send_signal(stop)
        assert process.wait() == status
        assert "Traceback" not in process.stderr.read()
    assert list(Path("data/games").glob(".*")) == []


@with_each_command
def test_a_closed_pipe_ends_only_the_printing(command):
    reader, writer = os.pipe()
    os.close(reader)
    arguments = [command, "generate", "--games", "100", "--out", "data"]
    done = subprocess.run(arguments, stdout=writer, stderr=subprocess.PIPE, check=False)
    assert (done.returncode, done.stderr) == (0, b"")
    assert sp.verify("data")


@with_each_command
def test_closed_streams_stop_nothing(command):
    subprocess.run(f"{shlex.quote(str(command))} generate --games 100 --out data <&- >&- 2>&-", shell=True, check=True)
    assert sp.verify("data")
