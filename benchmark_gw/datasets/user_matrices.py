from pathlib import Path
from typing import Any

from solvers_pkg import arguments
from solvers_pkg.bench.dataset import BenchDataset
from solvers_pkg.data.text import existing_file
from solvers_pkg.data.user_matrices import user_matrices


class Dataset(BenchDataset):
    """Your own structure matrices or points, from .npy, .npz, .mtx or CSV files.

    Scores, if `truth` is given: accuracy and, for points, correspondence error.
    """

    name = "user_matrices"
    parameters = {
        "path1": [None],
        "path2": [None],
        "kind": ["matrices"],
        "metric": ["euclidean"],
        "p": [None],
        "q": [None],
        "M": [None],
        "alpha": [0.5],
        "truth": [None],
        "header": [None],
        "index": [None],
    }

    def files(self) -> list[Path]:
        arguments.together(path1=self.path1, path2=self.path2)
        truth = None if self.truth == "rows" else self.truth
        paths = self.path1, self.path2, self.p, self.q, self.M, truth
        return [existing_file(path) for path in paths if path is not None]

    def get_data(self) -> dict[str, Any]:
        if not self.files() or self.path1 is None:
            return {"skip_reason": "set path1 and path2 to two matrices or point sets"}
        seed = self.get_seed(use_repetition=True)
        return {"instance": user_matrices(seed=seed, **self.settings)}
