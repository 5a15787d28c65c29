"""What the tuned solver asks of a structure matrix."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from ..kernels import Kernels
from ..options import Options
from ..plan import Array

# Computed distances are symmetric only up to this share.
_ROUNDING = 1e-13
#: Medians are taken over about this many rows.
SAMPLE_ROWS = 15


class Sketch(NamedTuple):
    """A factor A, as the search multiplies by it."""

    factors: list[
        Array
    ]  #: [A], or (n, rank) and (rank, n) arrays whose product is near it
    norm: float  #: an estimate of ‖J A J‖₂, with J the centring matrix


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

    def part(self, sign: int) -> Array:
        return self.C if self.is_symmetric else (self.C + sign * self.C.T) / 2

    @abstractmethod
    def factor(self, sign: int, dtype: type, scale: float, shift: float = 0.0) -> Array:
        """(part - 1 cᵀ) · scale / spread, with `shift` times `diagonal_shift` added."""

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

    @abstractmethod
    def sketch(self, A: Array, rng: np.random.Generator) -> Sketch:
        """A factor in the form that is cheapest to multiply by."""

    def _leading_subspace(
        self, A: Array, At: Array, rng: np.random.Generator
    ) -> Sketch:
        """Q and QᵀA, with Q from subspace iteration on A and its transpose `At`."""
        xp, matmul = self.kernels.xp, self.kernels.matmul
        rank = min(self.options.rank, self.size)
        basis = xp.asarray(rng.standard_normal((self.size, rank), dtype=A.dtype))
        for matrix in A, At, A:
            image = matmul(matrix, basis)
            if self.kind == "sparse":  # whose factors are not centred
                image -= image.mean(axis=0)
            basis = xp.ascontiguousarray(xp.linalg.qr(image)[0])
        image = matmul(At, basis)
        centred = image - image.mean(axis=0)
        norm = float(xp.linalg.eigvalsh(centred.T @ centred)[-1]) ** 0.5
        return Sketch([basis, self.kernels.transposed(image)], norm)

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
