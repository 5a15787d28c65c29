"""The plain kernels. They run on NumPy as they are, and the other back ends extend them."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from ...memory import require_memory
from ..options import Options
from ..plan import Array, Arrays, Move, Plan
from ..projection import screening, sweeps

# What an iteration holds for each entry of a sparse plan.
_BYTES_AN_ENTRY = 100


class Kernels(Arrays):
    """G, Z and dense plans are (n, m), C is (n, n), and y and r are (n + m,)."""

    #: Whether the race on a small pair runs compiled.
    compiles_race = False
    no_matrix: Array = None
    sweep = sweeps.sweep
    clip = sweeps.clip
    project_sparse = screening.project_sparse

    def threads(self) -> AbstractContextManager[Any]:
        """The setting in which a large solve runs."""
        return nullcontext()

    def free_memory(self) -> float | None:
        """Bytes that arrays can still take; None stands for the host's."""
        return None

    def asymmetry(self, C: Array) -> float:
        """The largest entry of C - Cᵀ."""
        return float((C - C.T).max())

    def centred(self, C: Array, centre: Array, scale: float, dtype: type) -> Array:
        """(C - 1 centreᵀ) · scale, C-ordered; rounded to `dtype` only at the end."""
        A = C - centre
        A *= scale
        return self.xp.ascontiguousarray(A, dtype=dtype)

    def transposed(self, B: Array) -> Array:
        """Bᵀ in the layout that `matmul` reads fastest."""
        if self.sparse.issparse(B):
            return self.csr(B.T)
        return self.xp.ascontiguousarray(B.T)

    def matmul(self, X: Array, Y: Array) -> Array:
        """X @ Y as a dense C-ordered array. X may be a sparse plan; either may be CSR."""
        if isinstance(X, Plan):
            X = self.to_csr(X, Y.shape[0], Y.dtype)
        product = X @ Y
        if self.sparse.issparse(product):
            product = product.toarray()
        return self.xp.ascontiguousarray(product)

    def inner(self, G: Array, pattern: Plan, data: Array) -> float:
        """<G, X> for the X that has `data` on the entries of `pattern`."""
        if pattern.is_dense:
            return float(self.vdot(G, data))
        return float(G[pattern.rows, pattern.indices] @ data)

    def row_max(self, G: Array, v: Array) -> Array:
        return (G + v).max(axis=1)

    def slack(self, G: Array, plan: Plan, y: Array, step: float) -> float:
        """Σ T_ij (max_l (G_il + v_l) - G_ij - v_j) for a sparse T, with v from y / step."""
        v = y[len(G) :] / step
        own = G[plan.rows, plan.indices] + v[plan.indices]
        return float((self.row_max(G, v)[plan.rows] - own) @ plan.data)

    def priced_error(self, plan: Plan, y: Array, r: Array, m: int) -> float:
        """<y, r - A T>."""
        return float(y @ (r - self.marginals(plan, m)))

    def anchor(self, y: Array, n: int) -> None:
        """Undo the drift of y along (u + c, v - c), which only costs precision."""
        drift = self.xp.sort(y[n:])[(len(y) - n) // 2]
        y[:n] += drift
        y[n:] -= drift

    def listed(self, plan: Plan, m: int) -> Plan:
        """`sparsify`, if there is room to iterate on that many entries."""
        plan = self.sparsify(plan)
        what = f"a plan with {len(plan.data):,} nonzeros"
        require_memory(_BYTES_AN_ENTRY * len(plan.data), what, self.free_memory())
        return plan

    def shortened(self, move: Move, length: float) -> tuple[Plan, Array]:
        """The plan after this share of the move, and the way back to it from its end."""
        back = (length - 1) * move.delta
        return move.plan.with_data(self.xp.maximum(move.plan.data + back, 0)), back

    def tilted(
        self, p: Array, q: Array, U: Array, V: Array, noise: float, words: Array
    ) -> Plan:
        """p qᵀ ∘ max(1 + Uᵀ V + noise·ξ, 0), for U (k, n) and V (k, m), in their dtype.

        ξ is uniform on ±1: the products, modulo 2³², of the n + m odd `words`. So a seed
        means the same on every back end.
        """
        n, words = len(p), self.xp.asarray(words)
        T = (words[:n, None] * words[n : n + len(q)]).view(np.int32).astype(U.dtype)
        T *= noise * 2.0**-31
        T += 1
        T += U.T @ V
        self.xp.maximum(T, 0, out=T)
        T *= p.astype(T.dtype)[:, None]
        T *= q.astype(T.dtype)
        return Plan(T)

    def best_vertex(
        self, G: Array, plan: Plan, is_vertex: bool, y: Array, step: float, r: Array
    ) -> tuple[Plan, float]:
        """The vertex S that maximises <G, S>, and ‖S - T‖ / ‖S‖; y takes its duals times step."""
        from ot import emd

        n, cost = len(G), -self.to_host(G).astype(np.float64, copy=False)
        # The network simplex needs nonnegative costs.
        cost -= (least := cost.min())
        p, q = np.split(self.to_host(r), [n])
        S, log = emd(p, q, cost, numItermax=2**31 - 1, log=True)
        y[:] = self.xp.asarray(step * np.concatenate([log["u"] + least, log["v"]]))
        S = self.xp.asarray(S)
        vertex = self.sparsify(Plan(S))
        size = float(vertex.data @ vertex.data)
        overlap = self.inner(S, plan, plan.data.astype(np.float64, copy=False))
        squared = size - 2 * overlap + float(self.vdot(plan.data, plan.data))
        return vertex, (max(squared, 0.0) / size) ** 0.5

    def stepped(self, T: Array, step: float, G: Array) -> Array:
        """T + step·G."""
        Z = G * G.dtype.type(step)
        Z += T
        return Z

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
        """A rough projection by row and column sweeps; it overwrites `plan`."""
        Z = self.stepped(plan.data, step, G)
        for _ in range(options.max_sweeps):
            error = self.sweep(Z, y, r, options.max_overshoot)
            if error <= tol:
                break
        new, D, slope, along, change, size, support = self.clip(Z, y, plan.data, G)
        return Move(Plan(new), D, slope, along, change, size, int(support), error, 0.0)
