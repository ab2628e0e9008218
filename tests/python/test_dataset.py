import os
import pickle
import sys
from decimal import Decimal
from types import SimpleNamespace

import numpy as np
import pyarrow.parquet
import pytest
from conftest import EXAMPLE, printed

import selfplay as sp


@pytest.fixture
def data():
    return sp.generate(150, "data", part_games=64, opening_moves=4)


@pytest.mark.parametrize("table", ["games", "samples"])
def test_a_frame_holds_every_part_in_order(data, table):
    expected = pyarrow.parquet.read_table(f"data/{table}").to_pydict()
    assert data.frame(table).to_dict(as_series=False) == expected
    assert len(expected["game"]) == getattr(data, table)


@pytest.mark.parametrize("folder", ["run [1]*", "seed=1", "~"])
def test_a_folder_may_have_any_name(folder):
    assert sp.generate(10, folder).frame("games").equals(sp.generate(10, "plain").frame("games"))


def test_a_damaged_file_is_named(data):
    file = data.path / "games" / "part-00001.parquet"
    file.write_bytes((data.path / "games" / "part-00000.parquet").read_bytes())
    for read in (lambda: data.frame("games"), data.arrays, lambda: list(data.batches(64))):
        with pytest.raises(ValueError, match="part-00001"):
            read()


@pytest.mark.parametrize(
    ("flags", "arguments"),
    [
        ("--layout planes", {}),
        ("--layout planes --split test --augment", {"split": "test", "augment": True}),
        ("--layout planes --every 3 --skip-opening", {"every": 3, "skip_opening": True}),
        ("--layout tokens --with boards,legal", {"layout": "tokens", "with_": ["boards", "legal"]}),
    ],
)
def test_arrays_are_what_export_writes(data, flags, arguments):
    printed(f"export data --out theirs.npz {flags}")
    expected = np.load("theirs.npz")
    arrays = data.arrays(**arguments)
    assert arrays.keys() == set(expected)
    for name, array in arrays.items():
        np.testing.assert_array_equal(array, expected[name], strict=True)


def joined(batches):
    batches = list(batches)
    return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}


def in_order(arrays):
    order = np.lexsort((arrays["symmetry"], arrays["turn"], arrays["game"]))
    return {name: array[order] for name, array in arrays.items()}


def test_the_shards_of_a_pass_hold_each_row_once(data):
    shares = [data.batches(1000, split="train", augment=True, shard=(index, 3)) for index in (1, 2, 3)]
    shuffled = joined(batch for share in shares for batch in share)
    np.testing.assert_equal(in_order(shuffled), in_order(data.arrays(split="train", augment=True)))


def test_the_seed_decides_the_order(data):
    first, again, other = (next(data.batches(500, seed=seed))["game"] for seed in (1, 1, 2))
    assert len(first) == 500
    assert np.array_equal(first, again) and not np.array_equal(first, other)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda data: data.batches(0), "row"),
        (lambda data: data.batches(8, split="holdout"), "choose from"),
        (lambda data: data.arrays("plains"), "did you mean 'planes'"),
        (lambda data: data.frame("moves"), "choose from"),
        (lambda data: data.frame("values"), "label"),
    ],
)
def test_a_mistake_raises_at_once(call, message):
    with pytest.raises(ValueError, match=message):
        call(sp.Dataset(EXAMPLE))


def test_a_dataset_is_pickled_as_its_path(data):
    copy = pickle.loads(pickle.dumps(sp.Dataset(data)))
    assert (copy.path, copy.games) == (data.path, 150)
    assert copy.frame("games").equals(data.frame("games"))


def test_passes_differ_unless_they_are_seeded(data):
    first, second = (next(data.batches(500))["game"] for _ in range(2))
    assert not np.array_equal(first, second)


def test_the_workers_of_a_loader_give_each_row_once_between_them(data, monkeypatch):
    inherited = [data.batches(1000) for _ in range(3)]
    shares = []
    for index, batches in enumerate(inherited):
        worker = SimpleNamespace(id=index, num_workers=3)
        monkeypatch.setitem(sys.modules, "torch.utils.data", SimpleNamespace(get_worker_info=lambda w=worker: w))
        shares.extend(batches)
    given, whole = joined(shares), data.arrays()
    assert sorted(given["game"] * 64 + given["turn"]) == list(whole["game"] * 64 + whole["turn"])
    assert len(joined(data.batches(1000, shard=(1, 1)))["game"]) == len(whole["game"])


def test_a_labelled_dataset_gives_its_labelled_rows_by_default():
    labelled = sp.label(sp.generate(20, "games"), player="model:depth=1", out="labelled", every=10)
    sp.export(labelled, "planes.npz", layout="planes")
    for rows in (labelled.arrays(), joined(labelled.batches(50)), np.load("planes.npz")):
        assert set(rows["turn"]) == {0, 10, 20, 30, 40, 50}
        assert np.isfinite(rows["move_values"]).any(axis=1).all()
    assert len(set(labelled.arrays(every=1)["turn"])) == 60


def test_a_dataset_outlives_a_change_of_directory(monkeypatch):
    data = sp.generate(20, "games")
    batches = data.batches(2000, layout="tokens")
    assert os.fspath(data) == "games"
    os.mkdir("elsewhere")
    monkeypatch.chdir("elsewhere")
    assert len(next(batches)["game"]) == len(data.arrays("tokens")["game"]) == len(data.frame("games")) == 20
    assert sp.verify(data).ok


def test_predictions_may_be_of_any_kind_of_number_and_a_masked_one_is_missing(data):
    rows = data.frame("samples")
    keys = {"game": rows["game"].to_numpy(), "turn": rows["turn"].to_numpy()}
    plain = np.full(len(rows), 1.25)
    kinds = {"half": plain.astype(np.float16), "decimal": [Decimal("1.25")] * len(rows)}
    sources = {name: keys | {"prediction": values} for name, values in (kinds | {"plain": plain}).items()}
    for name in kinds:
        pyarrow.parquet.write_table(pyarrow.table(sources[name]), f"{name}.parquet")
    pyarrow.parquet.write_to_dataset(pyarrow.table(sources["plain"]), "parts", partition_cols=["turn"])
    np.savetxt("saved.txt", np.column_stack(list(sources["plain"].values())), header="game turn prediction")
    paths = ["half.parquet", "decimal.parquet", "parts", "saved.txt"]
    files = {f"file-{index}": path for index, path in enumerate(paths)}
    metrics = sp.train(data, models=["mean"], predictions=sources | files).metrics
    errors = [row.mae for row in metrics if (row.turn, row.split) == (30, "test") and row.model != "mean"]
    assert errors == errors[:1] * 7

    masked = keys | {"prediction": np.ma.masked_where(keys["turn"] == 30, plain)}
    with pytest.raises(ValueError, match="not a finite number; the first is game 0, turn 30"):
        sp.train(data, models=["mean"], predictions={"masked": masked})
