from solvers_pkg.bench.vi import LibrarySolver
from solvers_pkg.vi import extragradient


class Solver(LibrarySolver):
    """The extragradient method, with a backtracking step; "tuned" adds restarts.

    Korpelevich, 1976.
    """

    name = "Extragradient"
    method = extragradient
    parameters = {"variant": ["paper"], "scale": [True], "backend": ["auto"]}
    unnamed = LibrarySolver.unnamed | {"variant": "paper"}
