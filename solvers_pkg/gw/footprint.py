"""Refusing a problem that cannot fit, before anything is allocated for it."""

from ..memory import require_memory
from .kernels import Kernels
from .plan import Array

# Vectors, sketches and candidates: float64 numbers for each row and each column.
_FOR_EACH_LINE = 100


def require_room(
    kernels: Kernels,
    C1: Array,
    C2: Array,
    others: list[Array],
    plans: float,
    factors: float,
    densifies: bool = False,
) -> None:
    """Raise `TooLargeError` unless the most that a solve holds at once will fit.

    Parameters
    ----------
    others : the n x m inputs that were given; one working copy is made of each
    plans : how many n x m arrays the solver holds besides
    factors : how many copies it holds of each C
    densifies : whether those of a sparse C are dense
    """
    n, m = C1.shape[0], C2.shape[0]

    def is_converted(X: Array) -> bool:
        on_back_end = isinstance(X, kernels.xp.ndarray)
        return not (on_back_end and X.dtype == float and X.flags.c_contiguous)

    numbers = n * m * (plans + sum(1 + is_converted(X) for X in others))
    for C in C1, C2:
        stays_sparse = hasattr(C, "nnz") and not densifies
        entries = 2 * C.nnz if stays_sparse else C.shape[0] ** 2
        numbers += entries * (factors + is_converted(C)) + _FOR_EACH_LINE * C.shape[0]
    require_memory(8 * numbers, f"iPG on {n:,} x {m:,} points", kernels.free_memory())
