"""The default back end: compiled kernels, with threads of its own."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

from numba import config
from scipy.linalg import lapack

from ... import numba_dot
from ...threads import blas_threads, serial_blas
from . import numba_vectors
from .numba_matrix import NumbaMatrix
from .numba_threads import Team
from .plain import Array, Backend, Function

# In multiplications. Below the first BLAS takes one thread by itself. Above the second
# its threads meet so seldom that a busy machine does them no harm.
_UNTHREADED, _LONG = 2**18, 1e10


class NumbaBackend(Backend):
    compiles = True
    dot = staticmethod(numba_dot.dot)
    clipped_dot = staticmethod(numba_vectors.clipped_dot)
    distance = staticmethod(numba_vectors.distance)
    simplices = staticmethod(numba_vectors.simplices)

    def __init__(self) -> None:
        self._team = Team(min(blas_threads(), config.NUMBA_NUM_THREADS))

    def close(self) -> None:
        self._team.shutdown(wait=False)

    def factorising(self, operations: float) -> AbstractContextManager[Any]:
        return serial_blas() if _UNTHREADED < operations < _LONG else nullcontext()

    def factorise(self, system: Array) -> Function:
        factor, failed = lapack.dpotrf(system.T, clean=False)
        if failed:  # by rounding
            return super().factorise(system)
        return lambda right: lapack.dpotrs(factor, right)[0]

    def matrix(self, A: Array) -> NumbaMatrix:
        return NumbaMatrix(self, A, self._team)
