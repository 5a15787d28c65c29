"""Anderson's extrapolation from the iterates of a round (Anderson, 1965).

With wᵢ = prox_{a g}(uᵢ - a F(uᵢ)), it is Σ cᵢ wᵢ for the weights of sum 1 that make
‖Σ cᵢ (uᵢ - wᵢ)‖_Λ least. Once the active set has settled, that is a Krylov step.
"""

import numpy as np

from ...devices import to_host
from ..kernels.plain import Array
from ..methods.base import Iterate
from ..operators.base import Operator

_MAX_SAMPLES = 20


class Extrapolation:
    """It keeps iterates that are spread evenly over the whole round."""

    def __init__(self, operator: Operator) -> None:
        self._operator, self._stride, self._steps = operator, 2, None
        self._samples: list[tuple[Array, Array]] = []

    def add(self, k: int, iterate: Iterate) -> None:
        if k % self._stride:
            return
        operator, (u, value) = self._operator, iterate[:2]
        if self._steps is None:
            self._steps = iterate.step * operator.inverse_metric
        value = operator.evaluate(u) if value is None else value
        ahead = operator.prox(u - self._steps * value, self._steps)
        self._samples.append((ahead, (u - ahead) / self._steps**0.5))
        if len(self._samples) > _MAX_SAMPLES:
            self._samples, self._stride = self._samples[1::2], 2 * self._stride

    def point(self) -> Array:
        if not self._samples:
            return None
        backend, (last, residual) = self._operator.backend, self._samples[-1]
        changes = backend.xp.stack([other - residual for _, other in self._samples])
        with backend.factorising(changes.size * len(changes)):
            gram, right = to_host(changes @ changes.T), to_host(changes @ residual)
        if not np.isfinite(gram).all():
            return last
        weights = np.linalg.lstsq(gram, -right, rcond=1e-15)[0].tolist()
        pairs = zip(weights, self._samples, strict=True)
        return self._operator.project(
            sum((c * (w - last) for c, (w, _) in pairs), last)
        )
