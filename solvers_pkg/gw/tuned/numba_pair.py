"""The race on a small pair and its finish, compiled from the source that Python runs.

The classes here stand in for `Gradient`, `Surrogate` and `History`.
"""

from typing import Any

import numpy as np
from numba import from_dtype, types
from numba.extending import register_jitable
from numba.np.unsafe.ndarray import to_fixed_tuple

from ...jit import GLUE, compiled_class, kernel
from ..geometry import relaxed
from ..geometry.profile import Profile
from ..kernels import numba_simplex, numba_small
from ..kernels.numba_small import MATRIX, PLAN, VECTOR, SmallKernels, combine
from ..options import DEFAULTS, Options
from ..plan import Array, Plan
from ..result import Record
from . import loop, race, starts, step
from .loop import Polytope
from .starts import Start

_STACK, _OPTIONS = types.float64[:, :, ::1], from_dtype(DEFAULTS.record.dtype)
_REAL, _COUNT, _FLAG = types.float64, types.int64, types.boolean
_POLYTOPE = types.NamedTuple([_COUNT, _COUNT, VECTOR, _REAL, _REAL], Polytope)
_PROFILE = types.NamedTuple([VECTOR, MATRIX, MATRIX, MATRIX, types.int64[::1]], Profile)
_START_FIELDS, _RECORD_FIELDS = len(Start._fields), len(Record._fields)
# Far more than a race and its finish take. Python would go on from there.
_MOST_RECORDS = 1000


@compiled_class(
    kernels=SmallKernels,
    left=_STACK,
    right=_STACK,
    share=_REAL,
    linear=MATRIX,
    left_square=MATRIX,
    right_square=MATRIX,
    left_weight=_REAL,
    right_weight=_REAL,
    max_step=_REAL,
)
class SmallGradient:
    """G = share · Σ A T Bᵀ + linear, less the weighted squares of `Relaxed`.

    `left` and `right` stack the transposes of A and B. An empty array stands for none.
    """

    def __init__(
        self, kernels: Any, left: Array, right: Array, share: float, linear: Array
    ) -> None:
        self.kernels = kernels
        self.left = left
        self.right = right
        self.share = share
        self.linear = linear
        self.left_square = self.right_square = kernels.no_matrix
        self.left_weight = self.right_weight = 0.0
        self.max_step = np.inf

    def at(self, plan: Plan) -> Array:
        G = numba_small.sandwich(self.left[0], self.right[0], plan)
        if len(self.left) > 1 and len(self.right) > 1:
            combine(
                1.0, G, 1.0, numba_small.sandwich(self.left[1], self.right[1], plan)
            )
        if self.linear.size:
            combine(self.share, G, 1.0, self.linear)
        if self.left_square.size:
            T = plan.data.reshape(G.shape)
            combine(1.0, G, -self.left_weight, np.dot(self.left_square, T))
            combine(1.0, G, -self.right_weight, np.dot(T, self.right_square))
        return G

    def linear_gain(self, plan: Plan) -> float:
        if not self.linear.size:
            return 0.0
        return self.kernels.inner(self.linear, plan, plan.data)

    def update(self, G: Array, plan: Plan, delta: Array) -> bool:
        return False


