"""One thread count for every library that a solver may use."""

import os

from joblib import cpu_count

_ASKING = "OMP_NUM_THREADS", "NUMBA_NUM_THREADS"
_OTHERS = (
    *("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS"),
    *("VECLIB_MAXIMUM_THREADS", "RAYON_NUM_THREADS"),
)


def requested_threads(default: int = 1) -> int:
    """The lesser of OMP_NUM_THREADS and NUMBA_NUM_THREADS, where they are set.

    A benchmark's default is one thread, which keeps its speed on a shared machine.
    """
    # OMP_NUM_THREADS may list one count for each level of nesting.
    counts = [int(os.environ.get(name, "").partition(",")[0] or 0) for name in _ASKING]
    return min(filter(None, counts), default=default)


def thread_count() -> int:
    """The threads that BLAS and Numba have in this process, for a peer to match."""
    return min(cpu_count(), requested_threads(default=cpu_count()))


def thread_variables(count: int) -> dict[str, str]:
    """The environment in which a new process has `count` threads in every library."""
    return dict.fromkeys(_ASKING + _OTHERS, str(count))
