"""All that iPG does to n x m arrays: in NumPy, in CuPy, or compiled by Numba."""

from .plain import Kernels


def kernels_for(backend: str) -> Kernels:
    """The kernels of "numpy", "numba" or "cupy", for one solve."""
    if backend == "numba":
        from .numba_backend import NumbaKernels

        return NumbaKernels()
    if backend == "cupy":
        from .cupy_backend import CupyKernels

        return CupyKernels()
    return Kernels()
