from pathlib import Path
from typing import Any

from solvers_pkg import arguments
from solvers_pkg.bench.dataset import BenchDataset
from solvers_pkg.data.alignment import edge_list_pair
from solvers_pkg.data.text import existing_file


class Dataset(BenchDataset):
    """Your own two graphs. Score: accuracy, if `truth` is given."""

    name = "edge_lists"
    parameters = {
        "path1": [None],
        "path2": [None],
        "truth": [None],
        "structure": ["adjacency"],
        "directed": [False],
        "weighted": [True],
        "header": [None],
    }

    def files(self) -> list[Path]:
        arguments.together(path1=self.path1, path2=self.path2)
        paths = self.path1, self.path2, None if self.truth == "names" else self.truth
        return [existing_file(path) for path in paths if path is not None]

    def get_data(self) -> dict[str, Any]:
        if not self.files() or self.path1 is None:
            return {"skip_reason": "set path1 and path2 to two edge lists"}
        seed = self.get_seed(use_repetition=True)
        return {"instance": edge_list_pair(seed=seed, **self.settings)}
