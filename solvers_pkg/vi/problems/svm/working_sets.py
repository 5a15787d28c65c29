"""Working sets for the SVM: most rows rest at a bound of their box, and stay there."""

from copy import copy
from functools import partial
from typing import Any

from ...kernels.plain import Array
from ...operators.base import Position
from ...operators.scaling import positive_or_one
from ...outer.restarts import Restarts
from ...outer.restrictions import Helper, Restrictions, Round
from ...outer.run import Run
from . import sdca
from .finish import Finish
from .operator import Frozen, Sizes, SVMOperator

_SPARE_ROWS = 200
_NEAR_L1 = 0.7  # a column at zero is kept if its |F_x| reaches this share of l1
# The finish is cheap on few columns, so there it takes over early and goes further.
_FEW_COLUMNS, _SHORT_ROUND, _LONG_ROUND = 400, 20, 60
# The shares of the full problem's gap that the method, and then the finish, aim at.
_METHOD_TARGET, _FINAL_TARGET, _FAR_TARGET = 0.1, 0.01, 0.001
_BANDS = 3.0


class WorkingSets(Restrictions):
    """Each round keeps the rows that are free, violated or near the margin."""

    check_every = 10
    operator: Any
    _sizes: Sizes

    def __init__(self, whole: Restarts, scale: bool) -> None:
        self.operator = whole.operator
        self._whole, self._scale, self._balance = whole, scale, 0.0
        self.finish = Helper("Newton", self._newton)
        self._finish = Finish()
        if self.operator.backend.compiles and self.operator.penalty.l2 > 0:
            start = partial(sdca.prox_sdca, self.operator, hand_over=True)
            self.start = Helper(sdca.NAME, start, partial(sdca.is_quick, self.operator))

    def begin(self, run: Run) -> Position:
        return self._whole.begin(run)

    def restrict(self, position: Position, run: Run, failures: int) -> Round:
        full, self._position = self.operator, position
        rows = self._choose_rows(position, failures)
        operator, self._chosen = copy(full), slice(None)
        if rows is not None:
            operator = self._on_rows(position, rows, failures)
        (m, d), weights = operator.matrix.shape, operator.backend.xp.ones(operator.size)
        squares = positive_or_one(operator.squares(weights)[:d])
        self._sizes = self._sizes._replace(columns=(squares / m) ** 0.5)
        if self._scale:
            # Λ equilibrates the columns, then the rows. The first balance expects the
            # margins to move by the band.
            weights[:d] = 1 / squares
            weights[d:] = 1 / positive_or_one(operator.squares(weights)[d:])
            operator.inverse_metric = weights
            self._balance = self._balance or 0.2 * d**0.5 / self._sizes.band
            operator.rebalance(self._balance / m**0.5)
        u, value = position.point[self._chosen], position.value[self._chosen]
        cycles = _SHORT_ROUND if d <= _FEW_COLUMNS else _LONG_ROUND
        if self.finish is None:
            self.averages, cycles = True, max(_LONG_ROUND, run.n_cycles // 2)
        return Round(operator, u, value, _METHOD_TARGET * position.gap, cycles)

    def _choose_rows(self, position: Position, failures: int) -> Array:
        """The rows to keep, or None for all. It also measures the round's `Sizes`."""
        full, xp = self.operator, self.operator.backend.xp
        dot = self.operator.backend.dot
        y, slack = position.point[full.y], position.value[full.y]
        distance, unsettled = abs(slack), (y + (slack > 0)) != 0
        n, count = len(y), max(int(xp.count_nonzero(unsettled)), 1)
        violation = n * (float(dot(distance * unsettled, distance)) / count) ** 0.5
        primal, held = position.memory, y * unsettled
        box = min(2 * n * primal, 1.0)
        n_held = max(int(xp.count_nonzero(held)), 1)
        dual = 1.5 * (float(dot(held, held)) / n_held) ** 0.5
        dual = (min(dual or box, box) * box) ** 0.5  # a rough start understates y
        error = _BANDS * min(position.gap * primal * n / (count * dual), 1.0)
        self._sizes = Sizes(primal, max(violation, error, 1e-9) / dual, None)
        size = int((2 * count + _SPARE_ROWS) * 2.0 ** min(failures, 60))
        if size > 0.6 * n:
            return None
        distance *= ~unsettled
        return xp.flatnonzero(distance <= xp.partition(distance, size)[size])

    def _on_rows(self, position: Position, rows: Array, failures: int) -> SVMOperator:
        full, xp = self.operator, self.operator.backend.xp
        (n, d), point, value = full.matrix.shape, position.point, position.value
        near = abs(value[full.x]) >= (_NEAR_L1 - failures / 4) * full.penalty.l1
        columns = xp.flatnonzero(near | (point[full.x] != 0))
        if not 0 < len(columns) <= 0.8 * d:
            columns = xp.arange(d)
        matrix = full.matrix.take(rows, columns if len(columns) < d else None)
        self._chosen = xp.concatenate([columns, rows + d])
        y, signs = point[full.y][rows], full.signs[rows]
        pull = value[columns] - matrix.transposed_times(y * signs) / n
        frozen = Frozen(
            n, float(y.sum() - point[full.y].sum()) / n, pull, self._sizes.primal
        )
        operator = type(full)(matrix, signs, full.penalty, frozen)
        operator.meter = full.meter
        operator.share = matrix.entries / full.matrix.entries
        return operator

    def lift(self, u: Array) -> Array:
        point = self._position.point.copy()
        point[self._chosen] = u
        return point

    def _newton(self, round: Round, u: Array, run: Run) -> Array:
        began = Position(round.u, self._position.gap, round.value)
        is_cheap = round.operator.starts[1] <= _FEW_COLUMNS
        share = _FAR_TARGET if is_cheap else _FINAL_TARGET
        target = max(share * began.gap, run.tol / 2)
        better = self._finish(round.operator, began, u, self._sizes, target)
        for point in better:
            u = u if point is began.point else point
            run.cycle(partial(self.lift, u))
            if run.must_stop:
                break
        return u

    def conclude(self, round: Round, u: Array, run: Run) -> Position:
        operator: Any = round.operator
        self._balance *= min(max(operator.imbalance(u - round.u), 0.25), 4.0)
        return self.operator.assess_stretched(self.lift(u))
