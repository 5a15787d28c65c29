"""Checking the arrays and numbers that the solvers are given."""

import math
from contextlib import suppress
from typing import Any

import numpy as np
import scipy.sparse

from .devices import on_gpu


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


def number(
    value: float,
    name: str,
    low: float = 0.0,
    high: float = math.inf,
    strict: bool = False,
) -> float:
    """A finite number from `low` to `high`, the ends excluded if `strict`."""
    if not isinstance(value, int | float | np.integer | np.floating):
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


def count(value: int, name: str, least: int) -> int:
    if not isinstance(value, int | np.integer):
        raise TypeError(f"{name} must be an integer, got {value!r}")
    if value < least:
        raise ValueError(f"{name} must be at least {least}, got {value}")
    return int(value)


def choice(value: str, name: str, *choices: str) -> str:
    if value not in choices:
        raise ValueError(f"{name} must be one of {choices}, got {value!r}")
    return value
