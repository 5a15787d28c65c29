"""The network simplex method on a small dense transport problem, from a warm basis.

Nodes are the n rows, then the m columns. A basis is a spanning tree of n + m - 1 entries,
some of which may hold no mass; a `Plan` lists them.
"""

import numpy as np

from ...jit import finite_kernel as kernel
from ...jit import finite_leaf_kernel as leaf_kernel
from ..plan import Array

_LOWEST = -1e300
# An entry enters the basis if it gains more than this: G's entries have a size of 1.
_LEAST_GAIN = 2e-14
# Rounding leaves masses under this share of their row's and of their column's.
_DUST = 1e-13
# Pivots on entries without mass could cycle, so there are at most this many for each node.
_MOST_PIVOTS = 50
# The best entry of this many rows that have a gain is taken.
_ROWS_PRICED = 2
# The rows of the integer array that holds the tree.
_PARENT, _DEPTH, _CHILD, _NEXT, _BEFORE = range(5)


@kernel
def fill_rows(
    gain: Array, order: Array, r: Array, A: Array, B: Array, weight: float
) -> tuple[Array, Array, Array]:
    """A basis in which each row, in `order`, takes its best open columns.

    As in `tuned.greedy`, the mass t placed on (k, l) takes weight·t·(A_ki - B_lj)² from
    the `gain` (n, m) of each later pair. Returns the rows, columns and masses.
    """
    n, m = gain.shape
    rows, cols = np.empty(n + m - 1, np.int64), np.empty(n + m - 1, np.int64)
    data, room, scores = np.empty(n + m - 1), np.empty(m), np.empty(m)
    # The terms in B² alone, and a bar on the columns that are closed.
    columns, count, open_columns = np.empty(m), 0, m
    for j in range(m):
        room[j], columns[j] = r[n + j], 0.0
    for place in range(n):
        i = order[place]
        left = r[i]
        for j in range(m):
            scores[j] = gain[i, j]
        for e in range(count if weight else 0):
            pull, col = 2 * weight * data[e] * A[rows[e], i], cols[e]
            for j in range(m):
                scores[j] += pull * B[col, j]
        while open_columns:
            best, top = 0, 2 * _LOWEST
            for j in range(m):
                if scores[j] + columns[j] > top:
                    best, top = j, scores[j] + columns[j]
            # Each entry closes one line, and the last two lines close together.
            closes_column = place == n - 1 or (room[best] <= left and open_columns > 1)
            mass = room[best] if closes_column else left
            rows[count], cols[count], data[count] = i, best, mass
            count, left = count + 1, max(left - mass, 0.0)
            room[best] = max(room[best] - mass, 0.0)
            if weight:
                for j in range(m):
                    columns[j] -= weight * mass * B[best, j] ** 2
                    scores[j] += 2 * weight * mass * A[i, i] * B[best, j]
            if not closes_column:
                break
            columns[best], open_columns = _LOWEST, open_columns - 1
    return rows, cols, data


@leaf_kernel
def _attach(tree: Array, node: int, parent: int) -> None:
    sibling = tree[_CHILD, parent]
    tree[_PARENT, node], tree[_NEXT, node], tree[_BEFORE, node] = parent, sibling, -1
    tree[_CHILD, parent] = node
    if sibling >= 0:
        tree[_BEFORE, sibling] = node


@leaf_kernel
def _detach(tree: Array, node: int) -> None:
    before, after = tree[_BEFORE, node], tree[_NEXT, node]
    if before >= 0:
        tree[_NEXT, before] = after
    else:
        tree[_CHILD, tree[_PARENT, node]] = after
    if after >= 0:
        tree[_BEFORE, after] = before


@leaf_kernel
def _relabel(G: Array, tree: Array, duals: Array, top: int) -> None:
    """The depths, and duals with G_ij + u_i + v_j = 0, of `top` and all below it."""
    n, node = len(G), top
    while True:
        parent = tree[_PARENT, node]
        if parent >= 0:
            duals[node] = -G[min(node, parent), max(node, parent) - n] - duals[parent]
            tree[_DEPTH, node] = tree[_DEPTH, parent] + 1
        if tree[_CHILD, node] >= 0:
            node = tree[_CHILD, node]
            continue
        while node != top and tree[_NEXT, node] < 0:
            node = tree[_PARENT, node]
        if node == top:
            return
        node = tree[_NEXT, node]


