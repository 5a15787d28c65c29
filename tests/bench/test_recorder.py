"""The clock and the choice of rows, on a time source that the test moves by hand."""

from itertools import count, cycle, pairwise
from math import inf
from types import SimpleNamespace

import numba
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from solvers_pkg.bench import clock, recorder
from solvers_pkg.bench.budget import Limits
from solvers_pkg.bench.clock import Clock
from solvers_pkg.bench.outcomes import Iterate
from solvers_pkg.bench.recorder import Recorder, RunEnded


@pytest.fixture
def time(monkeypatch):
    time = SimpleNamespace(now=0.0)
    for module in (clock, recorder):
        monkeypatch.setattr(module, "perf_counter", lambda: time.now)
    return time


def start(time, budget, scoring=0.0, estimate=0.0, max_rows=1000, max_work=inf):
    rows = []

    def emit(row):
        time.now += scoring
        work = row.iterate and row.iterate.work
        rows.append(SimpleNamespace(seconds=row.times.wall, work=work, **row._asdict()))
        return True

    return Recorder(emit, Clock(), Limits(budget, estimate, max_work), max_rows), rows


def iterate_until_stopped(time, record):
    for k in count(1):
        time.now += 1.0
        if record(lambda k=k: Iterate([0], k)):
            return record.finish(Iterate([0], k))


def test_rows_are_a_tenth_apart_and_scoring_is_off_the_clock(time):
    record, rows = start(time, budget=5000, scoring=100.0)
    iterate_until_stopped(time, record)
    assert [row.seconds for row in rows] == [row.work for row in rows]
    assert all(a.work < b.work <= 1.1 * a.work + 1 for a, b in pairwise(rows[:-1]))
    assert len(rows) < 100
    assert [row.status for row in rows] == ["running"] * (len(rows) - 1) + ["budget"]
    assert 0.99 * 5000 <= rows[-1].work <= 5000


def test_the_returned_iterate_is_recorded_between_samples(time):
    record, rows = start(time, budget=1e9)
    for k in range(1, 500):
        record(lambda k=k: Iterate([0], k))
    record.finish(Iterate([0], 499.5, converged=True))
    assert (rows[-1].work, rows[-1].status) == (499.5, "converged")


def test_costly_scoring_is_rationed(time):
    record, rows = start(time, budget=1000, scoring=10.0, estimate=10.0)
    iterate_until_stopped(time, record)
    assert len(rows) > 5
    closing_rows = 8 * 10.0
    assert time.now - 1000 < 0.15 * 1000 + closing_rows


def test_the_last_row_allowed_has_a_final_status(time):
    record, rows = start(time, budget=1e9, max_rows=3)
    iterate_until_stopped(time, record)
    assert [row.status for row in rows] == ["running", "running", "budget"]


def test_each_call_from_scratch_is_timed_alone(time):
    record, rows = start(time, budget=16, scoring=3.0)
    for cap in (1, 2, 4, 8, 16):
        time.now += 10 + cap
        if record.end_call(Iterate([0], cap)):
            break
    assert [row.seconds for row in rows] == [11, 12, 14, 14]
    assert rows[-1].reason == "cut off at the budget of 16 s, after 4 iterations"


@given(
    st.lists(st.floats(0.01, 40), min_size=1, max_size=60),
    st.floats(1, 100),
    st.sampled_from([0.0, 10.0]),
)
@settings(derandomize=True, suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_no_late_iterate_counts_and_little_of_an_early_one_is_lost(
    time, durations, budget, estimate
):
    time.now = 0.0
    record, rows = start(time, budget, estimate=estimate)
    for k, duration in enumerate(cycle(durations), 1):
        time.now += duration
        if record(lambda k=k: Iterate([0], k)):
            break
    assert (rows[-1].status, rows[-1].cut_off) == ("budget", True)
    assert all(row.seconds <= budget for row in rows if row.iterate)
    reached = rows[-1].seconds if rows[-1].iterate else 0.0
    assert time.now - duration - reached <= max(duration, 0.01 * budget) + 1e-9


def test_an_answer_that_comes_late_is_no_answer(time):
    record, rows = start(time, budget=0.2)
    time.now += 2.0
    record.finish(Iterate([0], converged=True))
    (row,) = rows
    assert (row.status, row.iterate, row.seconds) == ("budget", None, 2.0)
    assert row.reason == "cut off at the budget of 0.2 s, before its first answer"


def test_a_budget_of_work_keeps_the_last_iterate_within_it(time):
    record, rows = start(time, budget=inf, max_work=100)
    point = [0.0]
    for k in count(1):
        point[0] = k
        if record(lambda k=k: Iterate(point, 3 * k)):
            break
    assert (rows[-1].work, rows[-1].iterate.point[0]) == (99, 33)
    assert rows[-1].reason.startswith("cut off at the budget of 100 iterations")


def test_a_solver_that_ignores_the_end_is_unwound(time):
    record, _ = start(time, budget=3)
    with pytest.raises(RunEnded):
        for _ in range(10):
            time.now += 1.0
            record(lambda: Iterate([0]))


def test_queued_device_work_is_charged_before_a_reading(time):
    queue = [7.0]

    def synchronize():
        time.now += sum(queue)
        queue.clear()

    watch = Clock(synchronize)
    queue.append(5.0)
    with watch.paused():
        queue.append(100.0)
    assert watch.read() == 5.0


def test_numba_compilation_is_off_the_clock(time):
    def slow_to_compile():
        raise NotImplementedError

    @numba.extending.overload(slow_to_compile)
    def _():
        time.now += 60.0
        return lambda: 1

    watch = Clock()
    with watch.ignoring_compilation():
        time.now += 1.0
        numba.njit(lambda: slow_to_compile())()
        time.now += 2.0
    assert time.now > 60
    assert watch.read() == 3.0
