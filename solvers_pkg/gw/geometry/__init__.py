"""One side of a problem: a structure matrix with its weights, and products with it."""

from ..kernels import Kernels
from ..options import Options
from ..plan import Array
from .base import Geometry
from .dense import DenseGeometry
from .sparse import SparseGeometry


def geometry_of(
    kernels: Kernels, C: Array, weights: Array, name: str, options: Options
) -> Geometry:
    """The cheaper geometry for C, however it is stored."""
    n, given_sparse = len(weights), kernels.sparse.issparse(C)
    if n > options.small_size:
        nonzeros = C.nnz if given_sparse else int(kernels.xp.count_nonzero(C))
        if nonzeros <= options.sparse_density * n * n:
            return SparseGeometry(kernels, kernels.csr(C), weights, name, options)
    C = C.toarray() if given_sparse else C
    return DenseGeometry(kernels, C, weights, name, options)
