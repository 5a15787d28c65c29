"""The leaderboard of one data set."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from solvers_pkg.results import TASK_SCORES
from solvers_pkg.results.figures import counted, number
from solvers_pkg.results.names import short_name
from solvers_pkg.results.rank import ranking
from solvers_pkg.results.read.runs import NO_RESULT, TRIAL
from solvers_pkg.results.targets import TARGETS, Target, Tolerances

#: Task scores are shown, and so told apart, to this many decimals.
SCORE_DECIMALS = 3
# The score that a data set is known by comes first.
_MAIN_SCORES = (
    "foscttm",
    "ami",
    "qap_gap",
    "accuracy",
    "neighbour_accuracy",
    "label_transfer",
    "wrong_edges",
)
# A run is disturbed once it has waited for this share of its time, and this long.
_WAITING_SHARE, _WAITING_SECONDS = 0.1, 1e-3
# Or once the reference workload beside it took this many times its usual time.
_SLOW_MACHINE = 1.3


@dataclass(frozen=True)
class Standings:
    """One data set: `entries` has a row per solver, best first."""

    dataset: str
    kind: Target
    target: str  #: in words
    ranked_by: str
    entries: pd.DataFrame
    runs: pd.DataFrame
    times: pd.DataFrame  #: to the target: repetitions x solvers
    warnings: list[str]

    @property
    def scores(self) -> list[str]:
        return [name for name in TASK_SCORES if name in self.entries]

    @property
    def digests(self) -> list[str]:
        return list(self.times.index.unique("instance"))

    @property
    def has_few_repetitions(self) -> bool:
        return len(self.times) < ranking.FEWEST_REPETITIONS

    @property
    def tolerance(self) -> float:
        """The target as an error; the median where the instances differ."""
        return float(self.runs.tolerance.median())

    @property
    def budget(self) -> str:
        runs = self.runs
        by_work = runs.max_work.notna()
        limits = [
            f"{w:g} {self.kind.work_unit}" for w in runs.max_work[by_work].unique()
        ]
        times = runs.budget[~by_work].dropna()
        # An "auto" budget follows the size of each instance.
        ends = dict.fromkeys(map(number, times.agg(["min", "max"]).dropna()))
        limits += [" to ".join(ends) + " s"] if ends else []
        return " or ".join(limits) or "not recorded"


def rank_dataset(
    dataset: str, runs: pd.DataFrame, asked: Tolerances, rank_by: str
) -> Standings:
    """Rank runs that have their `time_to_target`, `work_to_target` and `error`."""
    scores = [name for name in TASK_SCORES if runs[name].notna().any()]
    if rank_by == "score":
        rank_by = next((name for name in _MAIN_SCORES if name in scores), "time")
    elif rank_by in TASK_SCORES and rank_by not in scores:
        rank_by = "time"
    if runs.choice.any():
        runs = _best_choices(runs, scores, rank_by)
    costs = _costs(runs, scores)
    entries = _entries(runs, costs, scores, rank_by)
    kind = TARGETS[runs.kind.iloc[0]]
    warnings = [_disturbance(runs), *_doubts(entries, costs[rank_by], rank_by)]
    return Standings(
        dataset,
        kind,
        kind.describe(runs, asked),
        rank_by,
        entries,
        runs,
        costs["time"],
        list(filter(None, warnings)),
    )


def _best_choices(runs: pd.DataFrame, scores: list[str], rank_by: str) -> pd.DataFrame:
    """Of each grid, the runs at the values that rank best on this data set."""
    candidates = runs.assign(solver=runs.groupby(["solver", "choice"]).ngroup())
    order = _entries(candidates, _costs(candidates, scores), scores, rank_by).index
    place = pd.Series(order.get_indexer(candidates.solver), runs.index)
    return runs[place == place.groupby(runs.solver).transform("min")]


def _costs(runs: pd.DataFrame, scores: list[str]) -> pd.DataFrame:
    """For each way to rank, repetitions x solvers; lower is better."""
    costs = pd.DataFrame(
        {"time": runs.time_to_target, "work": runs.work_to_target, "error": runs.error}
        | {name: (TASK_SCORES[name] * runs[name]).fillna(np.inf) for name in scores}
    )
    # A repetition that a solver did not run is a miss for it.
    index = pd.MultiIndex.from_frame(runs[[*TRIAL, "solver"]])
    return costs.set_axis(index).unstack("solver", fill_value=np.inf)


def _entries(
    runs: pd.DataFrame, costs: pd.DataFrame, scores: list[str], rank_by: str
) -> pd.DataFrame:
    times = costs["time"]
    entries = pd.DataFrame({"repetitions": len(times)}, index=times.columns)
    entries["reached"] = np.isfinite(times).sum()
    # Errors on target are equal, unless the user has chosen a loose target.
    floors = {"time": 0.0, "work": 0.0, "error": min(runs.tolerance.median(), 1e-3)}
    for name, floor in floors.items():
        median, spread = ranking.median_and_spread(costs[name].to_numpy())
        entries[f"{name}_rank"] = ranking.ranks(np.maximum(median, floor))
        entries[name], entries[f"{name}_spread"] = median, spread

    finished = runs[runs.has_result].groupby("solver")
    entries["run_time"] = finished.time.median()
    entries["cpu_time"] = finished.cpu_time.median()
    entries["value"] = finished.value.median()
    for name in scores:
        entries[name] = finished[name].mean()
    if rank_by in scores:
        # A repetition without a result makes the mean infinite: failing cannot pay.
        means = costs[rank_by].mean().round(SCORE_DECIMALS).to_numpy()
        entries["rank"] = ranking.ranks(means, margin=1)
    else:
        entries["rank"] = entries[f"{rank_by}_rank"]

    flags = pd.DataFrame({status: runs.status == status for status in NO_RESULT})
    flags["infeasible"] = runs.has_result & (runs.infeasible > 0)
    flags["cut_off"], flags["disturbed"] = runs.cut_off, _is_disturbed(runs)
    by_solver = flags.groupby(runs.solver)
    entries = entries.join(by_solver.sum())
    entries["not_run"] = len(times) - by_solver.size()
    reasons = runs[runs.status.isin(NO_RESULT)].groupby("solver").reason.first()
    entries["reason"] = reasons.reindex(entries.index, fill_value="")
    entries["choice"] = runs.groupby("solver").choice.first()

    order = entries.assign(
        figure=entries[rank_by] * TASK_SCORES.get(rank_by, 1), missed=-entries.reached
    ).sort_values(["rank", "figure", "time", "missed", "error", "skipped"])
    return entries.loc[order.index]


def _is_disturbed(runs: pd.DataFrame) -> pd.Series:
    # Where the system does not tell the wait, it is the time not spent on a core.
    waited = runs.waited.fillna(runs.time - runs.cpu_time)
    slowed = runs.workload_time > _SLOW_MACHINE * runs.usual_workload_time
    held_up = waited > np.maximum(_WAITING_SHARE * runs.time, _WAITING_SECONDS)
    return (runs.has_result | runs.cut_off) & (held_up | slowed)


def _disturbance(runs: pd.DataFrame) -> str:
    if not (n := _is_disturbed(runs).sum()):
        return ""
    return (
        f"Other programs disturbed {counted(n, 'run')}, so these times and ranks may be "
        "wrong. Run again on a quiet machine."
    )


def _doubts(entries: pd.DataFrame, costs: pd.DataFrame, rank_by: str) -> list[str]:
    """Why the first place may be chance; none if the repetitions bear it out."""
    doubts = []
    if len(costs) < ranking.FEWEST_REPETITIONS:
        doubts.append(
            f"Too few repetitions ({len(costs)}) to tell a lead from chance: that takes "
            f"{ranking.FEWEST_REPETITIONS} or more."
        )
    leader, margin = entries.index[0], 1 if rank_by in TASK_SCORES else ranking.MARGIN
    for rival in entries.index[entries["rank"] > 1]:
        wins, contests, holds = ranking.sign_test(costs[leader], costs[rival], margin)
        if not holds and wins < contests:
            doubts.append(
                f"The lead of {short_name(leader)} over {short_name(rival)} may be "
                f"chance: it was clear in {wins} of {contests} repetitions."
            )
            break
    return doubts
