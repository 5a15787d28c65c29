"""Real runs whose verdicts were once wrong: from `benchopt run` to the table."""

import json
import subprocess
import sys
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from benchopt_runs import commit_all, copy_from_root, git, last_rows, run
from result_files import entries

from solvers_pkg.bench.gw import reference_loss
from solvers_pkg.bench.vi import identify
from solvers_pkg.cli import main
from solvers_pkg.data.clouds import point_clouds
from solvers_pkg.data.instance import GWInstance
from solvers_pkg.data.qaplib import qap_instance
from solvers_pkg.vi import Ball, OperatorVI

FUNCTIONS = """
import time
import ot

def zeros(C1, C2, p, q):
    return 0 * p[:, None] * q

def sleeps(C1, C2, p, q):
    time.sleep(0.4)
    return ot.gromov.gromov_wasserstein(C1, C2, p, q)
"""
VI_SOLVER = """
import numpy as np
from solvers_pkg.bench.outcomes import Iterate
from solvers_pkg.bench.solver import BenchSolver

class Solver(BenchSolver):
    name = "idle"

    def solve(self, record):
        if "A" in self.task.arguments:
            self.task.arguments["A"] *= 1e-9
        start = self.task.problem(**self.task.arguments).initial_point()
        return Iterate(start, 1, converged=True, has_dual=False)
"""
OPERATOR_DATASET = """
import numpy as np
from solvers_pkg.bench.dataset import BenchDataset
from solvers_pkg.vi import Box, OperatorVI

class Dataset(BenchDataset):
    name = "operator"

    def get_data(self):
        arguments = {"F": lambda u: u - 2, "start": np.zeros(3), "prox": Box(0, 1)}
        return {"problem": OperatorVI, "arguments": arguments}
"""


def reported(folder, *files):
    paths = [str(folder / name) for name in files or ["results.parquet"]]
    assert main(["report", *paths, f"--json={folder}/r.json"]) == 0
    return json.loads((folder / "r.json").read_text())


def test_peers_far_from_the_truth_miss_with_nobody_better_beside_them(
    benchmark, tmp_path
):
    (tmp_path / "mine.py").write_text(FUNCTIONS)
    solvers = "-s", "POT-CG", "-s", "SciPy-FAQ", "-s", "function[target='mine:zeros']"
    run(benchmark, "-d", "simulated[n=150]", *solvers, PYTHONPATH=tmp_path)
    document = reported(tmp_path)
    assert [(e["reached"], e["rank"]) for e in entries(document).values()] == [
        (0, None)
    ] * 3
    (table,) = document["boards"][0]["datasets"]
    assert table["best"] == table["reference"] < entries(document)["POT-CG"]["value"]


def test_a_blurred_plan_misses_the_target_that_a_sharp_one_meets(benchmark, tmp_path):
    solvers = "-s", "POT-CG", "-s", "POT-EPGD[epsilon=0.003]"
    run(
        benchmark,
        "-d",
        "point_clouds[n=40]",
        *solvers,
        "-o",
        "GW[budget='20 iterations']",
    )
    found = entries(reported(tmp_path))
    assert [e["reached"] for e in found.values()] == [1, 0]
    assert found["POT-EPGD[epsilon=0.003]"]["error"] < 0.05


def test_a_function_that_outlasts_the_budget_has_no_result(benchmark, tmp_path, capsys):
    (tmp_path / "mine.py").write_text(FUNCTIONS)
    solver = "-s", "function[target='mine:sleeps',display_name='My way']"
    arguments = "-d", "point_clouds[n=20]", "-o", "GW[budget=0.2]", *solver
    (last,) = run(benchmark, *arguments, PYTHONPATH=tmp_path).itertuples()
    assert (last.status, last.cut_off, np.isnan(last.value)) == ("budget", 1, True)
    entry = entries(reported(tmp_path))["My way"]
    assert (entry["rank"], entry["reached"], entry["cut_off"]) == (None, 0, 1)
    assert "0.2 s: My way before its first answer" in capsys.readouterr().out


def test_several_starts_are_all_paid_for_by_every_solver(benchmark):
    solvers = "-s", "iPG[variant=tuned,n_starts=8]", "-s", "POT-CG[n_starts=8]"
    rows = run(benchmark, "-d", "point_clouds[n=20]", "-o", "GW[budget=60]", *solvers)
    assert rows.groupby("solver_name").work.first().tolist() == [8, 8]
    assert last_rows(rows).status.tolist() == ["converged"] * 2


def test_a_budget_of_iterations_binds_every_solver_that_counts(benchmark):
    solvers = (
        "-s",
        "iPG[variant=paper]",
        "-s",
        "POT-BAPG[epsilon=1.0]",
        "-s",
        "function",
    )
    limit = "-o", "GW[budget='14 iterations']"
    last = last_rows(run(benchmark, "-d", "simulated[n=30]", *limit, *solvers))
    assert last.work.tolist()[:2] == [14, 14]
    assert last.reason.tolist() == [
        *["cut off at the budget of 14 iterations, after 14 iterations"] * 2,
        "counts no iterations, in which the budget is given",
    ]


