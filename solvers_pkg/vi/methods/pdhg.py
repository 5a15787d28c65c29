"""PDHG, the primal-dual hybrid gradient method (Chambolle and Pock, 2011).

    xₖ₊₁ = prox_{a g}(xₖ - a F_x(yₖ))
    yₖ₊₁ = prox_{a h}(yₖ - a F_y(2 xₖ₊₁ - xₖ))

in the metric Λ, with a < 1 / ‖Λy^-½ K Λx^-½‖₂. That norm does not depend on the balance
between x and y, so the step outlasts a restart.
"""

from collections.abc import Iterator
from itertools import count

from ..errors import NotApplicableError
from ..kernels.plain import Array
from ..operators.base import Operator
from ..operators.saddle import SaddleOperator
from .base import Iterate, Method

_SAFETY = 0.97  # the norm is estimated from below


class Pdhg(Method):
    name = "PDHG"
    restricts = False  # each working set would need its own norm

    def iterates(
        self, operator: Operator, u: Array, value: Array, step: float | None
    ) -> Iterator[Iterate]:
        if not (isinstance(operator, SaddleOperator) and operator.is_bilinear):
            raise NotApplicableError("PDHG needs a bilinear saddle problem")
        a = step or _SAFETY / (operator.cyclic_constant() or 1.0)
        u, value, steps = u.copy(), value.copy(), a * operator.inverse_metric
        x, y = operator.x, operator.y
        for k in count(1):
            u[x] = operator.prox_x(u[x] - steps[x] * value[x], steps[x])
            fresh = operator.value_y(u[x])
            u[y] = operator.prox_y(u[y] - steps[y] * (2 * fresh - value[y]), steps[y])
            value[x], value[y] = operator.value_x(u[x], u[y]), fresh
            yield Iterate(u, value, 1 / k, a)
