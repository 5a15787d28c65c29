from typing import Any

from solvers_pkg.bench.outcomes import Skip
from solvers_pkg.bench.vi import PipelineSolver
from solvers_pkg.vi import aduca


class Solver(PipelineSolver):
    """ADUCA-Newton after some epochs of Prox-SDCA: what `solve` runs on an SVM."""

    name = "Prox-SDCA-ADUCA-Newton"
    method = aduca

    def check(self) -> None:
        super().check()
        if self.task.arguments.get("l2") == 0 or self.backend not in ("auto", "numba"):
            raise Skip("Prox-SDCA needs l2 > 0, and Numba; see ADUCA-Newton")

    def options(self) -> dict[str, Any]:
        return super().options() | {"warm_start": True}
