from pathlib import Path
from typing import Any

from solvers_pkg import arguments
from solvers_pkg.bench.dataset import BenchDataset
from solvers_pkg.data.alignment import network_file, thinned_network
from solvers_pkg.data.text import existing_file


class Dataset(BenchDataset):
    """A real network against a copy with a share of its edges removed.

    The named ones are credited in docs/data.md. Scores: accuracy and wrong edges.
    """

    name = "network"
    parameters = {
        "name": [None],
        "path": [None],
        "removed": [0.05],
        "structure": ["adjacency"],
        "directed": [False],
        "weighted": [True],
        "header": [None],
    }

    def files(self) -> list[Path]:
        name = self.settings["name"]
        arguments.exclusive(name=name, path=self.path)
        if name is not None:
            return [network_file(name)]
        return [] if self.path is None else [existing_file(self.path)]

    def get_data(self) -> dict[str, Any]:
        if not (files := self.files()):
            return {"skip_reason": "set name to a network's, or path to an edge list"}
        settings: dict[str, Any] = self.settings | {"path": files[0]}
        del settings["name"]
        seed = self.get_seed(use_repetition=True)
        return {"instance": thinned_network(seed=seed, **settings)}
