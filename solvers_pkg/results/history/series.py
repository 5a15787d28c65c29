"""Each solver's time and quality over the versions of its code, and their changes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from solvers_pkg.results import TASK_SCORES
from solvers_pkg.results.figures import number, seconds
from solvers_pkg.results.gate.outcomes import score_badness
from solvers_pkg.results.gate.times import SHORTEST_TIME, TIME_FACTOR
from solvers_pkg.results.history.steps import find_steps
from solvers_pkg.results.rank.entries import name_entries, told_apart
from solvers_pkg.results.read.runs import BROKEN, TRIAL, Results
from solvers_pkg.results.targets import TARGETS, Target, by_target, with_scales


class Change(NamedTuple):
    """A step in one figure, which came with `version`."""

    version: str
    after: str  #: the last version measured before it
    detail: str
    is_worse: bool


@dataclass(frozen=True)
class Series:
    """One solver on one data set and machine.

    `points` has a row per version, oldest first: `time` and `value` of the whole run,
    the data set's scores, and counts of the runs that gave no full result.
    """

    benchmark: str
    dataset: str
    solver: str
    kind: Target
    points: pd.DataFrame
    changes: list[Change]

    @property
    def scores(self) -> list[str]:
        return [name for name in TASK_SCORES if self.points[name].notna().any()]


@dataclass(frozen=True)
class History:
    versions: list[str]  #: oldest first
    series: list[Series]
    notes: list[str]


def build_history(results: Results) -> History:
    """Follow every solver through results of several versions, given in any order."""
    runs = name_entries(with_scales(results.runs))
    runs["quality"] = by_target(runs, lambda kind, part: kind.quality(part))
    runs["version"], versions = _versions(results)
    runs["clock"] = results.of_source("clock")
    runs["dataset"] = told_apart(runs, "dataset", by="objective")
    if runs.clock.nunique() > 1:
        runs["dataset"] += " (" + runs.clock + ")"
    # A data set that was changed on the way starts new series.
    first = runs.sort_values("rep").groupby(["batch", "benchmark", "dataset"]).instance
    runs["data"] = "data " + first.transform("first").str[:8]
    runs["dataset"] = told_apart(runs, "dataset", by="data")
    # Times are as if the machine had kept its usual speed.
    usual = runs.groupby("clock").workload_time.transform("median")
    runs["time"] = runs.own_time * (usual / runs.workload_time).fillna(1.0)

    ran = runs[runs.status != "skipped"]
    series = [
        _series(rows, versions)
        for _, rows in ran.groupby(["benchmark", "dataset", "solver"])
    ]
    notes = [f"Some runs are missing: {why}." for why in results.gaps]
    if len(versions) == 1:
        notes.append(
            "All results are of one version. Keep the solver in a git repository, or "
            "set VIGW_VERSION for each `benchopt run`."
        )
    return History(versions, series, notes)


def _versions(results: Results) -> tuple[pd.Series, list[str]]:
    """Each run's version, and all versions in order.

    A run of our own code takes the version of the user's code that ran beside it.
    Commits are in the order of the repository; anything else in the order of the runs.
    """
    runs, code = results.runs, results.of_source("code")
    table = pd.DataFrame(
        [(v.name, v.committed, v.depth) for v in code],
        columns=["name", "committed", "depth"],
    ).assign(date=runs.date, batch=runs.batch, users=results.of_source("is_users"))
    # One name for each `benchopt run`: the user's, and of these the newest commit.
    batches = table.sort_values(["users", "committed"]).groupby("batch").last()
    by_commit = ["committed", "depth"] if batches.committed.all() else []
    order = batches.sort_values([*by_commit, "date"], kind="stable").name.unique()
    return runs.batch.map(batches.name), list(order)


def _series(runs: pd.DataFrame, versions: list[str]) -> Series:
    benchmark, dataset, solver = runs[["benchmark", "dataset", "solver"]].iloc[0]
    # Versions are compared on the instances that all of them ran.
    coverage = runs.groupby(TRIAL).version.transform("nunique")
    runs = runs[coverage == coverage.max()]
    counts = pd.DataFrame(
        {
            "failed": runs.status.isin(BROKEN),
            "cut_off": runs.cut_off,
            "infeasible": runs.infeasible > 0,
            "unanswered": ~runs.has_result,
        }
    )
    good = runs[runs.has_result].assign(log_time=lambda r: np.log(r.time))
    # Of reruns, the shortest time counts: noise only adds to it.
    good = good.groupby(["version", *TRIAL]).agg(
        {"log_time": "min"} | dict.fromkeys(["value", "quality", *TASK_SCORES], "mean")
    )
    points = counts.groupby(runs.version).sum().join(good.groupby("version").mean())
    points["runs"] = runs.groupby("version").size()
    points["time"] = np.exp(points.log_time)
    points = points.loc[[version for version in versions if version in points.index]]
    kind = TARGETS[runs.kind.iloc[0]]
    changes = sorted(_changes(points, kind), key=lambda c: versions.index(c.version))
    return Series(benchmark, dataset, solver, kind, points, changes)


def _changes(points: pd.DataFrame, kind: Target) -> Iterator[Change]:
    for flag in "failed", "cut_off", "infeasible":
        counts = points[flag].map(str) + " of " + points.runs.map(str)
        happens = (points[flag] > 0).to_numpy()
        for i in np.flatnonzero(happens[1:] != happens[:-1]):
            detail = (
                f"{flag.replace('_', ' ')}: {counts.iloc[i]} → {counts.iloc[i + 1]}"
            )
            yield Change(points.index[i + 1], points.index[i], detail, happens[i + 1])

    # A mean over fewer instances is another figure.
    whole = points[points.unanswered == 0]
    slowness = np.log(whole.time + SHORTEST_TIME / 4) / np.log(TIME_FACTOR)
    yield from _steps("time", whole.time, slowness, seconds)
    name = (kind.value_name or "final value").lower()
    yield from _steps(name, whole.value, whole.quality, lambda x: number(x, 4))
    for score in TASK_SCORES:
        known = whole[score].dropna()
        badness = score_badness(score, known)
        yield from _steps(score.replace("_", " "), known, badness, "{:.3f}".format)


def _steps(
    name: str, figures: pd.Series, badness: pd.Series, show: Callable[[float], str]
) -> Iterator[Change]:
    """The steps of `figures`; `badness` rises by 1 for a change that matters."""
    for before, at, until in find_steps(badness.to_numpy(), least=1.0):
        old, new = slice(before, at), slice(at, until)
        levels = [show(figures.iloc[part].median()) for part in (old, new)]
        worse = badness.iloc[new].median() > badness.iloc[old].median()
        detail = f"{name} {levels[0]} → {levels[1]}"
        yield Change(figures.index[at], figures.index[at - 1], detail, bool(worse))
