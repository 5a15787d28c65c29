"""The operator: F, the delayed F, the prox of g, the metric Λ and the certificate."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ..errors import NotApplicableError
from ..kernels.plain import Array, Backend, Function, Matrix
from .cursor import Cursor, read_delayed, sweep

#: Small enough to vanish beside any data, and large enough to be squared.
TINY = 1e-100


@dataclass(slots=True)
class Meter:
    """Counts passes: matrix entries touched, over those of one evaluation of the full F."""

    passes: float = 0.0


@dataclass(slots=True)
class Position:
    """A feasible point of the full problem, with its certified gap and F there."""

    point: Array
    gap: float
    value: Array
    #: What else the problem needs to go on from here.
    memory: Any = None


def slope(changed: float, moved: float) -> float:
    """‖ΔF‖ / ‖Δu‖ from their squares: 0 if u did not move, NaN after an overflow."""
    if not math.isfinite(changed + moved):
        return math.nan
    return math.sqrt(changed / moved) if moved else 0.0


class Operator(ABC):
    """A variational inequality on one back end: a whole problem, or a restriction of one.

    Attributes
    ----------
    prox : callable
        `prox(point, steps)` is argmin g(u) + Σ (u - point)² / (2 steps).
    starts : (blocks + 1,) ndarray
        Block i holds the variables from `starts[i]` up to `starts[i + 1]`.
    inverse_metric : (size,) array
        The diagonal of Λ⁻¹. Points are measured in ‖u‖²_Λ = Σ Λ u², values of F in Λ⁻¹.
    share : float
        The passes that one evaluation of F counts as.
    """

    matrix: Matrix | None = None
    #: Fused kernels, each under the plain function that it stands in for.
    overrides: ClassVar[Mapping[Function, Function]] = {}

    def __init__(self, backend: Backend, prox: Function, starts: Array) -> None:
        self.backend, self.prox, self.starts = backend, prox, starts
        self.size, self.meter, self.share = int(starts[-1]), Meter(), 1.0
        self.inverse_metric = backend.xp.ones(self.size)

    @abstractmethod
    def evaluate(self, u: Array) -> Array:
        """F(u), as a new array."""

    @abstractmethod
    def gap(self, u: Array, value: Array) -> float:
        """The relative certificate at a feasible u, given F(u)."""

    @abstractmethod
    def scale(self) -> None:
        """Set the Λ that suits this operator; until then it is the identity."""

    def adapt_metric(self, change: Array) -> bool:
        """Adjust Λ at a restart, after u moved by `change`; true if it was far off."""
        return False

    def cyclic_constant(self) -> float:
        """A global bound on ‖F(u) - F̃‖ / ‖u - u'‖, with F̃ from `evaluate_delayed`."""
        raise NotApplicableError("no Lipschitz constant is known for this operator")

    def assess(self, u: Array) -> Position:
        """The certificate at u, with F evaluated afresh and in float64."""
        with self.matrix.in_float64() if self.matrix else nullcontext():
            value = self.evaluate(u)
        return Position(u, self.gap(u, value), value)

    def rounded(self, position: Position, start: Array, tol: float) -> Array | None:
        """The point with its vanishing part set to zero, if it seems to have one.

        Near a solution at zero, only zero itself has a small relative error.
        """
        dot, u = self.backend.dot, position.point
        size, first_size = self.backend.floats(dot(u, u), dot(start, start))
        return self.project(0 * u) if size < tol**2 * first_size else None

    def project(self, point: Array) -> Array:
        """The nearest point of g's domain."""
        return self.prox(point, TINY * self.inverse_metric)

    def slopes(self, u: Array, old: Array, value: Array, *others: Array) -> list[float]:
        """‖value - other‖_Λ⁻¹ / ‖u - old‖_Λ for each of `others`."""
        distance, inverse = self.backend.distance, self.inverse_metric
        changes = [distance(value, other, inverse, False) for other in others]
        moved, *changes = self.backend.floats(distance(u, old, inverse, True), *changes)
        return [slope(change, moved) for change in changes]

    def evaluate_delayed(
        self, u: Array, old: Array, value: Array
    ) -> tuple[Array, Array]:
        """F(u), and F̃, whose block i is Fⁱ(u¹, ..., uⁱ⁻¹, oldⁱ, ..., oldᵐ).

        `value` is F(old).
        """
        if len(self.starts) == 2:
            return self.evaluate(u), value
        delayed, old = self.backend.xp.empty(self.size), old.copy()
        sweep(read_delayed, self.cursor(old, value), self.starts, old, u, delayed)
        return self.evaluate_after_sweep(u, delayed), delayed

    def cursor(self, u: Array, value: Array) -> Any:
        """A cursor for one sweep from u, where F is `value`."""
        return Cursor(value, self.block_value, self.block_prox)

    def block_value(self, block: slice, u: Array) -> Array:
        return self.evaluate(u)[block]

    def block_prox(self, block: slice, point: Array, steps: Array) -> Array:
        return self.prox(point, steps)[block]

    def evaluate_after_sweep(self, u: Array, delayed: Array) -> Array:
        """F(u), where `delayed` holds the blocks that a sweep to u has read."""
        return self.evaluate(u)


def equal_blocks(size: int, block_size: int) -> Array:
    """The starts of consecutive blocks; the last may be shorter."""
    return np.append(np.arange(0, size, block_size), size)


def spectral_norm(
    backend: Backend, normal: Callable[[Array], Array], size: int
) -> float:
    """‖B‖₂ from below, by the power method on the map `normal`, x ↦ BᵀB x."""
    x, estimate = backend.put(np.random.default_rng(0).standard_normal(size)), 0.0
    for _ in range(200):
        x = normal(x / math.sqrt(backend.dot(x, x)))
        previous, estimate = estimate, math.sqrt(backend.dot(x, x))
        if estimate - previous <= 1e-4 * estimate:
            break
    return math.sqrt(estimate)
