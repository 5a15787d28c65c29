from typing import Any

from solvers_pkg.arguments import written_number
from solvers_pkg.bench.dataset import BenchDataset
from solvers_pkg.data.operators import huber_constraints
from solvers_pkg.vi import ConstrainedHuber


class Dataset(BenchDataset):
    """The Huber function of ‖x‖ plus an elastic net, under m random equations Ax = b.

    From the code of Wei, Cai and Diakonikolas, arXiv 2603.29128.
    """

    name = "huber"
    parameters = {"m": [50], "n": [200], "l1": [1e-2], "l2": [1e-2], "delta": [0.1]}
    test_parameters = {"m": [4], "n": [10]}

    def get_data(self) -> dict[str, Any]:
        A, b = huber_constraints(self.m, self.n, self.get_seed(use_repetition=True))
        penalty = {
            k: written_number(getattr(self, k), k) for k in ("l1", "l2", "delta")
        }
        return {"problem": ConstrainedHuber, "arguments": {"A": A, "b": b, **penalty}}
