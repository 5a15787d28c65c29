from typing import Any

from solvers_pkg.bench.vi import LibrarySolver
from solvers_pkg.vi import aduca

DEFAULTS = {"beta": 0.8, "gamma": 0.2, "rho": 1.2, "mu": 0.0, "output": "last"}


class Solver(LibrarySolver):
    """The adaptive delayed-update cyclic algorithm, as published or tuned.

    Tuned, it has restarts and working sets, but no other method before or after it.

    Wei, Cai and Diakonikolas, "Adaptive Delayed-Update Cyclic Algorithm for
    Variational Inequalities", arXiv 2603.29128.
    """

    name = "ADUCA"
    method = aduca
    parameters = {
        "variant": ["tuned", "paper"],
        "scale": [True],
        "backend": ["auto"],
        **{key: [value] for key, value in DEFAULTS.items()},
    }
    unnamed = LibrarySolver.unnamed | DEFAULTS

    def options(self) -> dict[str, Any]:
        return super().options() | {"warm_start": False, "finish": False}
