"""The compiled inner product, which needs neither BLAS nor its threads."""

from typing import Any

from .jit import leaf_kernel


@leaf_kernel
def dot(a: Any, b: Any) -> float:
    total = 0.0
    for j in range(len(a)):
        total += a[j] * b[j]
    return total
