from solvers_pkg.bench.outcomes import Iterate
from solvers_pkg.bench.peers.games import highs_game
from solvers_pkg.bench.recorder import Recorder
from solvers_pkg.bench.solver import BenchSolver
from solvers_pkg.vi import MatrixGame


class Solver(BenchSolver):
    """HiGHS on a game's linear program, by interior point or by simplex.

    Huangfu and Hall, Mathematical Programming Computation 10(1), 2018.
    """

    name = "HiGHS"
    parameters = {"method": ["ipm", "simplex"]}
    requires = {"highspy": "peers"}
    requirements = ["pip::highspy>=1.10"]
    test_config = {"dataset": {"name": "game"}}

    def check(self) -> None:
        self.task.require(MatrixGame)

    def rehearse(self) -> None:
        """Nothing to compile, and no short call to make."""

    def solve(self, record: Recorder) -> Iterate:
        seconds = self.limits.own_time_limit
        return highs_game(**self.task.arguments, method=self.method, seconds=seconds)
