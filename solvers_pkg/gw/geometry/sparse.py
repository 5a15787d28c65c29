"""A structure matrix held as CSR, such as a graph's adjacency."""

import numpy as np

from ..plan import Array
from .base import SAMPLE_ROWS, Geometry, Sketch


class SparseGeometry(Geometry):
    kind = "sparse"

    def factor(self, sign: int, dtype: type, scale: float, shift: float = 0.0) -> Array:
        kernels, A = self.kernels, self.part(sign)
        if shift and sign > 0:
            A = A + kernels.sparse.diags(shift * self.diagonal_shift, dtype=np.float64)
        if self.has_outliers:
            ones = kernels.csr(kernels.xp.ones((self.size, 1)))
            A = A - ones @ kernels.csr(self.centres[sign][None])
        return kernels.csr((A * (scale / self.spread)).astype(dtype))

    def sketch(self, A: Array, rng: np.random.Generator) -> Sketch:
        return Sketch(
            [A], self._leading_subspace(A, self.kernels.transposed(A), rng).norm
        )

    def _centre(self, sign: int) -> Array:
        # Means would fill the matrix in; medians are zero but for full columns.
        return super()._centre(sign) if self.has_outliers else 0 * self.weights

    def _sample(self) -> tuple[float, Array]:
        return 0.0, self.C.data[:: max(self.C.nnz // SAMPLE_ROWS**2, 1)]

    def _squares(self) -> Array:
        return self.C.multiply(self.C)

    def _clip(self, low: float, high: float) -> Array:
        C = self.C.copy()
        C.data = C.data.clip(low, high)
        return C
