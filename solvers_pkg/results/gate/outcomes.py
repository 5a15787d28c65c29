"""Judging statuses, feasibility, scores and work.

Where a run can be expected to repeat the baseline's, one instance that got worse is a
regression. Elsewhere other rounding may lead to another local optimum, so it takes a
majority of the repetitions, or a fault that no rounding explains.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from solvers_pkg.results import TASK_SCORES
from solvers_pkg.results.figures import counted
from solvers_pkg.results.gate.verdict import ALL, Regression
from solvers_pkg.results.names import short_name
from solvers_pkg.results.targets import TARGETS

SCORE_TOLERANCE = 0.05
# With this many added, one more wrong edge is always within the tolerance.
_FEW_EDGES = 20
WORK_FACTOR, WORK_SLACK = 1.25, 2
#: A plan that was off the polytope already may be this many times as far off.
VIOLATION_FACTOR = 3
# The benchmark calls a plan infeasible beyond this.
_FEASIBLE = 1e-6


def score_badness(name: str, scores: pd.Series) -> pd.Series:
    """A data set's score, on a scale where a rise of 1 is a change that matters."""
    if name == "wrong_edges":  # a count, where the others are shares
        scores = np.log(scores.astype(float) + _FEW_EDGES)
    return TASK_SCORES[name] * scores / SCORE_TOLERANCE


def judge_outcomes(
    pairs: pd.DataFrame, why_not_alike: str
) -> tuple[list[Regression], list[str]]:
    """The regressions, and notes on what was not judged."""
    regressions = []
    for dataset, rows in pairs.groupby("dataset", sort=False):
        if rows.new_status.isna().all():
            regressions.append(
                Regression("missing", dataset, ALL, "not in the results")
            )
            continue
        for solver, entry in rows.groupby("solver", sort=False):
            found = [*_lost_results(entry), *_worse_results(entry)]
            regressions += [Regression(what, dataset, solver, d) for what, d in found]
    return regressions, list(_unjudged(pairs, why_not_alike))


def solvers_of(runs: pd.DataFrame) -> str:
    """The runs in words, as "3 runs of A, B"."""
    names = ", ".join(map(short_name, runs.solver.unique()))
    return f"{counted(len(runs), 'run')} of {names}"


def _lost_results(entry: pd.DataFrame) -> Iterator[tuple[str, str]]:
    total = len(entry)
    absent = entry.has_result & entry.new_status.isna()
    if absent.any():
        yield "missing", f"no result in {absent.sum()} of {total} repetitions"
    lost = entry.has_result & ~absent & ~entry.new_has_result
    failed = entry[lost | (entry.new_broken & ~entry.excused)]
    if len(failed):
        status, reason = failed.new_status.iloc[0], failed.new_reason.iloc[0]
        status = "no answer" if status == "budget" else status
        yield "failure", f"{status} in {len(failed)} of {total} repetitions: {reason}"


def _worse_results(entry: pd.DataFrame) -> Iterator[tuple[str, str]]:
    """What got worse for one solver on one data set, and by how much."""
    runs = entry[entry.has_result & entry.new_has_result]
    if runs.empty:
        return
    repeatable = runs.alike & ~runs.out_of_time

    def verdict(
        what: str, label: str, column: str, worse: pd.Series, certain: pd.Series
    ) -> Iterator[tuple[str, str]]:
        if (worse & certain).any() or 2 * worse.sum() > len(runs):
            old, new = runs[worse][[column, f"new_{column}"]].median()
            change = f"{old:.6g} → {new:.6g} ({new - old:+.3g})"
            count = f"in {worse.sum()} of {len(runs)} repetitions"
            yield what, f"{label} {change} {count}{_cut_off(runs[worse])}"

    was_feasible = runs.violation <= _FEASIBLE
    further = runs.new_violation > VIOLATION_FACTOR * runs.violation
    infeasible = (runs.new_infeasible > 0) & (was_feasible | further)
    certain = was_feasible | repeatable
    yield from verdict("feasibility", "violation", "violation", infeasible, certain)

    missed = runs.new_value > runs.target
    has_one_optimum = TARGETS[runs.new_kind.iloc[0]].is_convex
    solved = has_one_optimum & (runs.status == "converged")
    certain = repeatable | solved | runs.new_useless
    yield from verdict("score", "final value", "value", missed, certain)

    for name in TASK_SCORES:
        worse = (
            score_badness(name, runs[f"new_{name}"]) - score_badness(name, runs[name])
            > 1
        )
        lost = runs[name].notna() & runs[f"new_{name}"].isna()
        yield from verdict("score", name, name, worse | lost, repeatable)

    more = ~missed & (runs.new_work > WORK_FACTOR * runs.work + WORK_SLACK)
    yield from verdict("work", "work to the target", "work", more, repeatable)


def _cut_off(runs: pd.DataFrame) -> str:
    reasons = runs.new_reason[runs.new_cut_off]
    return f"; {reasons.iloc[0]}" if len(reasons) else ""


def _unjudged(pairs: pd.DataFrame, why_not_alike: str) -> Iterator[str]:
    ran = pairs.new_status.notna()
    both = pairs.has_result & pairs.new_has_result
    has_plan = pairs.new_infeasible.notna()
    if why_not_alike:
        yield (
            f"Single instances were judged only for gross faults, as {why_not_alike}: "
            "scores and work needed a majority of the repetitions."
        )
    for template, which in {
        "Judged only for failures, as the baseline has no result for them: {}.": (
            ran
            & ~pairs.has_result
            & ~pairs.new_broken
            & (pairs.new_status != "skipped")
        ),
        "Still without a result, as the baseline accepts: {}.": (
            pairs.new_broken & pairs.excused
        ),
        "Skipped, and without a result in the baseline too: {}.": (
            ~pairs.has_result & (pairs.new_status == "skipped")
        ),
        "Judged only by majority, as the clock may have ended them in the baseline: {}.": (
            both & pairs.alike & pairs.out_of_time
        ),
        "Feasibility was not judged, as the baseline lacks it (--update adds it): {}.": (
            both & has_plan & pairs.violation.isna()
        ),
        "Work was not judged, as it was not counted: {}.": (
            both & (pairs.work.isna() | pairs.new_work.isna())
        ),
        "Cut off by a limit: {}.": pairs.new_cut_off,
    }.items():
        if which.any():
            yield template.format(solvers_of(pairs[which]))
