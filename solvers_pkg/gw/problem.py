"""From the caller's arrays to a checked problem, and from its plans back."""

import numpy as np
import scipy.sparse

from . import scoring
from .plan import Array, Plan
from .projection import rounding
from .space import Space, dense_argument, masses, probe

# Weights in float32 miss their sum by about this much.
_SUM_TOLERANCE = 1e-5
# A marginal error, in L1, that is left alone.
_FEASIBLE = 1e-12
# An entry under this share of its row and of its column is a leftover of rounding.
_DUST = 1e-13
# A cost whose square would overflow counts as infinite.
_INFINITE = 1e150
# The loss of a plan with up to this many entries is summed over all pairs of them.
_FEW_ENTRIES = 300


class Problem:
    """The caller's problem, reduced to its points of positive weight and to mass 1.

    If `ordered`, the spaces are put in the order of their keys. Then the two orders of the
    caller's arguments pose the very same problem.

    Attributes
    ----------
    C1, C2, p, q : of the two `spaces`, which are the caller's unless `is_swapped`
    M : (n, m) or None
    allowed : (n, m) booleans, or None if M forbids no pair
    init : (n, m) with sum 1, or None for p qᵀ
    mass : the sum of the caller's weights
    """

    def __init__(
        self,
        first: Space,
        second: Space,
        M: Array,
        alpha: float,
        init: Array,
        ordered: bool,
    ) -> None:
        self.kernels = kernels = first.kernels
        self.alpha, xp = 1.0 if M is None else alpha, kernels.xp
        require_equal_masses(first, second)
        self._given, shape = (first, second), (first.size, second.size)
        if M is not None:
            M = dense_argument(kernels, M, "M", shape)
            if not M.min() > -_INFINITE:
                raise ValueError("M contains NaN or -inf")
            M = self._kept_part(M)
        if init is not None:
            init = self._kept_part(masses(kernels, init, "init", shape))
        self.is_swapped = ordered and _is_swapped(first, second, M, init)
        if self.is_swapped:
            first, second = second, first
            M, init = (X if X is None else kernels.transposed(X) for X in (M, init))
        self.spaces, self.mass, self.M = (first, second), first.mass, M
        self.C1, self.C2, self.p, self.q = (
            first.C,
            second.C,
            first.weights,
            second.weights,
        )
        self.r = xp.concatenate([self.p, self.q])
        self.allowed = None if M is None or M.max() < _INFINITE else M < _INFINITE
        if self.allowed is not None:
            self._completed(scipy.sparse.csr_array(M.shape))
        if init is not None:
            init, product = init / (float(init.sum()) or 1.0), xp.outer(self.p, self.q)
            if not init.any() or xp.allclose(init, product, rtol=1e-5, atol=0):
                init = None
        self.init = init

    def marginal_error(self, plan: Plan) -> float:
        """‖A T - r‖₁."""
        return float(abs(self.kernels.marginals(plan, len(self.q)) - self.r).sum())

    def loss(self, plan: Plan) -> float:
        """The caller's loss, computed on the host so that nothing cancels."""
        kernels = self.kernels
        if not plan.is_dense and len(plan.data) <= _FEW_ENTRIES:
            return self._term_by_term(plan)
        T = plan.data if plan.is_dense else kernels.to_csr(plan, len(self.q))
        C1, C2, T = map(kernels.to_host, (self.C1, self.C2, self.mass * T))
        M = None if self.M is None else kernels.to_host(self.M)
        return scoring.loss(C1, C2, T, M, self.alpha)

    def feasible(self, plan: Plan) -> Plan:
        """A nonnegative plan, rounded onto the allowed couplings unless it is one."""
        kernels, m = self.kernels, len(self.q)
        if not plan.is_dense and self.marginal_error(plan) <= _FEASIBLE:
            return plan
        if self.allowed is None:
            return rounding.rounded(kernels, plan, self.p, self.q)
        plan = kernels.sparsify(rounding.shrunk(kernels, plan, self.p, self.q))
        T = self._completed(kernels.to_host(kernels.to_csr(plan, m)))
        T.sort_indices()
        rows = np.repeat(np.arange(T.shape[0]), np.diff(T.indptr))
        data, rows, cols = map(kernels.xp.asarray, (T.data, rows, T.indices))
        return kernels.entries(data, rows, cols, len(self.p))

    def without_dust(self, plan: Plan) -> Plan:
        """A sparse plan, less the entries that rounding errors left."""
        xp, p, q = self.kernels.xp, self.p, self.q
        (kept,) = (
            plan.data > _DUST * xp.minimum(p[plan.rows], q[plan.indices])
        ).nonzero()
        if len(kept) == len(plan.data):
            return plan
        return self.kernels.entries(
            plan.data[kept], plan.rows[kept], plan.indices[kept], len(p)
        )

    def entries(self, plan: Plan) -> tuple[Array, Array, Array]:
        """The plan's masses, rows and columns, as the caller counts them."""
        (data, rows, cols, _), (first, second) = (
            self.kernels.sparsify(plan),
            self._given,
        )
        if self.is_swapped:
            rows, cols = cols.astype(np.int64), rows
        rows = rows if first.kept is None else first.kept[rows]
        cols = cols if second.kept is None else second.kept[cols]
        return self.mass * data, rows, cols

    def restore(self, plan: Plan) -> Array:
        """The plan as the caller's CSR array."""
        kernels, (n, m) = self.kernels, (space.size for space in self._given)
        data, rows, cols = self.entries(plan)
        if self.is_swapped:
            order = kernels.xp.argsort(rows * m + cols)
            data, rows, cols = data[order], rows[order], cols[order]
        return kernels.to_csr(kernels.entries(data, rows, cols, n), m)

    def restore_prices(self, prices: Array) -> Array:
        columns = self._given[1]
        if columns.kept is None:
            return prices / self.mass
        restored = self.kernels.xp.full(columns.size, -np.inf)
        restored[columns.kept] = prices / self.mass
        return restored

    def _term_by_term(self, plan: Plan) -> float:
        xp, (t, rows, cols, _) = self.kernels.xp, plan
        seen = [C[k][:, k] for C, k in ((self.C1, rows), (self.C2, cols))]
        first, second = (X.toarray() if hasattr(X, "nnz") else X for X in seen)
        loss = self.alpha * self.mass**2 * float(t @ (first - second) ** 2 @ t)
        if self.M is not None:
            costs = xp.where(t > 0, self.M[rows, cols], 0.0)
            loss += (1 - self.alpha) * self.mass * float(costs @ t)
        return loss

    def _kept_part(self, X: Array) -> Array:
        rows, cols = (space.kept for space in self._given)
        X = X if rows is None else X[rows]
        return X if cols is None else self.kernels.xp.ascontiguousarray(X[:, cols])

    def _completed(self, T: scipy.sparse.csr_array) -> scipy.sparse.csr_array:
        from .projection.flow import completed

        T, missing = completed(
            T, *map(self.kernels.to_host, (self.allowed, self.p, self.q))
        )
        if missing > _FEASIBLE:
            raise ValueError(
                "the infinite entries of M leave no feasible plan: the other pairs "
                f"cannot carry {missing:.3g} of the mass, as a share of it"
            )
        return T


def require_equal_masses(first: Space, second: Space) -> None:
    if abs(first.mass - second.mass) > _SUM_TOLERANCE * max(first.mass, second.mass):
        raise ValueError(
            f"{first.weights_name} and {second.weights_name} must have the same sum, "
            f"got {first.mass:.9g} and {second.mass:.9g}"
        )


def _is_swapped(first: Space, second: Space, M: Array, init: Array) -> bool:
    if first.key != second.key:
        return first.key < second.key
    xp = first.kernels.xp
    given = [X.clip(None, _INFINITE) for X in (M, init) if X is not None]
    return [probe(X - X.T, xp) for X in given] < [0.0] * len(given)
