"""What `benchopt run` records, whatever a solver does."""

import json
from importlib.util import find_spec

import numpy as np
import pytest
from benchopt_runs import ROOT, TINY, benchopt, copy_from_root, last_rows, run, scripted
from joblib import cpu_count

from solvers_pkg.bench.budget import parse_limits, positive_number
from solvers_pkg.bench.objective import RESERVED
from solvers_pkg.results.read.parquet import METRICS

STATUS = {
    "converges": "converged",
    "gives_up": "budget",
    "endless": "budget",
    "nan": "diverged",
    "overflows": "diverged",
    "raises": "failed",
    "skips": "skipped",
    "deaf": "budget",
    "misshapen": "failed",
    "hangs": "failed",
    "segfaults": "failed",
    "exits": "failed",
    "vanishes": "failed",
}


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    return run(
        copy_from_root("benchmark_gw", tmp_path_factory.mktemp("run")),
        *TINY,
        *scripted("meddles", *STATUS),
        *("-s", "POT-BAPG[epsilon=0.1,backend=cupy]"),
        *("-s", "function[target='missing.module:solve']"),
        *("-s", "POT-CG[n_starts=false]", "-s", "POT-PPA[epsilon=1.0]"),
        *("-o", "GW[budget=0.05]", "-r", "2", "-n", "1000", "--no-cache"),
        VIGW_GRACE=4,
        OMP_NUM_THREADS=None,
        NUMBA_NUM_THREADS=None,
    )


@pytest.mark.parametrize(("script", "status"), STATUS.items())
def test_every_run_ends_in_exactly_one_status(rows, script, status):
    runs = rows[rows.solver_name == f"scripted[script={script}]"].groupby("idx_rep")
    assert len(runs) == 2
    for _, curve in runs:
        assert list(curve.status) == ["running"] * (len(curve) - 1) + [status]
        last = curve.iloc[-1]
        assert np.isfinite(last.value) == (status in ("converged", "budget"))
        assert bool(last.reason) == (status != "converged")
        assert "\n" not in last.reason
        assert script == "skips" or np.isfinite(curve.value.iloc[0])


def test_times_never_fall_within_a_run(rows):
    runs = rows.groupby(["solver_name", "idx_rep"])
    assert len(runs.get_group(("POT-PPA[epsilon=1.0]", 0))) > 1
    assert runs.time.is_monotonic_increasing.all()


def test_reasons_name_the_cause(rows):
    reasons = last_rows(rows[rows.idx_rep == 0]).reason
    assert "missing" in reasons["function[target=missing.module:solve]"]
    assert "n_starts=False" in reasons["POT-CG[n_starts=false]"]
    for script, start in [
        ("endless", "cut off at the budget of 0.05 s, after 2 iterations"),
        ("hangs", "hung: "),
        ("segfaults", "crashed: signal 11"),
        ("exits", "exited: "),
        ("vanishes", "exited: "),
        ("misshapen", "ValueError: the plan must be 12 x 12"),
    ]:
        assert reasons[f"scripted[script={script}]"].startswith(start)


def test_no_scored_row_is_late(rows):
    assert rows[rows.value.notna()].time.max() <= 0.05


def test_a_solver_can_change_neither_the_scores_nor_later_solvers(rows):
    first = last_rows(rows[rows.idx_rep == 0])
    meddler, honest = (
        first.loc[f"scripted[script={s}]"] for s in ("meddles", "converges")
    )
    scores = ["value", "start_loss", "reference", "accuracy", "instance"]
    assert meddler[scores].tolist() == honest[scores].tolist()
    assert honest.value > 0
    assert meddler.solver_accuracy == 1
    assert set(METRICS) <= RESERVED


def test_a_run_has_one_thread_and_records_its_cpu_time(rows):
    last = last_rows(rows).loc["scripted[script=endless]"]
    seen = last_rows(rows).loc["scripted[script=converges]"]
    assert {*seen.blas_threads, *seen.numba_threads} == {1}
    assert (last.cpu_time > 0).all() and (last.workload_time > 0).all()


@pytest.mark.skipif(find_spec("cupy") is not None, reason="CuPy is installed")
def test_no_gpu_is_a_skip_that_says_what_to_install(rows):
    last = last_rows(rows[rows.idx_rep == 0]).loc["POT-BAPG[backend=cupy,epsilon=0.1]"]
    assert last.status == "skipped"
    assert "cuda12" in last.reason


