from pathlib import Path
from typing import Any

from solvers_pkg.bench.dataset import BenchDataset
from solvers_pkg.data.partition import partition, partition_files


class Dataset(BenchDataset):
    """Splitting a graph into groups: planted ones, or email-Eu-core's 42 departments.

    Posed as by Xu, Luo and Carin (NeurIPS 2019). email-Eu-core: SNAP; Yin, Benson,
    Leskovec and Gleich (KDD 2017). Score: adjusted mutual information.
    """

    name = "partition"
    parameters = {"name": ["planted"], "degree_power": [0.5]}

    def files(self) -> list[Path]:
        return partition_files(self.settings["name"])

    def get_data(self) -> dict[str, Any]:
        seed = self.get_seed(use_repetition=True)
        return {"instance": partition(seed=seed, **self.settings)}
