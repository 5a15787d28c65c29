from pkgutil import resolve_name
from typing import Any

from solvers_pkg.bench.all_pairs import in_a_loop
from solvers_pkg.bench.gw import arrays
from solvers_pkg.bench.outcomes import Iterate, Skip
from solvers_pkg.bench.peers.function import call_like_pot
from solvers_pkg.bench.solver import RerunSolver
from solvers_pkg.data.instance import GWCollection


class Solver(RerunSolver):
    """Any function with POT's signature, named as "module:function".

    It is called as `f(C1, C2, p, q)` or, with fused=True, as
    `f(M, C1, C2, p, q, alpha=alpha)`, and returns the plan.
    """

    name = "function"
    parameters = {
        "target": ["solvers_pkg.pot:ipg_gromov_wasserstein"],
        "fused": [False],
    }
    unnamed = {"fused": False}
    test_config = {"target": "ot.gromov:gromov_wasserstein"}

    def named_modules(self) -> list[str]:
        return [self.target.partition(":")[0]]

    def check(self) -> None:
        self.function = self._function(self.task.M is not None)

    def efforts(self) -> list[None]:
        return [None]

    def attempt(self, effort: None) -> Iterate:
        return call_like_pot(self.function, *arrays(self.task))

    def all_pairs(self, collection: GWCollection) -> Iterate:
        function = self._function(collection.features is not None)
        return in_a_loop(
            collection, lambda pair: call_like_pot(function, *arrays(pair))
        )

    def _function(self, is_fused: bool) -> Any:
        if self.fused != is_fused:
            raise Skip(f"this instance needs a function with fused={is_fused}")
        return resolve_name(self.target)
