from pkgutil import resolve_name
from typing import Any

from solvers_pkg.bench.outcomes import Skip
from solvers_pkg.bench.vi import LibrarySolver
from solvers_pkg.vi import solve


class Solver(LibrarySolver):
    """Your own method, a generator of `(F, prox, u)`, named as "module:function".

    With variant=tuned it gets the restarts and working sets of the other tuned methods.
    """

    name = "function"
    method = solve
    parameters = {
        "target": [None],
        "variant": ["paper"],
        "scale": [True],
        "backend": ["auto"],
    }
    unnamed = LibrarySolver.unnamed | {"variant": "paper", "target": None}

    def named_modules(self) -> list[str]:
        return [self.target.partition(":")[0]] if self.target else []

    def check(self) -> None:
        if self.target is None:
            raise Skip("set target to your method, as 'module:function'")

    def options(self) -> dict[str, Any]:
        options = super().options()
        target = options.pop("target")
        return options | {"method": target and resolve_name(target)}
