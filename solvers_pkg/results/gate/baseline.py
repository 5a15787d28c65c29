"""What a run must match: its outcomes, with targets frozen a little above them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from solvers_pkg.results import TASK_SCORES
from solvers_pkg.results.read.runs import BROKEN, Results
from solvers_pkg.results.targets import by_target, with_scales

ENTRY = ["dataset", "solver", "rep"]
#: In seconds, less those lost to other programs: to the target, to convergence, and of
#: the reference workload.
TIMES = ["time", "run_time", "workload_time"]
#: Significant digits kept: a value must resolve an error far smaller than itself.
DIGITS = {"value": 10, "target": 10, "work": 5, "violation": 2} | dict.fromkeys(
    [*TASK_SCORES, *TIMES], 4
)


@dataclass(frozen=True)
class Baseline:
    """`runs` is indexed by `ENTRY`, `instances` by data set and repetition.

    A run that is `excused` may go wrong again without failing a check.

    `clock` and `arithmetic` are those of its `Provenance`, or None if they are unknown
    or mixed. `timed` says whether it holds times.
    """

    commit: str
    clock: str | None
    arithmetic: str | None
    timed: bool
    instances: pd.DataFrame
    runs: pd.DataFrame


def make_baseline(results: Results, with_time: bool = True) -> Baseline:
    """Freeze for every run a target a little looser than the value that it reached."""
    if results.gaps:
        raise ValueError(f"a baseline needs a whole run, but {results.gaps[0]}")
    runs = with_scales(results.runs)
    target = by_target(runs, lambda kind, part: kind.frozen(part))
    # Rounded up as the file will, so that a run always meets its own baseline.
    target = (target + 1e-9 * target.abs()).map(lambda x: rounded(x, "target"))
    runs["target"] = target.where(runs.has_result)
    instances = instances_of(runs)
    measured = measure(results, runs.groupby(ENTRY).target.max())
    clock = shared(results, "clock")
    return Baseline(
        commit=results.sources[0].commit,
        clock=clock,
        arithmetic=shared(results, "arithmetic"),
        timed=with_time and clock is not None and not measured.cached.all(),
        instances=instances,
        # A method may diverge by its nature; a crash is never the expected result.
        runs=measured.assign(excused=measured.status == "diverged"),
    )


def instances_of(runs: pd.DataFrame) -> pd.DataFrame:
    """Each instance's `digest`, and a `fingerprint` that rounding hardly moves."""
    fingerprint = by_target(runs, lambda kind, part: kind.fingerprint(part))
    grouped = runs.assign(fingerprint=fingerprint).groupby(
        ["dataset", "rep"], sort=False
    )
    if (grouped[["instance", "objective"]].nunique() > 1).any(axis=None):
        raise ValueError(
            "the results hold one data set with several seeds or objectives; "
            "give each its own baseline"
        )
    return grouped.agg(digest=("instance", "first"), fingerprint=("fingerprint", "max"))


def shared(results: Results, fact: str) -> str | None:
    """An attribute of the results' provenance, if all of its records agree."""
    first, *others = {getattr(source, fact) for source in results.sources}
    return None if others else first


def measure(results: Results, targets: pd.Series) -> pd.DataFrame:
    """One row per `ENTRY`, with its work and time to `targets` (indexed likewise).

    Of reruns, the worst outcome and the shortest time count: noise only adds time.
    A run from the cache has no times.
    """
    runs = results.runs
    target = targets.reindex(pd.MultiIndex.from_frame(runs[ENTRY])).set_axis(runs.index)
    hits = results.first_hits(target)
    runs = runs.assign(
        target=target,
        work=hits.work,
        time=hits.own_time,
        run_time=runs.own_time.where(runs.status == "converged"),
        cached=results.of_source("cached"),
        broken=runs.status.isin(BROKEN),
        useless=by_target(runs, lambda kind, part: kind.is_useless(part)),
    )
    runs.loc[runs.cached, TIMES] = np.nan
    reruns = runs.groupby(ENTRY)
    least = [
        *TIMES,
        "cached",
        *(name for name, sign in TASK_SCORES.items() if sign < 0),
    ]
    most = ["work", "violation", "infeasible", "out_of_time"]
    most += [name for name, sign in TASK_SCORES.items() if sign > 0]
    runs = runs.assign(
        **reruns[least].transform("min"), **reruns[most].transform("max")
    )
    worst_first = runs.sort_values(
        ["broken", "has_result", "value"], ascending=[False, True, False]
    )
    return worst_first.drop_duplicates(ENTRY).sort_index().set_index(ENTRY)


def rounded(value: float, name: str) -> float:
    return float(f"{value:.{DIGITS[name]}g}") if np.isfinite(value) else np.nan
