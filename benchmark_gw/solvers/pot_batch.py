from solvers_pkg import arguments
from solvers_pkg.bench.budget import positive_number
from solvers_pkg.bench.gw import CollectionSolver
from solvers_pkg.bench.outcomes import Iterate
from solvers_pkg.bench.peers.many_pairs import pot_batch
from solvers_pkg.data.instance import GWCollection


class Solver(CollectionSolver):
    """POT's `solve_gromov_batch`: proximal steps on many pairs at once.

    Xu, Luo, Zha and Carin, "Gromov-Wasserstein Learning for Graph Matching and Node
    Embedding", ICML 2019.
    """

    name = "POT-batch"
    parameters = {"epsilon": [0.1], "inner": [10]}

    def all_pairs(self, collection: GWCollection) -> Iterate:
        epsilon = positive_number("epsilon", self.epsilon)
        return pot_batch(collection, epsilon, arguments.count(self.inner, "inner"))
