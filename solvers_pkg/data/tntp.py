"""Road networks in the TNTP format of Transportation Networks for Research."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from solvers_pkg.arguments import written_number
from solvers_pkg.data.download import catalogue, check_name, fetch
from solvers_pkg.data.table import Table
from solvers_pkg.data.text import DataFileError, PathLike, content_lines, finite_number
from solvers_pkg.memory import require_memory

_METADATA = re.compile(r"\s*<([^>]*)>([^~]*)")
_LINK_FIELDS = "tail, head, capacity, length, free-flow time, B, power"
# A shortest-path search keeps several arrays with an entry for each node.
_BYTES_PER_NODE = 64


@dataclass(frozen=True)
class RoadNetwork:
    """Links in file order and the positive demands between different zones.

    Nodes are numbered from 0. No path passes through a node below `first_thru_node`.
    """

    n_nodes: int
    first_thru_node: int
    tail: np.ndarray
    head: np.ndarray
    capacity: np.ndarray
    length: np.ndarray
    free_flow_time: np.ndarray
    b: np.ndarray
    power: np.ndarray
    toll: np.ndarray
    origins: np.ndarray
    destinations: np.ndarray
    demand: np.ndarray

    def arguments(
        self, toll_weight: float = 0.0, distance_weight: float = 0.0
    ) -> dict[str, Any]:
        """The keyword arguments of `TrafficEquilibrium`."""
        toll_weight = written_number(toll_weight, "toll_weight")
        distance_weight = written_number(distance_weight, "distance_weight")
        priced_or_unused = ("toll", "length", "n_nodes")
        kept = {k: v for k, v in vars(self).items() if k not in priced_or_unused}
        fixed_cost = toll_weight * self.toll + distance_weight * self.length
        return {**kept, "fixed_cost": fixed_cost}


def network_files(name: str) -> list[Path]:
    """The net file and the trips file of a named network."""
    check_name(name, "tntp/")
    return [fetch(p) for p in sorted(catalogue()) if p.startswith(f"tntp/{name}/")]


def published_weights(name: str | None) -> tuple[float, float]:
    """The toll and distance weights behind a network's published equilibrium."""
    return (0.02, 0.04) if name == "Chicago-Sketch" else (0.0, 0.0)


def read_tntp(net_path: PathLike, trips_path: PathLike) -> RoadNetwork:
    net = _File(net_path)
    table, links = _read_links(net)
    n_nodes = net.count("NUMBER OF NODES", int(links[:, :2].max()))
    require_memory(_BYTES_PER_NODE * n_nodes, f"{net_path} ({n_nodes:,} nodes)")
    _check_nodes(table, links[:, :2], n_nodes, "node")
    tail, head = links[:, :2].T.astype(np.int64, order="C") - 1
    capacity, length, free_flow_time, b, power = links[:, 2:7].T.copy()
    toll = links[:, 8].copy() if links.shape[1] > 8 else np.zeros(len(links))
    first_thru_node = max(net.count("FIRST THRU NODE", 1) - 1, 0)
    n_zones = min(net.count("NUMBER OF ZONES", n_nodes), n_nodes)
    trips = _read_trips(_File(trips_path), n_zones)
    return RoadNetwork(
        n_nodes,
        first_thru_node,
        tail,
        head,
        capacity,
        length,
        free_flow_time,
        b,
        power,
        toll,
        *trips,
    )


class _File:
    """The `<NAME> value` lines of a TNTP file, and its other lines."""

    def __init__(self, path: PathLike) -> None:
        self.path = path
        self.metadata: dict[str, tuple[int, str]] = {}
        self.body: list[tuple[int, str]] = []
        for number, line in content_lines(path, "[~#]"):
            if match := _METADATA.match(line):
                name = " ".join(match[1].upper().split())
                self.metadata[name] = number, match[2].strip()
            elif text := line.partition("~")[0].replace(";", " ").strip():
                self.body.append((number, text))
        if not self.body:
            raise DataFileError(path, "holds metadata but no data")

    def number(self, name: str, default: float) -> float:
        if name not in self.metadata:
            return default
        line, text = self.metadata[name]
        return finite_number(text, self.path, line)

    def count(self, name: str, default: int) -> int:
        value = self.number(name, default)
        if name in self.metadata and (value < 0 or value != int(value)):
            raise self.error(name, "must be a whole number")
        return int(value)

    def error(self, name: str, cause: str) -> DataFileError:
        line, text = self.metadata[name]
        return DataFileError(self.path, f"<{name}> {text} {cause}", line)


def _read_links(net: _File) -> tuple[Table, np.ndarray]:
    numbers, lines = map(list, zip(*net.body, strict=True))
    table = Table(net.path, numbers, lines, None)
    if len(table.fields(0)) < 7:
        raise table.error(0, f"expected a link: {_LINK_FIELDS}")
    links = table.numbers()
    if net.count("NUMBER OF LINKS", len(links)) != len(links):
        raise net.error(
            "NUMBER OF LINKS", f"differs from the {len(links)} links listed"
        )
    if (negative := np.argwhere(links[:, :7] < 0)).size:
        row, column = negative[0]
        raise table.error(row, f"the {_LINK_FIELDS.split(', ')[column]} is negative")
    if (closed := np.flatnonzero((links[:, 2] == 0) & (links[:, 5] > 0))).size:
        raise table.error(closed[0], "the capacity is 0")
    return table, links


def _check_nodes(table: Table, ids: np.ndarray, highest: int, kind: str) -> None:
    if (bad := np.argwhere((ids < 1) | (ids > highest) | (ids != np.round(ids)))).size:
        cause = f"{kind} {ids[tuple(bad[0])]:.15g} is not one of 1 to {highest}"
        raise table.error(bad[0, 0], cause)


def _read_trips(
    trips: _File, n_zones: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    numbers, entries, origin = [], [], ""
    for number, text in trips.body:
        fields = text.replace(":", " : ").split()
        if fields[0].lower() == "origin" and len(fields) > 1:
            origin, fields = fields[1], fields[2:]
            finite_number(origin, trips.path, number)
        if not origin or len(fields) % 3 or set(fields[1::3]) - {":"}:
            expected = "'destination : trips;'" if origin else "'Origin' and a zone"
            raise DataFileError(trips.path, f"expected {expected}", number)
        entries += [
            f"{origin} {d} {v}" for d, v in zip(fields[::3], fields[2::3], strict=True)
        ]
        numbers += [number] * (len(fields) // 3)
    if not entries:
        raise DataFileError(trips.path, "lists no trips")
    table = Table(trips.path, numbers, entries, None)
    values = table.numbers()
    _check_nodes(table, values[:, :2], n_zones, "zone")
    origins, destinations = values[:, :2].T.astype(np.int64) - 1
    demand = values[:, 2]
    if demand.min() < 0:
        raise table.error(int(demand.argmin()), "the demand is negative")
    order = np.lexsort((destinations, origins))
    repeated = (np.diff(origins[order]) == 0) & (np.diff(destinations[order]) == 0)
    if repeated.any():
        raise table.error(order[1:][repeated][0], "this pair of zones is listed twice")
    # The total is the only sign of a file cut short; entries may have been rounded.
    total = demand.sum()
    if abs(trips.number("TOTAL OD FLOW", total) - total) > 1e-3 * total:
        raise trips.error(
            "TOTAL OD FLOW", f"differs from the {total:.10g} trips listed"
        )
    keep = (demand > 0) & (origins != destinations)
    if not keep.any():
        raise DataFileError(trips.path, "lists no trips between different zones")
    return origins[keep], destinations[keep], demand[keep]
