from dataclasses import replace

from solvers_pkg.bench.outcomes import Iterate
from solvers_pkg.bench.peers.svm import clarabel_svm
from solvers_pkg.bench.solver import RerunSolver
from solvers_pkg.vi import ElasticNetSVM


class Solver(RerunSolver):
    """An interior-point method on the SVM's quadratic program.

    Goulart and Chen, "Clarabel: An interior-point solver for conic programs with
    quadratic objectives", arXiv 2405.12762.
    """

    name = "Clarabel"
    requires = {"clarabel": "peers"}
    requirements = ["pip::clarabel>=0.10"]

    def check(self) -> None:
        self.task.require(ElasticNetSVM)

    def rehearse(self) -> None:
        """Nothing to compile, and no short call to make."""

    def efforts(self) -> list[float]:
        # Its own test is not the certificate: tighten it until the gap is on target.
        return [self.task.tol / 10**digits for digits in range(5)]

    def attempt(self, effort: float) -> Iterate:
        found = clarabel_svm(
            **self.task.arguments, tol=effort, seconds=self.limits.own_time_limit
        )
        return replace(found, converged=False)
