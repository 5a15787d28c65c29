from pkgutil import resolve_name

from solvers_pkg.bench.gw import arrays
from solvers_pkg.bench.outcomes import Iterate, Skip
from solvers_pkg.bench.peers.function import call_like_pot
from solvers_pkg.bench.solver import RerunSolver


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
        if self.fused != (self.task.M is not None):
            raise Skip(f"this instance needs a function with fused={not self.fused}")
        self.function = resolve_name(self.target)

    def efforts(self) -> list[None]:
        return [None]

    def attempt(self, effort: None) -> Iterate:
        return call_like_pot(self.function, *arrays(self.task))
