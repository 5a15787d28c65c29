from pathlib import Path
from typing import Any

from solvers_pkg import arguments
from solvers_pkg.bench.dataset import BenchDataset
from solvers_pkg.data.tu import read_tu, tu_files, tu_folder, tu_pair


class Dataset(BenchDataset):
    """A pair of attributed graphs for each repetition, from a collection in TU format.

    MUTAG: Debnath et al. (1991). BZR: Sutherland, O'Brien and Weaver (2003).
    Format: Morris et al., TUDataset (2020).
    """

    name = "tu_graphs"
    parameters = {
        "name": [None],
        "path": [None],
        "fused": [True],
        "alpha": [0.5],
        "structure": ["shortest_path"],
    }

    def files(self) -> list[Path]:
        name = self.settings["name"]
        arguments.exclusive(name=name, path=self.path)
        folder = self.path if name is None else tu_folder(name)
        return [] if folder is None else tu_files(folder)

    def get_data(self) -> dict[str, Any]:
        if not (files := self.files()):
            return {"skip_reason": "set name to MUTAG or BZR, or path to a TU folder"}
        seed = self.get_seed(use_repetition=True)
        graphs = read_tu(files[0].parent)
        return {
            "instance": tu_pair(graphs, seed, self.fused, self.alpha, self.structure)
        }
