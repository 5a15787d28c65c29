"""From runs to leaderboards: one board per benchmark and machine."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from solvers_pkg.results.rank.entries import name_entries, told_apart
from solvers_pkg.results.rank.overall import Profile, performance_profile, rank_overall
from solvers_pkg.results.rank.standings import Standings, rank_dataset
from solvers_pkg.results.read.provenance import Provenance
from solvers_pkg.results.read.runs import TRIAL, Results
from solvers_pkg.results.targets import Tolerances, with_scales


@dataclass(frozen=True)
class Board:
    """The data sets of one benchmark whose times may be compared."""

    title: str
    benchmark: str
    standings: list[Standings]
    overall: pd.DataFrame
    profile: Profile
    sources: list[Provenance]

    @property
    def warnings(self) -> list[str]:
        """Those of the data sets' warnings that bear on their summary too."""
        disturbed = sum(s.entries.disturbed.any() for s in self.standings)
        few = sum(s.has_few_repetitions for s in self.standings)
        total = f"of {len(self.standings)} data sets"
        counts = {
            "Other programs disturbed the runs": disturbed,
            "Too few repetitions to tell a lead from chance": few,
        }
        return [f"{what} on {n} {total}." for what, n in counts.items() if n]


@dataclass(frozen=True)
class Report:
    boards: list[Board]
    notes: list[str]
    results: Results


def build_report(
    results: Results,
    tau: float | None = None,
    tol: float | None = None,
    mix_machines: bool = False,
    rank_by: str = "time",
    best_of: Sequence[str] = (),
) -> Report:
    """Rank the solvers; the arguments are the options of `vigw report`."""
    asked = Tolerances(tau, tol)
    runs = name_entries(_measured(results, asked), best_of)
    runs["clock"] = results.of_source("clock")
    runs["code"] = [version.name for version in results.of_source("code")]

    notes = [f"Some runs are missing: {why}." for why in results.gaps]
    several_clocks = runs.groupby("benchmark").clock.nunique() > 1
    if several_clocks.any():
        notes.append(
            "Times from different machines or thread counts are ranked together."
            if mix_machines
            else "Each machine and thread count has its own leaderboard; "
            "--mix-machines ranks them together."
        )
    runs["usual_workload_time"] = runs.groupby("clock").workload_time.transform(
        "quantile", 0.1
    )
    if mix_machines:
        runs["clock"] = "mixed machines"
    if any(source.cached for source in results.sources):
        notes.append("Times may come from benchopt's cache; --no-cache measures anew.")
    runs["dataset"] = told_apart(runs, "dataset", by="objective")
    runs["solver"] = told_apart(runs, "solver", by="code")
    key = ["clock", "dataset", "solver", "choice", *TRIAL]
    oldest_first = runs.sort_values("date", kind="stable")
    repeated = oldest_first.duplicated(key, keep="last").sort_index()
    if repeated.any():
        notes.append(f"{repeated.sum()} runs were made again; the newest counts.")

    boards = []
    for (name, clock), part in runs[~repeated].groupby(["benchmark", "clock"]):
        title = f"{name} leaderboard" + (f" ({clock})" if several_clocks[name] else "")
        standings = [
            rank_dataset(dataset, rows, asked, rank_by)
            for dataset, rows in part.groupby("dataset", sort=False)
        ]
        overall = rank_overall(standings)
        profile = performance_profile(standings, list(overall.index))
        used = [results.sources[i] for i in part.source.unique()]
        boards.append(Board(title, name, standings, overall, profile, used))
    return Report(boards, notes, results)


def _measured(results: Results, asked: Tolerances) -> pd.DataFrame:
    """The runs, with their errors and what they spent to reach the target."""
    runs = with_scales(results.runs, asked)
    hits = results.first_hits(runs.threshold)
    error = ((runs.value - runs.best) / runs.unit).clip(lower=0)
    return runs.assign(
        time_to_target=hits.time,
        work_to_target=hits.work,
        error=error.where(runs.has_result, np.inf),
        tolerance=((runs.threshold - runs.best) / runs.unit)
        .clip(lower=1e-300)
        .fillna(1),
    )
