"""Proximal maps of the convex function g, one block of variables at a time."""

import math
from abc import ABC, abstractmethod

import numpy as np

from .. import arguments
from . import inputs
from .inputs import array_module
from .kernels.plain import Array, to_host

WHOLE = slice(None)


class Prox(ABC):
    @abstractmethod
    def __call__(self, point: Array, steps: Array, part: slice = WHOLE) -> Array:
        """argmin g(u) + Σ (u - point)² / (2 steps), on the variables in `part`."""


class Box(Prox):
    """The constraint lower ≤ u ≤ upper; each bound is a number or a vector."""

    def __init__(self, lower: Array = -math.inf, upper: Array = math.inf) -> None:
        self.lower, self.upper = (
            float(bound)
            if isinstance(bound, int | float | np.number)
            else inputs.vector(bound, name, finite=False)
            for name, bound in (("lower", lower), ("upper", upper))
        )
        if not np.all(to_host(self.lower) <= to_host(self.upper)):
            raise ValueError("lower must be at most upper, and neither may be NaN")

    def __call__(self, point: Array, steps: Array, part: slice = WHOLE) -> Array:
        return point.clip(
            *(b if isinstance(b, float) else b[part] for b in (self.lower, self.upper))
        )


class ElasticNet(Prox):
    """The penalty l1 ‖u‖₁ + (l2 / 2) ‖u‖²."""

    def __init__(self, l1: float, l2: float) -> None:
        self.l1, self.l2 = arguments.number(l1, "l1"), arguments.number(l2, "l2")

    def __call__(self, point: Array, steps: Array, part: slice = WHOLE) -> Array:
        threshold = self.l1 * steps
        return (point - point.clip(-threshold, threshold)) / (1 + self.l2 * steps)

    def value(self, x: Array) -> Array:
        return self.l1 * abs(x).sum() + 0.5 * self.l2 * (x @ x)


class L1(ElasticNet):
    """The penalty weight · ‖u‖₁."""

    def __init__(self, weight: float = 1.0) -> None:
        super().__init__(arguments.number(weight, "weight"), 0.0)


class Simplex(Prox):
    """The constraint u ≥ 0, Σ u = total, for steps that are equal within the block."""

    def __init__(self, total: float = 1.0) -> None:
        self.total = arguments.number(total, "total", strict=True)

    def __call__(self, point: Array, steps: Array, part: slice = WHOLE) -> Array:
        xp = array_module(point)
        point = point - point.max()  # keeps the precision after a huge step
        levels = (xp.sort(point)[::-1].cumsum() - self.total) / xp.arange(
            1, len(point) + 1
        )
        return xp.maximum(point - levels.max(), 0.0)


class Ball(Prox):
    """The constraint ‖u‖₂ ≤ radius, for steps that are equal within the block."""

    def __init__(self, radius: float = 1.0) -> None:
        self.radius = arguments.number(radius, "radius", strict=True)

    def __call__(self, point: Array, steps: Array, part: slice = WHOLE) -> Array:
        return point * (self.radius / max(math.sqrt(point @ point), self.radius))
