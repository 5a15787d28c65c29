from pathlib import Path
from typing import Any

from solvers_pkg import arguments
from solvers_pkg.bench.dataset import BenchDataset
from solvers_pkg.data.meshes import mesh_files, mesh_pair
from solvers_pkg.data.text import existing_file


class Dataset(BenchDataset):
    """Geodesic distances on two meshes: named, your own, or by default generated.

    "human": SMPL bodies (Loper et al., 2015; CC BY 4.0). "spot": K. Crane (public
    domain). Both as prepared by O. Stein. Score: correspondence error.
    """

    name = "meshes"
    parameters = {
        "name": [None],
        "path1": [None],
        "path2": [None],
        "n": [100],
        "noise": [0.1],
    }
    test_parameters = {"n": [20]}

    def files(self) -> list[Path]:
        name = self.settings["name"]
        paths = [existing_file(p) for p in (self.path1, self.path2) if p is not None]
        arguments.exclusive(name=name, paths=paths or None)
        return paths if name is None else mesh_files(name)

    def get_data(self) -> dict[str, Any]:
        seed = self.get_seed(use_repetition=True)
        return {"instance": mesh_pair(self.files(), self.n, seed, self.noise)}
