from pathlib import Path
from typing import Any

from solvers_pkg import arguments
from solvers_pkg.bench.dataset import BenchDataset
from solvers_pkg.data.qaplib import qap_instance, qaplib_files, with_solution


class Dataset(BenchDataset):
    """A quadratic assignment problem. Score: the gap to the best known value.

    Burkard, Karisch and Rendl, QAPLIB, Journal of Global Optimization 10, 1997.
    """

    name = "qaplib"
    parameters = {"name": [None], "path": [None]}

    def files(self) -> list[Path]:
        name = self.settings["name"]
        arguments.exclusive(name=name, path=self.path)
        if name is not None:
            return qaplib_files(name)
        return [] if self.path is None else with_solution(self.path)

    def get_data(self) -> dict[str, Any]:
        if not (files := self.files()):
            return {"skip_reason": "set name (such as nug12), or path to a .dat file"}
        solution = files[1] if len(files) > 1 else None
        seed = self.get_seed(use_repetition=True)
        return {"instance": qap_instance(files[0], solution, seed)}
