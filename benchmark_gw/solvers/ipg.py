from solvers_pkg.bench.all_pairs import by_pairwise
from solvers_pkg.bench.gw import capped_ipg, run_ipg
from solvers_pkg.bench.outcomes import Iterate, Skip
from solvers_pkg.bench.recorder import Recorder
from solvers_pkg.bench.solver import BenchSolver
from solvers_pkg.data.instance import GWCollection


class Solver(BenchSolver):
    """Inexact projected gradient, as published or tuned.

    Liang and Yang, "A Provably Convergent and Practical Algorithm for
    Gromov-Wasserstein Optimal Transport", arXiv 2605.04175.
    """

    name = "iPG"
    parameters = {"variant": ["tuned", "paper"], "n_starts": [1], "backend": ["auto"]}

    def solve(self, record: Recorder) -> Iterate | None:
        options = self.options() | {"seed": self.get_seed(use_repetition=True)}
        if self.n_starts == 1:
            return run_ipg(self.task, record, **options)
        # As for every solver with several starts, each row is timed over all of them.
        return self.call_repeatedly(
            lambda cap: capped_ipg(self.task, cap, **options), record
        )

    def all_pairs(self, collection: GWCollection) -> Iterate:
        if self.variant != "tuned" or self.backend not in ("auto", "numba"):
            raise Skip("all pairs are solved by the tuned variant on Numba")
        seed = self.get_seed(use_repetition=True)
        return by_pairwise(collection, n_starts=self.n_starts, seed=seed)
