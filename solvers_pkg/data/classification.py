"""Two-class samples for the SVM: generated, or shipped with scikit-learn."""

from typing import Any

import numpy as np
from scipy import sparse

from solvers_pkg.arguments import choice, count, written_number
from solvers_pkg.data.instance import Matrix
from solvers_pkg.memory import require_memory

SHAPES = {"sparse": (2000, 200), "gisette": (6000, 5000), "susy": (5_000_000, 18)}
# Label noise over signal. The best classifier errs on arctan(noise) / π of the samples:
# 15%, 3% and 21%, about what linear SVMs do on a9a, gisette and SUSY.
_LABEL_NOISE = {"sparse": 0.5, "gisette": 0.1, "susy": 0.8}
_ENTRIES_PER_SPARSE_ROW = 14
_CHUNK_ENTRIES = 2**18


def simulated_svm(
    shape: str = "sparse",
    n_samples: int | None = None,
    n_features: int | None = None,
    seed: int = 0,
) -> tuple[Matrix, np.ndarray]:
    """Samples X, and labels y of ±1 from a noisy linear rule.

    "sparse" has binary features of very unequal frequency, like a9a. "gisette" has
    many correlated features that mostly sit at -1. "susy" has a few correlated ones,
    half of them positive and skewed. The sizes default to `SHAPES[shape]`.
    """
    choice(shape, "shape", SHAPES)
    n = SHAPES[shape][0] if n_samples is None else n_samples
    d = SHAPES[shape][1] if n_features is None else n_features
    count(n, "n_samples", 2)
    count(d, "n_features")
    row_bytes = 32 * _ENTRIES_PER_SPARSE_ROW if shape == "sparse" else 8 * d
    require_memory(n * (row_bytes + 24) + 400 * d, f"a {n:,} x {d:,} SVM")
    rng = np.random.default_rng(seed)
    X = _binary_rows(n, d, rng) if shape == "sparse" else _dense_rows(n, d, shape, rng)

    # The SVM has no intercept, so the rule must split the samples without one.
    mean = X.mean(axis=0)
    rule = rng.standard_normal(d)
    if d > 1:
        rule -= mean * (mean @ rule) / (mean @ mean)
    margin = X @ rule
    margin += rng.normal(scale=_LABEL_NOISE[shape] * margin.std() or 1.0, size=n)
    return X, np.where(margin > np.median(margin), 1.0, -1.0)


def _binary_rows(n: int, d: int, rng: np.random.Generator) -> sparse.csr_array:
    per_row = min(_ENTRIES_PER_SPARSE_ROW, (d + 1) // 2)
    frequency = rng.permutation(1 / np.arange(3, d + 3))
    columns = rng.choice(d, size=n * per_row, p=frequency / frequency.sum())
    starts = np.arange(0, columns.size + 1, per_row)
    X = sparse.csr_array((np.ones(columns.size), columns, starts), shape=(n, d))
    X.sum_duplicates()
    X.data[:] = 1
    X.indices, X.indptr = sparse.safely_cast_index_arrays(X)
    return X


def _dense_rows(n: int, d: int, shape: str, rng: np.random.Generator) -> np.ndarray:
    """Filled a chunk at a time, so that the peak memory is that of the result."""
    n_factors = min(40, d // 3 + 1)
    loadings = rng.standard_normal((n_factors, d)) / np.sqrt(n_factors)
    thresholds = rng.uniform(0.5, 3.0, size=d)
    X = np.empty((n, d))
    step = _CHUNK_ENTRIES // d + 1
    for start in range(0, n, step):
        chunk = X[start : start + step]
        rng.standard_normal(out=chunk)
        chunk += rng.standard_normal((len(chunk), n_factors)) @ loadings
        if shape == "gisette":
            np.clip(2 * (chunk - thresholds) - 1, -1, 1, out=chunk)
        else:
            chunk *= np.sqrt(0.5)
            chunk[:, ::2] = np.exp(0.6 * chunk[:, ::2] - 0.18)
    return X


def breast_cancer() -> tuple[np.ndarray, np.ndarray]:
    """The Wisconsin diagnostic data, 569 x 30, with standardised features."""
    from sklearn.datasets import load_breast_cancer

    X, y = load_breast_cancer(return_X_y=True)
    return (X - X.mean(axis=0)) / X.std(axis=0), 2.0 * y - 1


def shuffle_samples(X: Matrix, y: np.ndarray, seed: int) -> tuple[Matrix, np.ndarray]:
    order = np.random.default_rng(seed).permutation(len(y))
    return X[order], y[order]


def svm_arguments(X: Matrix, y: np.ndarray, l1: float, l2: float) -> dict[str, Any]:
    """The keyword arguments of `ElasticNetSVM`."""
    return {
        "X": X,
        "y": y,
        "l1": written_number(l1, "l1"),
        "l2": written_number(l2, "l2"),
    }
