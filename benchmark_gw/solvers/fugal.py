from functools import partial

from solvers_pkg.bench.budget import positive_number
from solvers_pkg.bench.outcomes import Iterate
from solvers_pkg.bench.peers import fugal
from solvers_pkg.bench.recorder import Recorder
from solvers_pkg.bench.solver import BenchSolver


class Solver(BenchSolver):
    """FUGAL, an aligner of unweighted graphs, which returns a matching.

    Bommakanti, Vonteri, Skitsas, Ranu, Mottin and Karras, "FUGAL: Feature-fortified
    Unrestricted Graph Alignment", NeurIPS 2024.
    """

    name = "FUGAL"
    parameters = {"mu": [0.5, 1.0, 2.0]}
    test_config = {"dataset": {"structure": "adjacency"}}

    def check(self) -> None:
        fugal.check(self.task)

    def solve(self, record: Recorder) -> Iterate | None:
        task, mu = self.task, positive_number("mu", self.mu)
        for steps, P in enumerate(fugal.iterates(task.C1, task.C2, mu), 1):
            snapshot = partial(fugal.iterate, P, (len(task.p), len(task.q)), steps)
            if steps < fugal.STEPS and record(snapshot):
                return None
        return snapshot()
