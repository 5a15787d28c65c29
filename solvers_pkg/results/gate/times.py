"""Judging time.

A run's time leaves out its waits for a core, and is divided by the baseline's. That
ratio is divided by the `drift`: how much slower the machine itself has become.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from solvers_pkg.results.figures import counted, number, seconds
from solvers_pkg.results.gate.outcomes import solvers_of
from solvers_pkg.results.gate.verdict import ALL, Regression
from solvers_pkg.results.names import split_name

#: For a solver's median: midway, in ratio, between no change and the 1.5 to be caught.
TIME_FACTOR = 1.23
#: One data set's runs are adjacent in time, so one burst of load can cover them all.
ONE_DATASET_FACTOR = 1.6
#: For a single run; and for one whose waits are unknown, which may be most of its time.
ONE_RUN_FACTOR, ONE_RUN_FACTOR_WITH_WAITS = 3, 10
#: A solver must also be slower outright, or a faster reference would condemn it.
OUTRIGHT_FACTOR = 1.1
#: Other solvers may share a slowdown, so they excuse at most this beyond the workload.
LARGEST_DRIFT = 2.0
SHORTEST_TIME = 2e-3
FEWEST_TIMES = 3
_MEASURES = {"time": "to the target", "run_time": "to convergence"}


def reference_solvers(pairs: pd.DataFrame, names: Sequence[str]) -> list[str]:
    """The baseline's solvers of these names, given with or without their parameters."""
    solvers, chosen = pairs.solver[pairs.status.notna()].unique(), []
    for name in names:
        named = [
            s for s in solvers if name.lower() in (s.lower(), split_name(s.lower())[0])
        ]
        if not named:
            raise ValueError(f"the reference solver {name} is not in the baseline")
        chosen += named
    return list(dict.fromkeys(chosen))


def judge_times(
    pairs: pd.DataFrame, references: list[str]
) -> tuple[list[Regression], list[str]]:
    """The slowdowns of runs that have a result in the baseline, and notes."""
    pairs = pairs.assign(machine=pairs.new_workload_time / pairs.workload_time)
    timed = pairs[np.isfinite(pairs.time + pairs.new_time)]
    has_workload = timed.machine.notna().all()
    slow = []
    for solver, runs in timed.groupby("solver", sort=False):
        drift = runs.machine
        if references or not has_workload:
            others = timed[timed.solver.isin(references or timed.solver)]
            drift = _drift_of(others[others.solver != solver], runs)
        for column, goal in _MEASURES.items():
            if found := list(_slowdowns(runs.assign(drift=drift), column, goal)):
                slow += [Regression("time", dataset, solver, d) for dataset, d in found]
                break
    against = ", ".join(references) or "the reference workload"
    if not (references or has_workload):
        against = "the other solvers, as the baseline or the run lacks the workload"
    notes = [f"Time was judged relative to {against}."] if len(timed) else []
    return slow, [*notes, *_unjudged(pairs)]


def _drift_of(others: pd.DataFrame, runs: pd.DataFrame) -> pd.Series:
    """For each of `runs`, the median change of the other solvers on its data set."""
    others = others[others.time >= SHORTEST_TIME]
    ratios = (others.new_time / others.time).groupby([others.dataset, others.solver])
    by_dataset = ratios.median().groupby("dataset").median()
    # Where none applies, their change over the whole run stands in, or the workload's.
    drift = runs.dataset.map(by_dataset).astype(float).fillna(by_dataset.median())
    return np.fmin(drift.fillna(runs.machine), LARGEST_DRIFT * runs.machine.fillna(1.0))


def _slowdowns(runs: pd.DataFrame, column: str, goal: str) -> Iterator[tuple[str, str]]:
    """The widest slowdown of one solver: on all data sets, on some, or in single runs."""
    old, new = runs[column], runs[f"new_{column}"]
    # A shorter time is mostly noise, but may not grow far beyond this.
    outright = new / np.maximum(old, SHORTEST_TIME)
    runs = runs.assign(
        old=old, new=new, outright=outright, relative=outright / runs.drift
    )
    runs = runs[outright.notna()]
    if detail := _median_slowdown(runs, TIME_FACTOR, goal):
        yield ALL, detail
        return
    for dataset, part in runs.groupby("dataset", sort=False):
        limit = np.where(
            part.new_waited.isna(), ONE_RUN_FACTOR_WITH_WAITS, ONE_RUN_FACTOR
        )
        slow = part[part[["relative", "outright"]].min(axis=1) > limit]
        if detail := _median_slowdown(part, ONE_DATASET_FACTOR, goal):
            yield dataset, detail
        elif len(slow):
            change = f"{seconds(slow.old.median())} → {seconds(slow.new.median())}"
            yield dataset, f"time {goal} {change} in {len(slow)} of {len(part)} runs"


def _median_slowdown(runs: pd.DataFrame, factor: float, goal: str) -> str:
    runs = runs[runs.old >= SHORTEST_TIME]
    relative, outright = runs.relative.median(), runs.outright.median()
    if len(runs) < FEWEST_TIMES or relative <= factor or outright <= OUTRIGHT_FACTOR:
        return ""
    return (
        f"{number(relative)}× the time {goal}, relative to the reference "
        f"({number(outright)}× outright), median of {counted(len(runs), 'run')}"
    )


def _unjudged(pairs: pd.DataFrame) -> Iterator[str]:
    """Each run that was not fully judged, under the first reason that holds for it."""
    timed = np.isfinite(pairs.time + pairs.new_time)
    long_enough = timed & (pairs.time >= SHORTEST_TIME)
    gross = f"Time was judged only for a slowdown of {ONE_RUN_FACTOR}× or more"
    left = pairs.new_status.notna()
    for template, which in {
        "Time was not judged for {}: they gave no result.": ~pairs.new_has_result,
        "Time was not judged for {}: they may come from benchopt's cache "
        "(pass it --no-cache).": pairs.new_cached,
        "Time was not judged for {}: the baseline holds no time.": pairs.time.isna(),
        "Time was not judged for {}: they missed their target.": ~timed,
        f"{gross} in {{}}: they took under {seconds(SHORTEST_TIME)} in the baseline.": (
            ~long_enough
        ),
        f"{gross} in {{}}: a median takes {FEWEST_TIMES} runs.": (
            long_enough.groupby(pairs.solver).transform("sum") < FEWEST_TIMES
        ),
    }.items():
        if (left & which).any():
            yield template.format(solvers_of(pairs[left & which]))
        left &= ~which
