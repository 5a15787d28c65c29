"""Ranks with ties, and summaries across data sets.

Costs are arrays of shape (repetitions, solvers): lower is better, a miss is infinite.
"""

import numpy as np
from scipy.special import bdtrc

#: Figures within this ratio are equal.
MARGIN = 1.1
SIGNIFICANCE = 0.05
#: With fewer, no sign test reaches `SIGNIFICANCE`.
FEWEST_REPETITIONS = 5
SHIFT_SECONDS = 0.01
MISS_PENALTY = 10


def ranks(figures: np.ndarray, margin: float = MARGIN) -> np.ndarray:
    """One plus the number of figures that are lower by over `margin`; NaN for a miss.

    So a lower figure never has a worse rank. `figures` has one for each solver, and is
    nonnegative unless `margin` is 1.
    """
    beats = figures[:, None] * margin < figures[None, :]
    return np.where(np.isfinite(figures), 1.0 + beats.sum(axis=0), np.nan)


def sign_test(
    mine: np.ndarray, theirs: np.ndarray, margin: float = MARGIN
) -> tuple[int, int, bool]:
    """The repetitions that I win by over `margin`, of how many, and whether by no chance.

    The test is one-sided, and leaves out repetitions that both missed.
    """
    wins = int((mine * margin < theirs).sum())
    contests = int((np.isfinite(mine) | np.isfinite(theirs)).sum())
    return wins, contests, bool(bdtrc(wins - 1, contests, 0.5) <= SIGNIFICANCE)


def median_and_spread(costs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Medians with the misses, and half the interquartile range without them."""
    ordered = np.sort(np.where(np.isfinite(costs), costs, np.nan), axis=0)
    counts = np.isfinite(costs).sum(axis=0)
    spread = [
        np.ptp(np.quantile(column[:n], [0.25, 0.75])) / 2 if n > 1 else np.nan
        for column, n in zip(ordered.T, counts, strict=True)
    ]
    return np.median(costs, axis=0), np.array(spread)


def performance_profile(
    times: np.ndarray, weights: np.ndarray
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Per solver, the steps (ratio, share solved within that ratio of the fastest).

    After Dolan and Moré (2002). All curves span the same ratios, from 1. A NaN time
    marks an instance to which the solver does not apply: its share is of the others.
    """
    times = np.maximum(times, 1e-6)
    solved = np.isfinite(times)
    fastest = np.where(solved.any(axis=1), np.fmin.reduce(times, axis=1), 1.0)
    ratios = times / fastest[:, None]
    end = 2 * ratios[solved].max(initial=1.0)
    curves = []
    for column in ratios.T:
        steps = np.unique([1.0, *column[np.isfinite(column)], end])
        order = np.argsort(column)
        shares = np.cumsum([0.0, *weights[order]]) / (weights @ ~np.isnan(column))
        curves.append((steps, shares[np.searchsorted(column[order], steps, "right")]))
    return curves


def shifted_geometric_means(
    times: np.ndarray, longest: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Per solver; a miss costs `MISS_PENALTY` times its instance's `longest` run."""
    charged = np.where(np.isfinite(times), times, MISS_PENALTY * longest[:, None])
    return np.exp(weights @ np.log(charged + SHIFT_SECONDS)) - SHIFT_SECONDS


def overall_ranks(solved: np.ndarray, means: np.ndarray) -> np.ndarray:
    """Ranks by share solved, then by mean time, so that giving up early never pays."""
    lead = (solved[:, None] - solved[None, :]).round(9)
    beats = (lead > 0) | ((lead == 0) & (means[:, None] * MARGIN < means[None, :]))
    return np.where(solved > 0, 1.0 + beats.sum(axis=0), np.nan)
