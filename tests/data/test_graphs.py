import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from solvers_pkg.data.alignment import edge_list_pair, yeast
from solvers_pkg.data.partition import partition
from solvers_pkg.data.random_graphs import paper_graphs, power_law_graphs
from solvers_pkg.data.single_cell import snare_seq
from solvers_pkg.data.structure import shortest_paths
from solvers_pkg.data.text import DataFileError
from solvers_pkg.gw.quality import task_scores


def aligned(instance):
    """C1, and C2 in the order of the truth, both dense."""
    C1, C2 = (sparse.csr_array(C).toarray() for C in (instance.C1, instance.C2))
    partner = instance.truth["partner"]
    assert np.any(partner != np.arange(len(partner)))
    return C1, C2[np.ix_(partner, partner)]


@settings(derandomize=True, max_examples=80, deadline=None)
@given(
    st.integers(1, 70),
    st.floats(0, 0.6),
    st.booleans(),
    st.booleans(),
    st.integers(0, 99),
)
def test_shortest_paths_agree_with_floyd_warshall(n, density, directed, weighted, seed):
    rng = np.random.default_rng(seed)
    A = (rng.random((n, n)) < density) * (
        rng.uniform(1, 2, (n, n)) if weighted else 1.0
    )
    A = A if directed else np.maximum(A, A.T)
    D = np.where(A > 0, A, np.inf)
    np.fill_diagonal(D, 0)
    for k in range(n):
        D = np.minimum(D, D[:, [k]] + D[[k]])
    D[np.isinf(D)] = D[np.isfinite(D)].max() + (A.max() or 1)
    np.testing.assert_allclose(shortest_paths(sparse.csr_array(A)), D)


def test_paper_graphs_have_the_paper_statistics():
    A, B = aligned(paper_graphs(300, structure="adjacency"))
    assert A.mean() == pytest.approx(0.2, abs=0.01)
    assert np.mean(A != B) == pytest.approx(0.1, abs=0.01)
    C1, C2 = aligned(paper_graphs(300))
    np.testing.assert_array_equal(C1, 1 - A / 2 - np.eye(300))
    np.testing.assert_array_equal(C2, 1 - B / 2 - np.eye(300))


def test_the_seed_decides_the_instance():
    first, again, other = (paper_graphs(30, seed).C2 for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_power_law_graphs_have_hubs_and_extra_edges():
    A, B = aligned(power_law_graphs(500, attachments=3, noise=0.1))
    assert A.sum() == 2 * 3 * 497
    assert A.sum(axis=0).max() > 6 * A.sum(axis=0).mean()
    assert np.all(B >= A)
    assert B.sum() / A.sum() == pytest.approx(1.1, abs=0.01)


@pytest.mark.parametrize(
    "options",
    [{"n": 1}, {"n": "9"}, {"structure": "paths"}, {"noise": 2}, {"noise": "nan"}],
)
def test_bad_parameters_are_named(options):
    with pytest.raises((ValueError, TypeError), match=f"^{next(iter(options))} must "):
        paper_graphs(**{"n": 9, **options})


@pytest.mark.parametrize("structure", ["adjacency", "shortest_path"])
def test_a_disconnected_pair_matches_under_its_truth(write, structure):
    first = write("a b 1\nb c 2\nd e 3\nf\n", "first")
    second = write("6\n5 4 3\n3 2 2\n2 1 1\n", "second")
    truth = write("a 1\nb 2\nc 3\nd 4\ne 5\nf 6\n", "truth")
    C1, C2 = aligned(edge_list_pair(first, second, truth, structure=structure))
    np.testing.assert_array_equal(C1, C2)
    assert C1.max() == 1
    assert list(edge_list_pair(first, second).truth) == ["graphs"]
    with pytest.raises(DataFileError, match="no node name in common"):
        edge_list_pair(first, second, "names")


def test_negative_weights_are_no_lengths(write):
    path = write("a b -1\n")
    with pytest.raises(DataFileError, match="negative weight"):
        edge_list_pair(path, path, structure="shortest_path")


def test_planted_groups_are_denser_inside():
    instance = partition(degree_power=1)
    A, classes = instance.C1.toarray(), instance.truth["classes"]
    inside = classes[:, None] == classes
    assert A[inside].mean() > 5 * A[~inside].mean()
    np.testing.assert_allclose(instance.p, (A.sum(axis=1) + 1) / (A.sum() + len(A)))
    assert instance.q.sum() == pytest.approx(1)


def test_yeast():
    A, B = aligned(yeast(5))
    assert (A.shape, A.sum() / 2, B.sum() / 2) == ((1004, 1004), 8323, 8739)
    assert np.all(B >= A)


def test_email():
    instance = partition("email-Eu-core")
    assert (instance.C1.nnz / 2, len(instance.p), len(instance.q)) == (16064, 1005, 42)


def test_snare_seq():
    instance = snare_seq()
    C1, C2 = aligned(instance)
    assert np.corrcoef(C1.ravel(), C2.ravel())[0, 1] > 0.5
    scores = task_scores(instance.truth, np.eye(1047)[instance.truth["partner"]])
    assert scores["foscttm"] == 0
    assert scores["label_transfer"] > 0.98
