"""Checking the matrices and vectors that problems and methods are given."""

import math
from types import ModuleType

import numpy as np

from ..arguments import real_array
from ..devices import load_cupy, on_gpu
from ..memory import require_memory
from .kernels.plain import Array

_VECTORS_HELD = 16


def array_module(*arrays: Array) -> ModuleType:
    return load_cupy() if any(map(on_gpu, arrays)) else np


def _require_finite(values: Array, name: str) -> None:
    with np.errstate(over="ignore", invalid="ignore"):
        if not math.isfinite(values.sum()):
            raise ValueError(f"{name} contains NaN or infinity")


def matrix(value: Array, name: str) -> Array:
    """A finite float32 or float64 matrix: C-ordered, or CSR without repeated entries."""
    A = real_array(value, name)
    if A.ndim != 2 or 0 in A.shape:
        raise ValueError(f"{name} must be a non-empty matrix, got shape {A.shape}")
    rows, columns = A.shape
    require_memory(
        8 * _VECTORS_HELD * (rows + columns),
        f"a problem with a {rows:,} x {columns:,} matrix",
    )
    dtype = np.float32 if A.dtype == np.float32 else np.float64
    if not hasattr(A, "nnz"):
        A = array_module(A).ascontiguousarray(A, dtype=dtype)
        _require_finite(A, name)
        return A
    A = A if A.dtype == dtype else A.astype(dtype)
    _require_finite(A.data, name)
    return A


def vector(
    value: Array, name: str, size: int | None = None, finite: bool = True
) -> Array:
    """A float64 copy; a single number stands for `size` equal entries."""
    v = real_array(value, name).astype(np.float64)
    if v.ndim == 0 and size is not None:
        v = v.repeat(size)
    if v.ndim != 1 or (size is not None and len(v) != size):
        wanted = "a vector" if size is None else f"a vector of length {size}"
        raise ValueError(f"{name} must be {wanted}, got shape {v.shape}")
    if finite:
        _require_finite(v, name)
    return v
