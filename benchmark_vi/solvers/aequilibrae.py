from solvers_pkg.bench.outcomes import Iterate
from solvers_pkg.bench.peers.traffic import aequilibrae_bfw
from solvers_pkg.bench.solver import RerunSolver
from solvers_pkg.vi import TrafficEquilibrium


class Solver(RerunSolver):
    """AequilibraE's biconjugate Frank-Wolfe, for traffic equilibrium.

    The method is that of Mitradjieva and Lindberg, 2013.
    """

    name = "AequilibraE"
    requires = {"aequilibrae": "traffic"}
    requirements = ["pip::aequilibrae>=2.0"]
    test_config = {"dataset": {"name": "traffic"}}

    def check(self) -> None:
        self.task.require(TrafficEquilibrium)

    def attempt(self, effort: int) -> Iterate:
        return aequilibrae_bfw(
            **self.task.arguments, tol=self.task.tol, max_iter=effort
        )
