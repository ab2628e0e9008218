"""Plays, labels and trains on a Dask cluster, and ends with the dataset and the report of a single machine.

Python only schedules: every step is a `selfplay` command. The workers and this program must see
the same folders under the same paths. Run it again to resume.
"""

import argparse
import json
import logging
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from distributed import Client, Future, KilledWorker, LocalCluster, as_completed
from distributed.client import ClosedClientError
from distributed.comm import CommClosedError

# A killed worker's command may live on, and hold its shard until it has finished it.
BUSY = "is being written by another selfplay process"
RETRIES = 2
TRAIN = ["--models", "mean,linear,ridge"]


class Failure(Exception):
    """Something that the user must put right."""


def version_of(binary: str) -> str:
    try:
        return subprocess.run([binary, "--version"], capture_output=True, text=True, check=False).stdout.strip()
    except OSError as cause:
        return f"no {binary} ({cause.strerror})"


@dataclass(frozen=True)
class Plan:
    """All that decides the files of a run, but for its labels, which `selfplay label` checks itself."""

    version: str
    games: int | None
    shards: int
    seed: int
    generate: list[str]
    train: list[str]


@dataclass(frozen=True)
class Output:
    result: str
    messages: list[str]
    """Its warnings and notes, a line each."""


@dataclass(frozen=True)
class Job:
    plan: Plan
    binary: str
    threads: int
    work: Path
    label_options: list[str]
    source: Path | None

    def path(self, shard: int, suffix: str = "") -> Path:
        return self.work / f"shard-{shard}{suffix}"

    @property
    def total(self) -> Path:
        return self.work / "total.sums"

    def selfplay(self, *arguments: object) -> Output:
        # Checked for each command, as a worker can join at any time.
        if (found := version_of(self.binary)) != self.plan.version:
            raise Failure(f"a worker has {found}, and this run needs {self.plan.version}")
        command = [self.binary, *map(str, arguments), "--seed", str(self.plan.seed)]
        while (done := subprocess.run(command, capture_output=True, text=True, check=False)).returncode != 0:
            if BUSY not in done.stderr:
                raise Failure(f"{shlex.join(command)} failed:\n{done.stderr.strip()}")
            time.sleep(1)
        return Output(done.stdout, done.stderr.splitlines())

    def make(self, out: Path, *arguments: object) -> list[str]:
        """A file is whole or absent, so one that is there is done. As each task does, it gives the messages."""
        return [] if out.exists() else self.selfplay(*arguments, "--out", out, "--threads", self.threads).messages

    def play(self, shard: int) -> list[str]:
        games = ["--games", self.plan.games, "--shard", f"{shard}/{self.plan.shards}", *self.plan.generate]
        messages = self.selfplay("generate", *games, "--out", self.path(shard), "--threads", self.threads).messages
        return messages + self.make(self.path(shard, ".sums"), "stats", "gather", self.path(shard), *self.plan.train)

    def measure(self, shard: int) -> list[str]:
        return self.make(self.path(shard, ".errors"), "stats", "measure", self.path(shard), "--sums", self.total)

    def label(self, shard: int) -> list[str]:
        games = [self.source, "--shard", f"{shard}/{self.plan.shards}"] if self.source else [self.path(shard)]
        out = self.path(shard, ".labelled")
        return self.selfplay("label", *games, *self.label_options, "--out", out, "--threads", self.threads).messages


def show(messages: list[str], prefix: str = "") -> None:
    for message in messages:
        print(f"{prefix}{message}", file=sys.stderr, flush=True)


def claim(work: Path, plan: Plan) -> None:
    """Refuses a folder that holds the work of another run."""
    file = work / "plan.json"
    # Until a shard has begun there is nothing to lose, so a mistyped option can be put right.
    if file.exists() and any(work.glob("shard-*")):
        earlier = json.loads(file.read_text())
        if changed := [key for key, value in asdict(plan).items() if earlier.get(key) != value]:
            raise Failure(f"{work} holds a run with other settings ({', '.join(changed)}); choose another --work")
        return
    work.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(asdict(plan), indent=2))


@contextmanager
def connect(scheduler: str | None, workers: int) -> Iterator[Client]:
    if scheduler:
        with Client(scheduler) as client:
            yield client
        return
    # By default Dask listens on every interface, and probes an outside address to find its own.
    cluster = LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        protocol="tcp://",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    )
    with cluster, Client(cluster) as client:
        yield client


def check_workers(client: Client, job: Job) -> None:
    client.wait_for_workers(1)
    versions: dict[str, str] = client.run(version_of, job.binary, on_error="ignore")
    if others := [f"{worker} has {found}" for worker, found in versions.items() if found != job.plan.version]:
        raise Failure(f"every worker needs {job.plan.version}, but {'; '.join(others)}")


