"""A prox as users give it: one of the library's, a function, None, or a list of blocks."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from ... import arguments
from ..kernels.plain import Array, Backend
from .maps import Box, Prox

_Single = Prox | Callable[[Array, float], Array] | None
ProxLike = _Single | Sequence[tuple[int, _Single]]


class _Function(Prox):
    """A user's `function(point, step)`. It takes one step, so Λ is even on its block."""

    def __init__(self, function: Callable[[Array, float], Array], name: str) -> None:
        self.function, self.name = function, f"the value of {name}"

    def __call__(self, point: Array, steps: Array) -> Array:
        out = point.copy()
        for i in range(len(point)):
            value = self.function(out[i], np.float64(float(steps[i, 0])))
            out[i] = arguments.vector(value, self.name, point.shape[1], finite=False)
        return out


class _Run(NamedTuple):
    """Consecutive blocks of one size and one prox, which are mapped as rows at once."""

    span: slice
    width: int
    prox: Prox


class Blocks:
    """The prox of g(u) = Σ gᵢ(uⁱ) on `size` variables; `name` is that of the argument."""

    def __init__(self, given: ProxLike, size: int, name: str, backend: Backend) -> None:
        blocks = given if isinstance(given, list | tuple) else [(size, given)]
        if not all(isinstance(b, list | tuple) and len(b) == 2 for b in blocks):
            raise TypeError(f"each block of {name} must be a pair (size, prox)")
        sizes = [arguments.count(b[0], f"a block's size in {name}") for b in blocks]
        if sum(sizes) != size:
            raise ValueError(
                f"{name} has blocks for {sum(sizes)} variables, not {size}"
            )
        self.starts, self._backend = np.cumsum([0, *sizes]), backend
        self._runs: list[_Run] = []
        first = 0
        for (width, prox), equal in groupby(blocks):
            span = slice(first, first := first + width * len(list(equal)))
            self._runs.append(_Run(span, width, _single(prox, name).on(backend, width)))

    def __call__(self, point: Array, steps: Array) -> Array:
        parts = [
            prox(point[span].reshape(-1, width), steps[span].reshape(-1, width)).ravel()
            for span, width, prox in self._runs
        ]
        return parts[0] if len(parts) == 1 else self._backend.xp.concatenate(parts)

    def level(self, metric: Array) -> Array:
        """Give each block of a user's function one entry of Λ, their root mean square."""
        for span, width, prox in self._runs:
            if isinstance(prox, _Function):
                squares = (metric[span] ** 2).reshape(-1, width)
                metric[span] = (squares.mean(axis=1) ** 0.5).repeat(width)
        return metric


def _single(prox: Any, name: str) -> Prox:
    if prox is None or isinstance(prox, Prox):
        return prox or Box()
    if callable(prox) and not isinstance(prox, type):
        return _Function(prox, name)
    raise TypeError(
        f"{name} must be a prox such as Box(0, 1), a function of (point, step), None, "
        f"or a list of (size, prox); got {prox!r:.80}"
    )
