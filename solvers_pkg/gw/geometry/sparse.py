"""A structure matrix held as CSR, such as a graph's adjacency."""

import numpy as np

from ..plan import Array
from .base import SAMPLE_ROWS, Geometry
from .profile import Sketch
from .relaxed import Square


class SparseGeometry(Geometry):
    kind = "sparse"

    def factor(
        self, sign: int, dtype: type, scale: float, shift: bool = False
    ) -> Array:
        kernels, A = self.kernels, self.part(sign)
        if shift and sign > 0:
            A = A + kernels.sparse.diags(self.diagonal_shift, dtype=np.float64)
        if self.has_outliers:
            ones = kernels.csr(kernels.xp.ones((self.size, 1)))
            A = A - ones @ kernels.csr(self.centres[sign][None])
        return kernels.csr((A * (scale / self.spread)).astype(dtype))

    def square(self, dtype: type) -> Square:
        kernels, (A,) = self.kernels, self.sketches(dtype)[0].factors
        # Centring would fill A in, so it stands apart as a term of rank one.
        means = kernels.matmul(A, kernels.xp.full((self.size, 1), 1 / self.size, dtype))
        factors = [A, kernels.transposed(A)]
        return Square(factors, means, -self.size * means, self._energy(A))

    def _sketch(self, A: Array) -> Sketch:
        sketch = self._leading_subspace(A, self.kernels.transposed(A))
        return sketch._replace(factors=[A])

    def _energy(self, A: Array) -> float:
        means = A @ self.kernels.xp.full(self.size, 1 / self.size)
        return float(
            A.data @ A.data
            - self.size * (2 * means @ means - means.sum() ** 2 / self.size)
        )

    def _centred_image(self, image: Array) -> Array:
        return image - image.mean(axis=0)

    def _closed_walks(self, C: Array, sketch: Sketch) -> Array:
        weighted = C @ self.kernels.sparse.diags(
            self.weights / (self.mean_square or 1.0)
        )
        return (weighted @ C).multiply(C) @ self.weights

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
