"""A structure matrix held as an n x n array."""

from ..plan import Array
from .base import SAMPLE_ROWS, Geometry
from .profile import Sketch
from .relaxed import Square


class DenseGeometry(Geometry):
    kind = "dense"

    def factor(
        self, sign: int, dtype: type, scale: float, shift: bool = False
    ) -> Array:
        kernels, centre, scale = self.kernels, self.centres[sign], scale / self.spread
        if not shift or sign < 0:
            return kernels.centred(self.part(sign), centre, scale, dtype)
        diagonal = self.diagonal_shift
        A = kernels.centred(
            self.part(1), centre + self.weights * diagonal, scale, dtype
        )
        A.reshape(-1)[:: self.size + 1] += (scale * diagonal).astype(dtype, copy=False)
        return A

    def square(self, dtype: type) -> Square:
        kernels, (*basis, A) = self.kernels, self.sketches(dtype)[0].factors
        A = self._row_centred(A)
        gram, energy = kernels.matmul(A, A.T), float(kernels.vdot(A, A))
        if basis:
            return Square([], basis[0], basis[0] @ gram, energy)
        nothing = kernels.xp.zeros((self.size, 1), dtype)
        return Square([gram], nothing, nothing, energy)

    def _sketch(self, A: Array) -> Sketch:
        xp, vdot, options = self.kernels.xp, self.kernels.vdot, self.options
        if self.size <= options.small_size:
            centred = self._row_centred(A)
            energies, vectors = xp.linalg.eigh(centred.T @ centred)
            return self._with_axes([A], energies, vectors, float(energies.sum()))
        sketch = self._leading_subspace(A, A.T)
        image = sketch.factors[1]
        # Two thin products must save most of a full one.
        pays = self.size >= 6 * options.rank
        if pays and vdot(image, image) >= options.low_rank_energy * vdot(A, A):
            return sketch
        return sketch._replace(factors=[A])

    def _row_centred(self, A: Array) -> Array:
        return A - A.sum(axis=1, keepdims=True) / self.size

    def _energy(self, A: Array) -> float:
        means = A.mean(axis=1)
        return float(self.kernels.vdot(A, A) - self.size * (means @ means))

    def _closed_walks(self, C: Array, sketch: Sketch) -> Array:
        xp, matmul, weights = self.kernels.xp, self.kernels.matmul, self.weights
        if sketch.rank is None:
            # C P C = S Sᵀ, at a scale that float32 can hold.
            scales = xp.sqrt(weights / (self.mean_square or 1.0))
            S = (C * scales).astype(sketch.axes.dtype, copy=False)
            paths = matmul(S, S.T)
            del S
            return (paths * C) @ weights
        # The middle C is taken on the span of the sketch and the constants.
        span = xp.hstack([xp.ones((self.size, 1)), sketch.factors[0]])
        Q = xp.ascontiguousarray(xp.linalg.qr(span)[0])
        ends = matmul(C, weights[:, None] * Q) / (self.mean_square**0.5 or 1.0)
        return (ends @ (Q.T @ matmul(C, Q)) * ends).sum(axis=1)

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
