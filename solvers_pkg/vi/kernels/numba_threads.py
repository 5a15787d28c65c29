"""Sharing a kernel among threads, for cycles too short to wake a sleeping one.

Numba's own pools hang after a fork, abort when two solves run at once, and wait for
every member even when other programs hold its core. Here the caller waits only for
jobs that have begun, and does the others itself.
"""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from time import perf_counter, sleep
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from ...jit import leaf_kernel
from .plain import Array

_POLLS, _CLOSE = 100_000, 4e-4  # how long a thread polls, in turns and in seconds
_SHUNNED = 20  # after a long wait, the caller works alone for this many times as long
_HANDOVER_POLLS = 300  # about a microsecond, in which the caller lets go of the GIL


@intrinsic
def _load(context: Any, flags: Any, index: Any) -> Any:
    """`flags[index]`, read from memory each time."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(flags)(context, builder, arguments[0]).data
        return builder.load_atomic(builder.gep(data, [arguments[1]]), "acquire", 8)

    return types.int64(flags, types.int64), build


@leaf_kernel
def _await_change(flags: Array, index: int, old: int, polls: int) -> bool:
    delay = 1.0
    for _ in range(polls):
        if _load(flags, index) != old:
            return True
        delay = 1 / (1 + delay)  # a slow operation leaves the core to its other thread
    return delay < 0  # false; it keeps the delay from being optimised away


@leaf_kernel
def _await_batch(flags: Array, member: int, seen: int, polls: int) -> bool:
    flags[member] = 0
    posted = _await_change(flags, 0, seen, polls)
    _await_change(flags, member, 0, _HANDOVER_POLLS)
    return posted


class Team(ThreadPoolExecutor):
    """The `count` threads of one solve, the caller's included."""

    def __init__(self, count: int) -> None:
        super().__init__(max(count - 1, 1))
        self.count = count
        self._jobs: deque[tuple[Callable[..., None], tuple[Any, ...]]] = deque()
        # The number of batches posted, then whether each helper is at work.
        self._flags = np.zeros(count, np.int64)
        self._helpers: dict[int, Future[None]] = {}
        self._errors: list[Exception] = []
        self._polls, self._last_end, self._alone_until = 0, 0.0, 0.0

    def run(self, kernel: Callable[..., None], jobs: list[tuple[Any, ...]]) -> None:
        """Call `kernel(*job)` for each job. Who does which has no effect on the result."""
        flags, began = self._flags, perf_counter()
        if began < self._alone_until:
            for job in jobs:
                kernel(*job)
            return
        # A helper stays awake only between batches that follow each other closely.
        self._polls = _POLLS if began - self._last_end < _CLOSE else 0
        for member in range(1, len(jobs)):
            self._jobs.append((kernel, jobs[member]))
            if member not in self._helpers or self._helpers[member].done():
                self._helpers[member] = self.submit(self._help, member)
        flags[0] += 1
        kernel(*jobs[0])
        worked = perf_counter()
        self._work()
        for member in self._helpers:
            while flags[member] and not _await_change(flags, member, 1, _POLLS):
                sleep(1e-5)
        self._last_end = perf_counter()
        # A long wait means that a helper has lost its core to another program.
        if (waited := self._last_end - worked) > _CLOSE + len(jobs) * (worked - began):
            self._alone_until = self._last_end + _SHUNNED * waited
        if self._errors:
            raise self._errors[0]

    def _work(self) -> None:
        while True:
            try:
                kernel, job = self._jobs.popleft()
            except IndexError:
                return
            try:
                kernel(*job)
            except Exception as error:
                self._errors.append(error)

    def _help(self, member: int) -> None:
        is_wanted = True
        while is_wanted:
            self._flags[member], seen = 1, int(self._flags[0])
            self._work()
            is_wanted = _await_batch(self._flags, member, seen, self._polls)
