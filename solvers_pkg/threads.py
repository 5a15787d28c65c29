"""Threads that do not collapse on a busy machine.

BLAS's threads wait for each other by spinning. With every core taken, they can run
many times slower than one thread.
"""

import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any

# Multiplications that take a few times as long as waking a thread.
_LEAST_SHARE = 1e7

_lock = Lock()
# For each hold under way, the thread counts from before the first.
_holds: list[list[int]] = []


@cache
def _pools() -> list[Any]:
    import scipy.linalg  # noqa: F401  It brings a BLAS of its own.
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas").lib_controllers


def _counts() -> list[int]:
    return _holds[0] if _holds else [pool.num_threads for pool in _pools()]


def blas_threads() -> int:
    """The number of threads that the user allows BLAS; the solvers take as many."""
    with _lock:
        return min(_counts(), default=1)


@contextmanager
def serial_blas() -> Iterator[int]:
    """Hold BLAS to one thread, process-wide, and give the number that it had."""
    with _lock:
        _holds.append(counts := _counts())
        for pool in _pools():
            pool.set_num_threads(1)
    try:
        yield min(counts, default=1)
    finally:
        with _lock:
            _holds.pop()
            for pool, count in zip(_pools(), counts, strict=True):
                pool.set_num_threads(1 if _holds else count)


class RowPool(ThreadPoolExecutor):
    """`count` threads, the caller's included, that sleep while they wait."""

    def __init__(self, count: int) -> None:
        super().__init__(max(count - 1, 1))
        self.count = count

    def run(self, rows: Callable[[int, int], None], n: int, work: float) -> None:
        """Call `rows(first, end)` on blocks of n rows, which take `work` multiplications.

        The blocks do not depend on the load, and so neither does the rounding.
        """
        blocks = int(min(self.count, n, work / _LEAST_SHARE))
        if blocks <= 1:
            return rows(0, n)
        bounds = [(n * k // blocks, n * (k + 1) // blocks) for k in range(blocks)]
        # A cancelled task stays queued for a while, and must not keep the arrays alive.
        weakly = weakref.proxy(rows)
        futures = [self.submit(weakly, *block) for block in bounds[1:]]
        rows(*bounds[0])
        for future, block in zip(futures, bounds[1:], strict=True):
            # A block that no thread has begun is done here sooner.
            if future.cancel():
                rows(*block)
            else:
                future.result()
