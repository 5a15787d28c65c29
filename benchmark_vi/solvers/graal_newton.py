from solvers_pkg.bench.vi import PipelineSolver
from solvers_pkg.vi import graal


class Solver(PipelineSolver):
    """Tuned GRAAL on the SVM, with Newton's method where a round misses its target."""

    name = "GRAAL-Newton"
    method = graal
