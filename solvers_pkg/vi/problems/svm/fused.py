"""The methods' updates on the SVM, each fused into one pass over the matrix.

Tests hold each override to the plain function that it stands in for.
"""

from typing import Any

from ...kernels.plain import Array
from ...methods import aduca, coder, extragradient, graal
from ...methods.base import State
from ...operators.base import slope
from .numba_cycle import DELAYED, IN_TURN, PLAIN, collect, step_x, step_y
from .operator import SVMOperator

_BLOCK_ENTRIES = 8192  # a block of rows stays in cache between its visits


def _cycle(
    operator: Any, s: State, delayed: Array, correction: Array, *step: Any
) -> list[float]:
    """Returns L and L̂. F̃ differs from F on x alone, so only that part of it is kept."""
    matrix, penalty = operator.matrix, operator.penalty
    inverse = operator.inverse_metric
    vectors, (m, d) = (s.u, s.value, s.centre, inverse), matrix.shape
    operator.meter.passes += operator.share
    moved = step_x(step, vectors, delayed, correction, d, penalty.l1, penalty.l2)
    height = 4 * (_BLOCK_ENTRIES * m // (4 * matrix.entries) or 1)
    sums = matrix.over_rows(
        step_y, step, vectors, operator.signs, 1 / operator.frozen.n, height
    )
    moved_y, changed, lag = collect(step[0], s.value, inverse, correction, d, sums)
    return [slope(changed, moved + moved_y), slope(lag, moved + moved_y)]


def _aduca(operator: Any, s: Any, a: float, beta: float, weight: float) -> list[float]:
    return _cycle(operator, s, s.delayed, s.correction, DELAYED, a, beta, weight, a)


def _graal(operator: Any, s: State, a: float, phi: float) -> float:
    return _cycle(operator, s, s.value, s.value, PLAIN, a, 1 / phi, 0.0, a)[0]


def _extragradient(operator: Any, s: State, a: float) -> float:
    return _graal(operator, s, a, 1.0)


def _coder(operator: Any, s: Any, a: float, last: float, total: float) -> float:
    return _cycle(operator, s, s.value, s.correction, IN_TURN, a, 1.0, last / a, total)[
        1
    ]


class FusedSVMOperator(SVMOperator):
    overrides = {  # noqa: RUF012
        aduca.cycle: _aduca,
        graal.update: _graal,
        extragradient.half_step: _extragradient,
        coder.cycle: _coder,
    }
