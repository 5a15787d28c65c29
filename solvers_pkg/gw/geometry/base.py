"""What the tuned solver asks of a structure matrix."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Self

import numpy as np

from ..kernels import Kernels
from ..options import Options
from ..plan import Array
from .profile import AXES, Profile, Sketch, signatures
from .relaxed import Square

# Computed distances are symmetric only up to this share.
_ROUNDING = 1e-13
#: Medians are taken over about this many rows.
SAMPLE_ROWS = 15


class Geometry(ABC):
    """An n x n matrix C, with n weights w that sum to 1.

    C is the sum of a symmetric part (sign 1) and a skew part (sign -1). Taking one row,
    the centre c, from every row of a part changes the gradient only by row and column
    shifts, which the projection ignores.
    """

    kind: str

    def __init__(
        self, kernels: Kernels, C: Array, weights: Array, name: str, options: Options
    ) -> None:
        self.kernels, self.C, self.weights = kernels, C, weights
        self.name, self.options, self.size = name, options, len(weights)
        self.weights_norm = float(weights @ weights) ** 0.5
        with np.errstate(over="ignore", invalid="ignore"):
            squares = self._squares()
            #: (C∘C) w + (C∘C)ᵀ w, the gradient of the loss's term in C alone.
            self.square_sums = squares @ weights + weights @ squares
            self.mean_square = float(weights @ self.square_sums) / 2
        if not self.mean_square < np.inf:
            finite = float(abs(C).max()) < np.inf
            cause = (
                "is too large: its squares overflow"
                if finite
                else "contains NaN or infinity"
            )
            raise ValueError(f"{name} {cause}")
        self.is_symmetric = kernels.asymmetry(C) <= _ROUNDING * self.mean_square**0.5
        signs = (1,) if self.is_symmetric else (1, -1)
        #: wᵀ part, by sign.
        self.means = {sign: weights @ self.part(sign) for sign in signs}
        self.mean = float(self.means[1] @ weights)
        variance = max(self.mean_square - self.mean**2, 1e-14 * self.mean_square)
        self.spread = variance**0.5 or 1.0
        self._median, sample = self._sample()
        usual = self._positive_median(abs(sample - self._median))
        self.has_outliers = self.spread > options.outlier_ratio * usual
        self.centres = {sign: self._centre(sign) for sign in signs}
        self._sketches: dict[type, list[Sketch]] = {}
        self._profiles: dict[type, Profile] = {}

    def part(self, sign: int) -> Array:
        return self.C if self.is_symmetric else (self.C + sign * self.C.T) / 2

    @abstractmethod
    def factor(
        self, sign: int, dtype: type, scale: float, shift: bool = False
    ) -> Array:
        """(part - 1 cᵀ) · scale / spread, plus `diagonal_shift` if `shift`."""

    @cached_property
    def diagonal_shift(self) -> Array:
        """What moves the diagonal to the mean of the other entries; shape (n,).

        On distances and adjacencies, that takes a term -‖T‖² out of the loss, which
        would drive the plan to a vertex before it has found the structure.
        """
        share, diagonal = self.weights**2, self.C.diagonal()
        rest = max(1.0 - float(share.sum()), 1e-12)
        shift = (self.mean - share @ diagonal) / rest - diagonal
        energy = rest * (share @ shift**2)
        return shift * (energy < self.options.diagonal_energy * self.spread**2)

    def sketches(self, dtype: type) -> list[Sketch]:
        """By sign, the factor with its diagonal shifted, in the form cheapest to multiply by."""
        if dtype not in self._sketches:
            factors = (self.factor(sign, dtype, 1.0, shift=True) for sign in self.means)
            self._sketches[dtype] = list(map(self._sketch, factors))
        return self._sketches[dtype]

    def profile(self, dtype: type) -> Profile:
        if dtype not in self._profiles:
            xp, weights, sketch = self.kernels.xp, self.weights, self.sketches(dtype)[0]
            C = self.part(1) if float(self.C.min()) >= 0 else abs(self.part(1))
            walks = self._closed_walks(C, sketch)
            F = signatures(C, weights, xp.sqrt(self.square_sums), walks, xp)
            moments, order = sketch.axes * weights @ F.T, xp.argsort(self.means[1])
            self._profiles[dtype] = Profile(
                weights, F.astype(dtype), sketch.axes, moments, order
            )
        return self._profiles[dtype]

    @abstractmethod
    def square(self, dtype: type) -> Square:
        """The square of the symmetric part's sketch."""

    @abstractmethod
    def _sketch(self, A: Array) -> Sketch: ...

    @abstractmethod
    def _closed_walks(self, C: Array, sketch: Sketch) -> Array:
        """The diagonal of C P C P C over `mean_square`; C is symmetric, P = diag(weights)."""

    def _leading_subspace(self, A: Array, At: Array) -> Sketch:
        """Q and QᵀA, with Q from subspace iteration on A and its transpose `At`."""
        xp, matmul = self.kernels.xp, self.kernels.matmul
        shape = self.size, min(self.options.rank, self.size)
        basis = xp.asarray(np.random.default_rng(0).standard_normal(shape, A.dtype))
        for matrix in A, At, A:
            image = self._centred_image(matmul(matrix, basis))
            basis = xp.ascontiguousarray(xp.linalg.qr(image)[0])
        image = matmul(At, basis)
        centred = image - image.mean(axis=0)
        energies, directions = xp.linalg.eigh(centred.T @ centred)
        factors = [basis, self.kernels.transposed(image)]
        vectors = centred @ directions[:, -AXES:]
        return self._with_axes(factors, energies, vectors, self._energy(A))

    @abstractmethod
    def _energy(self, A: Array) -> float:
        """‖J A J‖², in Frobenius's norm."""

    def _centred_image(self, image: Array) -> Array:
        return image

    def _with_axes(
        self, factors: list[Array], energies: Array, vectors: Array, total: float
    ) -> Sketch:
        """From squared singular values and their vectors, in rising order, and their sum."""
        xp, leading = self.kernels.xp, vectors.T[::-1][:AXES]
        axes = xp.zeros((AXES, self.size), vectors.dtype)
        sizes = xp.sqrt((leading * leading).sum(axis=1, keepdims=True) / self.size)
        axes[: len(leading)] = leading / (sizes + 1e-30)
        held = self.kernels.to_host(energies[-AXES:]).tolist()
        concentration = sum(held) / total if total > 0 else 1.0
        return Sketch(factors, abs(held[-1]) ** 0.5, axes, concentration)

    def clipped(self) -> Self:
        """This geometry, but with the huge entries of a few points cut down to size.

        Large entries that most rows have, as in a narrow kernel, are its structure.
        """
        if not self.has_outliers:
            return self
        sizes: Array = sum(
            abs(self.factor(s, np.float64, self.spread)) for s in self.means
        )
        tops = self._dense(sizes.max(axis=1))
        usual = self._positive_median(tops)
        if float(tops.max()) <= self.options.outlier_ratio * usual:
            return self
        C = self._clip(self._median - 2 * usual, self._median + 2 * usual)
        return type(self)(self.kernels, C, self.weights, self.name, self.options)

    def _centre(self, sign: int) -> Array:
        """The columns' medians; a mean would spread a huge entry over its column."""
        rows = self._dense(self.part(sign)[:: max(self.size // SAMPLE_ROWS, 1)])
        return self.kernels.xp.sort(rows, axis=0)[len(rows) // 2]

    def _dense(self, X: Array) -> Array:
        return X.toarray() if self.kernels.sparse.issparse(X) else X

    def _positive_median(self, values: Array) -> float:
        values = values[values > 0]
        values.sort()
        return float(values[len(values) // 2]) if len(values) else np.inf

    @abstractmethod
    def _sample(self) -> tuple[float, Array]:
        """The median entry, roughly, and a few hundred entries."""

    @abstractmethod
    def _squares(self) -> Array:
        """C∘C."""

    @abstractmethod
    def _clip(self, low: float, high: float) -> Array:
        """C with its entries brought between these two."""
