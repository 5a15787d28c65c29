"""Noisy point clouds."""

import numpy as np
from scipy.spatial.distance import cdist

from solvers_pkg import arguments
from solvers_pkg.data.instance import GWInstance, require_plan_memory, uniform_instance

EUCLIDEAN_METRICS = ("euclidean", "sqeuclidean")
_CLUSTERS = 5


def point_clouds(
    n: int, seed: int = 0, noise: float = 0.05, dim: int = 3, metric: str = "euclidean"
) -> GWInstance:
    """A mixture of Gaussians against a turned, jittered and shuffled copy.

    `noise` is the jitter's standard deviation as a share of the coordinates'.
    The first cloud has diameter 1.
    """
    arguments.count(n, "n", 2)
    arguments.count(dim, "dim")
    noise = arguments.written_number(noise, "noise")
    arguments.choice(metric, "metric", EUCLIDEAN_METRICS)
    require_plan_memory(max(n, dim), n)
    rng = np.random.default_rng(seed)
    centres = 1.5 * rng.standard_normal((_CLUSTERS, dim))
    spreads = rng.uniform(0.3, 1.0, (_CLUSTERS, dim))
    cluster = rng.integers(_CLUSTERS, size=n)
    points1 = centres[cluster] + spreads[cluster] * rng.standard_normal((n, dim))
    points1 -= points1.mean(axis=0)
    C1 = cdist(points1, points1)
    diameter = C1.max()
    points1 /= diameter
    C1 /= diameter

    turn = np.linalg.qr(rng.standard_normal((dim, dim))).Q
    order = rng.permutation(n)
    points2 = points1[order] @ turn + rng.normal(0, noise * points1.std(), (n, dim))
    C2 = cdist(points2, points2)
    truth = {"partner": np.argsort(order), "distances": C2}
    if metric == "sqeuclidean":
        C1, C2 = C1**2, C2**2
    return uniform_instance(C1, C2, points1=points1, points2=points2, truth=truth)
