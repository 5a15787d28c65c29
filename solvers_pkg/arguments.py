"""Checking the arrays, numbers and options that solvers and data sets are given."""

import math
from collections.abc import Collection
from contextlib import suppress
from typing import Any

import numpy as np
import scipy.sparse

from .devices import array_module, on_gpu


def real_array(value: Any, name: str) -> Any:
    """A dense or CSR array of booleans, integers or floats; `value` is never changed.

    It holds what the value's own `toarray` or `to_numpy` would give.
    """
    if np.ma.is_masked(value):
        raise ValueError(f"{name} has masked entries; fill them in first")
    if scipy.sparse.issparse(value) or (on_gpu(value) and hasattr(value, "nnz")):
        # In its own dtype, where repeated booleans stay True.
        array = value.tocsr() if value.ndim == 2 else value.toarray()
        if not getattr(array, "has_canonical_format", True):
            array = array.copy()
            array.sum_duplicates()
    else:
        try:
            array = value if on_gpu(value) else np.asarray(value)
        except ValueError as error:
            raise ValueError(f"{name} has rows of different lengths") from error
    if array.dtype.kind == "O" and hasattr(value, "to_numpy"):
        # A frame of nullable or of mixed types.
        with suppress(TypeError, ValueError):
            array = value.to_numpy(dtype=np.float64, na_value=np.nan)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must hold real numbers, got dtype {array.dtype}")
    return array


def _require_finite(values: Any, name: str) -> None:
    with np.errstate(over="ignore", invalid="ignore"):
        if not math.isfinite(values.sum()):
            raise ValueError(f"{name} contains NaN or infinity")


def matrix(value: Any, name: str) -> Any:
    """A finite float32 or float64 matrix: C-ordered, or CSR without repeated entries."""
    A = real_array(value, name)
    if A.ndim != 2 or 0 in A.shape:
        raise ValueError(f"{name} must be a non-empty matrix, got shape {A.shape}")
    dtype = np.float32 if A.dtype == np.float32 else np.float64
    if not hasattr(A, "nnz"):
        A = array_module(A).ascontiguousarray(A, dtype=dtype)
        _require_finite(A, name)
        return A
    A = A if A.dtype == dtype else A.astype(dtype)
    _require_finite(A.data, name)
    return A


def vector(value: Any, name: str, size: int | None = None, finite: bool = True) -> Any:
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


def number(
    value: float,
    name: str,
    low: float = 0.0,
    high: float = math.inf,
    strict: bool = False,
) -> float:
    """A finite number from `low` to `high`, the ends excluded if `strict`."""
    is_real = isinstance(value, int | float | np.integer | np.floating)
    if not is_real or isinstance(value, bool):
        raise TypeError(f"{name} must be a number, got {value!r}")
    if not (
        math.isfinite(value)
        and (low < value < high if strict else low <= value <= high)
    ):
        opening, closing = (
            "(" if strict else "[",
            ")" if strict or high == math.inf else "]",
        )
        raise ValueError(
            f"{name} must lie in {opening}{low:.4g}, {high:.4g}{closing}, got {value}"
        )
    return float(value)


def written_number(value: Any, name: str, high: float = math.inf) -> float:
    """A `number` from a command line or from YAML, which hands over `1e-4` as text."""
    if isinstance(value, str):
        with suppress(ValueError):
            value = float(value)
    return number(value, name, high=high)


def count(value: Any, name: str, least: int = 1) -> int:
    if not isinstance(value, int | np.integer) or isinstance(value, bool):
        raise TypeError(f"{name} must be an integer, got {value!r}")
    if value < least:
        raise ValueError(f"{name} must be at least {least}, got {value}")
    return int(value)


def flag(value: Any, name: str, hint: str = "") -> bool:
    if not (isinstance(value, int | np.integer | np.bool_) and value in (0, 1)):
        kind = type(value).__name__
        raise TypeError(f"{name} must be True or False, got {kind}{hint}")
    return bool(value)


def choice(value: Any, name: str, choices: Collection[Any]) -> Any:
    if value not in list(choices):
        listed = ", ".join(map(repr, choices))
        raise ValueError(f"{name} must be one of {listed}, got {value!r}")
    return value


def together(**values: Any) -> None:
    """Require all of these, or none."""
    if len({value is None for value in values.values()}) > 1:
        raise ValueError(f"{' and '.join(values)} must be given together")


def exclusive(**values: Any) -> None:
    """Require at most one of these."""
    if sum(value is not None for value in values.values()) > 1:
        raise ValueError(f"give {' or '.join(values)}, not both")
