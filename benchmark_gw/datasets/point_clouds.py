from typing import Any

from solvers_pkg.bench.dataset import BenchDataset
from solvers_pkg.data.clouds import point_clouds


class Dataset(BenchDataset):
    """A point cloud against a turned, jittered copy. Score: correspondence error."""

    name = "point_clouds"
    parameters = {"n": [100], "noise": [0.05], "dim": [3], "metric": ["euclidean"]}
    test_parameters = {"n": [20]}

    def get_data(self) -> dict[str, Any]:
        seed = self.get_seed(use_repetition=True)
        return {"instance": point_clouds(seed=seed, **self.settings)}
