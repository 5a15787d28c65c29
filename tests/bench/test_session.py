"""What a `benchopt run` keeps, replays and submits."""

import json

import pytest
from benchopt import run_benchmark
from benchopt_runs import (
    TINY,
    benchopt,
    copy_from_root,
    last_rows,
    read_rows,
    run,
    scripted,
)

from solvers_pkg.bench import benchopt_private
from solvers_pkg.cli import main

FAQ = "-s", "SciPy-FAQ"
IMPORTS_HELPER = """
import helper
from solvers_pkg.bench.outcomes import Iterate
from solvers_pkg.bench.solver import BenchSolver

class Solver(BenchSolver):
    name = "mine"

    def solve(self, record):
        return Iterate(helper.solve(None, None, self.task.p, self.task.q), 1, True)
"""
PRODUCT = "def solve(C1, C2, p, q):\n    return p[:, None] * q\n"


def quick(benchmark, *arguments, output="out/r.parquet", **variables):
    options = "--config", benchmark / "presets/quick.yml", "-r", 1, "--output", output
    return benchopt(
        benchmark.parent, "run", benchmark, *options, *arguments, **variables
    )


@pytest.mark.parametrize("signal", ["SIGINT", "SIGTERM"])
def test_finished_runs_survive_an_interruption(benchmark, tmp_path, capsys, signal):
    assert quick(benchmark, *TINY, *scripted("converges", signal)).returncode != 0
    path = tmp_path / "out/r.parquet"
    assert list(last_rows(read_rows(path)).index) == ["scripted[script=converges]"]
    assert main(["report", str(path)]) == 0
    assert "missing: the run was interrupted" in capsys.readouterr().out
    assert main(["check", str(path), f"--baseline={tmp_path}/b.json", "--update"]) == 2


def test_a_missing_file_costs_only_its_own_runs_and_fails_in_one_line(benchmark):
    missing = "-d", "edge_lists[path1='./no such.txt',path2='./no such.txt']"
    done = quick(benchmark, *TINY, *missing, "-d", "point_clouds[n=12]", *FAQ)
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    assert "no such.txt" in line
    rows = last_rows(read_rows(benchmark.parent / "out/r.parquet"))
    assert rows.status.tolist() == ["converged"] * 2
    assert rows.incomplete.str.contains("no such.txt").all()


def test_results_that_cannot_go_to_their_output_go_to_the_benchmarks(benchmark):
    done = quick(benchmark, *TINY, *FAQ, output="/proc/r.parquet")
    assert done.returncode == 1
    assert "cannot write /proc/r.parquet" in done.stderr
    (saved,) = benchmark.glob("outputs/*.parquet")
    assert saved.name in done.stdout
    assert last_rows(read_rows(saved)).status.tolist() == ["converged"]


@pytest.mark.heavy
def test_an_output_never_holds_an_earlier_runs_results(benchmark, tmp_path):
    solver, output = tmp_path / "mine.py", tmp_path / "out/r.parquet"
    solver.write_text(IMPORTS_HELPER)
    (tmp_path / "helper.py").write_text(PRODUCT)
    arguments = benchmark, *TINY, "-s", solver
    assert quick(*arguments, PYTHONPATH=tmp_path).returncode == 0
    first = output.read_bytes()

    assert quick(*arguments).returncode == 0
    (last,) = last_rows(read_rows(output)).itertuples()
    assert (last.status, "'helper'" in last.reason) == ("failed", True)
    assert [p.read_bytes() for p in output.parent.glob("r_*")] == [first]

    solver.write_text("class Solver(:\n")
    assert quick(*arguments).returncode != 0
    assert not output.exists()


@pytest.mark.heavy
def test_the_cache_replays_only_good_runs_of_code_that_it_knows(benchmark, tmp_path):
    package = copy_from_root("solvers_pkg", tmp_path)
    edges, helper = tmp_path / "edges.txt", tmp_path / "helper.py"
    edges.write_text("0 1\n1 2\n2 3\n")
    helper.write_text(PRODUCT)
    (tmp_path / "front.py").write_text("from helper import solve\n")
    (benchmark / "solvers/mine.py").write_text(IMPORTS_HELPER)
    arguments = (
        *(*TINY, "-d", "edge_lists[path1=edges.txt,path2=edges.txt]"),
        *(*FAQ, "-s", "POT-CG[n_starts=false]"),
        *("-s", "mine", "-s", "function[target='front:solve']"),
    )

    def replayed_and_failed(*options):
        rows = last_rows(run(benchmark, *arguments, *options, PYTHONPATH=tmp_path))
        cached = [json.loads(origin)["cached"] for origin in rows.provenance]
        names = rows.dataset_name.str[:4] + " " + rows.index.str[:5]
        return set(names[cached]), {n[5:] for n in names[rows.status == "failed"]}

    def append(path, text):
        path.write_text(path.read_text() + text)

    assert replayed_and_failed() == (set(), {"POT-C"})
    append(edges, "0 2\n")
    append(helper, "del solve\n")
    assert replayed_and_failed() == ({"simu SciPy"}, {"POT-C", "mine", "funct"})
    assert replayed_and_failed("--collect") == ({"simu SciPy", "edge SciPy"}, set())
    append(package / "memory.py", "# edited\n")
    assert replayed_and_failed()[0] == set()


def test_no_slurm_array_is_larger_than_slurms_default_limit(benchmark, monkeypatch):
    arrays = []

    def submit_one_array(benchmark, run, jobs, config, collect):
        arrays.append((config.pop("backend"), len(jobs)))
        return []

    monkeypatch.setattr(benchopt_private, "parallel_run", submit_one_array)
    with pytest.raises(RuntimeError, match="Benchmark failed"):  # as nothing ran
        run_benchmark(
            benchmark,
            ["POT-CG", "SciPy-FAQ"],
            dataset_names=["simulated[n=5]"],
            n_repetitions=600,
            parallel_config={"backend": "submitit"},
            no_cache=True,
        )
    assert arrays == [("submitit", 1000), ("submitit", 200)]
