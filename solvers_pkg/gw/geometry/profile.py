"""What the starts use of one side of a problem. It does not depend on the other side."""

from typing import NamedTuple

import numpy as np

from ..plan import Array

#: The number of leading eigenvectors whose signs the starts choose.
AXES = 3
# Whitening stretches no direction by more than the inverse root of this.
_RIDGE = 0.05
# A feature that varies by less than this share of its size is constant.
_CONSTANT = 1e-9


class Sketch(NamedTuple):
    """A factor A, as the search multiplies by it. J is the centring matrix."""

    factors: list[
        Array
    ]  #: [A], or (n, rank) and (rank, n) arrays with a product near it
    norm: float  #: an estimate of ‖J A J‖₂
    axes: Array  #: (AXES, n), the leading singular vectors of J A J, at mean square 1
    concentration: float  #: their share of its energy

    @property
    def rank(self) -> int | None:
        """None for the full matrix."""
        return self.factors[0].shape[1] if len(self.factors) > 1 else None


class Profile(NamedTuple):
    weights: Array  #: (n,)
    signatures: Array  #: (5, n); see `signatures`
    axes: Array  #: (AXES, n), of the symmetric part
    moments: Array  #: (AXES, 5), the weighted products of those two
    order: Array  #: (n,), the points by their mean entry, lowest first


def signatures(C: Array, weights: Array, rms: Array, walks: Array, xp: Array) -> Array:
    """Five numbers for each point that no relabelling changes, whitened; shape (5, n).

    With P = diag(weights) and d = |C| P 1, they are √d, the clustering `walks` / d², the
    neighbours' means |C| P f / d of these two, and the row's root mean square. On a graph,
    d is the degree; on distances, the eccentricity.

    Parameters
    ----------
    C : (n, n), dense or CSR, nonnegative
    rms, walks : (n,), multiples of the root of (C∘C) P 1 and of the diagonal of C P C P C
    """
    degree = C @ weights
    divisor = xp.where(degree > 0, degree, 1.0)
    own = [xp.sqrt(degree), walks / divisor / divisor]
    F = xp.stack([*own, *(C @ (weights * f) / divisor for f in own), rms])
    F /= xp.maximum(abs(F).max(axis=1), 1e-300)[:, None]
    F -= (F @ weights)[:, None]
    spreads = xp.sqrt((F * F) @ weights)
    F /= xp.where(spreads > _CONSTANT, spreads, np.inf)[:, None]
    variances, directions = xp.linalg.eigh((F * weights) @ F.T)
    return (directions / xp.sqrt(variances + _RIDGE)) @ directions.T @ F