def test_a_vi_solver_gains_nothing_by_editing_its_data_or_by_running_alone(tmp_path):
    (tmp_path / "idle.py").write_text(VI_SOLVER)
    data = "-d", "game[m=6,n=8]", "-d", "simulated[n_samples=60,n_features=10]"
    rows = run(copy_from_root("benchmark_vi", tmp_path), *data, "-s", "idle.py")
    assert rows.status.tolist() == ["budget"] * 2
    document = reported(tmp_path)
    for dataset in 0, 1:
        entry = entries(document, dataset=dataset)["idle"]
        assert (entry["reached"], entry["error"] > 0.1) == (0, True)


def test_an_operator_given_as_a_function_is_one_instance_in_every_run(tmp_path):
    (tmp_path / "operator_data.py").write_text(OPERATOR_DATASET)
    benchmark = copy_from_root("benchmark_vi", tmp_path)
    for solver in "Extragradient", "GRAAL[variant=paper]":
        run(benchmark, "-d", "operator_data.py", "-s", solver)
        (tmp_path / "results.parquet").rename(tmp_path / f"{solver[0]}.parquet")
    found = entries(reported(tmp_path, "E.parquet", "G.parquet")).values()
    assert [(e["reached"], e["repetitions"]) for e in found] == [(1, 1)] * 2


def test_other_functions_are_other_instances():
    def digest(shift, radius):
        arguments = {
            "F": lambda u: u - shift,
            "start": np.zeros(3),
            "prox": Ball(radius),
        }
        return identify(OperatorVI(**arguments), arguments)["instance"]

    assert digest(2, 1) == digest(2, 1)
    assert len({digest(2, 1), digest(3, 1), digest(2, 2)}) == 3


@pytest.mark.heavy
def test_a_busy_machine_puts_a_warning_on_the_table(benchmark, tmp_path):
    if sys.platform != "linux":
        pytest.skip("pins processes to one core")
    import psutil

    me = psutil.Process()
    cores = me.cpu_affinity()
    me.cpu_affinity(cores[:1])
    spinner = subprocess.Popen([sys.executable, "-c", "while True: pass"])
    try:
        limit = "-o", "GW[budget='100 iterations']"
        run(benchmark, "-d", "simulated[n=200]", "-s", "POT-BAPG[epsilon=1.0]", *limit)
    finally:
        spinner.kill()
        spinner.wait()
        me.cpu_affinity(cores)
    warnings = reported(tmp_path)["boards"][0]["datasets"][0]["warnings"]
    assert warnings[0].startswith("Other programs disturbed 1 run")


@pytest.mark.heavy
def test_results_carry_the_commit_of_the_users_library_or_their_label(
    benchmark, tmp_path
):
    library = tmp_path / "library"
    (library / "mine").mkdir(parents=True)
    (library / "mine/__init__.py").write_text(FUNCTIONS)
    git(library, "init")
    names = []
    for i, label in enumerate([None, None, "v2"]):
        commit = commit_all(library)
        solvers = (
            "-s",
            "function[target='mine:zeros',display_name=Z]",
            "-s",
            "SciPy-FAQ",
        )
        run(
            benchmark,
            "-d",
            "simulated[n=8]",
            *solvers,
            PYTHONPATH=library,
            VIGW_VERSION=label,
        )
        (tmp_path / "results.parquet").rename(tmp_path / f"{i}.parquet")
        names.append(f"Z @{label or commit[:7]}")
    found = entries(reported(tmp_path, "0.parquet", "1.parquet", "2.parquet"))
    assert {name.split("/")[0] for name in found if name[0] == "Z"} == set(names)
    assert "SciPy-FAQ" in entries(reported(tmp_path, "0.parquet", "1.parquet"))


def brute_force_loss(instance, plan):
    squares = (instance.C1[:, None, :, None] - instance.C2[None, :, None, :]) ** 2
    return np.einsum("ijkl,ij,kl", squares, plan, plan)


def test_the_reference_is_the_loss_of_the_true_matching():
    instance = point_clouds(9, seed=3)
    plan = np.eye(9)[instance.truth["partner"]] / 9
    assert reference_loss(instance) == pytest.approx(brute_force_loss(instance, plan))
    assert np.isnan(reference_loss(replace(instance, truth={})))


def test_the_reference_of_a_partition_gives_each_class_its_column():
    classes = np.array([7, 7, 7, 2, 2, 5])
    C1 = 1.0 * (classes[:, None] == classes)
    q = np.array([1, 3, 2]) / 6
    truth = {"classes": classes}
    instance = GWInstance(C1, np.eye(3), np.full(6, 1 / 6), q, truth=truth)
    assert reference_loss(instance) == pytest.approx(0)


@pytest.mark.parametrize("seed", range(3))
def test_the_reference_of_an_assignment_problem_is_its_optimums_loss(tmp_path, seed):
    A, B = np.random.default_rng(seed).integers(0, 9, (2, 5, 5))
    orders = list(map(list, permutations(range(5))))
    best = min(np.sum(A * B[np.ix_(order, order)]) for order in orders)
    (tmp_path / "a.dat").write_text(" ".join(map(str, [5, *A.flat, *B.flat])))
    (tmp_path / "a.sln").write_text(f"5 {best}")
    instance = qap_instance(tmp_path / "a.dat", tmp_path / "a.sln", seed)
    least = min(brute_force_loss(instance, np.eye(5)[order] / 5) for order in orders)
    assert reference_loss(instance) == pytest.approx(least)
