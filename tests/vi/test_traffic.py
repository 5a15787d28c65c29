"""Traffic equilibria against closed forms, SciPy's shortest paths and published values."""

import numpy as np
import pytest
from scipy import optimize, sparse
from vi_problems import real_file

from solvers_pkg import vi
from solvers_pkg.data.road_grid import grid_network

solvers = pytest.mark.parametrize(
    "solve", [vi.aduca, vi.gradient_projection, vi.coder_linesearch]
)

# Braess's network: the costs are 10x, 50 + x, 50 + x, 10 + x and 10x.
BRAESS = {
    "tail": [0, 0, 2, 2, 3],
    "head": [2, 3, 1, 3, 1],
    "capacity": 1.0,
    "free_flow_time": [1e-8, 50, 50, 10, 1e-8],
    "b": [1e9, 0.02, 0.02, 0.1, 1e9],
    "power": 1.0,
    "origins": [0],
    "destinations": [1],
    "demand": [6.0],
}


@solvers
@pytest.mark.parametrize(
    ("changes", "flows"),
    [
        ({}, [4, 2, 2, 2, 4]),
        ({"fixed_cost": [0, 0, 0, 100, 0]}, [3, 3, 3, 0, 3]),
        ({"first_thru_node": 3}, [0, 6, 0, 0, 6]),
        (
            {"origins": [0, 2, 0], "destinations": [1, 2, 1], "demand": [2, 9, 4]},
            [4, 2, 2, 2, 4],
        ),
        ({"demand": [0.0]}, [0, 0, 0, 0, 0]),
        (
            {"tail": [0, 0, 2, 2, 10**9], "head": [2, 10**9, 1, 10**9, 1]},
            [4, 2, 2, 2, 4],
        ),
    ],
)
def test_braess(solve, changes, flows):
    result = solve(vi.TrafficEquilibrium(**BRAESS | changes), tol=1e-10)
    assert result.converged
    np.testing.assert_allclose(result.solution, flows, atol=1e-6)


@solvers
@pytest.mark.parametrize("power", [0.5, 1.0, 4.0, 6.3])
def test_gap_on_the_whole_network_by_scipys_shortest_paths(solve, power):
    roads = grid_network(5, seed=1)
    problem = vi.TrafficEquilibrium(
        **roads.arguments() | {"power": power, "first_thru_node": 0}
    )
    flows = solve(problem, tol=1e-7).solution
    costs = roads.free_flow_time * (1 + roads.b * (flows / roads.capacity) ** power)
    distances = sparse.csgraph.dijkstra(
        sparse.csr_array((costs, (roads.tail, roads.head)))
    )
    gap = 1 - roads.demand @ distances[roads.origins, roads.destinations] / (
        flows @ costs
    )
    assert -1e-12 <= gap <= 1e-7
    assert problem.scores(flows)["gap"] == pytest.approx(gap, abs=1e-12)


@solvers
def test_beckmann_value_of_parallel_roads_by_root_finding(solve):
    time, capacity = np.random.default_rng(0).uniform(1, 3, (2, 8))

    def flows(cost):
        return capacity * (np.maximum(cost / time - 1, 0) / 0.15) ** 0.25

    x = flows(optimize.brentq(lambda cost: flows(cost).sum() - 20, 0, 1e3, xtol=1e-14))
    roads = [0] * 8, [1] * 8, capacity, time, 0.15, 4, [0], [1], [20]
    problem = vi.TrafficEquilibrium(*roads)
    beckmann = time @ (x + 0.03 * x * (x / capacity) ** 4)
    found = problem.scores(solve(problem, tol=1e-9).point)["primal"]
    assert found == pytest.approx(beckmann, rel=1e-9)


def test_an_earlier_result_lends_its_paths_to_other_trips():
    roads = grid_network(6).arguments()
    first = vi.solve(vi.TrafficEquilibrium(**roads))
    busier = vi.TrafficEquilibrium(**roads | {"demand": 1.001 * roads["demand"]})
    cold, warm, from_flows = (
        vi.solve(busier, start=s) for s in (None, first, first.point)
    )
    assert warm.history[0].gap < 0.01 * cold.history[0].gap
    for result in warm, from_flows:
        assert busier.scores(result.point)["gap"] <= 1e-6
    fewer = {key: roads[key][1:] for key in ("origins", "destinations", "demand")}
    other = vi.TrafficEquilibrium(**roads | fewer)
    assert other.scores(vi.solve(other, start=first).point)["gap"] <= 1e-6


def test_flows_that_miss_the_demand_have_a_gap():
    assert (
        vi.TrafficEquilibrium(**BRAESS).scores([4, 2, 2, 2, 3.9])["gap"]
        >= 0.2 / 6 - 1e-12
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"origins": [1], "destinations": [0]}, "no path from node 1 to node 0"),
        ({"first_thru_node": 4}, "no path from node 0 to node 1"),
        ({"demand": [-1.0]}, "demand is negative"),
        ({"capacity": 0.0}, "capacity is 0 on link 0"),
        ({"b": [1, 2]}, "b must be a vector of length 5"),
        ({"tail": [0, 0, 2, 2, 3.5]}, "whole node numbers"),
    ],
)
def test_bad_networks_are_named(changes, message):
    with pytest.raises(ValueError, match=message):
        vi.aduca(vi.TrafficEquilibrium(**BRAESS | changes))


@pytest.mark.parametrize("solve", [vi.aduca, vi.gradient_projection])
@pytest.mark.parametrize(
    ("name", "beckmann"),
    [("SiouxFalls", 4231335.28710744), ("Anaheim", 1286032.17109603)],
)
def test_published_objectives(solve, name, beckmann):
    files = (real_file(f"tntp/{name}/{name}_{part}.tntp") for part in ("net", "trips"))
    problem = vi.TrafficEquilibrium.from_tntp(*files)
    assert problem.scores(solve(problem, tol=1e-8).point)["primal"] == pytest.approx(
        beckmann, rel=1e-7
    )
