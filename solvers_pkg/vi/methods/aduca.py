"""ADUCA, the adaptive delayed-update cyclic algorithm (Wei, Cai and Diakonikolas, 2026).

Block i of the delayed operator F̃ₖ is Fⁱ with the blocks before i from uₖ, and the rest
from uₖ₋₁. With norms in Λ for points and in Λ⁻¹ for values of F, cycle k is

    Lₖ   = ‖F(uₖ) - F(uₖ₋₁)‖ / ‖uₖ - uₖ₋₁‖,     L̂ₖ = ‖F(uₖ) - F̃ₖ‖ / ‖uₖ - uₖ₋₁‖
    aₖ   = min(ρ₀ aₖ₋₁, min(C / Lₖ, Ĉ / L̂ₖ) √(aₖ₋₁ / aₖ₋₂))
    F̄ₖ   = F̃ₖ + (aₖ₋₁ ωₖ₋₁ / aₖ) (F(uₖ₋₁) - F̃ₖ₋₁)
    vₖ   = (1 - β) uₖ + β vₖ₋₁
    uₖ₊₁ = argmin aₖ <F̄ₖ, u> + aₖ g(u) + ½ ‖u - vₖ‖²
    ωₖ   = (1 + ρ β μ aₖ) / (1 + μ aₖ),         θₖ = θₖ₋₁ / ωₖ₋₁

The average weighs each iterate by θₖ aₖ.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ... import arguments
from ..kernels.plain import Array
from ..operators.base import Operator
from .base import MAX_BACKTRACKS, MAX_STEP, NO_STEP, Iterate, Method, State, bound

# At full boldness the default β becomes 0.5, and the bound on the step 4.7 times wider.
_BOLD_AVERAGING, _BOLD_STEP = 0.375, 3.7
# In small units, a trial step of 1 changes F by less than its rounding.
_TRIALS = 1.0, 1e10, 1e20
_BOLD_FAILURES = 8  # after these the cycle is the published one


@dataclass(slots=True)
class DelayedState(State):
    delayed: Array  #: F̃ₖ
    correction: Array  #: F(uₖ₋₁) - F̃ₖ₋₁


def _centre(u: Array, v: Array, beta: float) -> Array:
    return (1 - beta) * u + beta * v


def _forward(
    v: Array, steps: Array, delayed: Array, weight: float, correction: Array
) -> Array:
    return v - steps * (delayed + weight * correction)


def cycle(
    operator: Operator, s: DelayedState, a: float, beta: float, weight: float
) -> list[float]:
    """Take s from uₖ to uₖ₊₁, for the weight aₖ₋₁ ωₖ₋₁ / aₖ. Returns Lₖ₊₁ and L̂ₖ₊₁."""
    fuse, steps = operator.backend.fuse, a * operator.inverse_metric
    s.centre = fuse(_centre)(s.u, s.centre, beta)
    point = fuse(_forward)(s.centre, steps, s.delayed, weight, s.correction)
    u = operator.prox(point, steps)
    value, delayed = operator.evaluate_delayed(u, s.u, s.value)
    estimates = operator.slopes(u, s.u, value, s.value, delayed)
    s.correction = s.value - s.delayed
    s.u, s.value, s.delayed = u, value, delayed
    return estimates


@dataclass(frozen=True)
class Aduca(Method):
    beta: float = 0.8
    gamma: float = 0.2
    rho: float = 1.2
    mu: float = 0.0
    #: From 0 to 1; above 0, β and the step go beyond what the theory allows.
    boldness: float = 0.0
    name = "ADUCA"

    def __post_init__(self) -> None:
        beta = arguments.number(self.beta, "beta", (5**0.5 - 1) / 2, 1, strict=True)
        arguments.number(self.gamma, "gamma", 0, 1 - 1 / (beta + beta**2), strict=True)
        arguments.number(self.rho, "rho", 1, 1 / beta, strict=True)
        arguments.number(self.mu, "mu")

    def in_rounds(self, failures: int) -> Method:
        return replace(self, boldness=max(1 - failures / _BOLD_FAILURES, 0.0))

    def constants(self) -> tuple[float, float, float]:
        """ρ₀, C and Ĉ."""
        beta, gamma, rho = self.beta, self.gamma, self.rho
        rho0 = min(rho, beta * (1 + beta) * (1 - gamma))
        eta = math.sqrt(gamma * (1 + beta) / (1 + beta**2))
        weight = 3 * rho0**2 * (1 + rho * beta)
        tau = weight / (2 * (rho * beta) ** 2 + weight)
        common = eta / (2 * math.sqrt(beta))
        C = common * math.sqrt(tau) * rho * beta / math.sqrt(3 * (1 + rho * beta))
        return rho0, C, common * math.sqrt((1 - tau) * rho * beta / 2)

    def first_step(
        self, operator: Operator, u: Array, value: Array, step: float | None
    ) -> tuple[DelayedState, float, float, float]:
        """The state at u₁, with a₀, L₁ and L̂₁.

        Unless a₀ is given, a trial step of 1 sets it to min(C / L₁, Ĉ / L̂₁), and it is
        halved until a₀ ≤ 1 / (√2 L₁).
        """
        _, C, C_hat = self.constants()
        advance, is_trial, a = operator.overrides.get(cycle, cycle), True, step or 1.0
        for _ in range(MAX_BACKTRACKS):
            state = DelayedState.at(u, value, value, 0 * value)
            L, L_hat = advance(operator, state, a, 1.0, 0.0)
            if step is None and is_trial and L + L_hat > 0:
                a, is_trial = min(bound(C, L), bound(C_hat, L_hat)), False
            elif step is None and is_trial and L + L_hat == 0 and a in _TRIALS:
                a *= _TRIALS[1]
            elif step is not None or a * L <= math.sqrt(0.5):
                return state, a, L, L_hat
            else:
                a /= 2
        raise FloatingPointError(NO_STEP)

    def iterates(
        self, operator: Operator, u: Array, value: Array, step: float | None
    ) -> Iterator[Iterate]:
        advance = operator.overrides.get(cycle, cycle)
        (rho0, C, C_hat) = self.constants()
        beta = self.beta * (1 - self.boldness * _BOLD_AVERAGING)
        widening = 1 + self.boldness * _BOLD_STEP
        state, last, L, L_hat = self.first_step(operator, u, value, step)
        before_last, omega = last, 1.0
        weights = 0.0  # Σ θⱼ aⱼ over θₖ, since θ itself can overflow
        while True:
            limit = widening * min(bound(C, L), bound(C_hat, L_hat))
            a = min(rho0 * last, limit * math.sqrt(last / before_last), MAX_STEP)
            estimates = advance(operator, state, a, beta, last * omega / a)
            weights = weights * omega + a
            yield Iterate(state.u, state.value, a / weights, a, L, L_hat)
            omega = (1 + self.rho * beta * self.mu * a) / (1 + self.mu * a)
            before_last, last, (L, L_hat) = last, a, estimates
