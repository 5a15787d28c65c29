from typing import Any

from solvers_pkg.bench.vi import LibrarySolver
from solvers_pkg.vi import graal


class Solver(LibrarySolver):
    """The adaptive golden ratio algorithm; "tuned" adds restarts and working sets.

    Malitsky, 2020.
    """

    name = "GRAAL"
    method = graal
    parameters = {"variant": ["paper", "tuned"], "scale": [True], "backend": ["auto"]}
    parameters |= {"phi": [1.5], "norm": ["scaled"]}
    unnamed = LibrarySolver.unnamed | {"phi": 1.5, "norm": "scaled"}

    def options(self) -> dict[str, Any]:
        return super().options() | {"finish": False}
