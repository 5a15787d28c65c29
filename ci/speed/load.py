"""Timing a call with and without threads, on a quiet and on a busy machine."""

import os
from collections.abc import Callable
from typing import Any

from threadpoolctl import threadpool_limits

from ci.gate_trials import busy_cores
from ci.speed.timing import Rows, timed


def under_load(call: Callable[[], Any]) -> Rows:
    for spinners in 0, os.cpu_count() or 1:
        with busy_cores(spinners):
            default = timed(call, 3)[0]
            with threadpool_limits(1):
                serial = timed(call, 3)[0]
        yield {"busy cores": spinners, "default threads": default, "one thread": serial}
