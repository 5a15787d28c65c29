"""Faults that a gate can overlook, and what it says of what it did not judge."""

import numpy as np
import pytest
from result_files import gw, provenance, repeated, with_columns

ELSEWHERE = provenance(machine_id="m2")
CALM = {"workload_time": 0.002, "waited": 0.0}


def plans(violation=0.0, **options):
    return gw("a", violation=violation, infeasible=float(violation > 1e-6), **options)


def in_two_of_five(bad, good):
    return bad[:6] + good[6:]


@pytest.mark.parametrize("origin", [None, ELSEWHERE])
@pytest.mark.parametrize("violation", [1e-5, 398.0])
def test_a_plan_that_leaves_the_polytope_fails_anywhere(check, origin, violation):
    new = in_two_of_five(plans(violation, origin=origin), plans(origin=origin))
    status, text = check(plans(), new)
    assert (status, "FEASIBILITY  solver a" in text) == (1, True)


@pytest.mark.parametrize(("violation", "status"), [(0.02, 0), (0.1, 1), (0.0, 0)])
def test_a_solver_that_relaxes_the_marginals_may_not_relax_them_more(
    check, violation, status
):
    assert check(plans(0.01), plans(violation))[0] == status


@pytest.mark.parametrize(
    ("worse", "here", "elsewhere"),
    [
        ({"final": 2.05}, 1, 0),
        ({"work": 200}, 1, 0),
        ({"accuracy": 0.5}, 1, 0),
        ({"final": 10.0}, 1, 1),  # no better than p qᵀ
    ],
)
def test_single_instances_are_judged_where_they_can_be(check, worse, here, elsewhere):
    def rows(**changes):
        options = {"final": 2.0, "work": 100, "accuracy": 0.9, "start_loss": 10.0}
        options |= changes
        values = 10.0, 10.0, options.pop("final")
        return repeated("a", kind="loss", values=values, **options)

    for origin, status in (None, here), (ELSEWHERE, elsewhere):
        new = in_two_of_five(rows(origin=origin, **worse), rows(origin=origin))
        assert check(rows(), new)[0] == status


def test_a_convex_instance_that_was_solved_must_be_solved_anywhere(check):
    unsolved = repeated("a", values=(1, 1, 1e-3), origin=ELSEWHERE)
    new = in_two_of_five(unsolved, repeated("a", origin=ELSEWHERE))
    assert check(repeated("a"), new)[0] == 1


def test_a_slight_blur_fails_where_it_multiplies_a_small_loss(check):
    assert check(gw("a", final=0.011), gw("a", final=0.165))[0] == 1


def test_runs_that_the_clock_ended_are_judged_by_majority_and_said_to_be(check):
    cut = {"status": "budget", "reason": "cut off at the budget of 5 s"}
    new = in_two_of_five(gw("a", final=3.0, **cut), gw("a", **cut))
    status, text = check(gw("a", **cut), new)
    assert (status, "only by majority" in text, "Cut off" in text) == (0, True, True)


@pytest.mark.parametrize("columns", [CALM, {}], ids=["workload", "first release"])
@pytest.mark.parametrize(
    ("solvers", "times"), [("a", [1, 200, 1, 200, 1]), ("abc", 10), ("a", 21)]
)
@pytest.mark.parametrize("scale", [1.0, 0.001])
def test_slowdowns_that_no_other_solver_reveals(check, columns, solvers, times, scale):
    def rows(seconds):
        seconds = scale * np.broadcast_to(seconds, 5)
        return [row for s in solvers for row in repeated(s, seconds, **columns)]

    for options in [], ["--reference", solvers[-1]]:
        status, text = check(rows(1), rows(times), *options)
        # Under 2 ms, a run whose waits are unknown may take up to 40 ms.
        expected = len(solvers) * (bool(columns) or scale == 1 or np.max(times) > 40)
        assert (status, text.count("TIME")) == (min(expected, 1), expected), text


@pytest.mark.parametrize(
    ("columns", "status"),
    [
        ({"workload_time": 0.002, "waited": 0.0}, 1),
        ({"workload_time": 0.003, "waited": 0.0}, 0),  # the machine slowed
        ({"workload_time": 0.002, "waited": 0.5}, 0),  # another program ran
    ],
)
def test_a_lone_solver_is_timed_against_the_workload(check, columns, status):
    assert check(repeated("a", **CALM), repeated("a", 1.5, **columns))[0] == status


def test_a_slowdown_after_the_target_is_caught(check):
    old = repeated("a", values=(1e-7, 1e-7), **CALM)
    new = [row | {"time": 4.0} if row["stop_val"] else row for row in old]
    status, text = check(old, new)
    assert (status, "4× the time to convergence" in text) == (1, True)


@pytest.mark.parametrize(
    "before", [[], repeated("new", status="skipped"), repeated("new", status="failed")]
)
@pytest.mark.parametrize("status", ["failed", "diverged"])
def test_a_failure_fails_in_a_new_solver_too(check, before, status):
    found, text = check(
        repeated("a") + before, repeated("a") + repeated("new", status=status)
    )
    assert (found, "FAILURE  solver new" in text) == (1, True)


def test_a_run_that_no_longer_answers_in_time_fails(check):
    late = {"status": "budget", "reason": "cut off at the budget of 1 s"}
    rows = repeated("a", values=(np.nan,), **late)
    status, text = check(repeated("a"), rows)
    assert (status, "no answer in 5 of 5" in text) == (1, True)
    assert check(rows, rows)[0] == 0


def test_results_that_lack_runs_fail(check):
    status, text = check(
        gw("a"), with_columns(gw("a"), incomplete="yeast: no such file")
    )
    assert (status, "yeast: no such file" in text) == (1, True)


def test_the_time_of_a_missed_target_is_unjudged_for_that_reason(check):
    _, text = check(gw("a", **CALM), gw("a", final=5.0, **CALM))
    assert "Time was not judged for 5 runs of a: they missed their target." in text
    assert "2 ms" not in text