@compiled_class(
    kernels=SmallKernels,
    options=_OPTIONS,
    polytope=_POLYTOPE,
    first=_PROFILE,
    second=_PROFILE,
    gradient=SmallGradient,
    exact=SmallGradient,
    left_square=MATRIX,
    right_square=MATRIX,
    share=_REAL,
    constant=_REAL,
    last_gap=_REAL,
    jumps=_FLAG,
)
class SmallSurrogate:
    """`Surrogate`, from a `small.Pair` and its two `small.Side`s."""

    def __init__(self, pair: Any, first: Any, second: Any, options: Options) -> None:
        kernels, share, linear = SmallKernels(), pair.share, pair.linear
        self.kernels = kernels
        self.options = options
        self.polytope = pair.polytope
        self.first = first.profile
        self.second = second.profile
        self.gradient = SmallGradient(
            kernels, first.shifted, second.shifted, share, linear
        )
        self.exact = SmallGradient(kernels, first.exact, second.exact, share, linear)
        self.left_square = first.square
        self.right_square = second.square
        self.share = share
        self.constant = pair.constant
        self.last_gap = options.search_gap
        self.jumps = True

    def relaxed(self, convexity: float, guidance: float) -> Any:
        plain, left, right = self.gradient, self.left_square, self.right_square
        linear = self._guided(guidance)
        gradient = SmallGradient(
            self.kernels, plain.left, plain.right, self.share, linear
        )
        a, b = relaxed.square_weights(
            self.share * convexity, _trace(left), _trace(right)
        )
        gradient.left_square, gradient.left_weight = left, a
        gradient.right_square, gradient.right_weight = right, b
        return gradient

    def linear_form(self, a: Array, b: Array) -> float:
        p, q = self.first.weights, self.second.weights
        linear, total = self.exact.linear, 0.0
        for i in range(len(linear)):
            for j in range(len(b)):
                total += a[i] * p[i] * linear[i, j] * q[j] * b[j]
        return total

    def allowed_part(self, plan: Plan) -> Plan:
        return plan

    def greedy_plan(self, guidance: float) -> Plan:
        gain, g, weight = self._guided(guidance), self.second.signatures, self.share / 2
        for j in range(gain.shape[1]):
            square = 0.0
            for k in range(len(g)):
                square += g[k, j] * g[k, j]
            for i in range(len(gain)):
                gain[i, j] -= weight * guidance * square
        A, B = self.exact.left[0], self.exact.right[0]
        rows, cols, data = numba_simplex.fill_rows(
            gain, self.first.order, self.polytope.r, A, B, weight
        )
        return numba_small.in_order(rows, cols, data, len(gain))

    def _guided(self, guidance: float) -> Array:
        """The linear term, plus the pull between points of like signatures."""
        pull = np.dot(self.first.signatures.T, self.second.signatures)
        self.kernels.scale(pull.reshape(-1), self.share * guidance)
        if self.exact.linear.size:
            combine(1.0, pull, 1.0, self.exact.linear)
        return pull


@kernel
def _trace(X: Array) -> float:
    total = 0.0
    for i in range(len(X)):
        total += X[i, i]
    return total


@compiled_class(table=MATRIX, count=_COUNT, stopped=_FLAG)
class SmallHistory:
    """The records as rows of `table`. It stops after `stop` of them, as a callback might."""

    def __init__(self, stop: int) -> None:
        self.table = np.empty((min(stop, _MOST_RECORDS), _RECORD_FIELDS))
        self.count = 0
        self.stopped = not len(self.table)

    def add(self, record: Record) -> None:
        row = self.table[self.count]
        row[0], row[1], row[2] = record.search, record.step, record.change
        row[3], row[4] = record.gap, record.support
        self.count += 1
        self.stopped = self.count == len(self.table)

    def show(self, run: Any) -> None:
        """Nobody is watching."""


compiled_class(
    options=_OPTIONS,
    dense_change=_REAL,
    convex_moves=_COUNT,
    entries=_COUNT,
    losses=VECTOR,
    moves=_COUNT,
    ceiling=_REAL,
    max_step=_REAL,
)(step.StepRule)
compiled_class(
    kernels=SmallKernels,
    options=_OPTIONS,
    polytope=_POLYTOPE,
    plan=PLAN,
    gradient=SmallGradient,
    rule=step.StepRule,
    G=MATRIX,
    y=VECTOR,
    is_vertex=_FLAG,
    **dict.fromkeys(["step", "accuracy", "error", "peak_gap", "margin"], _REAL),
    **dict.fromkeys(["support", "n_iter", "age"], _COUNT),
)(loop.Run)
for shared in race.race, race.search, race.settle, race.finish, starts.begin:
    register_jitable(**GLUE)(shared)
register_jitable(relaxed.square_weights)


@kernel
def solve(
    pair: Any,
    first: Any,
    second: Any,
    roster: Array,
    words: Array,
    tol: float,
    stop: int,
    record: Array,
) -> tuple:
    """The fields of a `small.Solved`. `roster` has a `Start` in each row."""
    surrogate = SmallSurrogate(pair, first, second, record[0])
    history = SmallHistory(stop)
    entrants = [Start(*to_fixed_tuple(row, _START_FIELDS)) for row in roster]
    run = race.race(surrogate, entrants, words, history)
    race.finish(run, surrogate.exact, tol, history)
    plan, gap, loss = run.plan, np.inf, np.inf
    if run.error <= loop.TIGHT and not history.stopped:
        gap = run.gap()
        loss = numba_small.squared_differences(first.C, second.C, plan)
    fields = plan.data, plan.rows, plan.indices, plan.indptr
    return fields, run.y, run.step, run.error, gap, loss, history.table[: history.count]
