"""Newton's method along the SVM's central path (Mehrotra, 1992).

With a = -y / n in [0, 1 / n], and the l1 penalty's subgradient z in [-l1, l1],

    l2 x + z = Kᵀa,     (x, 1 - K x) = p - q,     p ∘ above = q ∘ below = μ,

where p, q > 0, and `above` and `below` are the distances of (z, a) from their bounds.
At μ = 0 this is a solution. Each step factorises a matrix of the shorter side of K.
Their number hardly depends on the data, even where the problem is almost linear.
"""

from collections.abc import Iterator

from ....memory import require_memory
from ...kernels.plain import Array
from ...operators.base import Position
from .operator import Sizes, SVMOperator
from .ridge import factorisation_passes

_MAX_STEPS = 60
_FIRST_MU = 3.0  # times the gap's share of one variable
_TO_BOUNDARY = 0.995


class _Path:
    """`rooms` has the rows (above, below) and `forces` (p, q); each is over z, then a."""

    def __init__(
        self, operator: SVMOperator, u: Array, value: Array, primal: float
    ) -> None:
        xp, n, l1 = operator.backend.xp, operator.frozen.n, operator.penalty.l1
        self.operator, self.x = operator, u[operator.x]
        self.slack = n * value[operator.y]
        self.z, self.a = slice(len(self.x) if l1 else 0), slice(-len(self.slack), None)
        # Σ a is at most twice the optimal value, so a far wider box changes nothing.
        box = min(1 / n, 4 * primal)
        self.widths = operator.join(0 * self.x[self.z] + 2 * l1, 0 * self.slack + box)
        # The start meets all but the first equation.
        mu = _FIRST_MU * operator.gap(u, value) * primal / len(self.widths)
        half, middle = self._difference() / 2, mu / self.widths
        weaker = middle + middle**2 / (abs(half) + xp.hypot(half, middle))
        self.forces = weaker + 2 * xp.stack([half, -half]).clip(0.0, None)
        self.rooms = mu / self.forces

    def _difference(self) -> Array:
        return self.operator.join(self.x[self.z], self.slack)

    def _excess(self, x: Array, below: Array) -> Array:
        """l2 x + z - Kᵀa."""
        operator, penalty = self.operator, self.operator.penalty
        y = -operator.frozen.n * below[self.a]
        excess = penalty.l2 * x + operator.value_x(x, y)
        excess[self.z] += below[self.z] - penalty.l1
        return excess

    def _factorise(self) -> None:
        X, xp = self.operator.matrix, self.operator.backend.xp
        self.stiffness = (self.forces / self.rooms).sum(axis=0)
        self.E, self.D = self.stiffness[self.a], 0 * self.x + self.operator.penalty.l2
        self.D[self.z] += 1 / self.stiffness[self.z]
        size, self.by_rows = min(X.shape), X.shape[0] < X.shape[1]
        passes = factorisation_passes(X, X.shape[0])
        self.operator.meter.passes += self.operator.share * passes
        with X.backend.factorising(size * size * max(X.shape)):
            system = X.outer(1 / self.D) if self.by_rows else X.gram(1 / self.E)
            diagonal = xp.arange(size), xp.arange(size)
            system[diagonal] += self.E if self.by_rows else self.D
            self._solve = X.backend.factorise(system)

    def _direction(self, excess: Array, aim: Array) -> tuple[Array, Array, Array]:
        """The changes of x, K x and (z, a) that remove `excess`, and add `aim` to q - p."""
        X, signs, z = self.operator.matrix, self.operator.signs, self.z
        f, g = -excess, signs * aim[self.a]
        f[z] += aim[z] / self.stiffness[z]
        self.operator.meter.passes += self.operator.share
        if self.by_rows:
            da = self._solve(-g - X.times(f / self.D))
            rise = X.times(dx := (f + X.transposed_times(da)) / self.D)
        else:
            rise = X.times(dx := self._solve(f - X.transposed_times(g / self.E)))
            da = -(g + rise) / self.E
        dz = (dx[z] - aim[z]) / self.stiffness[z]
        return dx, signs * rise, self.operator.join(dz, signs * da)

    def step(self) -> float:
        """A predictor and a corrector. Returns the sum of the products, about the gap."""
        rooms, forces, xp = self.rooms, self.forces, self.operator.backend.xp
        self._factorise()
        excess, wanted = self._excess(self.x, rooms[1]), 0 * rooms
        total = float((rooms * forces).sum())
        for _ in range(2):
            aim = wanted[0] - wanted[1] - self._difference()
            dx, rise, move = self._direction(excess, aim)
            d_rooms = xp.stack([-move, move])
            d_forces = wanted - forces - forces / rooms * d_rooms
            fall = -float(xp.minimum(d_rooms / rooms, d_forces / forces).min())
            length = _TO_BOUNDARY / max(fall, _TO_BOUNDARY)
            self.rooms = rooms + length * d_rooms
            self.forces = forces + length * d_forces
            reached = float((self.rooms * self.forces).sum())
            mu = (reached / total) ** 3 * total / rooms.size
            wanted = (mu - length * d_rooms * d_forces) / rooms
        self.x, self.slack = self.x + length * dx, self.slack - length * rise
        self.is_free = (self.rooms / rooms >= self.forces / forces).all(axis=0)
        return reached

    def point(self) -> Array:
        """Each variable whose room falls faster than its force goes to its bound, and
        the others take a step that restores the first equation."""
        (above, below), is_free, a = self.rooms, self.is_free, self.a
        below = below * is_free + self.widths * (~is_free & (above < below))
        is_nonzero = 0 * self.x + 1
        is_nonzero[self.z] = ~is_free[self.z]
        x = self.x * is_nonzero
        dx, _, move = self._direction(self._excess(x, below), 0 * below)
        y = -((below + is_free * move)[a] * self.operator.frozen.n).clip(0.0, 1.0)
        return self.operator.join(x + dx * is_nonzero, y)


def follow_path(
    operator: SVMOperator, start: Position, sizes: Sizes, target: float
) -> Iterator[Array | None]:
    """After each Newton step, its point, if that may be within the gap `target`."""
    matrix = operator.matrix
    floats = matrix.entries + 3 * min(matrix.shape) ** 2 + 30 * operator.size
    require_memory(8 * floats, "the central path")
    path = _Path(operator, start.point, start.value, sizes.primal)
    for _ in range(_MAX_STEPS):
        products = path.step()
        # On all rows the value may fall by orders of magnitude on the way.
        primal = operator.penalty.value(path.x) + path.slack.clip(0.0, None).mean()
        remaining = products / (operator.frozen.primal or float(primal))
        if not remaining > 1e-16 * target:
            return
        yield path.point() if remaining < 3 * target else None
