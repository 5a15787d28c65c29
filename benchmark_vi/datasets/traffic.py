from pathlib import Path
from typing import Any

from solvers_pkg.arguments import exclusive, together
from solvers_pkg.bench.dataset import BenchDataset
from solvers_pkg.data.road_grid import grid_network
from solvers_pkg.data.text import existing_file
from solvers_pkg.data.tntp import network_files, published_weights, read_tntp
from solvers_pkg.vi import TrafficEquilibrium


class Dataset(BenchDataset):
    """Traffic equilibrium on a named network, on TNTP files, or by default on a grid.

    Transportation Networks for Research Core Team, "Transportation Networks for
    Research"; for academic research only. A weight of None is the published one.
    """

    name = "traffic"
    parameters = {
        "name": [None],
        "net": [None],
        "trips": [None],
        "side": [6],
        "toll_weight": [None],
        "distance_weight": [None],
    }
    test_parameters = {"side": [3]}

    def files(self) -> list[Path]:
        name = self.settings["name"]
        together(net=self.net, trips=self.trips)
        exclusive(name=name, net=self.net)
        if name is not None:
            return network_files(name)
        return [existing_file(p) for p in (self.net, self.trips) if p is not None]

    def get_data(self) -> dict[str, Any]:
        if files := self.files():
            network = read_tntp(*files)
        else:
            network = grid_network(self.side, self.get_seed(use_repetition=True))
        toll, distance = published_weights(self.settings["name"])
        arguments = network.arguments(
            toll if self.toll_weight is None else self.toll_weight,
            distance if self.distance_weight is None else self.distance_weight,
        )
        return {"problem": TrafficEquilibrium, "arguments": arguments}
