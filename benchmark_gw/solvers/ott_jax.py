from solvers_pkg.bench.budget import positive_number
from solvers_pkg.bench.gw import arrays
from solvers_pkg.bench.outcomes import Iterate
from solvers_pkg.bench.peers.ott_jax import compile_ott, ott_entropic
from solvers_pkg.bench.solver import RerunSolver


class Solver(RerunSolver):
    """ott-jax's entropic solver, compiled ahead, in float64 on the CPU.

    Cuturi et al., "Optimal Transport Tools (OTT): A JAX Toolbox for all things
    Wasserstein", arXiv 2201.12324.
    """

    name = "ott-jax"
    parameters = {"epsilon": [1e-2]}
    requires = {"ott": "ott"}
    requirements = ["pip::ott-jax>=0.5"]

    def efforts(self) -> list[int]:
        # Few caps, as each takes seconds to compile. 50 is the library's default.
        return [5, 50]

    def compile(self) -> None:
        task = self.task
        for cap in self.efforts():
            compile_ott(len(task.p), len(task.q), task.M is not None, cap)

    def attempt(self, effort: int) -> Iterate:
        epsilon = positive_number("epsilon", self.epsilon)
        return ott_entropic(*arrays(self.task), epsilon=epsilon, max_iter=effort)
