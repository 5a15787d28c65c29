"""From the caller's arrays to a checked problem, and from its plans back."""

import numpy as np
import scipy.sparse

from ..arguments import real_array
from . import scoring
from .geometry.points import Points
from .kernels import Kernels
from .plan import Array, Plan
from .projection import rounding

# Weights in float32 miss their sum by about this much.
_SUM_TOLERANCE = 1e-5
# A marginal error, in L1, that is left alone.
_FEASIBLE = 1e-12
# An entry under this share of its row and of its column is a leftover of rounding.
_DUST = 1e-13
# A cost whose square would overflow counts as infinite.
_INFINITE = 1e150


def square_matrix(C: Array, name: str) -> Array:
    C = C.distances(name) if isinstance(C, Points) else real_array(C, name)
    if C.ndim != 2 or C.shape[0] != C.shape[1] or C.shape[0] == 0:
        hint = f"; for coordinates, pass Points({name})" if C.ndim == 2 else ""
        raise ValueError(
            f"{name} must be square and not empty, got shape {C.shape}{hint}"
        )
    return C


class Problem:
    """The caller's problem, reduced to its points of positive weight and to mass 1.

    Attributes
    ----------
    C1, C2 : (n, n) and (m, m), dense or CSR, in float64 on the back end
    p, q : (n,) and (m,), positive, each with sum 1
    M : (n, m) or None
    allowed : (n, m) booleans, or None if M forbids no pair
    init : (n, m) with sum 1, or None for p qᵀ
    mass : the sum of the caller's p
    """

    def __init__(
        self,
        kernels: Kernels,
        C1: Array,
        C2: Array,
        p: Array,
        q: Array,
        M: Array,
        alpha: float,
        init: Array,
    ) -> None:
        xp = kernels.xp
        self.kernels, self.alpha = kernels, 1.0 if M is None else alpha
        self.shape = n, m = C1.shape[0], C2.shape[0]
        C1, C2 = self._float64(C1), self._float64(C2)
        p = xp.full(n, 1 / n) if p is None else self._masses(p, "p", (n,))
        q = xp.full(m, 1 / m) if q is None else self._masses(q, "q", (m,))
        self.mass, q_sum = float(p.sum()), float(q.sum())
        if abs(self.mass - q_sum) > _SUM_TOLERANCE * max(self.mass, q_sum):
            raise ValueError(
                f"p and q must have the same sum, got {self.mass:.9g} and {q_sum:.9g}"
            )
        p, q = p / self.mass, q / q_sum
        if M is not None:
            M = self._dense(M, "M", self.shape)
            if not M.min() > -_INFINITE:
                raise ValueError("M contains NaN or -inf")
        if init is not None:
            init = self._masses(init, "init", self.shape)
        self._kept = None
        if not (p.all() and q.all()):
            self._kept = rows, cols = xp.flatnonzero(p), xp.flatnonzero(q)
            C1, C2, p, q = C1[rows][:, rows], C2[cols][:, cols], p[rows], q[cols]
            M, init = (X if X is None else X[xp.ix_(rows, cols)] for X in (M, init))
        self.C1, self.C2, self.p, self.q, self.M = C1, C2, p, q, M
        self.r = xp.concatenate([p, q])
        self.allowed = None if M is None or M.max() < _INFINITE else M < _INFINITE
        if self.allowed is not None:
            self._completed(scipy.sparse.csr_array(M.shape))
        if init is not None:
            init = init / (float(init.sum()) or 1.0)
            if not init.any() or xp.allclose(init, xp.outer(p, q), rtol=1e-5, atol=0):
                init = None
        self.init = init

    def marginal_error(self, plan: Plan) -> float:
        """‖A T - r‖₁."""
        return float(abs(self.kernels.marginals(plan, len(self.q)) - self.r).sum())

    def loss(self, plan: Plan) -> float:
        """The caller's loss, computed on the host so that nothing cancels."""
        kernels = self.kernels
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

    def restore(self, plan: Plan) -> Array:
        """The plan as the caller's CSR array."""
        kernels, plan = self.kernels, self.kernels.sparsify(plan)
        if self._kept is not None:
            rows, cols = self._kept[0][plan.rows], self._kept[1][plan.indices]
            plan = kernels.entries(plan.data, rows, cols, self.shape[0])
        return kernels.to_csr(plan.with_data(self.mass * plan.data), self.shape[1])

    def restore_prices(self, prices: Array) -> Array:
        if self._kept is None:
            return prices / self.mass
        restored = self.kernels.xp.full(self.shape[1], -np.inf)
        restored[self._kept[1]] = prices / self.mass
        return restored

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

    def _float64(self, X: Array) -> Array:
        if hasattr(X, "nnz"):
            return self.kernels.csr(X.astype(np.float64))
        return self.kernels.xp.asarray(X, dtype=np.float64, order="C")

    def _dense(self, value: Array, name: str, shape: tuple[int, ...]) -> Array:
        X = real_array(value, name)
        if X.shape != shape:
            raise ValueError(
                f"{name} must have shape {shape} to match C1 and C2, got {X.shape}"
            )
        return self._float64(X.toarray() if hasattr(X, "nnz") else X)

    def _masses(self, value: Array, name: str, shape: tuple[int, ...]) -> Array:
        X = self._dense(value, name, shape)
        if X.min() < 0:
            raise ValueError(f"{name} has negative entries")
        total = float(X.sum())
        if not 0 < total < np.inf:
            cause = "is all zeros" if total == 0 else "contains NaN or infinity"
            raise ValueError(f"{name} {cause}")
        return X
