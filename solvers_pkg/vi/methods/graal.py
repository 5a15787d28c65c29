"""GRAAL, the adaptive golden ratio algorithm (Malitsky, 2020).

    Lₖ   = ‖F(uₖ) - F(uₖ₋₁)‖ / ‖uₖ - uₖ₋₁‖
    aₖ   = min((1/φ + 1/φ²) aₖ₋₁, φ θₖ₋₁ / (4 aₖ₋₁ Lₖ²))
    ūₖ   = ((φ - 1) uₖ + ūₖ₋₁) / φ
    uₖ₊₁ = argmin aₖ <F(uₖ), u> + aₖ g(u) + ½ ‖u - ūₖ‖²_Λ
    θₖ   = φ aₖ / aₖ₋₁

with θ₀ = 1, and a₀ and u₁ from ADUCA's first step.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from ... import arguments
from ..kernels.plain import Array
from ..operators.base import Operator, slope
from .aduca import Aduca
from .base import MAX_STEP, Iterate, Method, State, bound

_GOLDEN_RATIO = (1 + 5**0.5) / 2


def _golden_centre(u: Array, centre: Array, phi: float) -> Array:
    return ((phi - 1) * u + centre) / phi


def update(operator: Operator, s: State, a: float, phi: float) -> float:
    """Take s from uₖ to uₖ₊₁. Returns Lₖ₊₁, in the norms of Λ."""
    old, old_value, steps = s.u, s.value, a * operator.inverse_metric
    s.centre = operator.backend.fuse(_golden_centre)(s.u, s.centre, phi)
    s.u = operator.prox(s.centre - steps * s.value, steps)
    s.value = operator.evaluate(s.u)
    return operator.slopes(s.u, old, s.value, old_value)[0]


@dataclass(frozen=True)
class Graal(Method):
    phi: float = 1.5
    #: Of Lₖ: "scaled" for those of Λ, or "euclidean", as in the ADUCA authors' program.
    norm: str = "scaled"
    name = "GRAAL"

    def __post_init__(self) -> None:
        arguments.number(self.phi, "phi", 1, _GOLDEN_RATIO + 1e-9, strict=True)
        arguments.choice(self.norm, "norm", ("scaled", "euclidean"))

    def iterates(
        self, operator: Operator, u: Array, value: Array, step: float | None
    ) -> Iterator[Iterate]:
        advance, phi = operator.overrides.get(update, update), float(self.phi)
        state, last, L, _ = Aduca().first_step(operator, u, value, step)
        theta, total = 1.0, 0.0
        while True:
            if self.norm == "euclidean":
                squares = [(x * x).sum() for x in (state.value - value, state.u - u)]
                L = slope(*operator.backend.floats(*squares))
                u, value = state.u.copy(), state.value.copy()
            limit = bound(phi * theta, 4 * last * L * L)
            a = min((1 / phi + 1 / phi**2) * last, limit, MAX_STEP)
            estimate, total = advance(operator, state, a, phi), total + a
            yield Iterate(state.u, state.value, a / total, a, L)
            L, theta, last = estimate, phi * a / last, a
