import html
from itertools import combinations, pairwise

import numpy as np
import pytest
from result_files import HOSTILE, gw, provenance, repeated, with_columns, write

from solvers_pkg.cli import main
from solvers_pkg.results.history.series import build_history
from solvers_pkg.results.history.steps import _best_cuts, find_steps
from solvers_pkg.results.read.parquet import read_results


def commit(i):
    """Commits made within one second, whose names sort against their order."""
    version = {"commit": f"{99 - i}" * 20, "committed": 1_700_000_000, "depth": i + 1}
    return provenance(version=version)


def name(i):
    return (f"{99 - i}" * 20)[:7]


def history(tmp_path, files):
    paths = [tmp_path / f"{i}.parquet" for i in range(len(files))]
    for path, rows in zip(paths, files, strict=True):
        write(path, rows)
    return build_history(read_results(paths))


@pytest.mark.parametrize("seed", range(5))
def test_the_fit_is_the_best_of_all_partitions(seed):
    values, price = np.random.default_rng(seed).normal(size=8), 0.7

    def cost(cuts):
        return sum(np.var(values[a:b]) * (b - a) + price for a, b in pairwise(cuts))

    every = [[0, *c, 8] for k in range(8) for c in combinations(range(1, 8), k)]
    assert _best_cuts(values, price) == min(every, key=cost)


def test_steps_are_found_where_they_are_and_noise_has_none():
    found = []
    for seed in range(50):
        noise = np.random.default_rng(seed).normal(0, 0.25, 30)
        assert find_steps(noise, least=1) == []
        found.append([s.at for s in find_steps(noise + 2 * (np.arange(30) >= 11), 1)])
    assert found == [[11]] * 50


@pytest.mark.parametrize(
    ("values", "steps"),
    [([], []), ([3], []), ([0, 1.1], [1]), ([0, 0, 0, 1.1], [3]), ([0, 5, 0], [1, 2])],
)
def test_short_series(values, steps):
    assert [step.at for step in find_steps(np.array(values, float), 1)] == steps


def test_each_change_is_put_at_its_commit_whatever_the_order_of_the_files(tmp_path):
    rng = np.random.default_rng(0)
    files = []
    for i in range(10):
        seconds = (2 if i >= 3 else 1) * rng.lognormal(0, 0.05, 5)
        quality = {"final": 3.0, "accuracy": 0.4} if i >= 6 else {"accuracy": 0.9}
        status = "failed" if i == 8 else "converged"
        rows = gw("mine", seconds, origin=commit(i), status=status, **quality)
        files.append(rows + gw("peer", rng.lognormal(0, 0.05, 5)))
    found = history(tmp_path, [files[i] for i in rng.permutation(10)])
    assert found.versions == [name(i) for i in range(10)]
    mine, peer = found.series
    assert [(c.version, c.detail.split()[0], c.is_worse) for c in mine.changes] == [
        (name(3), "time", True),
        (name(6), "final", True),
        (name(6), "accuracy", True),
        (name(8), "failed:", True),
        (name(9), "failed:", False),
    ]
    assert (peer.changes, list(peer.points.index)) == ([], found.versions)


def test_a_slow_machine_is_no_step_and_labels_go_by_date(tmp_path):
    files = [
        with_columns(
            repeated(
                "a",
                load,
                workload_time=0.002 * load,
                origin=provenance(version={"label": label}),
            ),
            run_date=f"2026-01-0{day}",
        )
        for label, day, load in [("c", 2, 2), ("b", 1, 1), ("a", 3, 1)]
    ]
    found = history(tmp_path, files)
    assert (found.versions, found.series[0].changes) == (["b", "c", "a"], [])


def test_more_repetitions_or_other_data_are_no_step(tmp_path):
    files = [
        gw("a", [1, 1], origin=commit(0)),
        gw("a", [1, 1, 9, 9], origin=commit(1)),
        gw("a", [5, 5], origin=commit(2), instance="other"),
    ]
    found = history(tmp_path, files).series
    assert [(len(s.points), s.changes) for s in found] == [(2, []), (1, [])]


def test_the_command_prints_the_steps_and_writes_a_page(tmp_path, capsys):
    labelled = provenance(version={"label": HOSTILE})
    old = write(tmp_path / "a.pq", gw("a") + repeated("b"))
    new = write(tmp_path / "b.pq", gw("a", 3, origin=labelled) + repeated("b"))
    assert main(["history", old, new, f"--html={tmp_path}/h.html"]) == 0
    last = [x for x in capsys.readouterr().out.splitlines() if "worse" in x]
    assert [x.split()[0] for x in last] == [HOSTILE]
    assert "time 1 s → 3 s" in last[0]
    page = (tmp_path / "h.html").read_text()
    assert HOSTILE not in page and html.escape(HOSTILE) in page
    assert main(["history", old, f"--html={tmp_path}/a.parquet"]) == 2
