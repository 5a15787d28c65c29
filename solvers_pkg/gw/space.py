"""One of the caller's two spaces, checked, with all that depends on it alone."""

from functools import cached_property

import numpy as np

from ..arguments import real_array
from .geometry import Geometry, geometry_of
from .geometry.points import Points
from .kernels import Kernels
from .options import Options
from .plan import Array


def square_matrix(C: Array, name: str) -> Array:
    C = C.distances(name) if isinstance(C, Points) else real_array(C, name)
    if C.ndim != 2 or C.shape[0] != C.shape[1] or C.shape[0] == 0:
        hint = f"; for coordinates, pass Points({name})" if C.ndim == 2 else ""
        raise ValueError(
            f"{name} must be square and not empty, got shape {C.shape}{hint}"
        )
    return C


def dense_argument(
    kernels: Kernels, value: Array, name: str, shape: tuple[int, ...]
) -> Array:
    """A dense float64 array of this shape, on the back end."""
    X = real_array(value, name)
    if X.shape != shape:
        raise ValueError(
            f"{name} must have shape {shape} to match the matrices, got {X.shape}"
        )
    return _float64(kernels, X.toarray() if hasattr(X, "nnz") else X)


def masses(kernels: Kernels, value: Array, name: str, shape: tuple[int, ...]) -> Array:
    """A `dense_argument` that is nonnegative, with a positive and finite sum."""
    X = dense_argument(kernels, value, name, shape)
    if X.min() < 0:
        raise ValueError(f"{name} has negative entries")
    total = float(X.sum())
    if not 0 < total < np.inf:
        cause = "is all zeros" if total == 0 else "contains NaN or infinity"
        raise ValueError(f"{name} {cause}")
    return X


def probe(X: Array, xp: Array) -> float:
    """A number that hardly two different matrices share, and that rounding hardly moves."""
    waves = xp.cos(xp.arange(1.0, max(X.shape) + 1) ** 2)
    with np.errstate(over="ignore", invalid="ignore"):
        return float(waves[: X.shape[0]] ** 2 @ (X @ waves[: X.shape[1]]))


class Space:
    """A square matrix with weights, reduced to the points of positive weight and to mass 1.

    Attributes
    ----------
    C : (n, n), dense or CSR, in float64 on the back end
    weights : (n,), positive, with sum 1
    size, mass : the caller's number of points, and the sum of their weights
    kept : (n,), the caller's number for each point; None if no point was dropped
    """

    def __init__(
        self,
        kernels: Kernels,
        C: Array,
        weights: Array,
        names: tuple[str, str],
        options: Options,
    ) -> None:
        self.kernels, self.options = kernels, options
        self.size, C = C.shape[0], _float64(kernels, C)
        self.name, self.weights_name = names
        if weights is None:
            weights, self.mass = kernels.xp.full(self.size, 1 / self.size), 1.0
        else:
            weights = masses(kernels, weights, self.weights_name, (self.size,))
            self.mass = float(weights.sum())
            weights = weights / self.mass
        self.kept = None if weights.all() else kernels.xp.flatnonzero(weights)
        if self.kept is not None:
            C = _float64(kernels, C[self.kept][:, self.kept])
            weights = weights[self.kept]
        self.C, self.weights = C, weights

    def prepare(self) -> None:
        """Do now the work that every pair with this space would do."""
        is_small = self.key[0] <= self.options.small_size
        self.geometry.profile(np.float64 if is_small else np.float32)

    @cached_property
    def geometry(self) -> Geometry:
        return geometry_of(self.kernels, self.C, self.weights, self.name, self.options)

    @cached_property
    def key(self) -> tuple[float, ...]:
        """Puts any two spaces in an order, by their sizes if those differ."""
        C, xp = self.geometry.C, self.kernels.xp
        shape = probe(C, xp) / self.geometry.spread
        return len(self.weights), shape, probe(self.weights[None], xp)


def _float64(kernels: Kernels, X: Array) -> Array:
    if hasattr(X, "nnz"):
        return kernels.csr(X.astype(np.float64))
    return kernels.xp.asarray(X, dtype=np.float64, order="C")
