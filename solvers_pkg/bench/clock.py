"""The solver's clock: it stands still for scoring and for compilation."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from time import perf_counter, process_time, thread_time
from typing import NamedTuple

from numba.core import event

_SCHEDULER = Path("/proc/thread-self/schedstat")
_HAS_SCHEDULER = _SCHEDULER.exists()


class Times(NamedTuple):
    """Seconds on the clock, three ways."""

    wall: float = 0.0
    cpu: float = 0.0  #: of all the process's threads
    #: The part of `wall` in which other programs held the cores; NaN except on Linux.
    waited: float = 0.0


class Clock(event.Listener):
    """Seconds of solver time. `synchronize` waits for the work queued on a device."""

    def __init__(self, synchronize: Callable[[], None] = lambda: None) -> None:
        self._synchronize = synchronize
        self._pauses = 0
        self.restart()

    def restart(self) -> None:
        self._synchronize()
        self._total = Times()
        self._resume()

    def read(self) -> float:
        """Wall time alone, which is cheap enough to read at every iteration."""
        running = 0.0 if self._pauses else perf_counter() - self._resumed.wall
        return self._total.wall + running

    def times(self) -> Times:
        with self.paused():
            return self._total

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._synchronize()
        self.on_start(None)
        try:
            yield
        finally:
            self._synchronize()
            self.on_end(None)

    @contextmanager
    def ignoring_compilation(self) -> Iterator[None]:
        """Pause whenever Numba compiles a kernel or loads one from its cache.

        A warm-up cannot reach the kernels that a solver needs only near its end.
        """
        with event.install_listener("numba:compiler_lock", self):
            yield

    def on_start(self, event: object) -> None:
        if not self._pauses:
            wall = perf_counter() - self._resumed.wall
            cpu = process_time() - self._resumed.cpu
            idle = max(wall - (thread_time() - self._thread_cpu), 0.0)
            # The core is often lost during these very readings, off the wall clock.
            waited = min(_waited() - self._resumed.waited, idle)
            total = self._total
            self._total = Times(
                total.wall + wall, total.cpu + cpu, total.waited + waited
            )
        self._pauses += 1

    def on_end(self, event: object) -> None:
        self._pauses -= 1
        if not self._pauses:
            self._resume()

    def _resume(self) -> None:
        waited, self._thread_cpu = _waited(), thread_time()
        self._resumed = Times(waited=waited, cpu=process_time(), wall=perf_counter())


def _waited() -> float:
    """Seconds for which this thread has been ready to run, and had no core."""
    return (
        1e-9 * int(_SCHEDULER.read_bytes().split()[1]) if _HAS_SCHEDULER else math.nan
    )
