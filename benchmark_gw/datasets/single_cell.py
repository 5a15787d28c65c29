from pathlib import Path
from typing import Any

from solvers_pkg import arguments
from solvers_pkg.bench.dataset import BenchDataset
from solvers_pkg.data.single_cell import user_cells
from solvers_pkg.data.text import existing_file


class Dataset(BenchDataset):
    """Your own two assays, with a cell in each row.

    Scores: FOSCTTM if `truth` pairs the cells, and label transfer if they have labels.
    """

    name = "single_cell"
    parameters = {
        "path1": [None],
        "path2": [None],
        "truth": [None],
        "labels1": [None],
        "labels2": [None],
        "neighbors": [None],
        "metric": ["correlation"],
        "normalize": [True],
        "header": [None],
        "index": [None],
    }

    def files(self) -> list[Path]:
        arguments.together(path1=self.path1, path2=self.path2)
        truth = None if self.truth == "rows" else self.truth
        paths = self.path1, self.path2, self.labels1, self.labels2, truth
        return [existing_file(path) for path in paths if path is not None]

    def get_data(self) -> dict[str, Any]:
        if not self.files() or self.path1 is None:
            return {"skip_reason": "set path1 and path2 to two tables of cells"}
        seed = self.get_seed(use_repetition=True)
        return {"instance": user_cells(seed=seed, **self.settings)}
