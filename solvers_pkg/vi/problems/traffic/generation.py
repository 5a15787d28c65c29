"""The rounds that grow the set of paths."""

from typing import Any, NamedTuple

from .... import arguments
from ...kernels.plain import Array, Backend
from ...operators.base import Position
from ...outer.restrictions import Restrictions, Round
from ...outer.run import Run
from ...result import VIResult
from .network import Network
from .numba_paths import Paths, open_choices
from .operator import PathOperator

_TARGET, _CYCLES = 0.1, 40  # of a round; the target is a share of the gap


class Routing(NamedTuple):
    """A position's memory: the paths in use, and the shortest ones at its flows."""

    network: Network
    paths: Paths


class PathGeneration(Restrictions):
    """Each round adds every pair's shortest path and drops the paths without flow."""

    check_every = 5

    def __init__(
        self, network: Network, backend: Backend, scale: bool, start: Any
    ) -> None:
        self.network, self._backend = network, backend
        self._scale, self._start = scale, start

    def begin(self, run: Run) -> Position:
        """Link flows do not tell their paths: they only choose the first shortest ones."""
        network, start, paths = self.network, self._start, None
        if isinstance(start, VIResult):
            if isinstance(start.memory, Routing):
                paths = network.adopt(*start.memory)
            start = start.point
        if paths is None:
            flows = arguments.vector(
                0 if start is None else start, "start", len(network.bpr)
            )
            if start is not None and (gap := network.gap(flows)) <= run.tol:
                return Position(flows, gap, None)
            paths = network.shortest_paths(flows)
        return self._assess(paths, network.link_flows(paths), run)

    def _assess(self, paths: Paths, flows: Array, run: Run) -> Position:
        run.meter.passes += 1
        paths, costs, gap = self.network.search(paths, flows)
        return Position(flows, gap, costs, Routing(self.network, paths))

    def restrict(self, position: Position, run: Run, failures: int) -> Round:
        self._paths = position.memory.paths
        choices, self._chosen, fixed = open_choices(self._paths, len(position.point))
        cost = self._backend.dot(position.point, position.value) or 1.0
        operator = PathOperator(self._backend, self.network.bpr, choices, fixed, cost)
        operator.share = len(choices.links) / max(len(self._paths.links), 1)
        operator.meter, self._current, u = run.meter, operator, choices.flows
        if self._scale:
            operator.scale()
        return Round(operator, u, operator.evaluate(u), _TARGET * position.gap, _CYCLES)

    def lift(self, u: Array) -> Array:
        return self._current.link_flows(u)

    def conclude(self, round: Round, u: Array, run: Run) -> Position:
        flows = self._paths.flows.copy()
        flows[self._chosen] = u
        return self._assess(self._paths._replace(flows=flows), self.lift(u), run)
