"""The iterate of iPG, one projected step from it, and the operations on its entries."""

from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse

# A NumPy or CuPy array; where it says so, a SciPy or CuPy sparse one.
Array = Any


class Plan(NamedTuple):
    """An n x m matrix: dense in `data`, or s entries in row order, laid out as CSR.

    It is a bare tuple because building a SciPy array costs more than an iteration
    on a small problem.
    """

    data: Array  #: (n, m), or (s,)
    rows: Array = None  #: (s,)
    indices: Array = None  #: (s,), the columns
    indptr: Array = None  #: (n + 1,), where each row's entries begin

    @property
    def is_dense(self) -> bool:
        return self.rows is None

    def with_data(self, data: Array) -> "Plan":
        return Plan(data, self.rows, self.indices, self.indptr)


class Move(NamedTuple):
    """T⁺ = max(T + step·G + u ⊕ v, 0), with D = T⁺ - T on the same entries."""

    plan: Plan  #: T⁺
    delta: Array  #: D
    slope: float  #: <step·G + u ⊕ v, D>; the potentials cancel D's marginal error
    along: float  #: <G, D>
    squared_change: float  #: ‖D‖²
    squared_size: float  #: ‖T⁺‖²
    support: int
    error: float  #: ‖A T⁺ - r‖₂
    margin: float  #: for the next screening


class Arrays:
    """Operations on plans, in the array module `xp` and its `sparse` twin."""

    xp: ModuleType = np
    sparse: ModuleType = scipy.sparse
    csr: Any = scipy.sparse.csr_array
    #: Inner loops test for their end after this many steps.
    check_every = 1

    def to_host(self, X: Array) -> Array:
        return X

    def floats(self, *scalars: Array) -> list[float]:
        """Bring several scalars to the host in one transfer."""
        return self.xp.stack([x.astype(np.float64) for x in scalars]).tolist()

    def vdot(self, X: Array, Y: Array) -> Array:
        """<X, Y> of two dense arrays of one dtype, with no temporary."""
        return np.vdot(X, Y)

    def zeros(self, size: int) -> Array:
        return self.xp.zeros(size)

    def scale(self, x: Array, factor: float) -> None:
        x *= factor

    def shifted(self, Z: Array, u: Array, v: Array) -> Array:
        return Z + u + v

    def sum_by(self, index: Array, values: Array, size: int) -> Array:
        """For each number under `size`, the sum of the values that have it as index."""
        # Of no values at all, NumPy's sums are integers.
        return np.bincount(index, values, size).astype(np.float64, copy=False)

    def entries(self, data: Array, rows: Array, cols: Array, n: int) -> Plan:
        """A sparse plan of n rows, from entries in row order."""
        indptr = self.xp.searchsorted(rows, self.xp.arange(n + 1, dtype=rows.dtype))
        return Plan(data, rows, cols.astype(np.int32), indptr.astype(np.int32))

    def sparsify(self, plan: Plan) -> Plan:
        """The positive entries of a dense plan, in float64."""
        if not plan.is_dense:
            return plan
        n, m = plan.data.shape
        flat = self.xp.flatnonzero(plan.data > 0)
        data = plan.data.ravel()[flat].astype(np.float64, copy=False)
        rows = flat // m
        flat -= rows * m
        return self.entries(data, rows, flat, n)

    def to_csr(self, plan: Plan, m: int, dtype: Any = np.float64) -> Array:
        arrays = plan.data.astype(dtype, copy=False), plan.indices, plan.indptr
        return self.csr(arrays, shape=(len(plan.indptr) - 1, m))

    def marginals(self, plan: Plan, m: int) -> Array:
        """A T: the row sums, then the column sums; shape (n + m,)."""
        if plan.is_dense:
            sums = [plan.data.sum(axis=axis, dtype=np.float64) for axis in (1, 0)]
        else:
            rows = self.sum_by(plan.rows, plan.data, len(plan.indptr) - 1)
            sums = [rows, self.sum_by(plan.indices, plan.data, m)]
        return self.xp.concatenate(sums)

    def times(self, plan: Plan, x: Array, n: int) -> Array:
        """T x, of shape (n,)."""
        if plan.is_dense:
            return plan.data @ x
        return self.sum_by(plan.rows, plan.data * x[plan.indices], n)

    def transposed_times(self, plan: Plan, x: Array, m: int) -> Array:
        """Tᵀ x, of shape (m,)."""
        if plan.is_dense:
            return x @ plan.data
        return self.sum_by(plan.indices, plan.data * x[plan.rows], m)

    def values_on(self, plan: Plan, flat: Array, m: int) -> Array:
        """T at the sorted positions i·m + j in `flat`, which hold all of its nonzeros."""
        position = self.xp.searchsorted(flat, plan.rows * m + plan.indices)
        # A zero of T that `flat` lacks adds zero to its neighbour.
        position = self.xp.minimum(position, len(flat) - 1)
        return self.sum_by(position, plan.data, len(flat))
