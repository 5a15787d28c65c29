"""Matrix products and hot loops: `plain` for NumPy and CuPy, the rest for Numba."""

from .plain import Backend, CupyBackend


def open_backend(name: str) -> Backend:
    """The kernels of one solve, to be closed after it."""
    if name == "numba":
        from .numba_backend import NumbaBackend

        return NumbaBackend()
    return CupyBackend() if name == "cupy" else Backend()
