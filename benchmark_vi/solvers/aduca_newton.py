from solvers_pkg.bench.vi import PipelineSolver
from solvers_pkg.vi import aduca


class Solver(PipelineSolver):
    """Tuned ADUCA on the SVM, with Newton's method where a round misses its target."""

    name = "ADUCA-Newton"
    method = aduca
