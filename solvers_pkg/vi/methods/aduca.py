"""ADUCA (Wei, Cai and Diakonikolas, 2026), in the notation of its paper."""

import math
from collections.abc import Iterator

from ... import arguments
from ..kernels.plain import Array
from ..operators import Operator, State
from .iterate import MAX_BACKTRACKS, MAX_STEP, Iterate, bound, no_step_found, ratio

# At full boldness the default β becomes 0.5, and the bound on the step 4.7 times wider.
_BOLD_AVERAGING, _BOLD_STEP = 0.375, 3.7


class Aduca:
    def __init__(
        self, beta: float = 0.8, gamma: float = 0.2, rho: float = 1.2, mu: float = 0.0
    ) -> None:
        self.beta = beta = arguments.number(
            beta, "beta", (math.sqrt(5) - 1) / 2, 1, strict=True
        )
        gamma = arguments.number(
            gamma, "gamma", 0, 1 - 1 / (beta * (1 + beta)), strict=True
        )
        self.rho = rho = arguments.number(rho, "rho", 1, 1 / beta, strict=True)
        self.mu = arguments.number(mu, "mu")
        self.rho0 = rho0 = min(rho, beta * (1 + beta) * (1 - gamma))
        eta = math.sqrt(gamma * (1 + beta) / (1 + beta**2))
        weight = 3 * rho0**2 * (1 + rho * beta)
        tau = weight / (2 * (rho * beta) ** 2 + weight)
        common = eta / (2 * math.sqrt(beta))
        self.C = common * math.sqrt(tau) * rho * beta / math.sqrt(3 * (1 + rho * beta))
        self.C_hat = common * math.sqrt((1 - tau) * rho * beta / 2)

    def first_step(
        self, operator: Operator, u: Array, value: Array, step: float | None
    ) -> tuple[State, float, float, float]:
        """The state at u₁, with a₀, L₁ and L̂₁. By default a₀ is found by backtracking."""
        is_trial, is_given = step is None, step is not None
        a = step or 1.0
        for _ in range(MAX_BACKTRACKS):
            state = operator.begin(u, value)
            moved, changed, lag = operator.advance(state, a, 1.0, 0.0, True)
            if is_given or math.isfinite(moved + changed + lag):
                L, L_hat = ratio(changed, moved), ratio(lag, moved)
                if is_trial and L + L_hat > 0:
                    a, is_trial = min(bound(self.C, L), bound(self.C_hat, L_hat)), False
                    continue
                if is_given or a <= bound(math.sqrt(0.5), L):
                    return state, a, L, L_hat
            a /= 2
        raise no_step_found()

    def __call__(
        self,
        operator: Operator,
        u: Array,
        value: Array,
        step: float | None,
        boldness: float,
    ) -> Iterator[Iterate]:
        rho, rho0, mu = self.rho, self.rho0, self.mu
        beta = self.beta * (1 - boldness * _BOLD_AVERAGING)
        C, C_hat = (c * (1 + boldness * _BOLD_STEP) for c in (self.C, self.C_hat))
        state, last, L, L_hat = self.first_step(operator, u, value, step)
        before_last, omega = last, 1.0
        earlier = (
            0.0  # the sum of the average's weights θ_j a_j, over θ_k: θ can overflow
        )
        while True:
            limit = min(bound(C, L), bound(C_hat, L_hat))
            a = min(rho0 * last, limit * math.sqrt(last / before_last), MAX_STEP)
            moved, changed, lag = operator.advance(
                state, a, beta, last * omega / a, True
            )
            earlier = earlier * omega + a
            yield state, a, a / earlier, L, L_hat
            L, L_hat = ratio(changed, moved), ratio(lag, moved)
            omega = (1 + rho * beta * mu * a) / (1 + mu * a)
            before_last, last = last, a
