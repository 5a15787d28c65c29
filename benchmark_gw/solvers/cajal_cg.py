from solvers_pkg.bench.gw import CollectionSolver
from solvers_pkg.bench.outcomes import Iterate
from solvers_pkg.bench.peers.many_pairs import cajal
from solvers_pkg.data.instance import GWCollection


class Solver(CollectionSolver):
    """CAJAL's conditional gradient, compiled by Cython.

    Govek et al., "CAJAL enables analysis and integration of single-cell morphological
    data using metric geometry", Nature Communications 14, 2023.
    """

    name = "CAJAL"
    requires = {"cajal": "cajal"}
    requirements = ["pip::cajal>=2"]

    def all_pairs(self, collection: GWCollection) -> Iterate:
        return cajal(collection)
