"""A generated road network, for use offline."""

import numpy as np

from solvers_pkg import arguments
from solvers_pkg.data.tntp import RoadNetwork
from solvers_pkg.memory import require_memory


def grid_network(side: int = 6, seed: int = 0) -> RoadNetwork:
    """A congested square grid of two-way streets, with trips among 2 * side nodes."""
    arguments.count(side, "side", 2)
    require_memory(1000 * side**2, f"a {side:,} x {side:,} road grid")
    rng = np.random.default_rng(seed)
    nodes = rng.permutation(side**2).reshape(side, side)
    one_end = np.concatenate([nodes[:, :-1], nodes[:-1]], axis=None)
    other_end = np.concatenate([nodes[:, 1:], nodes[1:]], axis=None)
    length = np.tile(rng.uniform(1, 3, len(one_end)), 2)
    zones = rng.choice(side**2, size=2 * side, replace=False)
    origins, destinations = zones[np.argwhere(~np.eye(len(zones), dtype=bool)).T]
    return RoadNetwork(
        n_nodes=side**2,
        first_thru_node=0,
        tail=np.concatenate([one_end, other_end]),
        head=np.concatenate([other_end, one_end]),
        # The mean flow on a link is about 70 * side.
        capacity=side * rng.uniform(40, 120, len(length)),
        length=length,
        free_flow_time=length.copy(),
        b=np.full(len(length), 0.15),
        power=np.full(len(length), 4.0),
        toll=np.zeros(len(length)),
        origins=origins,
        destinations=destinations,
        demand=rng.uniform(20, 180, len(origins)),
    )
