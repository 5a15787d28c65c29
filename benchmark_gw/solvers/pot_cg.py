from solvers_pkg.bench.all_pairs import in_a_loop
from solvers_pkg.bench.gw import arrays
from solvers_pkg.bench.outcomes import Iterate
from solvers_pkg.bench.peers.pot import cg
from solvers_pkg.bench.solver import RerunSolver
from solvers_pkg.data.instance import GWCollection


class Solver(RerunSolver):
    """POT's conditional gradient, with no cap on the pivots of its inner solver.

    Vayer, Chapel, Flamary, Tavenard and Courty, "Optimal Transport for structured
    data with application on graphs", ICML 2019.
    """

    name = "POT-CG"
    parameters = {"n_starts": [1]}

    def attempt(self, effort: int) -> Iterate:
        seed = self.get_seed(use_repetition=True)
        return cg(
            *arrays(self.task), max_iter=effort, n_starts=self.n_starts, seed=seed
        )

    def all_pairs(self, collection: GWCollection) -> Iterate:
        options = {
            "n_starts": self.n_starts,
            "seed": self.get_seed(use_repetition=True),
        }
        return in_a_loop(collection, lambda pair: cg(*arrays(pair), **options))
