"""Prox-SDCA (Shalev-Shwartz and Zhang, 2016) with shrinking: a peer, and the SVM's start.

x is always the primal point of y, shrink(-Kᵀy / n, l1) / l2. Row after row, in a random
order, yᵢ becomes clip(yᵢ - (1 - Kᵢ x) n l2 / ‖Kᵢ‖², -1, 0).
"""

from typing import Any

import numpy as np

from ...kernels.plain import Array
from ...operators.base import Position
from ...outer.run import Run

NAME = "Prox-SDCA"
_GAP_SHARE = 0.05
_CYCLES_BETWEEN_CHECKS = 10
# As a start it runs in spells that cost about as much as a round. From an earlier
# result the first is shorter, since a round on its few unsettled rows is cheap.
_SPELL, _WARM_SPELL, _MAX_SPELLS = 8, 2, 4
_NEAR_SHARE = 0.1
_MAX_CONDITION = 10.0  # from about here on, rounds from cold are quicker


def is_quick(operator: Any) -> bool:
    """Its epochs grow with the condition number mean(‖Kᵢ‖²) / (n l2)."""
    squares = operator.row_squares
    return squares.mean() < _MAX_CONDITION * len(squares) * operator.penalty.l2


def prox_sdca(operator: Any, position: Position, run: Run, hand_over: bool) -> Position:
    """Cycle from this y until the run is finished; returns the best position.

    With `hand_over` it leaves unless, at its latest rate, one more spell would finish.
    """
    from .numba_sdca import sdca_epochs

    (n, d), penalty = operator.matrix.shape, operator.penalty
    rows, squares = operator.matrix.rows, operator.row_squares
    data = rows, operator.signs, squares, penalty.l1, penalty.l2
    u, pull = position.point.copy(), -position.value[:d]
    u[:d] = (pull - pull.clip(-penalty.l1, penalty.l1)) / penalty.l2
    end = run.max_cycles if not hand_over else _WARM_SPELL if u.any() else _SPELL
    # A start's own x predicts the margins better than the primal point of its y.
    near = int(_NEAR_SHARE * n)
    while not run.finished and run.n_cycles < end:
        active = _unsettled(u[d:], position.value[d:], 0 if run.n_cycles else near)
        enough = max(_GAP_SHARE * run.position.gap, run.tol / 2) * run.position.memory
        for _ in range(min(_CYCLES_BETWEEN_CHECKS, end - run.n_cycles)):
            left, visited, gap = sdca_epochs(
                data, active, u, pull, enough, run.n_cycles
            )
            active = active[:left]
            run.meter.passes += visited / n
            run.cycle(u.view)
            if gap <= enough or run.must_stop:
                break
        run.certify(position := operator.assess_stretched(u.copy()))
        if run.n_cycles == end < _SPELL * _MAX_SPELLS:
            *_, before = (past for past in run.history if past.n_cycles <= end / 2)
            rate = min(position.gap / before.gap, 1.0) ** (1 / (end - before.n_cycles))
            end += _SPELL * (position.gap * rate**_SPELL <= run.tol)
    return run.position


def _unsettled(y: Array, slack: Array, least: int) -> Array:
    """The rows no further from their margin than the worst that is off its bound, or
    else the `least` nearest."""
    resting, distance = y == -1.0 * (slack > 0), abs(slack)
    reach = np.partition(distance, least)[least] if least else 0.0
    return np.flatnonzero(distance <= max((distance * ~resting).max(), reach))
