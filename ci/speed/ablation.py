"""What each choice of the tuned iPG is worth, by family of data, on one thread.

A cell is the time over the default's, then the change in the mean error in points. An
instance's error is its loss above the lowest found, as a percentage of that of p qᵀ.
"""

import math
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from ci.speed.families import FAMILIES
from ci.speed.timing import Rows, once
from solvers_pkg.data.instance import GWInstance
from solvers_pkg.gw import Options, ipg, scoring
from solvers_pkg.gw.tuned.rosters import STARTS

_ROSTERS = [name for name in vars(Options) if name.endswith("roster")]


def _without(start: str) -> dict[str, Any]:
    """The rosters less this start; "guided" takes its place where it stood alone."""
    return {
        name: tuple(s for s in getattr(Options, name) if s != start) or ("guided",)
        for name in _ROSTERS
    }


CHANGES: dict[str, dict[str, Any]] = {
    "default": {},
    "first start alone": {name: getattr(Options, name)[:1] for name in _ROSTERS},
    **{f"no {start}": _without(start) for start in STARTS},
    "no flat spectrum": {"flat_spectrum": 0.0},
    "always flat": {"flat_spectrum": math.inf},
    "nothing is dear": {"dear_points": 10**6},
    "no giving up": {"hope": math.inf},
    "no diagonal shift": {"diagonal_energy": 0.0},
    "always shift": {"diagonal_energy": math.inf},
    "full rank": {"low_rank_energy": math.inf},
    "rank 16": {"rank": 16},
    "no small size": {"small_size": 0},
    "small to 64": {"small_size": 64},
    "never sparse": {"sparse_density": -1.0},
    "no dense plan": {"dense_support": math.inf},
    "no updates": {"update_rows": 0.0},
    "no correction": {"corrections": 0},
    "no momentum": {"convex_moves": 10**9},
    "no outliers": {"outlier_ratio": math.inf},
}
_MAX_ITER = 5000


def _run(x: GWInstance, options: Options) -> tuple[float, float, bool]:
    solve = partial(ipg, x.C1, x.C2, x.p, x.q, M=x.M, alpha=x.alpha)
    time, result = once(partial(solve, options=options, max_iter=_MAX_ITER))
    return time, result.loss, result.converged


def table() -> Rows:
    settings = [Options(**change) for change in CHANGES.values()]
    for family, make in FAMILIES.items():
        instances = list(make())
        with threadpool_limits(1):
            runs = np.array([[_run(x, o) for o in settings] for x in instances])
        times, losses, converged = runs.transpose(2, 0, 1)
        lowest = losses.min(axis=1, keepdims=True)
        start = [
            [scoring.product_loss(x.C1, x.C2, x.p, x.q, x.M, x.alpha)]
            for x in instances
        ]
        errors = (100 * (losses - lowest) / (start - lowest)).mean(axis=0)
        ratios = np.exp(np.log(times / times[:, :1]).mean(axis=0))
        row = {"family (instances)": f"{family} ({len(instances)})"}
        for k, name in enumerate(CHANGES):
            cell = f"{ratios[k]:.2f}, {errors[k] - errors[0]:+.2f}"
            cell = cell if k else f"{1e3 * np.median(times[:, 0]):.3g} ms"
            failures = int((converged[:, k] == 0).sum())
            row[name] = cell + f", {failures} unconverged" * (failures > 0)
        yield row
