"""Convergence curves: each solver's median error over the repetitions."""

from typing import Any

import numpy as np
import pandas as pd

from solvers_pkg.results.rank.standings import Standings

_GRID_POINTS = 60


def latest_values(x: Any, values: Any, grid: np.ndarray) -> np.ndarray:
    """A run's value at each point of `grid`; infinite before its first. `x` rises."""
    return np.append(np.inf, values)[np.searchsorted(x, grid, "right")]


def median_curves(
    standings: Standings, points: pd.DataFrame, axis: str
) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Per solver, the error against `axis` ("time" or "work") on a logarithmic grid.

    A run keeps its last error once it has ended. One without a result counts as
    infinite, so that a curve cannot gain from a crash.
    """
    bounds = np.searchsorted(
        points.run, [standings.runs.index, standings.runs.index + 1]
    )
    all_x, values = points[axis].to_numpy(), points.value.to_numpy()
    best, unit = standings.runs.best.to_numpy(), standings.runs.unit.to_numpy()
    has_result = standings.runs.has_result.to_numpy()
    curves = {}
    for solver, members in standings.runs.groupby("solver").indices.items():
        good = members[has_result[members]]
        spans = [slice(*bounds[:, run]) for run in good]
        x = np.concatenate([[], *(all_x[span] for span in spans)])
        x = x[x > 0]
        if x.size == 0:
            continue
        grid = np.unique(np.geomspace(x.min(), x.max(), _GRID_POINTS))
        errors = np.full((len(members), len(grid)), np.inf)
        for row, (run, span) in enumerate(zip(good, spans, strict=True)):
            latest = latest_values(all_x[span], values[span], grid)
            errors[row] = (latest - best[run]) / unit[run]
        median = np.median(errors, axis=0)
        known = np.isfinite(median)
        curves[solver] = grid[known], median[known]
    return curves
