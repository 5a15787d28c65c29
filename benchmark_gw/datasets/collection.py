from pathlib import Path
from typing import Any

from solvers_pkg import arguments
from solvers_pkg.bench.dataset import BenchDataset
from solvers_pkg.data import collection


class Dataset(BenchDataset):
    """All pairs of many small spaces. Scores: the mean loss, and neighbour accuracy.

    MUTAG: Debnath et al. (1991). COX2 and BZR: Sutherland, O'Brien and Weaver (2003).
    Neurons: the Allen Cell Types Database, as sampled by Govek et al. (CAJAL, 2023).
    """

    name = "collection"
    parameters = {
        "name": [None],
        "path": [None],
        "kind": ["tu"],
        "labels": [None],
        "size": [None],
        "structure": ["shortest_path"],
        "fused": [False],
        "alpha": [0.5],
        "header": [None],
    }

    def source(self) -> tuple[Any, str]:
        name = self.settings["name"]
        arguments.exclusive(name=name, path=self.path)
        return (
            (self.path, self.kind)
            if name is None
            else collection.named_collection(name)
        )

    def files(self) -> list[Path]:
        path, kind = self.source()
        if path is None:
            return []
        labels = collection.labels_file(path, kind, self.labels)
        return collection.collection_files(path, kind) + labels

    def get_data(self) -> dict[str, Any]:
        path, kind = self.source()
        if path is None:
            return {
                "skip_reason": "set name to MUTAG, COX2, BZR or neurons, or set path"
            }
        settings: dict[str, Any] = self.settings | {"path": path, "kind": kind}
        del settings["name"]
        seed = self.get_seed(use_repetition=True)
        return {"instance": collection.read_collection(seed=seed, **settings)}
