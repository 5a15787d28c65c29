"""CODER (Song and Diakonikolas, 2023) with μ = 0, its line search, and PCCM.

With aₖ = 1 / (2 L̂) and Aₖ = Aₖ₋₁ + aₖ, cycle k takes the blocks in turn:

    pₖⁱ = Fⁱ(uₖ¹, ..., uₖⁱ⁻¹, uₖ₋₁ⁱ, ..., uₖ₋₁ᵐ)
    zⁱ += aₖ pₖⁱ + aₖ₋₁ (Fⁱ(uₖ₋₁) - pₖ₋₁ⁱ)
    uₖⁱ = argmin <zⁱ, u> + Aₖ gⁱ(u) + ½ ‖u - u₀ⁱ‖²_Λ

PCCM leaves out the second term of z. The line search doubles L̂, and repeats the cycle,
until ‖F(uₖ) - pₖ‖ ≤ L̂ ‖uₖ - uₖ₋₁‖.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..kernels.plain import Array
from ..operators.base import Operator
from ..operators.cursor import sweep
from .base import MAX_BACKTRACKS, NO_STEP, Iterate, Method, State

_FIRST_ESTIMATE = 1e-7  # the authors' choice


@dataclass(slots=True)
class CyclicState(State):
    """Its centre is u₀ - Λ⁻¹ z."""

    correction: Array  #: F(uₖ) - pₖ


def _blocks_in_turn(cursor: Any, starts: Array, steps: Any, vectors: Any) -> None:
    (descent, prox_steps), (centre, u, new, p) = steps, vectors
    for i in range(len(starts) - 1):
        block = slice(starts[i], starts[i + 1])
        cursor.read(block, u, p)
        cursor.descend(block, centre, descent, p)
        cursor.prox(block, centre, prox_steps, new)
        cursor.move(block, u, new)


def cycle(
    operator: Operator, s: CyclicState, a: float, last: float, total: float
) -> float:
    """Take s to uₖ, for aₖ, aₖ₋₁ and Aₖ. Returns ‖F(uₖ) - pₖ‖ / ‖uₖ - uₖ₋₁‖."""
    inverse, old, p = operator.inverse_metric, s.u, s.value.copy()
    s.centre -= last * inverse * s.correction
    s.u, cursor = old.copy(), operator.cursor(old, s.value)
    steps, vectors = (a * inverse, total * inverse), (s.centre, s.u, old.copy(), p)
    sweep(_blocks_in_turn, cursor, operator.starts, steps, vectors)
    s.value = operator.evaluate_after_sweep(s.u, p)
    s.correction = s.value - p
    return operator.slopes(s.u, old, s.value, p)[0]


@dataclass(frozen=True)
class Coder(Method):
    name: str
    line_search: bool = False
    extrapolate: bool = True

    def iterates(
        self, operator: Operator, u: Array, value: Array, step: float | None
    ) -> Iterator[Iterate]:
        advance, search = operator.overrides.get(cycle, cycle), self.line_search
        L_hat = (0.0 if search else operator.cyclic_constant()) or _FIRST_ESTIMATE
        s, last, total = CyclicState.at(u, value, 0 * value), 0.0, 0.0
        while True:
            for _ in range(MAX_BACKTRACKS):
                a, trial = 1 / (2 * L_hat), s
                if search:
                    trial = CyclicState.at(s.u, s.value, s.correction)
                    trial.centre[:] = s.centre
                seen = advance(operator, trial, a, last * self.extrapolate, total + a)
                if not search or seen <= L_hat:
                    break
                L_hat *= 2
            else:
                raise FloatingPointError(NO_STEP)
            s, last, total = trial, a, total + a
            yield Iterate(s.u, s.value, a / total, a, delayed_lipschitz=seen)