def test_solvers_share_an_instance_and_repetitions_do_not(rows):
    assert rows.groupby("idx_rep").instance.nunique().tolist() == [1, 1]
    assert rows.instance.nunique() == 2


def test_a_solver_is_warmed_up_and_sees_no_truth(rows):
    last = last_rows(rows).loc["scripted[script=converges]"]
    assert last.rehearsed.tolist() == [1, 1]
    assert last.truth_seen.tolist() == [0, 0]
    assert last.work.tolist() == [3, 3]
    np.testing.assert_allclose(last.value, last.start_loss)


def test_last_rows_alone_carry_the_provenance(rows):
    assert ((rows.provenance == "") == (rows.status == "running")).all()
    origin = json.loads(last_rows(rows).provenance.iloc[0])
    assert origin["versions"]["numpy"] == np.__version__
    assert origin["command"].startswith("benchopt run ")
    assert (origin["cached"], origin["threads"]) == (False, 1)
    assert bool(origin["commit"]) == (ROOT / ".git").exists()


def test_benchopts_timeout_caps_the_budget(benchmark):
    limits = "-o", "GW[budget=inf]", "--timeout", "1", "-n", "1000"
    last = last_rows(run(benchmark, *TINY, *scripted("endless"), *limits))
    assert last.reason.iloc[0].startswith("cut off at the budget of 1 s")


@pytest.mark.skipif(cpu_count() < 2, reason="needs two cores")
def test_more_threads_come_on_request(benchmark):
    rows = run(benchmark, *TINY, *scripted("converges"), OMP_NUM_THREADS=2)
    (last,) = last_rows(rows).itertuples()
    assert last.blas_threads == last.numba_threads == 2
    assert json.loads(last.provenance)["threads"] == 2


@pytest.mark.heavy
def test_raise_on_error_shows_the_traceback(benchmark):
    done = benchopt(
        benchmark, "run", ".", *TINY, *scripted("raises"), BENCHOPT_RAISE_ON_ERROR=1
    )
    assert done.returncode != 0
    assert "scripted_solver.py" in done.stderr


@pytest.mark.heavy
@pytest.mark.parametrize(
    "parallel", [("-j", "2"), ("--parallel-config", ROOT / "ci/parallel/dask.yml")]
)
def test_two_workers_give_the_serial_scores_on_one_thread_each(benchmark, parallel):
    grid = (
        *("-d", "simulated[n=[20,30]]", "-r", "2", "-o", "GW[budget=60]", "--no-cache"),
        *("-s", "iPG[variant=tuned]", "-s", "POT-CG", *scripted("converges")),
    )
    serial = run(benchmark, *grid)
    shared = run(
        benchmark, *grid, *parallel, OMP_NUM_THREADS=None, NUMBA_NUM_THREADS=None
    )
    keys = ["dataset_name", "solver_name", "idx_rep", "stop_val"]
    serial, shared = (rows.sort_values(keys) for rows in (serial, shared))
    assert shared.instance.tolist() == serial.instance.tolist()
    scores = ["value", "work", "accuracy"]
    np.testing.assert_allclose(shared[scores], serial[scores], rtol=1e-9)

    for row in last_rows(shared).loc["scripted[script=converges]"].itertuples():
        origin = json.loads(row.provenance)
        assert row.blas_threads == row.numba_threads == origin["threads"]
        assert origin["threads"] == 1
        assert parallel[0] in origin["command"]
        assert not origin["cached"]


@pytest.mark.heavy
def test_the_slurm_settings_run_through_submitit(benchmark):
    config = "--parallel-config", ROOT / "ci/parallel/slurm.yml"
    last = last_rows(run(benchmark, *TINY, "-s", "POT-CG", *config))
    assert last.status.tolist() == ["converged"]


@pytest.mark.parametrize("value", [0, -1.0, "soon", None, "nan"])
def test_a_bad_number_is_refused_by_name(value):
    with pytest.raises(ValueError, match="budget must be a positive number"):
        positive_number("budget", value)


def test_a_budget_is_in_seconds_or_in_the_benchmarks_unit_of_work():
    for text in "200 passes", "200passes", "2e2 pass":
        limits = parse_limits(text, "passes", 1.0, 0.0)
        assert (limits.budget, limits.max_work) == (np.inf, 200)
    with pytest.raises(ValueError, match="seconds or passes, not iterations"):
        parse_limits("5 iterations", "passes", 1.0, 0.0)


def test_numbers_that_arrive_as_text_are_read():
    assert [positive_number("tol", text) for text in ("1e-6", "inf")] == [1e-6, np.inf]
