"""The plain kernels. They run on NumPy as they are, and the other back ends extend them."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

from ..options import Options
from ..plan import Array, Arrays, Move, Plan
from ..projection import screening, sweeps


class Kernels(Arrays):
    """G, Z and dense plans are (n, m), C is (n, n), and y and r are (n + m,)."""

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
