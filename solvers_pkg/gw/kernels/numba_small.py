"""The kernels that the compiled race calls, under the names of the plain ones.

All is in float64. So that every plan has one type, a dense one is flat and lists no rows.
"""

import numpy as np
from numba import types
from numba.extending import overload_attribute

from ... import numba_dot
from ...jit import FINITE, compiled_class
from ...jit import finite_kernel as kernel
from ..options import Options
from ..plan import Array, Move, Plan
from . import numba_dense, numba_projection, numba_simplex, numba_sparse

VECTOR, MATRIX = types.float64[::1], types.float64[:, ::1]
PLAN = types.NamedTuple([VECTOR, types.int64[::1], *[types.int32[::1]] * 2], Plan)


@overload_attribute(types.NamedTuple, "is_dense", strict=False)
def _is_dense(plan: Array) -> Array:
    return (lambda plan: len(plan.rows) == 0) if plan == PLAN else None


@kernel
def _dense(data: Array) -> Plan:
    nothing = np.empty(0, np.int32)
    return Plan(data, np.empty(0, np.int64), nothing, nothing)


@kernel
def in_order(rows: Array, cols: Array, data: Array, n: int) -> Plan:
    """A few entries for each of the n rows, in any order, as a sparse plan."""
    indptr, ends = np.empty(n + 1, np.int32), np.empty(n, np.int32)
    size = len(data)
    plan = Plan(
        np.empty(size), np.empty(size, np.int64), np.empty(size, np.int32), indptr
    )
    for i in range(n + 1):
        indptr[i] = 0
    for e in range(size):
        indptr[rows[e] + 1] += 1
    for i in range(n):
        indptr[i + 1] += indptr[i]
        ends[i] = indptr[i]
    for e in range(size):
        i = rows[e]
        k, ends[i] = ends[i], ends[i] + 1
        plan.rows[k] = i
        while k > indptr[i] and plan.indices[k - 1] > cols[e]:
            plan.indices[k], plan.data[k] = plan.indices[k - 1], plan.data[k - 1]
            k -= 1
        plan.indices[k], plan.data[k] = cols[e], data[e]
    return plan


@kernel
def sandwich(At: Array, Bt: Array, plan: Plan) -> Array:
    """A T Bᵀ, from the transposes of A (n, n) and B (m, m)."""
    n, m = len(At), len(Bt)
    X = np.empty((n, m))
    if len(plan.rows):
        numba_sparse.sparse_times_dense(plan.indptr, plan.indices, plan.data, Bt, X)
    else:
        np.dot(plan.data.reshape(n, m), Bt, X)
    return np.dot(At.T, X)


@kernel
def combine(a: float, X: Array, b: float, Y: Array) -> None:
    """X ← a X + b Y."""
    for i in range(len(X)):
        for j in range(X.shape[1]):
            X[i, j] = a * X[i, j] + b * Y[i, j]


@kernel
def squared_differences(C1: Array, C2: Array, plan: Plan) -> float:
    """The GW loss of a sparse plan, from nonnegative terms alone."""
    data, rows, cols, total = plan.data, plan.rows, plan.indices, 0.0
    for e in range(len(data)):
        if data[e]:
            part, i, j = 0.0, rows[e], cols[e]
            for f in range(len(data)):
                difference = C1[i, np.uint64(rows[f])] - C2[j, np.uint32(cols[f])]
                part += data[f] * difference * difference
            total += data[e] * part
    return total


