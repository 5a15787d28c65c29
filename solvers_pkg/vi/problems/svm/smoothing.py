"""Newton's method on the SVM's free set: the rows whose y is strictly inside its box.

It is the proximal method of multipliers with semismooth Newton steps, in which both
the hinge and the l1 penalty are smoothed around their multipliers y and w. Each step
solves one linear system in the free rows, and the smoothing narrows as they settle.
"""

from collections.abc import Callable, Iterator

from ...kernels.plain import Array
from ...operators.base import Position
from .operator import Sizes, SVMOperator
from .ridge import solve_ridge

_MAX_STEPS = 60
# A smoothing that settles in fewer steps is narrowed, and one that needs more, widened.
_EVEN_STEPS, _MOST_STEPS = 10, 15
_L1_SHARPNESS = 5.0  # the l1 penalty is smoothed this much less than the margins
_SETTLED = 0.3  # a step's descent, as a share of how far the multipliers moved
_BANDS = 3.0  # the width of the first smoothing
_FLAT_SLOPE, _MAX_TRIALS = 0.2, 12


class _Smoothed:
    """The primal problem with y = clip(t) and w = clip(s), where t and s are affine in x."""

    def __init__(
        self, operator: SVMOperator, u: Array, value: Array, sizes: Sizes
    ) -> None:
        self.operator, self.sizes, self.n = operator, sizes, operator.frozen.n
        self.l1, self.l2 = operator.penalty.l1, operator.penalty.l2
        self.x, self.y = u[operator.x], u[operator.y]
        self.slack, self.dot = self.n * value[operator.y], operator.backend.dot
        self.w = (-value[operator.x] - self.l2 * self.x).clip(-self.l1, self.l1)
        # Damping, in free rows for each column: a rare feature has almost no curvature.
        self.caution = 0.1

    def narrow(self, sigma: float) -> None:
        """Smooth around the current multipliers, over margins of 1 / sigma."""
        self.sigma = sigma
        self.tau = _L1_SHARPNESS * self.l1 * sigma * self.sizes.columns
        self.anchors = self.y, self.w
        self.t, self.s = self.y - sigma * self.slack, self.w + self.tau * self.x
        # The first step keeps the free set: narrowing pushes out rows that will return.
        self.is_free, self.is_zero = (self.y > -1) & (self.y < 0), abs(self.w) < self.l1

    def step(self) -> tuple[float, float]:
        """One Newton step. Returns its length and its rate of descent."""
        operator, n, l1, t, s = self.operator, self.n, self.l1, self.t, self.s
        xp, dot, l2 = operator.backend.xp, self.dot, self.l2
        smooth, clipped_dot = l2 * self.x, operator.backend.clipped_dot
        gradient = operator.value_x(self.x, xp.where(self.is_free, t, self.y))
        gradient += xp.where(self.is_zero, s, self.w) + smooth
        damping = self.caution * self.sigma / n * self.sizes.columns**2
        diagonal = l2 + self.tau * self.is_zero + damping
        direction, passes = solve_ridge(
            operator.matrix, self.is_free, self.sigma / n, diagonal, -gradient
        )
        rise = operator.signs * operator.matrix.times(direction)
        operator.meter.passes += operator.share * (passes + 0.5)
        dt, ds = self.sigma * rise, self.tau * direction
        linear = dot(operator.frozen.pull + smooth, direction)
        curvature = l2 * dot(direction, direction)

        def slope(length: float) -> float:
            hinge = clipped_dot(t, dt, length, (-1.0, 0.0), rise) / n
            lasso = clipped_dot(s, ds, length, (-l1, l1), direction)
            return float(hinge + lasso + linear + length * curvature)

        descent = -slope(0.0)
        length = _root(slope, descent) if descent > 0 else 0.0
        self.x, self.slack = self.x + length * direction, self.slack - length * rise
        self.t, self.s = t + length * dt, s + length * ds
        self.y, self.w = self.t.clip(-1.0, 0.0), self.s.clip(-l1, l1)
        self.is_free, self.is_zero = self.t == self.y, abs(self.s) < l1
        return length, descent

    def moved(self) -> float:
        """The squared distance of the multipliers from their anchors, in units of the loss."""
        dy, dw = self.y - self.anchors[0], self.w - self.anchors[1]
        hinge = self.dot(dy, dy) / (self.sigma * self.n)
        return float(hinge + self.dot(dw, dw / (self.tau + 1e-300)))

    def complementarity(self) -> float:
        """The share of the gap that comes from the smoothing."""
        hinge = self.slack.clip(0.0, None).sum() + self.dot(self.y, self.slack)
        return float(
            hinge / self.n + self.l1 * abs(self.x).sum() - self.dot(self.w, self.x)
        )

    def zeroing(self) -> float:
        """About how far the margins move when `point` sets the small weights to zero."""
        shift = self.dot(abs(self.x * self.is_zero), self.sizes.columns)
        return float(shift) * len(self.y) / self.n

    def point(self) -> Array:
        return self.operator.join(self.x * ~self.is_zero, self.y)


def solve_on_free_set(
    operator: SVMOperator, start: Position, sizes: Sizes, target: float
) -> Iterator[Array | None]:
    """After each Newton step, its point, if the smoothed problem has settled."""
    smoothed = _Smoothed(operator, start.point, start.value, sizes)
    sigma, error, steps = 1 / (_BANDS * sizes.band), target * sizes.primal, 0
    while steps < _MAX_STEPS:
        smoothed.narrow(sigma)
        smoothed.step()
        steps, first, settled = steps + 1, steps, False
        while not settled:
            yield None
            length, descent = smoothed.step()
            steps, moved = steps + 1, smoothed.moved()
            smoothed.caution *= 0.25 if length > 0.7 else 4 if length < 0.3 else 1
            settled = (
                (length > 0.7 and descent <= _SETTLED * moved)
                or descent <= 1e-6 * error
                or steps - first >= _MOST_STEPS
            )
        yield smoothed.point()
        # Narrow as fast as Newton's method can follow.
        # Once the margins are within the target, only the stationarity in x is left.
        if max(smoothed.complementarity(), smoothed.zeroing()) > 0.1 * error:
            sigma *= _EVEN_STEPS / (steps - first)


def _root(slope: Callable[[float], float], descent: float) -> float:
    """Where an increasing slope that starts at -descent crosses zero, or 1 (Illinois rule)."""
    low, high, at_low, at_high = 0.0, 1.0, -descent, slope(1.0)
    if at_high <= _FLAT_SLOPE * descent:
        return 1.0
    for _ in range(_MAX_TRIALS):
        length = low - at_low * (high - low) / (at_high - at_low)
        value = slope(length)
        if abs(value) <= _FLAT_SLOPE * descent:
            return length
        if value < 0:
            low, at_low, at_high = length, value, at_high / 2
        else:
            high, at_high, at_low = length, value, at_low / 2
    return low
