"""Finding where a noisy series moves from one level to another."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

# The lower quartile of |a - b| for two standard normal draws. Steps, being few, do not
# reach it.
_QUARTILE_OF_DIFFERENCES = 0.45
_FEWEST_TO_TELL_NOISE = 8


class Step(NamedTuple):
    """The points `before:at` lie on one level, and `at:until` on the next."""

    before: int
    at: int
    until: int


def find_steps(values: np.ndarray, least: float) -> list[Step]:
    """The steps of at least `least` that stand out from the series' own noise.

    As asv does, this fits a piecewise constant function with a price on each piece. The
    fit is by least squares, and exact (Jackson et al., 2005).
    """
    n, noise = len(values), 0.0
    if n >= _FEWEST_TO_TELL_NOISE:
        noise = np.quantile(np.abs(np.diff(values)), 0.25) / _QUARTILE_OF_DIFFERENCES
    # A lone last point that is off by `least` gains least² / 2 or more from a piece.
    price = max(least**2 / 4, 4 * noise**2 * np.log(max(n, 2)))
    cuts = _best_cuts(values - values[:1].sum(), price)
    while len(cuts) > 2:
        levels = [np.median(values[a:b]) for a, b in pairwise(cuts)]
        jumps = np.abs(np.diff(levels))
        if jumps.min() >= least:
            break
        del cuts[1 + jumps.argmin()]
    return [Step(*cuts[i : i + 3]) for i in range(len(cuts) - 2)]


def _best_cuts(values: np.ndarray, price: float) -> list[int]:
    """The pieces' ends, 0 and n included, that minimise squared error plus prices."""
    sums, squares = (np.append(0.0, np.cumsum(x)) for x in (values, values**2))
    least_cost, last_cut = np.zeros(len(sums)), np.zeros(len(sums), dtype=int)
    for end in range(1, len(sums)):
        lengths = end - np.arange(end)
        errors = squares[end] - squares[:end] - (sums[end] - sums[:end]) ** 2 / lengths
        costs = least_cost[:end] + errors + price
        last_cut[end], least_cost[end] = costs.argmin(), costs.min()
    cuts = [len(values)]
    while cuts[0]:
        cuts.insert(0, int(last_cut[cuts[0]]))
    return cuts
