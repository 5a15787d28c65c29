"""A user's method: a generator function of (F, prox, u), in scaled variables.

The method sees z = u / r, with r = (L Λ)^-½, and the operator z ↦ r F(r z). Euclidean
formulas in z are then those of the metric Λ in u. L estimates F's slope in Λ, so that
the method's F has a slope of about 1, whatever the data's units.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from ... import arguments
from ..kernels.plain import Array
from ..operators.base import TINY, Operator
from .aduca import Aduca
from .base import Iterate, Method

GeneratorFunction = Callable[[Any, Any, Array], Iterator[Array]]
_POWER_STEPS = 6


def _steepest_slope(operator: Operator, u: Array, value: Array) -> float:
    """The power method on differences of F, from the direction of a first step."""
    state, _, L, _ = Aduca().first_step(operator, u, value, None)
    steepest, change = L, state.value - value
    for k in range(_POWER_STEPS):
        if not L > 0:
            break
        # Both ways in turn, since a bound may block one.
        near = operator.project(
            u + (-1) ** (k // 2) / L * operator.inverse_metric * change
        )
        change = operator.evaluate(near) - value
        L = operator.slopes(near, u, value + change, value)[0]
        steepest = max(steepest, L)
    return steepest or 1.0


@dataclass(frozen=True)
class UserMethod(Method):
    name: str
    function: GeneratorFunction

    def iterates(
        self, operator: Operator, u: Array, value: Array, step: float | None
    ) -> Iterator[Iterate]:
        unit = 1 / _steepest_slope(operator, u, value)
        steps = unit * operator.inverse_metric
        root = steps**0.5
        # The last result of the prox, in both variables: unscaling z would round it.
        feasible, scaled = u, u / root

        def F(z: Array) -> Array:
            return root * operator.evaluate(root * z)

        def prox(z: Array, step: float) -> Array:
            nonlocal feasible, scaled
            step = arguments.number(float(step), "the prox's step")
            feasible = operator.prox(root * z, max(step, TINY) * steps)
            scaled = feasible / root
            return scaled.copy()

        points = self.function(F, prox, scaled.copy())
        if not isinstance(points, Iterator):
            raise TypeError("method must yield its iterates, not return one")
        k = 0
        for k, z in enumerate(points, 1):
            if getattr(z, "shape", None) != u.shape:
                raise ValueError(f"method must yield vectors of length {len(u)}")
            point = feasible if (z == scaled).all() else operator.project(root * z)
            yield Iterate(point, None, 1 / k, unit / 2)
        if not k:
            raise ValueError("method yielded no iterate")
