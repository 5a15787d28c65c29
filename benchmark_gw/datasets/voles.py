from pathlib import Path
from typing import Any

from solvers_pkg.bench.dataset import BenchDataset
from solvers_pkg.data.alignment import voles, voles_files


class Dataset(BenchDataset):
    """Wild voles that shared a trap, against the network with 80% of those edges.

    Davis et al. (2015). Scores: accuracy and wrong edges.
    """

    name = "voles"
    # benchopt expands "all" only in a data set that was asked for by name.
    parameters = {"structure": ["all"]}

    @classmethod
    def get_all_parameter_values(cls, name: str) -> list[str]:
        return ["adjacency"]

    def files(self) -> list[Path]:
        return [] if self.structure == "all" else voles_files()

    def get_data(self) -> dict[str, Any]:
        if not self.files():
            return {"skip_reason": "needs a download; select it with -d voles"}
        return {"instance": voles(self.get_seed(use_repetition=True), self.structure)}
