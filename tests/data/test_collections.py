"""Collections, thinned networks and single cells, from a user's files."""

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist, pdist
from sklearn.neighbors import kneighbors_graph

from solvers_pkg.data.alignment import thinned_network
from solvers_pkg.data.collection import read_collection
from solvers_pkg.data.labels import read_labels
from solvers_pkg.data.single_cell import user_cells
from solvers_pkg.data.text import DataFileError
from solvers_pkg.gw.quality import task_scores, true_plan

RNG = np.random.default_rng(0)


def truths_scores(x):
    return task_scores(x.truth, true_plan(x.truth, x.p, x.q).toarray())


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("removed", [0.0, 0.2])
def test_the_truth_has_just_the_removed_edges_wrong(removed, directed, tmp_path):
    edges = np.argwhere(np.triu(np.ones((10, 10)), 1))[:40]
    np.savetxt(tmp_path / "edges.txt", edges, "%d")
    x = thinned_network(tmp_path / "edges.txt", removed, directed=directed)
    assert x.C2.nnz == x.C1.nnz * (1 - removed)
    assert truths_scores(x) == {"accuracy": 1, "wrong_edges": 40 * removed}


@pytest.mark.parametrize(
    "text",
    [
        "T cell\nB\nT cell\n",
        "\ufefftype\r\nt CELL\r\n\r\nb\r\nT cell\r\n",
        "id;type\nx;T cell\ny;B\nz;T cell\n",
        "x T cell\ny B\nz T cell\n",
    ],
)
def test_labels_as_people_save_them(text, tmp_path):
    (tmp_path / "labels.txt").write_text(text, "utf-8", newline="")
    assert read_labels(tmp_path / "labels.txt", 3).tolist() == ["t cell", "b", "t cell"]


@pytest.mark.parametrize("text", ["a\nb\na\nb\n", "type\n1\n2\n", "a\nb\n"])
def test_a_label_too_many_or_too_few_is_refused(text, tmp_path):
    (tmp_path / "labels.txt").write_text(text)
    with pytest.raises(DataFileError, match="labels, not 3"):
        read_labels(tmp_path / "labels.txt", 3)


@pytest.mark.parametrize("text", ["x,a,1\ny,b,1\nz,a,1\n", "a,x\nb,y\na,z\n"])
def test_labels_in_a_doubtful_column_are_refused(text, tmp_path):
    (tmp_path / "labels.csv").write_text(text)
    with pytest.raises(DataFileError, match="column"):
        read_labels(tmp_path / "labels.csv", 3)


@pytest.mark.parametrize("kind", ["matrices", "points"])
def test_a_folders_labels_go_by_name(kind, tmp_path):
    for n in 3, 10, 4:
        X = RNG.random((n, 2))
        np.save(tmp_path / f"cell{n}.npy", X if kind == "points" else cdist(X, X))
    labels = tmp_path / "labels.csv"
    labels.write_text("file,size\ncell3,3\ncell4.npy,4\ncell10,10\n")
    collection = read_collection(tmp_path, kind, labels)
    assert collection.truth["labels"].astype(float).tolist() == collection.sizes
    labels.write_text("3\n4\n10\n")
    with pytest.raises(DataFileError, match=r"no line with the name cell10\.npy"):
        read_collection(tmp_path, kind, labels)


def test_a_condensed_table_holds_a_space_in_each_row(tmp_path):
    rows = np.array([k * pdist(RNG.random((5, 2))) for k in (1, 10, 100)])
    header = "id," + ",".join(f"d{k}" for k in range(10))
    table, labels = tmp_path / "cells.csv", tmp_path / "labels.txt"
    np.savetxt(
        table, np.c_[[71, 72, 73], rows], delimiter=",", header=header, comments=""
    )
    labels.write_text("0\n1\n2\n")
    collection = read_collection(table, "condensed", labels, size=2)
    for C, k in zip(collection.spaces, collection.truth["labels"], strict=True):
        assert np.sort(C[np.triu_indices(5, 1)]) == pytest.approx(
            np.sort(rows[int(float(k))])
        )
    np.savetxt(table, np.c_[[71, 72, 73], rows[:, 1:]], delimiter=",")
    with pytest.raises(DataFileError, match="no upper triangle"):
        read_collection(table, "condensed")


@pytest.fixture
def assays(tmp_path):
    types = np.repeat([0, 1, 2], 10)
    cells = 9 * np.eye(3, 4)[types] + RNG.random((30, 4))
    paths = [tmp_path / name for name in ("a.npy", "b.npy", "types.txt")]
    np.save(paths[0], cells), np.save(paths[1], cells[:, ::-1])
    np.savetxt(paths[2], types, "%d")
    return paths


@pytest.mark.parametrize("metric", ["correlation", "cityblock"])
def test_cells_become_hop_counts_among_their_neighbours(metric, assays):
    x = user_cells(*assays[:2], neighbors=14, metric=metric, normalize=False)
    graph = kneighbors_graph(x.truth["features"], 14, metric=metric, include_self=True)
    hops = shortest_path(graph, directed=False)
    np.testing.assert_allclose(x.C2, hops / hops.max())


@pytest.mark.parametrize("side", ["labels1", "labels2"])
def test_paired_cells_need_labels_on_one_side(side, assays):
    x = user_cells(*assays[:2], truth="rows", **{side: assays[2]})
    assert truths_scores(x) == {"accuracy": 1, "foscttm": 0, "label_transfer": 1}
    with pytest.raises(ValueError, match="set both labels1 and labels2"):
        user_cells(*assays[:2], **{side: assays[2]})


def test_unpaired_cells_are_scored_by_label_transfer(assays):
    np.save(assays[1], np.load(assays[1])[:24])
    fewer = assays[2].with_name("fewer.txt")
    np.savetxt(fewer, np.loadtxt(assays[2])[:24])
    x = user_cells(*assays[:2], labels1=assays[2], labels2=fewer)
    alike = x.truth["row_types"][:, None] == x.truth["types"]
    assert task_scores(x.truth, alike * 1.0) == {"label_transfer": 1}
    wrong = sparse.eye_array(24).toarray()[(~alike).argmax(axis=1)]
    assert task_scores(x.truth, wrong) == {"label_transfer": 0}


def test_a_cell_without_a_distance_is_named(assays):
    np.save(assays[0], np.r_[np.load(assays[0])[1:], np.ones((1, 4))])
    with pytest.raises(DataFileError, match="is one of them constant"):
        user_cells(*assays[:2])
