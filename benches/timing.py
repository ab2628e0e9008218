"""Builds and times the programs that the benchmarks compare."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Timing:
    output: str
    cpu_seconds: float
    wall_seconds: float
    peak_megabytes: float


def timed(*command: object) -> Timing:
    """Runs a command that must succeed. CPU time counts the kernel's work for it too."""
    started = time.perf_counter()
    child = subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE, text=True)
    assert child.stdout is not None
    with child.stdout:
        output = child.stdout.read()
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0:
        sys.exit(f"{command[0]} failed with status {child.returncode}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Timing(output, usage.ru_utime + usage.ru_stime, time.perf_counter() - started, peak_bytes / 1e6)


def build(package: Path, name: str, rustflags: str | None = None) -> Path:
    """Makes a package's release build, and gives the program `name`, such as `examples/yardstick`."""
    environment = os.environ | ({"RUSTFLAGS": rustflags} if rustflags else {})
    # Examples bring in the tests' dependencies, so they are built only when one is wanted.
    targets = "--examples" if name.startswith("examples/") else "--bins"
    command = ["cargo", "build", "--release", "--locked", "--target-dir", "target", targets]
    subprocess.run(command, cwd=package, env=environment, check=True)
    return package / "target" / "release" / name


def build_selfplay() -> Path:
    return build(ROOT, "selfplay")
