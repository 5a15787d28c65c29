"""The extragradient method (Korpelevich, 1976) with backtracking (Khobotov, 1987).

    wₖ   = prox_{a g}(uₖ - a F(uₖ))
    uₖ₊₁ = prox_{a g}(uₖ - a F(wₖ))

in the metric Λ. The step a is halved until a ‖F(wₖ) - F(uₖ)‖ ≤ ν ‖wₖ - uₖ‖, and may
grow again for the next iteration.
"""

from collections.abc import Iterator

from ..kernels.plain import Array
from ..operators.base import Operator
from .base import MAX_BACKTRACKS, MAX_STEP, NO_STEP, Iterate, Method, State, bound

_NU, _GROWTH, _SLACK = 0.9, 1.2, 0.8


def half_step(operator: Operator, s: State, a: float) -> float:
    """Step from the centre uₖ along F(s.u). Returns the slope of F from s.u to there."""
    old, old_value, steps = s.u, s.value, a * operator.inverse_metric
    s.u = operator.prox(s.centre - steps * s.value, steps)
    s.value = operator.evaluate(s.u)
    return operator.slopes(s.u, old, s.value, old_value)[0]


class Extragradient(Method):
    name = "Extragradient"

    def iterates(
        self, operator: Operator, u: Array, value: Array, step: float | None
    ) -> Iterator[Iterate]:
        advance, a = operator.overrides.get(half_step, half_step), step or 1.0
        total = 0.0
        while True:
            for _ in range(MAX_BACKTRACKS):
                state = State.at(u, value)
                L = advance(operator, state, a)
                if a * L <= _NU:
                    break
                a /= 2
            else:
                raise FloatingPointError(NO_STEP)
            advance(operator, state, a)
            u, value, total = state.u, state.value, total + a
            yield Iterate(u, value, a / total, a, L)
            a = min(_GROWTH * a, bound(_SLACK * _NU, L), MAX_STEP)