@compiled_class(FINITE, no_matrix=MATRIX)
class SmallKernels:
    def __init__(self) -> None:
        self.no_matrix = np.empty((0, 0))

    def zeros(self, size: int) -> Array:
        return np.zeros(size)

    def scale(self, x: Array, factor: float) -> None:
        for k in range(len(x)):
            x[k] *= factor

    def anchor(self, y: Array, n: int) -> None:
        drift = y[n]
        for k in range(len(y)):
            y[k] += drift if k < n else -drift

    def inner(self, G: Array, pattern: Plan, data: Array) -> float:
        if pattern.is_dense:
            return numba_dot.dot(G.reshape(-1), data)
        return numba_sparse.inner(G, pattern.rows, pattern.indices, data)

    def priced_error(self, plan: Plan, y: Array, r: Array, m: int) -> float:
        """Nothing: here a plan is judged only after a jump, which leaves no error."""
        return 0.0

    def slack(self, G: Array, plan: Plan, y: Array, step: float) -> float:
        v, total = y[len(G) :].copy(), 0.0
        self.scale(v, 1 / step)
        tops = numba_dense.row_max(G, v)
        for e in range(len(plan.rows)):
            i, j = plan.rows[e], plan.indices[e]
            total += plan.data[e] * (tops[i] - G[i, j] - v[j])
        return total

    def listed(self, plan: Plan, m: int) -> Plan:
        size, k = len(plan.data), 0
        rows, cols = np.empty(size, np.int64), np.empty(size, np.int64)
        data = np.empty(size)
        for i in range(size // m):
            for j in range(m):
                rows[k], cols[k], data[k] = i, j, plan.data[i * m + j]
                k += data[k] > 0
        return in_order(rows[:k], cols[:k], data[:k], size // m)

    def shortened(self, move: Move, length: float) -> tuple[Plan, Array]:
        data, back = move.plan.data, move.delta
        for e in range(len(data)):
            back[e] *= length - 1
            data[e] = max(data[e] + back[e], 0.0)
        return move.plan, back

    def tilted(
        self, p: Array, q: Array, U: Array, V: Array, noise: float, words: Array
    ) -> Plan:
        n, T = len(p), np.dot(U.T, V)
        for i in range(n):
            for j in range(len(q)):
                uniform = np.int32(words[i] * words[n + j]) * 2.0**-31
                T[i, j] = p[i] * q[j] * max(1 + T[i, j] + noise * uniform, 0.0)
        return _dense(T.reshape(-1))

    def best_vertex(
        self, G: Array, plan: Plan, is_vertex: bool, y: Array, step: float, r: Array
    ) -> tuple[Plan, float]:
        (n, m), size = G.shape, len(r) - 1
        old = np.zeros((n, m)) if len(plan.rows) else plan.data.reshape(n, m)
        for e in range(len(plan.rows)):
            old[plan.rows[e], plan.indices[e]] = plan.data[e]
        if is_vertex:
            rows, cols = np.empty(size, np.int64), np.empty(size, np.int64)
            data = np.empty(size)
            for e in range(size):
                rows[e], cols[e], data[e] = plan.rows[e], plan.indices[e], plan.data[e]
        else:
            gain = np.empty((n, m))
            for i in range(n):
                for j in range(m):
                    gain[i, j] = old[i, j] + step * G[i, j] + y[n + j]
            rows, cols, data = numba_simplex.fill_rows(gain, np.arange(n), r, G, G, 0.0)
        numba_simplex.maximise(G, rows, cols, data, r, y)
        squared = numba_dot.dot(plan.data, plan.data)
        for e in range(size):
            squared += data[e] * (data[e] - 2 * old[rows[e], cols[e]])
        change = np.sqrt(max(squared, 0.0) / numba_dot.dot(data, data))
        self.scale(y, step)
        return in_order(rows, cols, data, n), change

    def project_dense(
        self,
        G: Array,
        step: float,
        plan: Plan,
        y: Array,
        r: Array,
        tol: float,
        options: Options,
    ) -> Move:
        T, Z, error = plan.data.reshape(G.shape), np.empty(G.shape), 0.0
        numba_dense.add_scaled(T, step, G, Z)
        for _ in range(options.max_sweeps):
            error = numba_dense.sweep(Z, y, r, options.max_overshoot)
            if error <= tol:
                break
        slope, along, change, size, support = numba_dense.clip(Z, y, T, G)
        new = _dense(Z.reshape(-1))
        return Move(
            new, plan.data, slope, along, change, size, int(support), error, 0.0
        )

    def project_sparse(
        self,
        G: Array,
        step: float,
        plan: Plan,
        y: Array,
        r: Array,
        margin: float,
        tol: float,
        options: Options,
    ) -> Move:
        fields = numba_projection.project(
            G, step, plan.indptr, plan.indices, plan.data, y, r, margin, tol, options
        )
        return Move(Plan(*fields[:4]), *fields[4:])