@leaf_kernel
def _pivot(G: Array, tree: Array, flow: Array, duals: Array, i: int, j: int) -> None:
    """Bring the entry between the nodes i and j into the tree; `flow` is to the parent."""
    n, a, b = len(G), i, j
    # Round the cycle, mass leaves a row's entry on i's side, and a column's on j's.
    least_a = least_b = 1e300
    leaves_a = leaves_b = -1
    while a != b:
        if tree[_DEPTH, a] >= tree[_DEPTH, b]:
            if a < n and flow[a] < least_a:
                least_a, leaves_a = flow[a], a
            a = tree[_PARENT, a]
        else:
            if b >= n and flow[b] <= least_b:
                least_b, leaves_b = flow[b], b
            b = tree[_PARENT, b]
    mass = min(least_a, least_b)
    if mass > 0:
        for node, change in (i, mass), (j, -mass):
            while node != a:
                flow[node] += change if node >= n else -change
                node = tree[_PARENT, node]
    top, parent, last = (j, i, leaves_b) if least_b <= least_a else (i, j, leaves_a)
    node = top
    # The path from `top` to the entry that leaves is turned upside down.
    while True:
        above, carried = tree[_PARENT, node], flow[node]
        _detach(tree, node)
        _attach(tree, node, parent)
        flow[node] = mass
        if node == last:
            break
        parent, node, mass = node, above, carried
    _relabel(G, tree, duals, top)


@kernel
def _tree(rows: Array, cols: Array, data: Array, n: int) -> tuple[Array, Array]:
    """The basis as a tree, and each node's flow, by taking off its leaves one by one."""
    size = len(data) + 1
    tree, flow = np.empty((5, size), np.int64), np.empty(size)
    # A node's number of entries, and the sum of their places: a leaf's is its one place.
    degree, places = np.empty(size, np.int64), np.empty(size, np.int64)
    for node in range(size):
        tree[_PARENT, node] = tree[_CHILD, node] = -1
        tree[_DEPTH, node] = degree[node] = places[node] = 0
    for e in range(len(data)):
        for node in rows[e], n + cols[e]:
            degree[node] += 1
            places[node] += e
    for node in range(1, size):
        while node and degree[node] == 1:
            e = places[node]
            parent = rows[e] + n + cols[e] - node
            _attach(tree, node, parent)
            flow[node], degree[node] = data[e], 0
            degree[parent] -= 1
            places[parent] -= e
            node = parent
    return tree, flow


@kernel
def maximise(
    G: Array, rows: Array, cols: Array, data: Array, r: Array, duals: Array
) -> None:
    """Turn the given basis into one that maximises <G, S>, and write its (n + m,) `duals`."""
    n, m = G.shape
    tree, flow = _tree(rows, cols, data, n)
    duals[0], v, i = 0.0, duals[n:], 0
    _relabel(G, tree, duals, 0)
    for _ in range(_MOST_PIVOTS * (n + m)):
        best_gain, best_top, best, found = 0.0, 0.0, -1, 0
        for _ in range(n):
            i = i + 1 if i + 1 < n else 0
            top = _LOWEST
            for j in range(m):
                top = max(top, G[i, j] + v[j])
            if top + duals[i] > _LEAST_GAIN:
                found += 1
                if top + duals[i] > best_gain:
                    best_gain, best_top, best = top + duals[i], top, i
                if found == _ROWS_PRICED:
                    break
        if best < 0:
            break
        j = 0
        while j < m - 1 and G[best, j] + v[j] < best_top:
            j += 1
        _pivot(G, tree, flow, duals, best, n + j)
    for node in range(1, n + m):
        row, col = min(node, tree[_PARENT, node]), max(node, tree[_PARENT, node])
        rows[node - 1], cols[node - 1] = row, col - n
        data[node - 1] = flow[node] * (flow[node] > _DUST * min(r[row], r[col]))
