"""The Dataset classes of both benchmark folders."""

import runpy
from pathlib import Path

import joblib
import numpy as np
import pytest
from benchopt.utils.parametrized_name_mixin import _check_patterns
from benchopt.utils.run_context import RunContext

from solvers_pkg.data import download

ROOT = Path(__file__).parents[2]
ALL = sorted(
    f"{path.parts[-3].removeprefix('benchmark_')}/{path.stem}"
    for path in ROOT.glob("benchmark_*/datasets/*.py")
)
NEED_FILES = {
    "gw/collection",
    "gw/edge_lists",
    "gw/network",
    "gw/single_cell",
    "gw/voles",
    "gw/qaplib",
    "gw/snare_seq",
    "gw/tu_graphs",
    "gw/user_matrices",
    "gw/yeast",
    "vi/libsvm",
}


def dataset_class(key):
    folder, name = key.split("/")
    return runpy.run_path(ROOT / f"benchmark_{folder}/datasets/{name}.py")["Dataset"]


def load(key, repetition=0, **parameters):
    dataset = dataset_class(key).get_instance(**parameters)
    RunContext().set_run_context("objective", dataset, "solver", repetition, 0)
    return dataset


def assert_valid(data):
    if "problem" in data:
        problem = data["problem"](**data["arguments"])
        assert 0 <= problem.scores(problem.initial_point())["gap"] < np.inf
        return
    instance = data["instance"]
    for C, weights in (instance.C1, instance.p), (instance.C2, instance.q):
        assert C.shape == (len(weights), len(weights))
        assert C.dtype == np.float64
        assert np.isfinite(C.sum())
        assert weights.sum() == pytest.approx(1)


@pytest.mark.parametrize("key", ALL)
def test_defaults_need_no_file(key, monkeypatch):
    monkeypatch.setattr(download, "find", lambda name: pytest.fail(f"reads {name}"))
    first, again, other = (load(key, rep).get_data() for rep in (0, 0, 1))
    if key in NEED_FILES:
        assert list(first) == ["skip_reason"]
    else:
        assert joblib.hash(first) == joblib.hash(again) != joblib.hash(other)
        assert_valid(first)


@pytest.mark.parametrize(
    ("key", "parameter", "values"),
    [("gw/yeast", "noise", [5, 25]), ("gw/snare_seq", "neighbors", [110])],
)
def test_asking_by_name_selects_the_real_grid(key, parameter, values):
    cls = dataset_class(key)
    [(_, grid)] = _check_patterns([cls], [cls.name])
    assert grid[parameter] == values


@pytest.mark.parametrize(
    ("key", "contents"),
    [
        ("gw/edge_lists", {"path1": "a b\nb c", "path2": "x y", "truth": "a y"}),
        ("gw/user_matrices", {"path1": "0 3\n3 0", "path2": "4", "p": "2\n6"}),
        ("gw/qaplib", {"path": "2\n0 1 1 0\n0 2 2 0"}),
        ("vi/libsvm", {"path": "1 1:2\n0 2:1"}),
        ("vi/traffic", {"net": "1 2 9 1 1 0.15 4 ;", "trips": "Origin 1\n2 : 5;"}),
    ],
)
def test_every_file_read_enters_the_cache_key(write, key, contents):
    paths = {name: write(text, name) for name, text in contents.items()}
    dataset = load(key, **{name: str(path) for name, path in paths.items()})
    assert dataset.files() == list(paths.values())
    assert_valid(dataset.get_data())


@pytest.mark.parametrize(
    ("key", "parameters"),
    [
        ("gw/meshes", {"name": "spot"}),
        ("gw/qaplib", {"name": "nug12"}),
        ("gw/tu_graphs", {"name": "BZR"}),
        ("gw/yeast", {"noise": 25}),
        ("vi/libsvm", {"name": "heart_scale"}),
        ("vi/traffic", {"name": "Braess-Example"}),
    ],
)
def test_named_sets(key, parameters):
    assert_valid(load(key, **parameters).get_data())


@pytest.mark.parametrize(
    ("key", "parameters", "message"),
    [
        ("gw/edge_lists", {"path1": "a"}, "path1 and path2 must be given together"),
        ("gw/qaplib", {"name": "nug12", "path": "a"}, "give name or path, not both"),
        (
            "gw/tu_graphs",
            {"name": "mutag"},
            "one of 'BZR', 'COX2', 'MUTAG', got 'mutag'",
        ),
        ("vi/traffic", {"trips": "a"}, "net and trips must be given together"),
    ],
)
def test_bad_selections(key, parameters, message):
    with pytest.raises(ValueError, match=message):
        load(key, **parameters).get_data()