def spread(client: Client, task: Callable[[int], list[str]], homes: dict[int, list[str]]) -> dict[int, list[str]]:
    """Runs a task for each shard, at its home if that worker lives. Gives the workers that ran each.

    Dask hands the tasks of a lost worker to the others. A message that many shards give is shown once.
    """
    shards: dict[Future, int] = {
        client.submit(
            task, shard, workers=home or None, allow_other_workers=bool(home), retries=RETRIES, pure=False
        ): shard
        for shard, home in homes.items()
    }
    ran = {}
    shown: set[str] = set()
    for future in as_completed(shards):
        messages = future.result()
        show([message for message in messages if message not in shown], f"shard {shards[future]}: ")
        shown.update(messages)
        ran[shards[future]] = list(client.who_has([future]).get(future.key, []))
        print(f"{task.__name__}: {len(ran)} of {len(homes)} shards", file=sys.stderr, flush=True)
    return ran


def run(arguments: argparse.Namespace) -> None:
    version = version_of(arguments.selfplay)
    if not version.startswith("selfplay "):
        raise Failure(f"there is {version or 'no selfplay'}; install it, or give its path with --selfplay")
    plan = Plan(
        version,
        arguments.games,
        min(arguments.shards, arguments.games or arguments.shards),
        arguments.seed,
        arguments.generate,
        arguments.train,
    )
    binary = str(Path(arguments.selfplay).absolute()) if "/" in arguments.selfplay else arguments.selfplay
    work = (arguments.work or Path(f"{arguments.data}.shards")).absolute()
    source = arguments.source.absolute() if arguments.source else None
    job = Job(plan, binary, arguments.threads, work, arguments.label, source)
    shards = range(1, plan.shards + 1)
    with connect(arguments.scheduler, arguments.workers) as client:
        check_workers(client, job)
        claim(work, plan)
        homes: dict[int, list[str]] = {shard: [] for shard in shards}
        if not source:
            homes = spread(client, job.play, homes)
            show(job.make(job.total, "stats", "add", *(job.path(shard, ".sums") for shard in shards)))
            spread(client, job.measure, homes)
        if arguments.label:
            spread(client, job.label, homes)
    suffix = ".labelled" if arguments.label else ""
    show(job.selfplay("merge", *(job.path(shard, suffix) for shard in shards), "--out", arguments.data).messages)
    if not source:
        errors = (job.path(shard, ".errors") for shard in shards)
        report = job.selfplay("stats", "report", *errors, "--sums", job.total, "--out", arguments.report)
        show(report.messages)
        print(report.result, end="")
    print(f"Dataset: {arguments.data}\nThe shards in {work} are no longer needed.")


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    games = parser.add_mutually_exclusive_group(required=True)
    games.add_argument("--games", type=positive, help="play this many games, and train on them")
    games.add_argument("--source", type=Path, metavar="DIR", help="or only label the games of this dataset")
    add = parser.add_argument
    add("--data", type=Path, required=True, metavar="DIR", help="the whole dataset's folder")
    add("--report", type=Path, metavar="DIR", help="the report's folder, with --games")
    add("--work", type=Path, metavar="DIR", help="the shards' folder (default: DATA.shards)")
    add("--shards", type=positive, default=8, help="default: %(default)s")
    add("--seed", type=int, default=0)
    add("--generate", type=shlex.split, default=[], metavar="OPTIONS", help="as in --generate='--players table'")
    add("--label", type=shlex.split, default=[], metavar="OPTIONS", help="as in --label='--player model:depth=4'")
    add("--train", type=shlex.split, default=TRAIN, metavar="OPTIONS", help=f"default: {shlex.join(TRAIN)}")
    add("--scheduler", metavar="ADDRESS", help="as in tcp://10.0.0.1:8786 (default: a cluster on loopback)")
    add("--workers", type=positive, default=2, help="of that local cluster (default: %(default)s)")
    add("--threads", type=positive, default=1, help="of each command on a worker (default: %(default)s)")
    add("--selfplay", default="selfplay", metavar="PATH", help="the binary, here and on the workers")
    arguments = parser.parse_args()
    if arguments.games and not arguments.report:
        parser.error("--games needs --report")
    if arguments.source and not arguments.label:
        parser.error("--source needs --label")
    if arguments.source and (arguments.report or arguments.generate or arguments.train != TRAIN):
        parser.error("--source only labels, so --report, --generate and --train do not apply")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    # Dask logs a traceback for each try at a lost scheduler. The error below says it once.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        run(arguments)
    except (CancelledError, ClosedClientError, CommClosedError):
        sys.exit("error: the scheduler was lost; the finished shards are kept, so run this again to resume")
    except (Failure, KilledWorker, OSError, json.JSONDecodeError) as failure:
        sys.exit(f"error: {failure}")


if __name__ == "__main__":
    main()
