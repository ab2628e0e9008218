"""Counts how often `compare` gives a verdict between runs that differ only in their seed."""

import tempfile
from pathlib import Path

import selfplay as sp

RUNS, GAMES = 201, 1000
MODELS = ["linear", "ridge", "tree:depth=4:task=regress", "knn:k=25:task=regress", "features", "patterns"]


def main() -> None:
    headlines = {"on their own test games": 0, "on 2,000 other games": 0}
    of_any_model = dict(headlines)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        earlier = None
        for seed in range(RUNS):
            data = sp.generate(GAMES, folder / "data", seed=seed, force=True)
            report = sp.train(data, out=folder / f"report-{seed % 2}", models=MODELS, every=20, force=True)
            if earlier:
                fresh = sp.generate(2000, folder / "fresh", seed=RUNS + seed, force=True)
                for kind, on in zip(headlines, [None, fresh], strict=True):
                    [overall] = sp.compare([earlier, report], out=folder / "compared", on=on, force=True).verdicts
                    headlines[kind] += overall.verdict != "unclear"
                    of_any_model[kind] += any(model.verdict != "unclear" for model in overall.models)
            earlier = report
    for kind, count in headlines.items():
        print(f"Of {RUNS - 1} pairs {kind}, {count} got a verdict, and {of_any_model[kind]} got one for some model")


if __name__ == "__main__":
    main()
