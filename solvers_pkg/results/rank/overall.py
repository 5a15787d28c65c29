"""The summary of several data sets, each of which weighs the same.

A solver is judged on the data sets to which it applies, against the solvers that apply
to all of those. So a specialist neither loses nor gains by what it skips.
"""

import numpy as np
import pandas as pd

from solvers_pkg.results import TASK_SCORES
from solvers_pkg.results.rank import ranking
from solvers_pkg.results.rank.standings import SCORE_DECIMALS, Standings
from solvers_pkg.results.read.runs import TRIAL

Profile = dict[str, tuple[np.ndarray, np.ndarray]]


def rank_overall(standings: list[Standings]) -> pd.DataFrame:
    """A row per solver: those of the most data sets first, and then by rank.

    `rank` is among the `field` solvers that share its `datasets`. `rival` is the best of
    the others, with its figures on those same data sets.
    """
    applicable = [_applicable(s) for s in standings]
    shares = {
        solver: tuple(i for i, names in enumerate(applicable) if solver in names)
        for solver in sorted(set().union(*applicable))
    }
    rows = {}
    for own in dict.fromkeys(shares.values()):
        field = [solver for solver, sets in shares.items() if set(own) <= set(sets)]
        table = _compare([standings[i] for i in own], field)
        for solver in (s for s in field if shares[s] == own):
            rows[solver] = table.loc[solver].to_dict() | {"datasets": len(own)}
            for rival, figures in table.drop(solver).head(1).iterrows():
                rows[solver] |= {"rival": rival, **figures.add_prefix("rival_")}
    figures = ["rank", "solved", "mean_time", "score"]
    columns = [*figures, "field", "first_places", "cut_off", "datasets", "rival"]
    columns += [f"rival_{name}" for name in figures[1:]]
    overall = pd.DataFrame.from_dict(rows, "index").reindex(columns=columns)
    counts = dict.fromkeys(["field", "first_places", "cut_off", "datasets"], int)
    overall = overall.astype(counts).rename_axis("solver")
    return overall.sort_values(
        ["datasets", "rank", "mean_time"], ascending=[False, True, True]
    )


def common_score(standings: list[Standings]) -> str | None:
    """The task score by which all these data sets are ranked, if there is one."""
    first, *others = {s.ranked_by for s in standings}
    return first if first in TASK_SCORES and not others else None


def performance_profile(standings: list[Standings], solvers: list[str]) -> Profile:
    if not solvers:
        return {}
    times = pd.concat([s.times[_applicable(s)] for s in standings])[solvers]
    curves = ranking.performance_profile(times.to_numpy(), _weights(standings))
    return dict(zip(solvers, curves, strict=True))


def _applicable(standings: Standings) -> list[str]:
    entries = standings.entries
    return list(entries.index[entries.skipped + entries.not_run < entries.repetitions])


def _weights(standings: list[Standings]) -> np.ndarray:
    """Of each instance."""
    weights = [np.full(len(s.times), 1 / len(s.times)) for s in standings]
    return np.concatenate(weights) / len(standings)


def _compare(standings: list[Standings], field: list[str]) -> pd.DataFrame:
    """Solvers that all apply to all these data sets, best first."""
    times = np.concatenate([s.times[field].to_numpy() for s in standings])
    longest = np.concatenate(
        [s.runs.groupby(TRIAL).time.max().reindex(s.times.index) for s in standings]
    )
    weights = _weights(standings)
    solved = weights @ np.isfinite(times)
    means = ranking.shifted_geometric_means(times, longest, weights)
    entries = pd.concat([s.entries.loc[field] for s in standings])
    table = pd.DataFrame({"solved": solved, "mean_time": means}, index=field)
    table["field"], table["score"] = len(field), np.nan
    table["first_places"] = (entries["rank"] == 1).groupby("solver").sum()
    table["cut_off"] = entries.cut_off.groupby("solver").sum()
    if score := common_score(standings):
        ranked = entries[score].where(entries["rank"].notna())
        table["score"] = ranked.groupby("solver").agg(lambda x: x.mean(skipna=False))
        costs = TASK_SCORES[score] * table.score.round(SCORE_DECIMALS)
        table["rank"] = ranking.ranks(costs.to_numpy(), margin=1)
    else:
        table["rank"] = ranking.overall_ranks(solved, means)
    return table.sort_values(["rank", "mean_time"])
