"""Choosing a back end, and finding CuPy."""

from collections.abc import Callable
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np

BACKENDS = ("auto", "numpy", "numba", "cupy")


class NoGPUError(RuntimeError):
    """CuPy or a GPU is missing."""


def load_cupy() -> ModuleType:
    """The cupy module, once it is known to see a GPU."""
    try:
        import cupy
    except ImportError as error:
        raise NoGPUError(
            "backend 'cupy' needs CuPy: install the cuda12 or cuda13 extra, "
            "such as pip install '.[cuda12]'"
        ) from error
    if not cupy.is_available():
        raise NoGPUError(
            "backend 'cupy' found no GPU: install an NVIDIA driver and the extra "
            "(cuda12 or cuda13) that matches it"
        )
    _require_libraries(cupy)
    return cupy


@cache
def _require_libraries(cupy: ModuleType) -> None:
    """CuPy loads its compiler and cuBLAS only when they are first used."""
    try:
        square = cupy.ones((2, 2))
        float((square @ square).sum())
    except (ImportError, OSError, RuntimeError) as error:
        raise NoGPUError(
            "backend 'cupy' cannot use the CUDA libraries: install a CUDA toolkit, or "
            f"CuPy's ctk extra, such as pip install 'cupy-cuda12x[ctk]' ({error})"
        ) from error


@cache
def fused(cupy: ModuleType, function: Callable[..., Any]) -> Callable[..., Any]:
    """An elementwise function as one kernel, which takes its name: so no lambda."""
    return cupy.fuse(function)


def on_gpu(array: Any) -> bool:
    """Whether this is a CuPy array, dense or sparse."""
    return type(array).__module__.startswith("cupy")


def array_module(*arrays: Any) -> ModuleType:
    return load_cupy() if any(map(on_gpu, arrays)) else np


def to_host(array: Any) -> Any:
    return array.get() if on_gpu(array) else array


def free_gpu_memory() -> float:
    """Bytes that CuPy can still allocate, its pool's spare blocks included."""
    cupy = load_cupy()
    return (
        cupy.cuda.runtime.memGetInfo()[0] + cupy.get_default_memory_pool().free_bytes()
    )


def resolve_backend(backend: str, *arrays: Any) -> str:
    """Turn "auto" into CuPy for inputs that are on a GPU, and Numba otherwise."""
    if backend not in BACKENDS:
        raise ValueError(f"backend must be one of {BACKENDS}, got {backend!r}")
    inputs_on_gpu = any(map(on_gpu, arrays))
    if backend == "auto":
        return "cupy" if inputs_on_gpu else "numba"
    if inputs_on_gpu and backend != "cupy":
        raise ValueError(f"backend {backend!r} cannot take CuPy arrays; use 'cupy'")
    return backend
