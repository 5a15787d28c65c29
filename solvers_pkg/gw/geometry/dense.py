"""A structure matrix held as an n x n array."""

import numpy as np

from ..plan import Array
from .base import SAMPLE_ROWS, Geometry, Sketch


class DenseGeometry(Geometry):
    kind = "dense"

    def factor(self, sign: int, dtype: type, scale: float, shift: float = 0.0) -> Array:
        kernels, centre, scale = self.kernels, self.centres[sign], scale / self.spread
        if not shift or sign < 0:
            return kernels.centred(self.part(sign), centre, scale, dtype)
        diagonal = shift * self.diagonal_shift
        A = kernels.centred(
            self.part(1), centre + self.weights * diagonal, scale, dtype
        )
        A.reshape(-1)[:: self.size + 1] += (scale * diagonal).astype(dtype, copy=False)
        return A

    def sketch(self, A: Array, rng: np.random.Generator) -> Sketch:
        vdot, options = self.kernels.vdot, self.options
        if self.size <= options.small_size:
            # The Schatten 8-norm: slightly above the spectral one, for two small products.
            centred = A - A.sum(axis=1, keepdims=True) / self.size
            square = centred.T.dot(centred)
            fourth = square.dot(square)
            return Sketch([A], float(vdot(fourth, fourth)) ** 0.125)
        sketch = self._leading_subspace(A, A.T, rng)
        image = sketch.factors[1]
        # Two thin products must save most of a full one.
        pays = self.size >= 6 * options.rank
        if pays and vdot(image, image) >= options.low_rank_energy * vdot(A, A):
            return sketch
        return Sketch([A], sketch.norm)

    def _centre(self, sign: int) -> Array:
        return super()._centre(sign) if self.has_outliers else self.means[sign]

    def _sample(self) -> tuple[float, Array]:
        stride = max(self.size // SAMPLE_ROWS, 1)
        sample = self.C[::stride, ::stride].flatten()
        sample.sort()
        return float(sample[len(sample) // 2]), sample

    def _squares(self) -> Array:
        return self.C * self.C

    def _clip(self, low: float, high: float) -> Array:
        return self.C.clip(low, high)
