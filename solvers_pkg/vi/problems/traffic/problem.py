"""The user equilibrium of a road network with BPR link costs."""

from functools import cached_property
from os import PathLike
from typing import Any, Self

import numpy as np

from .... import arguments
from ...errors import NotApplicableError
from ...kernels.plain import Array, Backend
from ...methods.base import Method
from ...operators.base import Meter, Operator
from ...outer.restrictions import Restrictions
from ..base import Problem


def _nonnegative(value: Array, name: str, size: int | None) -> Array:
    values = arguments.vector(value, name, size)
    if (values < 0).any():
        raise ValueError(f"{name} is negative at position {values.argmin()}")
    return values


def _nodes(value: Array, name: str, size: int | None) -> Array:
    values = _nonnegative(value, name, size)
    if (values % 1).any():
        raise ValueError(f"{name} must hold whole node numbers")
    return values.astype(np.int64)


class TrafficEquilibrium(Problem):
    """Link flows at which no traveller has a cheaper path (Wardrop's equilibrium).

    A link from `tail` to `head` costs free_flow_time · (1 + b · (flow / capacity)^power)
    + fixed_cost. Nodes count from 0; a path may start or end at a node below
    `first_thru_node`, but not pass through one. A point and the solution are the link
    flows, and the gap is the share of the total cost that shortest paths would save.
    """

    needs_rounds = True

    def __init__(
        self,
        tail: Array,
        head: Array,
        capacity: Array,
        free_flow_time: Array,
        b: Array,
        power: Array,
        origins: Array,
        destinations: Array,
        demand: Array,
        fixed_cost: Array = 0.0,
        first_thru_node: int = 0,
    ) -> None:
        self.tail = _nodes(tail, "tail", None)
        n = arguments.count(len(self.tail), "the number of links", 1)
        self.head = _nodes(head, "head", n)
        capacity = _nonnegative(capacity, "capacity", n)
        power = _nonnegative(power, "power", n)
        time = _nonnegative(free_flow_time, "free_flow_time", n)
        factor = time * _nonnegative(b, "b", n)
        constant = time + arguments.vector(fixed_cost, "fixed_cost", n)
        constant = _nonnegative(constant, "free_flow_time + fixed_cost", n)
        constant, factor = constant + factor * (power == 0), factor * (power > 0)
        if (closed := (capacity == 0) & (factor > 0)).any():
            raise ValueError(
                f"capacity is 0 on link {closed.argmax()}, whose cost depends on it"
            )
        self.bpr = np.column_stack(
            [constant, factor, 1 / np.where(factor > 0, capacity, 1), power]
        )
        origins = _nodes(origins, "origins", None)
        destinations = _nodes(destinations, "destinations", len(origins))
        demand = _nonnegative(demand, "demand", len(origins))
        travels = (demand > 0) & (origins != destinations)
        self.demand = origins[travels], destinations[travels], demand[travels]
        self.first_thru_node = arguments.count(first_thru_node, "first_thru_node", 0)

    @classmethod
    def from_tntp(
        cls,
        net_path: str | PathLike,
        trips_path: str | PathLike,
        toll_weight: float = 0.0,
        distance_weight: float = 0.0,
    ) -> Self:
        """Read a network and its trips; each link also costs its weighted toll and length."""
        from ....data.tntp import read_tntp

        return cls(
            **read_tntp(net_path, trips_path).arguments(toll_weight, distance_weight)
        )

    @cached_property
    def _network(self) -> Any:
        from .network import Demand, Network

        demand = Demand(*self.demand)
        return Network(self.tail, self.head, self.bpr, demand, self.first_thru_node)

    def initial_point(self) -> Array:
        network = self._network
        return network.link_flows(network.shortest_paths(np.zeros(len(self.bpr))))

    def operator(self, backend: Backend) -> Operator:
        raise NotApplicableError(
            "it needs a fixed operator, and traffic generates its paths"
        )

    def default_method(self) -> Method:
        from .gradient_projection import GradientProjection

        return GradientProjection()

    def restrictions(
        self, backend: Backend, meter: Meter, scale: bool, start: Any
    ) -> Restrictions:
        from .generation import PathGeneration

        if not backend.compiles:
            raise NotApplicableError("traffic runs on the Numba back end only")
        return PathGeneration(self._network, backend, scale, start)

    def scores(self, point: Array) -> dict[str, float]:
        """The relative `gap` (or the flows' imbalance, if larger) and Beckmann's `primal`."""
        network, flows = self._network, arguments.vector(point, "point", len(self.bpr))
        return {"gap": network.gap(flows), "primal": network.beckmann(flows)}
