"""The plain kernels on a GPU."""

from ...devices import free_gpu_memory, fused, load_cupy
from ..plan import Array
from .plain import Kernels


def _shifted(Z: Array, u: Array, v: Array) -> Array:
    return Z + u + v


def _stepped(T: Array, step: Array, G: Array) -> Array:
    return step * G + T


class CupyKernels(Kernels):
    # Reading a number off the device stalls it.
    check_every = 10

    def __init__(self) -> None:
        self.xp = load_cupy()
        import cupy.cublas
        import cupyx.scipy.sparse

        self._dot = cupy.cublas.dot
        self.sparse, self.csr = cupyx.scipy.sparse, cupyx.scipy.sparse.csr_matrix

    def to_host(self, X: Array) -> Array:
        return Kernels.csr(X.get()) if self.sparse.issparse(X) else X.get()

    def free_memory(self) -> float:
        return free_gpu_memory()

    def sum_by(self, index: Array, values: Array, size: int) -> Array:
        # Its bincount would wait for the device.
        sums = self.xp.zeros(size)
        self.xp.add.at(sums, index, values)
        return sums

    def vdot(self, X: Array, Y: Array) -> Array:
        # CuPy's own would form the whole product X ∘ Y.
        return self._dot(X.ravel(), Y.ravel())

    def shifted(self, Z: Array, u: Array, v: Array) -> Array:
        return fused(self.xp, _shifted)(Z, u, v)

    def stepped(self, T: Array, step: float, G: Array) -> Array:
        return fused(self.xp, _stepped)(T, G.dtype.type(step), G)
