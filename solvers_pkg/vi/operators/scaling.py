"""The diagonal metric Λ that equilibrates a matrix."""

from collections.abc import Callable

from ..kernels.plain import Array

# Norms within this factor of each other are even enough. Each sweep halves the
# logarithm of their spread, so this many sweeps bring any data there.
_EVEN, _MAX_SWEEPS = 30.0, 8


def positive_or_one(values: Array) -> Array:
    """Scales of rows or columns, with 1 for the empty ones."""
    return values + (values == 0)


def equilibrate(
    squares: Callable[[Array], Array], metric: Array, empty: Array = 0.0
) -> Array:
    """Λ such that the rows of Λ^-½ A Λ^-½ have norms near 1 (Ruiz, 2001).

    Parameters
    ----------
    squares : callable
        w ↦ Σⱼ Aᵢⱼ² wⱼ, for a matrix whose squared entries are symmetric.
    metric : (n,) array
        The first Λ. From ones, the first sweep gives the rows' norms.
    empty : (n,) array, optional
        Where it is positive, the Λ of a row that has no entries.
    """
    for _ in range(_MAX_SWEEPS):
        norms = (squares(1 / metric) / metric) ** 0.5
        largest = float(norms.max()) or 1.0
        is_given = (norms == 0) & (empty > 0)
        norms += (norms == 0) * largest
        metric = metric * norms
        if largest <= _EVEN * float(norms.min()):
            break
    return metric * ~is_given + empty * is_given
