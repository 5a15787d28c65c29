from typing import Any

from solvers_pkg.bench.dataset import BenchDataset
from solvers_pkg.data.random_graphs import power_law_graphs


class Dataset(BenchDataset):
    """A heavy-tailed random graph against a shuffled copy with extra edges.

    Barabási and Albert, "Emergence of scaling in random networks", Science 286, 1999.
    Score: accuracy.
    """

    name = "power_law"
    parameters = {
        "n": [100],
        "structure": ["adjacency"],
        "attachments": [5],
        "noise": [0.05],
    }
    test_parameters = {"n": [20]}

    def get_data(self) -> dict[str, Any]:
        seed = self.get_seed(use_repetition=True)
        return {"instance": power_law_graphs(seed=seed, **self.settings)}
