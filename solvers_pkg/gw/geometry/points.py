"""A space given by the coordinates of its points."""

from dataclasses import dataclass

from ... import arguments
from ...devices import on_gpu
from ...memory import require_memory
from ..plan import Array


@dataclass(frozen=True)
class Points:
    """The rows of X, in place of the n x n matrix of their distances.

    Parameters
    ----------
    X : (n, d) array
    metric : "euclidean" or "sqeuclidean"
    """

    X: Array
    metric: str = "euclidean"

    def distances(self, name: str) -> Array:
        """The (n, n) matrix, on the host; `name` is the argument's, for errors."""
        from scipy.spatial.distance import cdist

        arguments.choice(self.metric, "metric", ("euclidean", "sqeuclidean"))
        X = arguments.real_array(self.X.get() if on_gpu(self.X) else self.X, name)
        if X.ndim != 2 or hasattr(X, "nnz"):
            raise ValueError(f"the points of {name} must be a dense n x d array")
        require_memory(8 * len(X) ** 2, f"the distances of {len(X):,} points")
        return cdist(X, X, self.metric)
