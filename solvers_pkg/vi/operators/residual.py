"""The relative natural residual: the certificate of a problem without a duality gap."""

import math

from ..kernels.plain import Array, Backend, Function
from .base import TINY, Operator

_ROUNDING = 2.0**-52
_FACTORS = [1e12**k for k in range(10)]


def norms(backend: Backend, metric: Array, *vectors: Array) -> list[list[float]]:
    """The vectors' norms in Λ, and their Euclidean norms.

    The first do not depend on the variables' units, and the second not on the equations'.
    """
    plain = [backend.dot(v, v) for v in vectors]
    both = backend.floats(*(backend.dot(v * metric, v) for v in vectors), *plain)
    roots = [math.sqrt(square) for square in both]
    return [roots[: len(plain)], roots[len(plain) :]]


def forward_backward(prox: Function, u: Array, value: Array, steps: Array) -> Array:
    """prox(u - steps · value), also for the vanishing steps that are taken from zero.

    A user's prox may round those away. So longer ones are tried, and scaled back.
    """
    for factor in _FACTORS:
        ahead = prox(u - factor * steps * value, factor * steps) / factor
        if ahead.any() or u.any():
            break
    return ahead


class ResidualOperator(Operator):
    """Its gap is how far a forward-backward step moves u, over the size of u:

        ‖u - w‖ / min(max(‖u‖, ‖w‖), ‖u₀‖ + ‖t F(u₀)‖),    w = prox_{t g}(u - t F(u)).

    The steps t are the inverse slopes of F, so that the numerator has the units of u.
    The problem's initial point u₀ caps the size, or iterates that run away from a
    problem without a solution would pass. The larger of the two `norms` counts.
    """

    initial_point: Array
    initial_value: Array
    residual_metric: Array  #: 1 / t

    def gap(self, u: Array, value: Array) -> float:
        metric = self.residual_metric
        ahead = forward_backward(self.prox, u, value, 1 / metric)
        vectors = u - ahead, u, ahead, self.initial_point, self.initial_value / metric
        errors = []
        for residual, size, next_size, *initial in norms(
            self.backend, metric, *vectors
        ):
            cap = sum(initial) or math.inf
            # Far beyond the cap, the step is lost in the rounding of u.
            residual = max(residual, _ROUNDING * (size - cap))
            errors.append(residual / (min(max(size, next_size), cap) or TINY))
        return max(errors)
