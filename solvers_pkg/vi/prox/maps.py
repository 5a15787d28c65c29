"""The library's proxes."""

import math
from abc import ABC, abstractmethod
from copy import copy
from typing import Self

import numpy as np

from ... import arguments
from ...devices import to_host
from ..kernels.plain import Array, Backend

_MAX_NEWTON_STEPS = 100


class Prox(ABC):
    backend = Backend()

    @abstractmethod
    def __call__(self, point: Array, steps: Array) -> Array:
        """argmin g(u) + Σ (u - point)² / (2 steps), for a vector or for each row.

        `steps` is positive, and has the shape of `point`.
        """

    def on(self, backend: Backend, size: int) -> Self:
        """A copy for vectors of this length on this back end."""
        bound = copy(self)
        bound.backend = backend
        return bound


class Box(Prox):
    """The constraint lower ≤ u ≤ upper; each bound is a number or a vector."""

    def __init__(self, lower: Array = -math.inf, upper: Array = math.inf) -> None:
        self.lower, self.upper = (
            float(bound)
            if isinstance(bound, int | float | np.number)
            else arguments.vector(bound, name, finite=False)
            for name, bound in (("lower", lower), ("upper", upper))
        )
        if not np.all(to_host(self.lower) <= to_host(self.upper)):
            raise ValueError("lower must be at most upper, and neither may be NaN")

    def __call__(self, point: Array, steps: Array) -> Array:
        return point.clip(self.lower, self.upper)

    def on(self, backend: Backend, size: int) -> Self:
        box = copy(self)
        for name, bound in ("lower", self.lower), ("upper", self.upper):
            if not isinstance(bound, float):
                bound = arguments.vector(bound, name, size, finite=False)
                setattr(box, name, backend.put(bound))
        return box


class ElasticNet(Prox):
    """The penalty l1 ‖u‖₁ + (l2 / 2) ‖u‖²."""

    def __init__(self, l1: float, l2: float) -> None:
        self.l1, self.l2 = arguments.number(l1, "l1"), arguments.number(l2, "l2")

    def __call__(self, point: Array, steps: Array) -> Array:
        threshold = self.l1 * steps
        return (point - point.clip(-threshold, threshold)) / (1 + self.l2 * steps)

    def value(self, x: Array) -> Array:
        return self.l1 * abs(x).sum() + 0.5 * self.l2 * self.backend.dot(x, x)


class L1(ElasticNet):
    """The penalty weight · ‖u‖₁."""

    def __init__(self, weight: float = 1.0) -> None:
        super().__init__(arguments.number(weight, "weight"), 0.0)


class Simplex(Prox):
    """The constraint u ≥ 0, Σ u = total."""

    def __init__(self, total: float = 1.0) -> None:
        self.total = arguments.number(total, "total", strict=True)

    def __call__(self, point: Array, steps: Array) -> Array:
        rows = point.reshape(-1, point.shape[-1])
        out = self.backend.simplices(rows, steps.reshape(rows.shape), self.total)
        return out.reshape(point.shape)


class Ball(Prox):
    """The constraint ‖u‖₂ ≤ radius.

    The prox is point / (1 + λ steps). Newton's method on 1 / ‖u‖ = 1 / radius rises to
    λ from 0, and needs one step if the steps are equal (Moré and Sorensen, 1983).
    """

    def __init__(self, radius: float = 1.0) -> None:
        self.radius = arguments.number(radius, "radius", strict=True)

    def __call__(self, point: Array, steps: Array) -> Array:
        divisor = self.backend.xp.ones(point.shape)
        for _ in range(_MAX_NEWTON_STEPS):
            u = point / divisor
            squares = u * u
            total = squares.sum(axis=-1, keepdims=True)
            excess = (total**0.5 / self.radius - 1).clip(0.0, None)
            if not float(excess.max()) > 1e-14:
                break
            rates = (squares * steps / divisor).sum(axis=-1, keepdims=True)
            divisor += excess * total / (rates + (rates == 0)) * steps
        return u
